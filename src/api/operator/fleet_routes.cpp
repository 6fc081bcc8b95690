// The operator's nodes. In a path, a node's name will do for its id.
#include "api/service.hpp"
#include "control/capacity/spans.hpp"
#include "control/capacity/stock.hpp"
#include "control/fleet/joining.hpp"
#include "control/insights/overview.hpp"
#include "control/lifecycle/node_changes.hpp"
#include "control/repair/ladder.hpp"
#include "control/scheduling/maintenance.hpp"

namespace sublet::api {

using namespace control;
using protocol::Nothing;

void add_fleet_routes(Routes& routes, const Service& service) {
  using enum protocol::Permission;
  routes.add(
      "GET", "/operator/v1/overview",
      {"getOverview", "Count what needs the operator's attention", read_cloud},
      [&](Call& call, const Nothing&) { return insights::overview(call.tx, service.policy); });
  routes.add("GET", "/operator/v1/fleet-map",
             {.name = "getFleetMap",
              .summary = "List nodes with each GPU's health and holders",
              .needs = read_cloud,
              .compressed = true},
             [&](Call& call,
                 const protocol::SearchQuery& query) -> Result<protocol::Page<protocol::MapNode>> {
               return insights::fleet_map(call.tx, service.policy, query.search,
                                          TRY(page_of(query)));
             });
  routes.add("POST", "/operator/v1/join-tokens",
             {"createJoinToken", "Make a one-time token for a new node", administer_cloud, 201,
              Trace::with_input},
             [&](Call& call, const protocol::NewJoinToken& request) {
               return fleet::create_join_token(call.tx, service.keys, service.agent_endpoint,
                                               request);
             });
  routes.add("GET", "/operator/v1/nodes", {"listNodes", "List nodes", read_cloud},
             [&](Call& call,
                 const protocol::SearchQuery& query) -> Result<protocol::Page<protocol::Node>> {
               return present(TRY(fleet::nodes(call.tx, query.search, TRY(page_of(query)))),
                              [&](const fleet::Node& node) {
                                return capacity::view_of(call.tx, service.policy, node);
                              });
             });
  routes.add("GET", "/operator/v1/nodes/{id}", {"getNode", "Show a node", read_cloud},
             [&](Call& call, const Nothing&) -> Result<protocol::Node> {
               return capacity::view_of(call.tx, service.policy,
                                        TRY(fleet::node(call.tx, call.id())));
             });
  routes.add(
      "GET", "/operator/v1/nodes/{id}/attribution",
      {"getAttribution", "Divide each of a node's GPUs among those who used it", read_cloud},
      [](Call& call, const protocol::AttributionQuery& query) -> Result<protocol::Attribution> {
        return insights::attribution(call.tx, TRY(fleet::node(call.tx, call.id())).id, query);
      });
  routes.add("PATCH", "/operator/v1/nodes/{id}",
             {"changeNode", "Cordon or uncordon a node, or say where it is", serve_customers, 200,
              Trace::with_input},
             [&](Call& call, const protocol::NodeChange& change) -> Result<protocol::Node> {
               fleet::Node node =
                   TRY(fleet::lock(call.tx, TRY(fleet::node(call.tx, call.id())).id));
               TRY(fleet::set_cordoned(call.tx, node, change.cordoned.value_or(node.cordoned)));
               if (change.cordoned == false) TRY(scheduling::end_drain(call.tx, node.id));
               TRY(fleet::locate(call.tx, node, change));
               TRY(capacity::observe(call.tx, service.policy, node.id));
               return capacity::view_of(call.tx, service.policy, node);
             });
  routes.add("POST", "/operator/v1/nodes/{id}/revoke",
             {"revokeNode", "Revoke a node's certificate, and make a token for its return",
              administer_cloud},
             [&](Call& call, const Nothing&) -> Result<protocol::JoinToken> {
               const NodeId node = TRY(fleet::node(call.tx, call.id())).id;
               TRY(lifecycle::revoke_node(call.tx, service.policy, node));
               return fleet::invite_back(call.tx, service.keys, service.agent_endpoint, node, 24h);
             });

  routes.add("DELETE", "/operator/v1/nodes/{id}",
             {"removeNode", "Remove a node", administer_cloud, 200, Trace::with_input},
             [&](Call& call, const protocol::NodeRemoval& removal) -> Result<Nothing> {
               const NodeId node = TRY(fleet::node(call.tx, call.id())).id;
               std::set<OrgId> tenants;
               for (const leases::Lease& lease : TRY(leases::live_on(call.tx, node)))
                 tenants.insert(lease.org);
               TRY(lifecycle::remove_node(call.tx, service.policy, node, removal.force));
               TRY(repair::work_on(call.tx, service.policy, node));
               call.visit.trail.orgs = tenants;
               return Nothing();
             });
  routes.add(
      "DELETE", "/operator/v1/nodes/{id}/workloads/{lease}",
      {"wipeUnknownWorkload", "Wipe a workload that no lease accounts for", administer_cloud},
      [](Call& call, const Nothing&) -> Result<Nothing> {
        const fleet::Node node = TRY(fleet::lock(call.tx, TRY(fleet::node(call.tx, call.id())).id));
        TRY(fleet::condemn_stray(call.tx, node.id, call.id(1)));
        return Nothing();
      });
}

}  // namespace sublet::api
