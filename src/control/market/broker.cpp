#include "control/market/broker.hpp"

#include <future>

#include "base/wording.hpp"
#include "control/fleet/inventory.hpp"
#include "control/leases/claims.hpp"
#include "control/leases/timeline.hpp"
#include "control/lifecycle/endings.hpp"
#include "control/lifecycle/node_changes.hpp"
#include "control/lifecycle/reports.hpp"
#include "control/market/remote_leases.hpp"
#include "control/metering/meters.hpp"
#include "control/notifications/notices.hpp"
#include "control/repair/triage.hpp"
#include "control/repair/work_orders.hpp"

namespace sublet::control::market {
namespace {

constexpr const char* kSourceBoot = "source";
// Billed time that trails the clock by more than this has had a gap.
constexpr Duration kMostLag = 30s;

struct InvoiceName {
  InvoiceId id;
};
SUBLET_RECORD(InvoiceName, id)

struct Findings {
  protocol::SpareCapacity capacity;
  std::vector<protocol::InvoiceEvidence> invoices;
  std::map<LeaseId, Dealing> dealings;
  std::vector<protocol::Task> tasks;
};

// Also those of ours that are over, but whose order reached the source late.
Result<> gather_dealings(Tx& tx, const Policy& policy, const crypto::Sealer& sealer,
                         const Source& source, std::span<const protocol::Lease> live,
                         Findings& found) {
  const auto dealing_for = [&](const LeaseId& id) -> Result<Dealing*> {
    const auto lease = TRY(leases::find(tx, id));
    if (!lease || lease->node != source.node || !lease->goal) return nullptr;
    return &found.dealings
                .try_emplace(id, *lease, std::nullopt, TRY(tx.find<Trade>("WHERE lease = ?", id)))
                .first->second;
  };
  protocol::Desired desired = TRY(repair::desired_state(
      tx, policy, sealer, *TRY(tx.find<fleet::Node>("WHERE id = ?", source.node))));
  found.tasks = std::move(desired.tasks);
  for (protocol::WorkloadOrder& order : desired.workloads) {
    if (Dealing* dealing = TRY(dealing_for(order.lease))) dealing->order = std::move(order);
  }
  for (const LeaseId& id : TRY(tx.select<LeaseId>(
           "SELECT lease FROM trades WHERE source = ? AND ended = 0", source.org)))
    TRY(dealing_for(id));
  for (const protocol::Lease& remote : live) {
    const auto id = lease_named(remote.name);
    if (Dealing* dealing = id ? TRY(dealing_for(*id)) : nullptr) dealing->remote = remote;
  }
  return {};
}

// Invoices come first, so that none can be ahead of what is then read of its leases.
Result<Findings> visit(store::Database& database, const Policy& policy,
                       const crypto::Sealer& sealer, const Source& source,
                       const std::stop_token& stop) {
  protocol::ApiClient client =
      client_for(source.url, source.authority, TRY(sealer.open(source.sealed_key)));
  Findings found{TRY(ask_for_capacity(client, policy, stop))};
  const std::string after = source.last_invoice ? source.last_invoice->id.text() : "";
  for (const InvoiceName& each :
       TRY(client.get<protocol::Page<InvoiceName>>("/v1/invoices?limit=1&after=" + after, stop))
           .items)
    found.invoices.push_back(TRY(client.get<protocol::InvoiceEvidence>(
        fmt::format("/v1/invoices/{}/evidence", each.id), stop)));
  const auto live =
      TRY(client.get<protocol::Page<protocol::Lease>>("/v1/leases?live=true&limit=1000", stop))
          .items;
  TRY(database.read(
      [&](Tx& tx) { return gather_dealings(tx, policy, sealer, source, live, found); }));
  for (auto& [id, dealing] : found.dealings) TRY(deal(client, found.capacity.offer, dealing, stop));
  return found;
}

// Its cards stand for GPUs that we may order there. Those beyond what is free there are shown as
// busy.
Result<protocol::Report> blank_report(Tx& tx, const Source& source, const fleet::Node& node) {
  const protocol::SpareCapacity& capacity = *source.capacity;
  const int64_t cards = std::max(std::min<int64_t>(capacity.most_gpus, 64),
                                 std::ssize(TRY(fleet::gpus_of(tx, node.id, node.id))));
  protocol::Report report{.sequence = node.sequence + 1,
                          .boot = kSourceBoot,
                          .sent_ms = tx.now().time_since_epoch().count(),
                          .host = {.hostname = source.url,
                                   .cuda_version = capacity.cuda,
                                   .simulated = capacity.simulated,
                                   .disk_bytes = 4 * cards * capacity.per_gpu.disk_bytes,
                                   .boot = kSourceBoot,
                                   .rocm_version = capacity.rocm}};
  const auto claims = TRY(leases::claims_on(tx, node.id));
  int64_t free = capacity.free_gpus;
  for (int index = 0; index < cards; ++index) {
    const std::string uuid = fmt::format("{}-{}", node.id, index);
    report.gpus.push_back({.uuid = uuid,
                           .index = index,
                           .model = *capacity.gpu_model,
                           .memory_bytes = capacity.gpu_memory_bytes,
                           .cpu_millis = capacity.per_gpu.cpu_millis,
                           .host_memory_bytes = capacity.per_gpu.memory_bytes,
                           .classes = {protocol::Isolation::dedicated}});
    if (std::ranges::count(claims, uuid, &leases::Claim::gpu) == 0 && --free < 0)
      report.busy_gpus.push_back(uuid);
  }
  return report;
}

protocol::TaskResult answer_to(const protocol::Task& task) {
  protocol::TaskResult result{
      task.id,
      task.kind == protocol::TaskKind::collect || task.kind == protocol::TaskKind::validate,
      "Another operator looks after this hardware."};
  for (const std::string& gpu : task.gpus)
    result.tests.push_back(
        {.gpu = gpu, .steps = {{"load", protocol::TestResult::not_tried, result.detail}}});
  return result;
}

// The seconds that the source has billed since the last report, laid end to end on our clock.
void add_evidence(protocol::Report& report, Trade& trade, const Dealing& dealing, Time now) {
  const Duration gained = 1s * (trade.seconds - (dealing.trade ? dealing.trade->seconds : 0));
  if (gained <= 0s || !dealing.order) return;
  const Time from =
      trade.covered_until > now - gained - kMostLag ? *trade.covered_until : now - gained;
  trade.covered_until = std::min(from + gained, now);
  report.evidence.push_back({trade.lease, dealing.order->run, kSourceBoot,
                             std::min(from, now).time_since_epoch().count(),
                             trade.covered_until->time_since_epoch().count()});
}

// Passes on what the source has done by itself.
Result<> follow(Tx& tx, const Policy& policy, const Dealing& dealing, bool warns) {
  leases::Lease lease = TRY(leases::lock(tx, dealing.lease));
  if (!lease.was_active || lease.state >= protocol::LeaseState::releasing ||
      lease.run != dealing.order->run)
    return {};
  if (!dealing.remote || dealing.remote->state >= protocol::LeaseState::releasing)
    return lifecycle::release(
        tx, lease,
        "Interrupted, because the operator that hosts it needs its GPUs. Nothing more is billed.");
  if (dealing.remote->state == protocol::LeaseState::stopped && is_delivered(lease.state))
    return lifecycle::cut_off(tx, policy, lease,
                              {"source_stopped", "the operator that hosts it has stopped it"});
  if (!warns) return {};
  const std::string message = fmt::format("The operator that hosts it will interrupt it at {}.",
                                          in_words(dealing.remote->interruption->at));
  TRY(leases::note(tx, lease, message));
  return notifications::tell_tenant(
      tx, {protocol::NoticeType::lease_interruption, lease.org, lease.project, lease.id.text(),
           fmt::format("Lease {} is being interrupted", lease.name), message,
           "/leases/" + lease.id.text()});
}

// Returns whether its customer is yet to be warned.
Result<bool> enter_dealing(Tx& tx, const Policy& policy, Source& source, const Dealing& dealing,
                           protocol::Report& report) {
  if (dealing.order) report.workloads.push_back(observed_of(dealing));
  if (!dealing.remote) {
    TRY(tx.execute("UPDATE trades SET ended = 1 WHERE lease = ?", dealing.lease.id));
    return false;
  }
  Trade trade = TRY(record_trade(tx, source, dealing.lease, *dealing.remote));
  // The source has given time back, so we do too.
  if (dealing.trade && trade.seconds < dealing.trade->seconds && trade.covered_until) {
    *trade.covered_until -= 1s * (dealing.trade->seconds - trade.seconds);
    TRY(metering::stop_at(tx, TRY(leases::lock(tx, dealing.lease)), *trade.covered_until));
  }
  add_evidence(report, trade, dealing, tx.now());
  if (dealing.order && dealing.order->goal == protocol::Goal::running)
    trade.run = dealing.order->run;
  if (const auto& output = dealing.output;
      output && !output->text.empty() && !is_final(TRY(leases::find(tx, trade.lease))->state)) {
    TRY(lifecycle::accept_output(tx, policy, source.node,
                                 {trade.lease, output->offset, output->text}));
    trade.output_offset = output->next_offset;
  }
  const bool was_warned = std::exchange(trade.warned, dealing.remote->interruption.has_value());
  TRY(tx.update(trade));
  return trade.warned && !was_warned;
}

Result<> file_findings(Tx& tx, const Policy& policy, const OrgId& org, const Findings& found) {
  Source source = TRY(lock_source(tx, org));
  const fleet::Node node = TRY(lifecycle::lock_tenancy(tx, source.node)).node;
  // While it has no such node, its last one still describes our cards.
  if (found.capacity.gpu_model || !source.capacity->gpu_model) source.capacity = found.capacity;
  source.capacity->free_gpus = found.capacity.free_gpus;
  source.heard_at = tx.now();
  source.failure.reset();
  protocol::Report report =
      source.capacity->gpu_model ? TRY(blank_report(tx, source, node)) : protocol::Report();
  std::ranges::transform(found.tasks, std::back_inserter(report.results), &answer_to);
  std::map<LeaseId, bool> warnings;
  for (const auto& [id, dealing] : found.dealings)
    warnings[id] = TRY(enter_dealing(tx, policy, source, dealing, report));
  if (source.capacity->gpu_model) TRY(repair::accept_report(tx, policy, node.id, report, ""));
  for (const auto& [id, dealing] : found.dealings) {
    if (dealing.order) TRY(follow(tx, policy, dealing, warnings[id]));
  }
  for (const protocol::InvoiceEvidence& invoice : found.invoices)
    TRY(take_invoice(tx, source, invoice));
  TRY(tx.update(source));
  return relist(tx, policy, source);
}

Result<> deal_with(store::Database& database, const Policy& policy, const crypto::Sealer& sealer,
                   const Source& source, const std::stop_token& stop) {
  const Result<> done = [&]() -> Result<> {
    const Findings found = TRY(visit(database, policy, sealer, source, stop));
    return database.write([&](Tx& tx) { return file_findings(tx, policy, source.org, found); });
  }();
  if (done || stop.stop_requested()) return {};
  if (!source.failure) log::succeeded(done, "deal with " + source.name);
  TRY(database.write([&](Tx& tx) {
    return tx.execute("UPDATE sources SET failure = ? WHERE org = ?",
                      text::printable(done.error().detail, 400), source.org);
  }));
  return {};
}

}  // namespace

Result<> deal_with_sources(store::Database& database, const Policy& policy,
                           const crypto::Sealer& sealer, const std::stop_token& stop) {
  const auto sources = TRY(database.read([](Tx& tx) { return tx.all<Source>("ORDER BY org"); }));
  std::vector<std::future<Result<>>> visits;
  visits.reserve(sources.size());
  for (const Source& source : sources)
    visits.push_back(std::async(std::launch::async,
                                [&] { return deal_with(database, policy, sealer, source, stop); }));
  for (auto& each : visits) TRY(each.get());
  return {};
}

}  // namespace sublet::control::market
