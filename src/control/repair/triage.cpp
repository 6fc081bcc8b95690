#include "control/repair/triage.hpp"

#include "base/json.hpp"
#include "base/text.hpp"
#include "control/leases/timeline.hpp"
#include "control/lifecycle/reports.hpp"
#include "control/metering/anchors.hpp"
#include "control/notifications/notices.hpp"
#include "control/repair/baselines.hpp"
#include "control/repair/ladder.hpp"

namespace sublet::control::repair {
namespace {

using protocol::Fault;
using protocol::Report;

Result<> check_findings(const Report& report) {
  if (report.faults.size() > 512 || report.results.size() > 256 || report.hand_overs.size() > 1024)
    return invalid("the report has too many faults, results or receipts");
  for (const Fault& fault : report.faults) {
    if (fault.code.size() > 64 || !text::is_word(fault.code, "_") || fault.device.size() > 96 ||
        fault.device != text::printable(fault.device) || fault.boot.size() > 64 ||
        fault.since_ms < 0 || fault.since_ms > int64_t{1} << 42)
      return invalid("faults: a code, a device or a time is impossible");
  }
  return {};
}

std::string key_of(const Fault& fault) {
  return fmt::format("{}/{}/{}/{}/{}", fault.boot, fault.since_ms, fault.code,
                     fault.xid.value_or(0), name_of(fault.action));
}

Result<Time> time_of(Tx& tx, const NodeId& node, const Fault& fault) {
  const std::optional<Time> zero = TRY(metering::zero_of(tx, node, fault.boot));
  return zero ? std::min(*zero + Duration(fault.since_ms), tx.now()) : tx.now();
}

// The same error again within the hour is not news.
Result<> tell_the_author(Tx& tx, lifecycle::Tenancy& tenancy, const Fault& fault) {
  leases::Lease* lease = fault.lease ? tenancy.find(*fault.lease) : nullptr;
  if (lease == nullptr) return {};
  const protocol::ProgramFault found{fault.xid.value_or(0), fault.device,
                                     text::printable(fault.detail, 300),
                                     TRY(time_of(tx, tenancy.node.id, fault))};
  const auto& last = lease->care.program_fault;
  if (last && (found.at <= last->at || (found.xid == last->xid && found.at < last->at + 1h)))
    return {};
  const bool by_mail = !last || found.at >= last->at + 24h;
  lease->care.program_fault = found;
  TRY(leases::save(tx, *lease));
  const std::string message = fmt::format(
      "A program in the pod caused a GPU error on {}: {}. The GPU is sound, and the lease "
      "runs on and is billed as before. Start the program again.",
      found.gpu, found.detail);
  TRY(leases::note(tx, *lease, message));
  return notifications::tell_tenant(
      tx,
      {protocol::NoticeType::lease_program_fault, lease->org, lease->project, lease->whole().text(),
       fmt::format("A program in lease {} caused a GPU error", lease->name), message,
       "/leases/" + lease->whole().text(), by_mail});
}

// A node repeats a fault that is over until its report is acknowledged.
Result<bool> was_dealt_with(Bay& bay, const Fault& fault) {
  for (const Repair& past : TRY(bay.tx.all<Repair>(
           "WHERE node = ? AND device = ? AND closed_at IS NOT NULL ORDER BY id DESC LIMIT 8",
           bay.node().id, fault.device))) {
    if (std::ranges::count(past.faults, key_of(fault), &protocol::RepairFault::key) > 0)
      return true;
  }
  return false;
}

Result<> take_faults(Bay& bay, const Report& report) {
  std::set<std::pair<std::string, std::string>> reported;
  for (const Fault& fault : report.faults) {
    reported.emplace(fault.device, key_of(fault));
    if (fault.action < Remedy::reset_gpu ||
        (fault.component == Component::gpu && bay.gpu(fault.device) == nullptr) ||
        (fault.component == Component::driver && bay.is_going_down()) ||
        (fault.over && TRY(was_dealt_with(bay, fault))))
      continue;
    TRY(bay.add_fault(fault.component, fault.device,
                      {key_of(fault), fault.code, fault.xid, fault.action, fault.impairs,
                       text::printable(fault.detail, 300),
                       TRY(time_of(bay.tx, bay.node().id, fault)), fault.count, fault.over}));
  }
  for (Repair& repair : bay.repairs) {
    Bay::end_fault(repair, "node_silent");
    for (protocol::RepairFault& fault : repair.faults)
      fault.over |=
          !fault.key.starts_with(kServersOwn) && !reported.contains({repair.device, fault.key});
  }
  return {};
}

Result<> look_for_lost_cards(Bay& bay, const Report& report) {
  const bool cannot_tell = bay.is_going_down() ||
                           (report.gpus.empty() && !report.problems.empty()) ||
                           std::ranges::any_of(report.faults, [](const Fault& fault) {
                             return fault.component == Component::driver && !fault.over;
                           });
  for (const fleet::Gpu& gpu : bay.gpus) {
    if (!gpu.present && !cannot_tell)
      TRY(bay.raise(Component::gpu, gpu.uuid, "gpu_lost", Remedy::reboot_node, true,
                    "the driver no longer shows it"));
    if (Repair* repair = bay.repair_of(Component::gpu, gpu.uuid); repair != nullptr && gpu.present)
      Bay::end_fault(*repair, "gpu_lost");
  }
  // Its repair stays open while a lease holds it, since that is what has the lease moved.
  for (Repair& repair : bay.repairs) {
    const fleet::Gpu* old = repair.is_open() ? bay.gpu(repair.device) : nullptr;
    if (old == nullptr || old->present || old->facts.pci.empty()) continue;
    const auto successor = std::ranges::find_if(bay.gpus, [&](const fleet::Gpu& gpu) {
      return gpu.present && gpu.facts.pci == old->facts.pci;
    });
    if (successor == bay.gpus.end()) continue;
    if (bay.holders(repair).empty()) {
      TRY(write_off(bay, repair, protocol::RepairOutcome::replaced,
                    fmt::format("{} has taken its slot.", successor->uuid)));
    } else if (repair.state != RepairState::rma) {
      TRY(bay.enter(repair, RepairState::rma,
                    "Another card has its slot, and its leases are to be moved."));
    }
  }
  return {};
}

// The cards that a node joins with are sold at once, and each hand-over checks them.
Result<> take_in(Bay& bay, std::span<const std::string> newcomers) {
  const bool is_joining = newcomers.size() == bay.gpus.size();
  for (const std::string& uuid : newcomers) {
    TRY(
        bay.tx.execute("INSERT INTO gpu_health (uuid, node, validated_at, failed_starts) VALUES "
                       "(?, ?, ?, '[]') ON CONFLICT "
                       "(uuid) DO UPDATE SET node = excluded.node",
                       uuid, bay.node().id, bay.tx.now()));
    const bool has_open_repair =
        TRY(bay.tx.value<int64_t>("SELECT COUNT(*) FROM repairs WHERE device = ? AND (outcome IS "
                                  "NULL OR outcome <> 'repaired')",
                                  uuid)) > 0;
    if (!is_joining || has_open_repair)
      TRY(bay.open(Component::gpu, uuid, RepairReason::new_card, "the card is new to this node"));
  }
  return {};
}

bool has_failed_to_start(const leases::Lease& lease) {
  return lease.is_up() && lease.is_seen(protocol::Phase::failed) &&
         lease.seen()->failure.value_or(protocol::Failure{"node_fault"}).code == "node_fault";
}

// A tenant's own image can make a start fail, so one tenant's failures only have the GPU validated.
Result<> count_failed_start(Bay& bay, const leases::Lease& lease) {
  for (const std::string& gpu : TRY(leases::gpus_of(bay.tx, lease.id))) {
    const auto stored =
        TRY(bay.tx.select<std::string>("SELECT failed_starts FROM gpu_health WHERE uuid = ?", gpu));
    if (stored.empty()) continue;
    auto starts = TRY(json::parse<std::vector<std::string>>(stored.front()));
    const std::string start = fmt::format("{}/{}/{}", lease.org, lease.id, lease.run);
    if (std::ranges::count(starts, start) > 0) continue;
    starts.push_back(start);
    if (std::ssize(starts) > bay.policy.repair.most_failed_starts) starts.erase(starts.begin());
    TRY(bay.tx.execute("UPDATE gpu_health SET failed_starts = ? WHERE uuid = ?", starts, gpu));
    if (std::ssize(starts) < bay.policy.repair.most_failed_starts) continue;
    const std::string detail = fmt::format("{} pods in a row failed to start on it", starts.size());
    if (!std::ranges::all_of(
            starts, [&](const std::string& each) { return each.starts_with(lease.org.text()); })) {
      TRY(bay.raise(Component::gpu, gpu, "failed_starts", Remedy::reset_gpu, false, detail));
    } else if (!lease.hardware.share) {
      TRY(bay.open(Component::gpu, gpu, RepairReason::requested, detail));
    }
  }
  return {};
}

Result<> triage(Tx& tx, const Policy& policy, lifecycle::Tenancy& tenancy, const Report& report) {
  const NodeId& node = tenancy.node.id;
  for (const Fault& fault : report.faults) {
    if (fault.action == Remedy::restart_app) TRY(tell_the_author(tx, tenancy, fault));
  }
  for (const protocol::HandOver& receipt : report.hand_overs) {
    for (const protocol::GpuTest& test : receipt.gpus)
      TRY(
          tx.execute("UPDATE gpu_health SET failed_starts = '[]' WHERE uuid = ? AND node = ? AND "
                     "failed_starts <> '[]'",
                     test.gpu, node));
  }
  const auto newcomers = TRY(tx.select<std::string>(
      "SELECT uuid FROM gpus WHERE node = ? AND uuid NOT IN (SELECT uuid FROM "
      "gpu_health WHERE node = ?) ORDER BY uuid",
      node, node));
  const auto drift = TRY(drift_of(tx, tenancy.node, report.gpus));
  const bool is_quiet = report.faults.empty() && newcomers.empty() && !drift &&
                        std::ranges::none_of(tenancy.leases, has_failed_to_start);
  if (is_quiet &&
      TRY(tx.value<int64_t>(
          "SELECT (SELECT COUNT(*) FROM repairs WHERE node = ? AND closed_at IS NULL) + (SELECT "
          "COUNT(*) FROM gpus WHERE node = ? AND present = 0)",
          node, node)) == 0)
    return {};

  Bay bay = TRY(Bay::of(tx, policy, tenancy));
  TRY(notice_reboot(bay));
  TRY(take_in(bay, newcomers));
  TRY(take_faults(bay, report));
  TRY(look_for_lost_cards(bay, report));
  if (!report.gpus.empty()) TRY(hold_to_baseline(bay, drift));
  for (const leases::Lease& lease : tenancy.leases) {
    if (has_failed_to_start(lease)) TRY(count_failed_start(bay, lease));
  }
  for (const protocol::TaskResult& result : report.results) TRY(take_result(bay, result));
  return climb(bay);
}

}  // namespace

Result<protocol::Receipt> accept_report(Tx& tx, const Policy& policy, const NodeId& node,
                                        const Report& report, std::string_view seen_from) {
  TRY(check_findings(report));
  return lifecycle::accept_report(
      tx, policy, node, report, seen_from,
      [&](lifecycle::Tenancy& tenancy) { return triage(tx, policy, tenancy, report); });
}

}  // namespace sublet::control::repair
