// Suppliers and their nodes. In a supplier's path, a node's name will do for its id.
#include "api/lookups.hpp"
#include "api/service.hpp"
#include "control/billing/payouts.hpp"
#include "control/market/applications.hpp"
#include "control/market/supplied_nodes.hpp"
#include "control/market/verification.hpp"

namespace sublet::api {
namespace {

using namespace control;
using protocol::Nothing;
using protocol::Permission;
using protocol::SuppliedNode;

// A handler that makes one change to the node in the path, and replies with the node.
template <class Input, class Change>
auto on_supplied_node(const Service& service, Change change) {
  return [&service, change](Call& call, const Input& input) -> Result<SuppliedNode> {
    const NodeId node = TRY(market::supplied_node(call.tx, call.caller.org, call.id())).node;
    TRY(change(call.tx, node, input));
    return market::view_of(call.tx, service.policy, TRY(catalog::listing_of(call.tx, node)));
  };
}

void add_own_supply_routes(Routes& routes, const Service& service) {
  constexpr Permission kOwner = Permission::administer;
  const auto with_command = [&service](Tx& tx,
                                       const catalog::Listing& listing) -> Result<SuppliedNode> {
    SuppliedNode view = TRY(market::view_of(tx, service.policy, listing));
    view.join_token =
        TRY(market::join_token(tx, service.keys, service.agent_endpoint, listing.node));
    view.join_command = fmt::format(
        "sudo sublet agent --join {} --only-join && sudo systemctl enable --now sublet-agent",
        *view.join_token);
    return view;
  };
  routes.add("PUT", "/v1/supplier",
             {"applyToSupply", "Apply to be a supplier, or change where payouts go", kOwner},
             [&](Call& call,
                 const protocol::SupplierApplication& application) -> Result<protocol::Supplier> {
               return billing::view_of(call.tx, service.policy,
                                       TRY(market::apply(call.tx, *call.caller.org, application)));
             });
  routes.add("POST", "/v1/supplied-nodes",
             {"addSuppliedNode", "Add a node, and get the command that joins it", kOwner, 201,
              Trace::with_input},
             [&service, with_command](
                 Call& call, const protocol::NewSuppliedNode& request) -> Result<SuppliedNode> {
               return with_command(
                   call.tx, TRY(market::add_supplied_node(call.tx, service.policy, *call.caller.org,
                                                          request)));
             });
  routes.add("POST", "/v1/supplied-nodes/{id}/token",
             {"renewJoinCommand", "Get a new command for a node that has not joined", kOwner},
             [with_command](Call& call, const Nothing&) -> Result<SuppliedNode> {
               return with_command(call.tx,
                                   TRY(market::supplied_node(call.tx, call.caller.org, call.id())));
             });
  routes.add("POST", "/v1/supplied-nodes/{id}/verify",
             {"verifySuppliedNode", "Have a node verified again", kOwner},
             on_supplied_node<Nothing>(service, [&](Tx& tx, const NodeId& node, const Nothing&) {
               return market::verify_again(tx, service.policy, node);
             }));
  routes.add("PUT", "/v1/supplied-nodes/{id}/listing",
             {"listSuppliedNode", "Put a node on sale, or change its terms", kOwner, 200,
              Trace::with_input},
             on_supplied_node<protocol::ListingTerms>(
                 service, [&](Tx& tx, const NodeId& node, const protocol::ListingTerms& terms) {
                   return market::list_node(tx, service.policy, node, terms);
                 }));
  routes.add("DELETE", "/v1/supplied-nodes/{id}/listing",
             {"withdrawSuppliedNode", "Take a node off sale, and give its leases notice", kOwner},
             on_supplied_node<Nothing>(service, [&](Tx& tx, const NodeId& node, const Nothing&) {
               return market::withdraw(tx, service.policy, node);
             }));
  routes.add("DELETE", "/v1/supplied-nodes/{id}",
             {"removeSuppliedNode", "Remove a node that has no leases", kOwner},
             on_supplied_node<Nothing>(service, [&](Tx& tx, const NodeId& node, const Nothing&) {
               return market::remove_supplied_node(tx, service.policy, node, false);
             }));
}

void add_approval_routes(Routes& routes, const Service& service) {
  routes.add(
      "GET", "/operator/v1/suppliers", {"listSuppliers", "List suppliers", Permission::read_cloud},
      [&](Call& call,
          const protocol::SupplierFilter& query) -> Result<protocol::Page<protocol::Supplier>> {
        return present(TRY(store::page<catalog::Supplier>(
                           call.tx, TRY(page_of(query)),
                           store::Where()
                               .given("org = ?", TRY(org_asked_for(call, query.org)))
                               .given("state = ?", query.state))),
                       [&](const catalog::Supplier& supplier) {
                         return billing::view_of(call.tx, service.policy, supplier);
                       });
      });
  routes.add("PATCH", "/operator/v1/suppliers/{org}",
             {"changeSupplier", "Approve or suspend a supplier, or set its take rate",
              Permission::manage_money, 200, Trace::with_input},
             [&](Call& call, const protocol::SupplierChange& change) -> Result<protocol::Supplier> {
               return billing::view_of(call.tx, service.policy,
                                       TRY(market::change_supplier(call.tx, service.policy,
                                                                   TRY(org_in(call)), change)));
             });
}

}  // namespace

void add_supplier_routes(Routes& routes, const Service& service) {
  const Requirement reader = routes.either(Permission::read_invoices, Permission::read_cloud);
  routes.add("GET", routes.v1(routes.for_staff() ? "/suppliers/{org}" : "/supplier"),
             {"getSupplier", "Show a supplier, and what it is owed", reader},
             [&](Call& call, const Nothing&) -> Result<protocol::Supplier> {
               return billing::view_of(call.tx, service.policy,
                                       TRY(catalog::supplier(call.tx, TRY(tenant_in(call)).org)));
             });
  routes.add("GET", routes.v1("/supplied-nodes"),
             {"listSuppliedNodes", "List suppliers' nodes", reader},
             [&](Call& call,
                 const protocol::SupplierQuery& query) -> Result<protocol::Page<SuppliedNode>> {
               return present(TRY(store::page<catalog::Listing>(
                                  call.tx, TRY(page_of(query)),
                                  store::Where()
                                      .add(market::kLiveListing)
                                      .given("org = ?", TRY(org_asked_for(call, query.org))))),
                              [&](const catalog::Listing& listing) {
                                return market::view_of(call.tx, service.policy, listing);
                              });
             });
  routes.add("GET", routes.v1("/supplied-nodes/{id}"),
             {"getSuppliedNode", "Show a supplier's node", reader},
             on_supplied_node<Nothing>(
                 service, [](Tx&, const NodeId&, const Nothing&) { return Result<>(); }));
  routes.for_staff() ? add_approval_routes(routes, service)
                     : add_own_supply_routes(routes, service);
}

}  // namespace sublet::api
