// The operator's nodes. In a path, a node's name will do for its id.
#include "api/service.hpp"
#include "control/fleet/joining.hpp"
#include "control/lifecycle/node_changes.hpp"
#include "control/orders/stock.hpp"

namespace sublet::api {

using namespace control;
using protocol::Nothing;

void add_fleet_routes(Routes& routes, const Service& service) {
  constexpr Needs kOperator = Needs::operator_key;
  routes.add("POST", "/operator/v1/join-tokens",
             {"createJoinToken", "Make a one-time token for a new node", kOperator, 201},
             [&](Call& call, const protocol::NewJoinToken& request) {
               return fleet::create_join_token(call.tx, service.keys, service.agent_endpoint,
                                               request);
             });
  routes.add(
      "GET", "/operator/v1/nodes", {"listNodes", "List nodes", kOperator},
      [&](Call& call, const protocol::PageQuery& query) -> Result<protocol::Page<protocol::Node>> {
        return present(TRY(fleet::nodes(call.tx, TRY(page_of(query)))),
                       [&](const fleet::Node& node) {
                         return orders::view_of(call.tx, service.policy, node);
                       });
      });
  routes.add("GET", "/operator/v1/nodes/{id}", {"getNode", "Show a node", kOperator},
             [&](Call& call, const Nothing&) -> Result<protocol::Node> {
               return orders::view_of(call.tx, service.policy,
                                      TRY(fleet::node(call.tx, call.id())));
             });
  routes.add(
      "PATCH", "/operator/v1/nodes/{id}", {"changeNode", "Cordon or uncordon a node", kOperator},
      [&](Call& call, const protocol::NodeChange& change) -> Result<protocol::Node> {
        fleet::Node node = TRY(fleet::lock(call.tx, TRY(fleet::node(call.tx, call.id())).id));
        TRY(fleet::set_cordoned(call.tx, node, change.cordoned.value_or(node.cordoned)));
        return orders::view_of(call.tx, service.policy, node);
      });
  routes.add("DELETE", "/operator/v1/nodes/{id}",
             {"removeNode", "Remove a node; its certificate stops working", kOperator},
             [](Call& call, const protocol::NodeRemoval& removal) -> Result<Nothing> {
               TRY(lifecycle::remove_node(call.tx, TRY(fleet::node(call.tx, call.id())).id,
                                          removal.force));
               return Nothing();
             });
  routes.add("DELETE", "/operator/v1/nodes/{id}/workloads/{lease}",
             {"wipeUnknownWorkload", "Wipe a workload that no lease accounts for", kOperator},
             [](Call& call, const Nothing&) -> Result<Nothing> {
               const fleet::Node node =
                   TRY(fleet::lock(call.tx, TRY(fleet::node(call.tx, call.id())).id));
               TRY(fleet::condemn_stray(call.tx, node.id, call.placeholders[1]));
               return Nothing();
             });
  routes.add("GET", "/operator/v1/capacity", {"getCapacity", "Count nodes and GPUs", kOperator},
             [](Call& call, const Nothing&) -> Result<protocol::Capacity> {
               return orders::capacity_of(TRY(orders::fleet_stock(call.tx)));
             });
}

}  // namespace sublet::api
