#include "api/gauges.hpp"

#include <cmath>

#include "control/billing/receivables.hpp"
#include "control/capacity/rooms.hpp"
#include "control/capacity/spans.hpp"
#include "control/capacity/stock.hpp"
#include "control/clusters/cluster.hpp"
#include "control/fleet/attribution.hpp"
#include "control/fleet/deliveries.hpp"
#include "control/insights/operations.hpp"
#include "control/leases/asks.hpp"
#include "control/servers/roll.hpp"

namespace sublet::api {
namespace {

using Counts = std::map<std::string_view, int64_t>;

// Every state appears, so that a series does not vanish when its count is zero.
void by_state(Exposition& all, std::string_view name, std::string_view help,
              std::span<const std::string_view> states, Counts counts,
              std::string_view label = "state") {
  for (const std::string_view state : states)
    all.gauge(name, help).add({{label, state}}, counts[state]);
}

void gauge(Exposition& all, std::string_view name, std::string_view help, int64_t value) {
  all.gauge(name, help).add({}, value);
}

struct InState {
  protocol::LeaseState state{};
  int64_t leases = 0;
};
SUBLET_RECORD(InState, state, leases)

Result<> gauge_fleet(Exposition& all, Tx& tx, const control::Policy& policy) {
  Counts nodes, gpus, leases, eighths, policed, memory;
  for (const control::capacity::Stock& stock : TRY(control::capacity::sample_fleet(tx))) {
    const bool on_sale = stock.off_sale_reasons(policy).empty();
    nodes[on_sale ? "on_sale" : stock.node.online ? "off_sale" : "silent"] += stock.alike;
    for (const auto& gpu : stock.gpus) gpus[name_of(stock.state_of(gpu))] += stock.alike;
    for (const auto& claim : stock.claims)
      eighths[name_of(claim.isolation)] += claim.eighths.count * stock.alike;
  }
  constexpr std::string_view kOwnLeases =
      "WHERE ended_at IS NULL AND (node IS NULL OR node NOT IN (SELECT id FROM nodes WHERE "
      "supplier IS NOT NULL))";
  for (const InState& each : TRY(tx.select<InState>(fmt::format(
           "SELECT state, COUNT(*) FROM leases {} AND rank = 0 GROUP BY state", kOwnLeases))))
    leases[name_of(each.state)] = each.leases;
  for (const auto& lease : TRY(tx.all<control::leases::Lease>(
           fmt::format("{} AND incident IS NOT NULL", kOwnLeases)))) {
    if (lease.was_policed_this_run()) ++policed[name_of(lease.incident->sanction)];
  }
  for (const auto& [kind, bytes] : TRY(control::fleet::memory_by_kind(tx)))
    memory[name_of(kind)] = bytes;
  constexpr std::string_view kNodeStates[] = {"on_sale", "off_sale", "silent"};
  const auto live_states = std::span(shape_of<protocol::LeaseState>().choices)
                               .first(static_cast<size_t>(protocol::LeaseState::ended));
  by_state(all, "sublet_nodes", "Nodes in the fleet.", kNodeStates, nodes);
  by_state(all, "sublet_gpus", "GPUs in the fleet.", shape_of<protocol::GpuState>().choices, gpus);
  by_state(all, "sublet_leases", "Live leases.", live_states, leases);
  by_state(all, "sublet_claimed_eighths", "Eighths of GPUs that leases hold.",
           shape_of<protocol::Isolation>().choices, eighths, "isolation");
  by_state(all, "sublet_gpu_memory_bytes", "The fleet's GPU memory, by what has it.",
           shape_of<protocol::PartKind>().choices, memory, "part");
  by_state(all, "sublet_policed_leases", "Live leases, by what a watchdog last did to their run.",
           shape_of<protocol::Sanction>().choices, policed, "sanction");
  return {};
}

Result<> gauge_clusters(Exposition& all, Tx& tx) {
  Counts clusters, workers;
  int64_t failing = 0;
  for (const auto& cluster : TRY(tx.all<control::clusters::StoredCluster>(""))) {
    ++clusters[name_of(cluster.state)];
    failing += cluster.failure ? 1 : 0;
    for (const protocol::ClusterWorker& worker : cluster.workers) ++workers[name_of(worker.state)];
  }
  by_state(all, "sublet_clusters", "Managed Kubernetes clusters.",
           shape_of<protocol::ClusterState>().choices, clusters);
  by_state(all, "sublet_cluster_workers", "Their workers.",
           shape_of<protocol::WorkerState>().choices, workers);
  gauge(all, "sublet_clusters_failing",
        "Those whose control plane does not answer, or cannot be backed up.", failing);
  return {};
}

Result<> gauge_servers(Exposition& all, Tx& tx) {
  constexpr std::string_view kStates[] = {"online", "silent"};
  Counts servers;
  for (const protocol::Server& server : TRY(control::servers::all_servers(tx)))
    ++servers[server.online ? "online" : "silent"];
  by_state(all, "sublet_servers", "Servers that share the database.", kStates, servers);
  gauge(all, "sublet_last_backup_timestamp_seconds", "When the database was last backed up.",
        TRY(control::servers::last_backup(tx)).value_or(Time()).time_since_epoch() / 1s);
  return {};
}

Result<> gauge_queues(Exposition& all, Tx& tx) {
  constexpr std::array<std::array<std::string_view, 3>, 4> kGauges{
      {{"sublet_mail_waiting", "Mail that is still to be sent.", "mail WHERE due_at IS NOT NULL"},
       {"sublet_webhooks_waiting", "Deliveries that are still to be made.",
        "deliveries WHERE due_at IS NOT NULL"},
       {"sublet_tickets_open", "Tickets that wait for staff.", "tickets WHERE state = 'open'"},
       {"sublet_sign_ups_pending", "Organisations that wait for approval.",
        "organisations WHERE standing = 'pending'"}}};
  for (const auto& [name, help, rows] : kGauges) {
    gauge(all, name, help, TRY(tx.value<int64_t>(fmt::format("SELECT COUNT(*) FROM {}", rows))));
  }
  return {};
}

Result<> gauge_schedule(Exposition& all, Tx& tx) {
  Counts orders;
  for (const control::leases::AskCount& each :
       TRY(control::leases::count_asks(tx, tx.now() - 1h, tx.now() + 1s)))
    orders[name_of(each.outcome)] = each.asks;
  const auto lacking =
      TRY(tx.value<int64_t>("SELECT COALESCE((SELECT SUM(gpus) FROM headrooms), 0) - COUNT(*) FROM "
                            "holds WHERE kind = 'spare'"));
  const auto oldest = TRY(
      tx.value<std::optional<Time>>("SELECT MIN(created_at) FROM leases WHERE state = 'queued'"));
  by_state(all, "sublet_orders_last_hour", "The last hour's orders, by what came of them.",
           shape_of<control::leases::AskOutcome>().choices, orders, "outcome");
  gauge(all, "sublet_queue_oldest_seconds", "How long the oldest queued order has waited.",
        (tx.now() - oldest.value_or(tx.now())) / 1s);
  gauge(all, "sublet_reservations_at_risk", "Reservations whose GPUs are in doubt.",
        TRY(control::leases::reservations_at_risk(tx)));
  gauge(all, "sublet_spare_gpus_lacking", "Headroom that no free GPU has been found for.", lacking);
  return {};
}

// A figure with nothing behind it is NaN, which no alert compares as true.
Result<> gauge_operations(Exposition& all, Tx& tx, const control::Policy& policy) {
  const Time now = tx.now() + 1ms;
  const protocol::Operations day =
      TRY(control::insights::service_figures(tx, policy, now - 24h, now));
  const auto timing = [&](std::string_view name, std::string_view help,
                          const protocol::Timing& times) {
    for (const auto& [rank, millis] : {std::pair{"50", times.median_ms}, {"95", times.p95_ms}})
      all.gauge(name, help)
          .add({{"percentile", rank}}, millis ? static_cast<double>(*millis) / 1000 : std::nan(""));
  };
  timing("sublet_provisioning_seconds", "From order to hand-over, over the last day.",
         day.provisioning);
  timing("sublet_time_to_detect_seconds",
         "From an Xid until its part was off sale, over the last day.", day.time_to_detect);
  timing("sublet_time_to_restore_seconds", "The length of the last day's outages that count.",
         day.time_to_restore);
  gauge(all, "sublet_orders_last_day", "The last day's orders.", day.orders);
  gauge(all, "sublet_refused_orders_last_day", "Those that found no room.", day.refused_orders);
  gauge(all, "sublet_failed_starts_last_day", "Those that a node failed to start.",
        day.failed_starts);
  gauge(all, "sublet_support_per_customer_seconds",
        "The last day's support time for each customer.",
        day.support_hours_per_customer.value.count(2) * 36);
  gauge(all, "sublet_open_disputes", "Invoices that are disputed.", day.open_disputes);
  gauge(all, "sublet_overdue_repairs", "Repairs that have waited for longer than repair.patience.",
        day.overdue_repairs);
  gauge(all, "sublet_automation_halted", "Whether automatic repairs are halted.",
        day.automation.halted ? 1 : 0);
  const auto& states = shape_of<protocol::RepairState>().choices;
  by_state(all, "sublet_repairs", "Open repairs.", std::span(states).first(states.size() - 1),
           Counts(day.open_repairs.begin(), day.open_repairs.end()));
  return {};
}

Result<> gauge_totals(Exposition& all, Tx& tx) {
  constexpr std::array<std::array<std::string_view, 3>, 19> kGauges{
      {{"sublet_live_batches", "Batches that have not ended.",
        "COUNT(*) FROM batches WHERE live = 1"},
       {"sublet_networks", "Private networks.", "COUNT(*) FROM networks"},
       {"sublet_public_addresses", "Public addresses that customers hold.",
        "COUNT(*) FROM addresses"},
       {"sublet_egress_bytes", "All that pods have sent out.",
        "COALESCE(SUM(bytes), 0) FROM egress"},
       {"sublet_volume_disk_bytes", "What volumes and snapshots claim of nodes' disks.",
        "COALESCE(SUM(bytes), 0) FROM disk_claims"},
       {"sublet_failed_volumes", "Volumes that could not be made, or whose data is missing.",
        "COUNT(*) FROM volumes WHERE state = 'failed'"},
       {"sublet_failed_backups", "Volumes whose latest backup failed.",
        "COUNT(*) FROM copies WHERE kind = 'backup' AND state = 'failed'"},
       {"sublet_failed_wipes", "Leases and volumes whose wipe is failing.",
        "COUNT(*) FROM wipe_receipts WHERE result = 'failed'"},
       {"sublet_suppliers_pending", "Suppliers that wait for approval.",
        "COUNT(*) FROM suppliers WHERE state = 'pending'"},
       {"sublet_supplied_nodes_away",
        "Third parties' listed nodes that are silent or out of reach.",
        "COUNT(*) FROM nodes JOIN listings ON node = nodes.id WHERE nodes.supplier IS NOT NULL AND "
        "removed = 0 AND (online = 0 OR reachable_since IS NULL) AND terms IS NOT NULL"},
       {"sublet_listings", "What a search of the market can find.", "COUNT(*) FROM shelf"},
       {"sublet_sources_failing", "Other operators that could not be reached.",
        "COUNT(*) FROM sources WHERE failure IS NOT NULL"},
       {"sublet_source_differences",
        "Leases and sources whose invoices our records do not bear out.",
        "(SELECT COUNT(*) FROM trades WHERE agrees = 0) + COUNT(*) FROM sources WHERE differences "
        "<> '[]'"},
       {"sublet_image_bytes", "What disk images take up on the server.",
        "COALESCE(SUM(stored_bytes), 0) FROM images"},
       {"sublet_images_fetching", "Disk images that have yet to be fetched.",
        "COUNT(*) FROM images WHERE state = 'fetching'"},
       {"sublet_metal_nodes", "Nodes that are sold as whole servers.",
        "COUNT(*) FROM metal_nodes WHERE use = 'metal'"},
       {"sublet_installer_jobs", "Servers that are being erased or installed.",
        "COUNT(*) FROM installer_jobs"},
       {"sublet_object_bytes", "What buckets held when they were last measured.",
        "COALESCE(SUM(used_bytes), 0) FROM buckets"},
       {"sublet_object_changes_waiting", "Changes that the S3 server has yet to take.",
        "(SELECT COUNT(*) FROM buckets WHERE state <> 'ready') + COUNT(*) FROM object_keys WHERE "
        "state <> 'ready'"}}};
  for (const auto& [name, help, query] : kGauges)
    gauge(all, name, help, TRY(tx.value<int64_t>(fmt::format("SELECT {}", query))));
  return {};
}

struct Held {
  protocol::CapacityUse use{};
  int64_t eighths = 0;
};
SUBLET_RECORD(Held, use, eighths)

Result<> gauge_books(Exposition& all, Tx& tx) {
  Counts uses, invoices;
  for (const Held& held : TRY(tx.select<Held>(fmt::format(
           "SELECT gpu_use, SUM(eighths) FROM gpu_spans WHERE {} AND supplied = 0 GROUP BY gpu_use",
           control::capacity::kOpenSpans)))) {
    uses[name_of(held.use)] = held.eighths;
  }
  for (const auto& entry : TRY(control::fleet::not_joined(tx)))
    uses["not_joined"] += Eighths::gpus(entry.gpus).count;
  for (const auto& invoice : TRY(control::billing::open_invoices(tx, std::nullopt)))
    ++invoices[name_of(invoice.state)];
  const auto findings = TRY(tx.value<int64_t>(
      "SELECT COALESCE((SELECT flagged FROM reconciliations ORDER BY date DESC LIMIT 1), 0)"));
  const auto closed =
      TRY(tx.value<int64_t>("SELECT COALESCE(MAX(closed_at) / 1000, 0) FROM closes"));
  by_state(all, "sublet_gpu_eighths", "Eighths of GPUs, by what they are doing.",
           shape_of<protocol::CapacityUse>().choices, uses, "use");
  by_state(all, "sublet_unsettled_invoices", "Invoices that are unpaid or disputed.",
           std::span(shape_of<protocol::InvoiceState>().choices).subspan(1), invoices);
  gauge(all, "sublet_reconciliation_findings", "Findings of the latest day's reconciliation.",
        findings);
  gauge(all, "sublet_last_close_timestamp_seconds", "When a month was last closed.", closed);
  return {};
}

}  // namespace

Result<> add_gauges(Exposition& all, Tx& tx, const control::Policy& policy) {
  for (auto* add : {&gauge_queues, &gauge_books, &gauge_schedule, &gauge_totals, &gauge_clusters,
                    &gauge_servers})
    TRY(add(all, tx));
  TRY(gauge_fleet(all, tx, policy));
  return gauge_operations(all, tx, policy);
}

}  // namespace sublet::api
