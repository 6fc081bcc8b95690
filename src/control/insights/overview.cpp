#include "control/insights/overview.hpp"

#include <algorithm>
#include "control/capacity/rooms.hpp"
#include "control/capacity/stock.hpp"
#include "control/fleet/attribution.hpp"
#include "control/leases/holds.hpp"
#include "control/repair/automation.hpp"
#include "control/storefront/settings.hpp"
#include "planning/rating.hpp"

namespace sublet::control::insights {
namespace {

struct Running {
  Money price_per_gpu_hour;
  Eighths eighths;
  int64_t meters = 0;
};
SUBLET_RECORD(Running, price_per_gpu_hour, eighths, meters)

struct Holding {
  std::string gpu;
  LeaseId lease;
  std::string lease_name;
  OrgId org;
  std::string organisation;
  int64_t eighths = 0;
};
SUBLET_RECORD(Holding, gpu, lease, lease_name, org, organisation, eighths)

struct Holder {
  std::string name;
  std::string organisation;
};
SUBLET_RECORD(Holder, name, organisation)

}  // namespace

Result<protocol::Overview> overview(Tx& tx, const Policy& policy) {
  const auto count = [&](std::string_view rows) {
    return tx.value<int64_t>(fmt::format("SELECT COUNT(*) FROM {}", rows));
  };
  protocol::Overview view{
      .has_brand = TRY(storefront::has_brand(tx)),
      .staff = TRY(count("members WHERE org IS NULL")),
      .offers_on_sale = TRY(count("offers WHERE on_sale = 1")),
      .organisations = TRY(count("organisations")),
      .pending_organisations = TRY(count("organisations WHERE standing = 'pending'")),
      .live_leases = TRY(count("leases WHERE ended_at IS NULL AND rank = 0")),
      .has_sold = TRY(count("(SELECT id FROM meters LIMIT 1) AS any_meter")) > 0,
      .open_tickets = TRY(count("tickets WHERE state = 'open'")),
      .undelivered_mail = TRY(count("mail WHERE due_at IS NOT NULL")),
      .queued_orders = TRY(count("leases WHERE state = 'queued' AND rank = 0")),
      .reservations_at_risk = TRY(leases::reservations_at_risk(tx)),
      .repairs_for_staff = TRY(count(
          "repairs WHERE closed_at IS NULL AND (overdue = 1 OR state IN ('inspection', 'rma'))")),
      .automation_halted = TRY(repair::automation(tx)).halted};
  for (const capacity::Stock& stock : TRY(capacity::sample_fleet(tx)))
    view.nodes_on_sale += stock.off_sale_reasons(policy).empty() ? stock.alike : 0;
  for (const std::string& until :
       TRY(tx.select<std::string>("SELECT value FROM deployment WHERE name = 'simulated_until'")))
    view.simulated_until = TRY(parse_time(until));
  for (const Running& meter : TRY(tx.select<Running>(
           "SELECT price_per_gpu_hour, eighths, COUNT(*) FROM meters WHERE settled = 0 "
           "AND closed_at IS NULL GROUP BY price_per_gpu_hour, eighths"))) {
    view.revenue_per_hour +=
        planning::charge(meter.price_per_gpu_hour, meter.eighths, 3600).scaled(meter.meters, 1);
  }
  return view;
}

Result<protocol::Page<protocol::MapNode>> fleet_map(Tx& tx, const Policy& policy,
                                                    const std::optional<std::string>& search,
                                                    const store::PageRequest& page) {
  auto nodes = TRY(fleet::nodes(tx, search, page));
  protocol::Page<protocol::MapNode> map{.next = nodes.next};
  if (nodes.rows.empty()) return map;
  std::map<std::string, std::vector<protocol::MapHolder>> holders;
  const auto [first, last] = std::minmax(nodes.rows.front().id, nodes.rows.back().id);
  for (const Holding& each :
       TRY(tx.select<Holding>("SELECT gpu, lease, leases.name, org, organisations.name, "
                              "claims.eighths FROM claims JOIN leases ON leases.id = lease "
                              "JOIN organisations ON organisations.id = org WHERE claims.node "
                              "BETWEEN ? AND ? ORDER BY claims.node, lease",
                              first, last))) {
    holders[each.gpu].push_back(
        {each.lease, each.lease_name, each.org, each.organisation, each.eighths});
  }
  for (const capacity::Stock& stock : TRY(capacity::gpu_stock(tx, std::move(nodes.rows)))) {
    const fleet::Node& node = stock.node;
    protocol::MapNode& shown = map.items.emplace_back(
        node.id, node.name, stock.gpus.empty() ? "" : stock.gpus.front().facts.model, node.online,
        node.cordoned, node.host.simulated, stock.off_sale_reasons(policy));
    for (const fleet::Gpu& gpu : stock.gpus)
      shown.gpus.push_back({gpu.facts.index, gpu.uuid, stock.state_of(gpu),
                            std::move(holders[gpu.uuid]), stock.view_of(gpu).isolation});
  }
  return map;
}

Result<protocol::Attribution> attribution(Tx& tx, const NodeId& node,
                                          const protocol::AttributionQuery& query) {
  protocol::Attribution view = TRY(fleet::attribution_of(tx, node, query));
  std::map<LeaseId, std::vector<Holder>> holders;
  for (protocol::CardAccount& card : view.gpus) {
    for (protocol::CardPart& part : card.parts) {
      if (!part.lease) continue;
      // By id, since no index leads from a node to the leases that have ended.
      if (!holders.contains(*part.lease)) {
        holders[*part.lease] = TRY(tx.select<Holder>(
            "SELECT leases.name, organisations.name FROM leases JOIN organisations ON "
            "organisations.id = org WHERE leases.id = ? AND node = ?",
            *part.lease, node));
      }
      for (const Holder& holder : holders[*part.lease]) {
        part.lease_name = holder.name;
        part.organisation = holder.organisation;
      }
    }
  }
  return view;
}

}  // namespace sublet::control::insights
