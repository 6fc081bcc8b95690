// What the fleet's hours went to, and whether they pay.
#include "api/service.hpp"
#include "control/bookkeeping/reconciliation.hpp"
#include "control/capacity/rooms.hpp"
#include "control/capacity/stock.hpp"
#include "control/fleet/deliveries.hpp"
#include "control/insights/capacity_accounts.hpp"
#include "control/insights/economics.hpp"
#include "planning/economics.hpp"

namespace sublet::api {

void add_capacity_routes(Routes& routes, const Service& service) {
  using namespace control;
  using enum protocol::Permission;
  using protocol::Nothing;
  using protocol::Page;
  routes.add("GET", "/operator/v1/capacity", {"getCapacity", "Count nodes and GPUs", read_cloud},
             [](Call& call, const Nothing&) -> Result<protocol::Capacity> {
               protocol::Capacity capacity =
                   capacity::capacity_of(TRY(capacity::sample_fleet(call.tx)));
               for (const protocol::InventoryEntry& entry : TRY(fleet::not_joined(call.tx))) {
                 ++capacity.delivered.nodes;
                 capacity.delivered.gpus += entry.gpus;
               }
               return capacity;
             });
  routes.add("GET", "/operator/v1/capacity/accounts",
             {.name = "getCapacityAccounts",
              .summary = "Account for every GPU-hour, now and over time",
              .needs = read_cloud,
              .compressed = true},
             [](Call& call, const protocol::CapacityQuery& query) {
               return insights::capacity_accounts(call.tx, query);
             });
  routes.add("GET", "/operator/v1/capacity/accounts.csv",
             {.name = "exportCapacityAccounts",
              .summary = "Export the capacity accounts",
              .needs = read_cloud,
              .media_type = kCsv},
             [](Call& call, const protocol::CapacityQuery& query) -> Result<Content> {
               return attachment(
                   call.visit, "capacity.csv",
                   insights::capacity_csv(TRY(insights::capacity_accounts(call.tx, query))));
             });
  routes.add(
      "GET", "/operator/v1/reconciliations",
      {"listReconciliations", "List the daily comparisons of bill and capacity", read_cloud},
      [](Call& call, const protocol::PageQuery& query) -> Result<Page<protocol::Reconciliation>> {
        return present(TRY(bookkeeping::reconciliations(call.tx, TRY(page_of(query)))));
      });
  routes.add("POST", "/operator/v1/reconciliations",
             {"reconcileDay", "Compare a day's bill with its capacity accounts, afresh",
              manage_money, 200, Trace::with_input},
             [&](Visit& visit, const protocol::NewReconciliation& request) {
               const Result<protocol::Reconciliation> result =
                   bookkeeping::reconcile(visit.database, service.policy, request.day);
               return visit.commit([&](Tx&) { return result; });
             });
  routes.add(
      "GET", "/operator/v1/inventory",
      {"listInventory", "List the servers that were delivered", read_cloud},
      [](Call& call, const protocol::PageQuery& query) -> Result<Page<protocol::InventoryEntry>> {
        return present(TRY(fleet::deliveries(call.tx, TRY(page_of(query)))));
      });
  routes.add("DELETE", "/operator/v1/inventory/{name}",
             {"removeInventoryEntry", "Take a server out of the inventory", manage_money},
             [](Call& call, const Nothing&) { return fleet::remove_delivery(call.tx, call.id()); });
  routes.add(
      "GET", "/operator/v1/economics",
      {"getEconomics", "Work out the live fleet's margin, at its measured rates", manage_money},
      [&](Call& call, const protocol::EconomicsQuery& query) {
        return insights::economics(call.tx, service.policy.billing, query);
      });
  routes.add("POST", "/operator/v1/economics/plan",
             {"planCapacity", "Work out a plan's margin, break-even and cash; it changes nothing",
              manage_money, 200, Trace::never},
             [&](Visit&, const protocol::CapacityPlan& plan) {
               return planning::outlook_of(plan, service.policy.billing.currency_decimals);
             });
}

}  // namespace sublet::api
