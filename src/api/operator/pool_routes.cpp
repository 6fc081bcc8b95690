// Headroom, maintenance and unmet demand.
#include "api/service.hpp"
#include "control/insights/schedule.hpp"
#include "control/scheduling/headroom.hpp"
#include "control/scheduling/maintenance.hpp"

namespace sublet::api {

void add_pool_routes(Routes& routes, const Service& service) {
  using namespace control;
  using enum protocol::Permission;
  using protocol::Maintenance;
  using protocol::Nothing;
  using protocol::Page;
  routes.add("GET", "/operator/v1/pools",
             {"listPools", "Count GPUs by region and model", read_cloud},
             [](Call& call, const Nothing&) -> Result<Page<protocol::Pool>> {
               return Page<protocol::Pool>{TRY(scheduling::pools(call.tx))};
             });
  routes.add("PUT", "/operator/v1/headroom",
             {"setHeadroom", "Set how many of a pool's GPUs are kept off sale", serve_customers,
              200, Trace::with_input},
             [&](Call& call, const protocol::Headroom& wanted) {
               return scheduling::set_headroom(call.tx, service.policy, wanted);
             });
  routes.add("GET", "/operator/v1/demand",
             {"getDemand", "Count met and unmet orders, with the time to fulfil them", read_cloud},
             [](Call& call, const protocol::PeriodQuery& query) {
               return insights::demand(call.tx, query);
             });

  routes.add("GET", "/operator/v1/maintenance",
             {"listMaintenance", "List the windows and drains that are not over", read_cloud},
             [](Call& call, const protocol::PageQuery& query) -> Result<Page<Maintenance>> {
               return present(TRY(scheduling::maintenance(call.tx, TRY(page_of(query)))));
             });
  routes.add("POST", "/operator/v1/nodes/{id}/maintenance",
             {"planMaintenance", "Plan a window, and tell the node's customers", serve_customers,
              201, Trace::with_input},
             [&](Call& call, const protocol::NewMaintenance& window) -> Result<Maintenance> {
               return scheduling::plan_maintenance(call.tx, service.policy,
                                                   TRY(fleet::node(call.tx, call.id())).id, window);
             });
  routes.add("POST", "/operator/v1/nodes/{id}/drain",
             {"drainNode", "Cordon a node, and stop its leases after notice", serve_customers, 201,
              Trace::with_input},
             [&](Call& call, const protocol::Drain& how) -> Result<Maintenance> {
               return scheduling::drain(call.tx, service.policy,
                                        TRY(fleet::node(call.tx, call.id())).id, how);
             });
  routes.add("DELETE", "/operator/v1/maintenance/{id}",
             {"cancelMaintenance", "Cancel a window, or end it early", serve_customers},
             [&](Call& call, const Nothing&) -> Result<Nothing> {
               TRY(scheduling::cancel_maintenance(call.tx, service.policy, call.id()));
               return Nothing();
             });
}

}  // namespace sublet::api
