#include "control/lifecycle/reports.hpp"

#include <algorithm>
#include <set>

#include "base/log.hpp"
#include "base/text.hpp"
#include "control/capacity/spans.hpp"
#include "control/fleet/attribution.hpp"
#include "control/fleet/inventory.hpp"
#include "control/fleet/repeats.hpp"
#include "control/leases/claims.hpp"
#include "control/leases/gpu_use.hpp"
#include "control/leases/hand_overs.hpp"
#include "control/leases/holds.hpp"
#include "control/leases/members.hpp"
#include "control/leases/output.hpp"
#include "control/leases/timeline.hpp"
#include "control/leases/wipe_receipts.hpp"
#include "control/lifecycle/endings.hpp"
#include "control/lifecycle/incidents.hpp"
#include "control/lifecycle/node_changes.hpp"
#include "control/lifecycle/volume_waits.hpp"
#include "control/metering/anchors.hpp"
#include "control/metering/egress.hpp"
#include "control/metering/holdings.hpp"
#include "control/metering/limits.hpp"
#include "control/metering/meters.hpp"
#include "control/metering/solvency.hpp"
#include "control/networks/links.hpp"

namespace sublet::control::lifecycle {
namespace {

using leases::Lease;
using protocol::Observed;
using protocol::Phase;
using protocol::Report;

Result<> check(const Report& report) {
  if (report.boot.size() > 64 || report.sent_ms < 0 || report.sent_ms > int64_t{1} << 42) {
    return invalid("the report's boot or time is impossible");
  }
  for (const protocol::Evidence& evidence : report.evidence) {
    if (evidence.from_ms < 0 || evidence.to_ms < evidence.from_ms ||
        evidence.to_ms > int64_t{1} << 42) {
      return invalid("evidence: an interval is impossible");
    }
  }
  for (const protocol::EgressReading& reading : report.egress) {
    if (reading.series.size() > 32 || !text::is_word(reading.series) || reading.bytes < 0 ||
        reading.bytes > int64_t{1} << 52)
      return invalid("egress: a series or a count is impossible");
  }
  for (const Observed& seen : report.workloads) {
    // Customers put this line in their known_hosts files.
    if (!seen.host_key.empty() && !text::is_word(seen.host_key, " -+/=")) {
      return invalid("workloads: a host key is malformed");
    }
  }
  return {};
}

// Evidence for a lease that has ended here is only late.
Result<std::optional<std::string>> why_refused(Tx& tx, Tenancy& tenancy, const Report& report,
                                               const protocol::Evidence& evidence) {
  if (evidence.boot == report.boot && evidence.to_ms > report.sent_ms + 1000)
    return "it is for time that has not come";
  if (tenancy.find(evidence.lease) != nullptr) return std::nullopt;
  const auto lease = TRY(leases::find(tx, evidence.lease));
  if (lease && lease->node == tenancy.node.id) return std::nullopt;
  return "the lease is not this node's";
}

// Returns what it refused. A third party is believed only about time in which the server could
// reach it.
Result<std::vector<std::string>> record_evidence(Tx& tx, const Policy& policy, Tenancy& tenancy,
                                                 const Report& report) {
  const fleet::Node& node = tenancy.node;
  TRY(metering::anchor(tx, node.id, report));
  std::vector<std::string> refused;
  for (const protocol::Evidence& evidence : report.evidence) {
    if (const auto why =
            node.supplier ? TRY(why_refused(tx, tenancy, report, evidence)) : std::nullopt) {
      refused.push_back(fmt::format("{}: {}", evidence.lease, *why));
    } else if (const Lease* lease = tenancy.find(evidence.lease)) {
      TRY(metering::record(
          tx, policy.billing, *lease, evidence,
          node.supplier ? node.reachable_since.value_or(Time::max()) : Time::min()));
    }
  }
  if (!refused.empty())
    tx.after_commit([id = node.id, first = refused.front()] {
      log::warning("evidence was refused", {{"node", id}, {"why", first}});
    });
  for (const protocol::EgressReading& reading : report.egress) {
    const Lease* lease = tenancy.find(reading.lease);
    if (lease != nullptr && lease->was_active)
      TRY(metering::record_egress(tx, policy.billing, *lease, reading));
  }
  return refused;
}

Result<> observe(Tx& tx, const Policy& policy, Lease& lease, const Observed& seen) {
  if (seen.run != lease.run || lease.observed == seen) return {};
  if (seen.phase == Phase::pulling && !lease.is_seen(Phase::pulling)) {
    TRY(leases::note(tx, lease, fmt::format("Pulling {}.", lease.pod.image)));
  }
  if (seen.exit_status && lease.is_up() && !lease.pod.machine &&
      (lease.seen() == nullptr || !lease.seen()->exit_status)) {
    const bool kept = lease.pod.on_exit == protocol::OnExit::keep;
    TRY(leases::note(
        tx, lease,
        fmt::format("Its command ended with status {}.{}", *seen.exit_status,
                    kept ? " The pod stays up, and is billed, until you stop it." : "")));
  }
  // A pull may take any time, so long as it keeps moving.
  if (lease.state == protocol::LeaseState::provisioning) {
    lease.deadline = tx.now() + policy.leases.start_timeout;
  }
  if (lease.goal == protocol::Goal::wiped && !seen.erasures.empty())
    TRY(leases::record_wipe(tx, {.subject = lease.id.text(),
                                 .name = lease.name,
                                 .org = lease.org,
                                 .project = lease.project,
                                 .erasures = seen.erasures}));
  lease.observed = seen;
  return leases::save(tx, lease);
}

// A workload whose lease is known to be over, or to have moved away, is wiped. Any other may be a
// customer's, from after the last backup, so it waits for the operator. So does a run that is later
// than its lease's, even once the lease has caught up, for it may have other GPUs.
Result<> record_strays(Tx& tx, Tenancy& tenancy, const Report& report) {
  const NodeId& node = tenancy.node.id;
  const auto before = TRY(fleet::strays_on(tx, node));
  std::set<LeaseId> unique;
  for (const Observed& seen : report.workloads) {
    const Lease* lease = tenancy.find(seen.lease);
    if (seen.phase != Phase::wiped &&
        (lease == nullptr || seen.run > lease->run ||
         std::ranges::count(before, seen.lease, &fleet::Stray::lease) > 0))
      unique.insert(seen.lease);
  }
  if (before.empty() && unique.empty()) return {};
  TRY(fleet::record_strays(tx, node, std::vector(unique.begin(), unique.end())));
  const auto strays = TRY(fleet::strays_on(tx, node));
  const auto claims = TRY(leases::claims_on(tx, node));
  for (const fleet::Stray& stray : strays) {
    const auto lease = TRY(leases::find(tx, stray.lease));
    const bool has_moved_away = std::ranges::any_of(claims, [&](const leases::Claim& claim) {
      return claim.lease == stray.lease && claim.left_by_run;
    });
    if (!stray.condemned && lease && (is_final(lease->state) || has_moved_away)) {
      TRY(fleet::condemn_stray(tx, node, stray.lease.text()));
    }
  }
  return {};
}

Result<> lift_quarantines(Tx& tx, const NodeId& node, const Report& report) {
  for (const leases::Claim& claim : TRY(leases::claims_on(tx, node))) {
    const bool is_still_there = std::ranges::any_of(report.workloads, [&](const Observed& seen) {
      return seen.lease == claim.lease && seen.run <= claim.left_by_run &&
             seen.phase != Phase::stopped && seen.phase != Phase::wiped;
    });
    if (claim.quarantined && !is_still_there &&
        std::ranges::count(report.busy_gpus, claim.gpu) == 0 &&
        std::ranges::count(report.gpus, claim.gpu, &protocol::GpuFacts::uuid) > 0) {
      TRY(leases::lift_quarantine(tx, claim));
    }
  }
  return {};
}

Result<bool> could_start(Tx& tx, const Lease& lease) {
  for (const Lease& member : TRY(leases::members_of(tx, lease))) {
    if (TRY(leases::is_in_maintenance(tx, *member.node)) ||
        TRY(leases::awaits_repair(tx, member)) ||
        !TRY(tx.find<fleet::Node>("WHERE id = ?", member.node))->is_healthy())
      return false;
  }
  return true;
}

// A stopped lease has no pod to vouch for, so the evidence is two healthy reports in a row.
Result<> record_standbys(Tx& tx, const Policy& policy, const Tenancy& tenancy,
                         const fleet::Node& before, const Report& report) {
  if (!before.is_healthy() || !tenancy.node.is_healthy() ||
      tx.now() - before.last_seen_at > policy.fleet.silent_after ||
      std::ranges::any_of(report.faults, [](const protocol::Fault& fault) {
        return fault.impairs && !fault.over && fault.component != protocol::Component::gpu;
      }))
    return {};
  for (const Lease& lease : tenancy.leases) {
    if (!lease.rental || !lease.rental->standby || !TRY(could_start(tx, lease))) continue;
    const bool all_there =
        std::ranges::all_of(TRY(leases::gpus_of(tx, lease.id)), [&](const std::string& gpu) {
          return std::ranges::count(report.gpus, gpu, &protocol::GpuFacts::uuid) > 0;
        });
    if (all_there) TRY(metering::record_standby(tx, policy.billing, lease, before.last_seen_at));
  }
  return {};
}

Result<> stop_the_unfunded(Tx& tx, const Policy& policy, Tenancy& tenancy) {
  std::map<OrgId, std::optional<metering::Funds>> funds;
  for (Lease& lease : tenancy.leases) {
    if (!is_delivered(lease.state)) continue;
    if (!funds.contains(lease.org)) funds[lease.org] = TRY(metering::funds_to_check(tx, lease.org));
    if (!funds[lease.org]) continue;
    if (const auto why =
            TRY(metering::reason_to_stop(tx, policy.billing, *funds[lease.org], lease)))
      TRY(cut_off(tx, policy, lease, *why));
  }
  return {};
}

}  // namespace

Result<protocol::Receipt> accept_report(Tx& tx, const Policy& policy, const NodeId& node,
                                        const Report& report, std::string_view seen_from,
                                        const std::function<Result<>(Tenancy&)>& triage) {
  TRY(check(report));
  Tenancy tenancy = TRY(lock_tenancy(tx, node));
  if (report.sequence <= tenancy.node.sequence || tenancy.node.removed ||
      tenancy.node.is_revoked()) {
    return protocol::Receipt{false, tenancy.node.sequence, policy.fleet.report_every};
  }
  if (!tenancy.node.online) {
    TRY(reconsider(tx, tenancy));
    TRY(metering::skip_silence(tx, node));
  }
  const fleet::Node before = tenancy.node;
  const bool is_a_repeat =
      TRY(fleet::take_if_a_repeat(tx, policy.fleet, tenancy.node, report, seen_from));
  if (!is_a_repeat) TRY(fleet::record_inventory(tx, tenancy.node, report, seen_from));
  protocol::Receipt receipt{true, report.sequence, policy.fleet.report_every,
                            TRY(record_evidence(tx, policy, tenancy, report))};
  TRY(record_standbys(tx, policy, tenancy, before, report));
  for (const Observed& seen : report.workloads) {
    if (Lease* lease = tenancy.find(seen.lease)) TRY(observe(tx, policy, *lease, seen));
  }
  for (const Lease& lease : tenancy.leases) {
    // While it is paused, the load on its GPUs is a validation's.
    if (is_delivered(lease.state) && lease.is_seen(Phase::ready))
      TRY(leases::record_use(tx, policy.leases, lease, report.readings));
  }
  TRY(fleet::record_readings(tx, policy.fleet, node, report.readings));
  if (is_a_repeat) {
    TRY(stop_the_unfunded(tx, policy, tenancy));
    return receipt;
  }
  for (const protocol::Incident& incident : report.incidents) {
    if (Lease* lease = tenancy.find(incident.lease))
      TRY(record_incident(tx, policy, *lease, incident));
  }
  for (const protocol::HandOver& hand_over : report.hand_overs) {
    if (tenancy.find(hand_over.lease) != nullptr) TRY(leases::record_hand_over(tx, hand_over));
  }
  TRY(record_strays(tx, tenancy, report));
  TRY(lift_quarantines(tx, node, report));
  TRY(triage(tenancy));
  TRY(stop_the_unfunded(tx, policy, tenancy));
  for (const Lease& lease : tenancy.leases) {
    if (lease.fittings.port && before.peer_address() != tenancy.node.peer_address())
      TRY(networks::announce_links(tx, lease.org, lease.project));
  }
  TRY(record_volumes(tx, policy, node, report));
  TRY(capacity::observe(tx, policy, node));
  return receipt;
}

Result<> accept_output(Tx& tx, const Policy& policy, const NodeId& node,
                       const protocol::PodOutput& output) {
  const auto lease = TRY(leases::find(tx, output.lease));
  if (!lease || lease->node != node || is_final(lease->state)) {
    return not_found("this node has no lease {}", output.lease);
  }
  return leases::append_output(tx, output, policy.leases.log_size);
}

}  // namespace sublet::control::lifecycle
