// Repairs, the breaker, baselines and the operations figures.
#include "api/lookups.hpp"
#include "api/service.hpp"
#include "control/insights/operations.hpp"
#include "control/repair/automation.hpp"
#include "control/repair/baselines.hpp"
#include "control/repair/requests.hpp"

namespace sublet::api {

void add_repair_routes(Routes& routes, const Service& service) {
  using namespace control;
  using enum protocol::Permission;
  using protocol::Nothing;
  using protocol::Page;
  using protocol::Repair;

  routes.add("GET", "/operator/v1/repairs", {"listRepairs", "List repairs", read_cloud},
             [](Call& call, const protocol::RepairListQuery& query) -> Result<Page<Repair>> {
               return present(
                   TRY(repair::list(call.tx, query, TRY(page_of(query)))),
                   [&](const repair::Repair& each) { return repair::view_of(call.tx, each); });
             });

  routes.add("GET", "/operator/v1/repairs/{id}", {"getRepair", "Show a repair", read_cloud},
             [](Call& call, const Nothing&) -> Result<Repair> {
               return repair::view_of(call.tx, TRY(repair::find(call.tx, call.id())));
             });

  routes.add("GET", "/operator/v1/repairs/{id}/bundle",
             {.name = "getRepairBundle",
              .summary = "Download the evidence of a fault",
              .needs = serve_customers,
              .media_type = "text/plain; charset=utf-8"},
             [](Call& call, const Nothing&) -> Result<Content> {
               const repair::Repair found = TRY(repair::find(call.tx, call.id()));
               return attachment(call.visit, found.id.text() + ".txt",
                                 TRY(repair::bundle_of(call.tx, found)));
             });

  routes.add("POST", "/operator/v1/repairs/{id}/actions",
             {"actOnRepair", "Move a repair on", serve_customers, 200, Trace::with_input},
             [&](Call& call, const protocol::RepairAction& action) -> Result<Repair> {
               return repair::view_of(
                   call.tx, TRY(repair::act_on(call.tx, service.policy,
                                               TRY(repair::find(call.tx, call.id())), action,
                                               author_of(call.caller).name)));
             });

  routes.add("POST", "/operator/v1/nodes/{id}/repairs",
             {"openRepair", "Take a GPU off sale until it passes validation", serve_customers, 201,
              Trace::with_input},
             [&](Call& call, const protocol::NewRepair& request) -> Result<Repair> {
               return repair::view_of(
                   call.tx, TRY(repair::send_for_repair(call.tx, service.policy,
                                                        TRY(fleet::node(call.tx, call.id())).id,
                                                        request, author_of(call.caller).name)));
             });

  routes.add("GET", "/operator/v1/automation",
             {"getAutomation", "Read whether automatic repairs are halted", read_cloud},
             [](Call& call, const Nothing&) { return repair::automation(call.tx); });

  routes.add("PUT", "/operator/v1/automation",
             {"setAutomation", "Halt or resume automatic repairs", serve_customers, 200,
              Trace::with_input},
             [](Call& call, const protocol::AutomationChange& change) {
               return repair::set_halted(
                   call.tx, change.halted,
                   fmt::format("They were halted by {}", author_of(call.caller).name));
             });

  routes.add("GET", "/operator/v1/baselines",
             {"listBaselines", "List each pool's baseline, and the nodes that differ", read_cloud},
             [](Call& call, const Nothing&) -> Result<Page<protocol::Baseline>> {
               return Page<protocol::Baseline>{TRY(repair::baselines(call.tx))};
             });

  routes.add("PUT", "/operator/v1/baselines",
             {"setBaseline", "Set a pool's baseline, or roll one out", administer_cloud, 200,
              Trace::with_input},
             [](Call& call, const protocol::NewBaseline& wanted) {
               return repair::set_baseline(call.tx, wanted);
             });

  routes.add("GET", "/operator/v1/operations",
             {"getOperations", "Measure how well the cloud has been run", read_cloud},
             [&](Call& call, const protocol::PeriodQuery& query) {
               return insights::operations(call.tx, service.policy, query);
             });
}

}  // namespace sublet::api
