// The servers, and the launch checklist.
#include "api/service.hpp"
#include "control/insights/checklist.hpp"
#include "control/servers/roll.hpp"

namespace sublet::api {

using namespace control;
using protocol::Nothing;

void add_server_routes(Routes& routes, const Service& service) {
  using enum protocol::Permission;
  routes.add(
      "GET", "/operator/v1/servers",
      {"listServers", "List the servers that share the database", read_cloud},
      [](Call& call, const protocol::PageQuery&) -> Result<protocol::Page<protocol::Server>> {
        return protocol::Page<protocol::Server>{TRY(servers::all_servers(call.tx))};
      });

  routes.add(
      "DELETE", "/operator/v1/servers/{id}",
      {"removeServer", "Forget a server that is gone, and free its duties", administer_cloud},
      [](Call& call, const Nothing&) -> Result<Nothing> {
        TRY(servers::remove(call.tx, call.id()));
        return Nothing();
      });

  routes.add("GET", "/operator/v1/launch-checklist",
             {"getLaunchChecklist", "Answer the questions to settle before a launch", read_cloud},
             [&](Call& call, const Nothing&) {
               return insights::launch_checklist(call.tx, service.policy, service.stripe.is_on());
             });
}

}  // namespace sublet::api
