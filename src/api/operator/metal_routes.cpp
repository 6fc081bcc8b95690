// Nodes that are sold as whole servers. In a path, a node's name will do for its id.
#include "api/service.hpp"
#include "control/metal/enrolment.hpp"

namespace sublet::api {

using namespace control;
using protocol::MetalBaseline;
using protocol::MetalNode;
using protocol::Nothing;

void add_metal_routes(Routes& routes, const Service& service) {
  using enum protocol::Permission;
  const auto shown = [](Call& call, const Nothing& = {}) -> Result<MetalNode> {
    return metal::view_of(call.tx, TRY(metal::enrolled(call.tx, call.id())), true);
  };
  routes.add("GET", "/operator/v1/metal", {"listMetal", "List metal nodes", read_cloud},
             [](Call& call, const protocol::PageQuery& query) -> Result<protocol::Page<MetalNode>> {
               return present(TRY(metal::all_enrolled(call.tx, TRY(page_of(query)))),
                              [&](const metal::Enrolled& each) {
                                return metal::view_of(call.tx, each, false);
                              });
             });
  routes.add("POST", "/operator/v1/metal",
             {"enrolMetal", "Enrol a server for metal, and erase it", administer_cloud, 201},
             [&](Call& call, const protocol::MetalEnrolment& request) -> Result<MetalNode> {
               call.visit.trail.detail = json::print(request.settings, json::Writing::skip_empty);
               return metal::view_of(
                   call.tx,
                   TRY(metal::enrol(call.tx, service.policy, service.keys.sealer, request)), true);
             });
  routes.add("GET", "/operator/v1/metal/{id}", {"getMetal", "Show a metal node", read_cloud},
             shown);
  routes.add(
      "POST", "/operator/v1/metal/{id}/retry",
      {"retryMetal", "Go on with a metal node; one with no lease is erased and checked again",
       administer_cloud},
      [&, shown](Call& call, const protocol::MetalRetry& request) -> Result<MetalNode> {
        TRY(metal::retry(call.tx, service.policy, service.keys.sealer,
                         TRY(metal::enrolled(call.tx, call.id())).id, request));
        return shown(call);
      });
  routes.add(
      "PUT", "/operator/v1/metal/{id}/use",
      {"setMetalUse", "Sell a server as metal, or as a host of pods and VMs", administer_cloud},
      [&, shown](Call& call, const protocol::MetalUseChange& change) -> Result<MetalNode> {
        call.visit.trail.detail = name_of(change.use);
        TRY(metal::change_use(call.tx, service.policy, service.keys, service.agent_endpoint,
                              TRY(metal::enrolled(call.tx, call.id())).id, change));
        return shown(call);
      });
  routes.add("POST", "/operator/v1/metal/{id}/bmc-password",
             {"revealBmcPassword", "Show the password that a node's BMC now has", administer_cloud},
             [&](Call& call, const Nothing&) -> Result<protocol::BmcPassword> {
               const metal::Enrolled node = TRY(metal::enrolled(call.tx, call.id()));
               return protocol::BmcPassword{node.settings.bmc_user,
                                            TRY(service.keys.sealer.open(node.sealed_password))};
             });
  routes.add(
      "GET", "/operator/v1/metal-baselines",
      {"listMetalBaselines", "List the firmware and BIOS settings of each model", read_cloud},
      [](Call& call, const protocol::PageQuery&) -> Result<protocol::Page<MetalBaseline>> {
        return protocol::Page<MetalBaseline>{TRY(call.tx.all<MetalBaseline>("ORDER BY model"))};
      });
  routes.add("PUT", "/operator/v1/metal-baselines",
             {"setMetalBaseline", "Set what each erase holds a model to; an empty one is removed",
              administer_cloud, 200, Trace::with_input},
             [](Call& call, const MetalBaseline& baseline) {
               return metal::set_baseline(call.tx, baseline);
             });
}

}  // namespace sublet::api
