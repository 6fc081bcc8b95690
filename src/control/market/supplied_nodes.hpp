// What a supplier does with its nodes: adds, lists, withdraws and removes them.
#pragma once

#include "control/catalog/listings.hpp"
#include "control/fleet/nodes.hpp"
#include "control/identity/keyring.hpp"

namespace sublet::control::market {

// Leaves out those whose node was removed.
constexpr std::string_view kLiveListing = "(SELECT removed FROM nodes WHERE nodes.id = node) = 0";

// By id, or for a supplier by name. With no `org`, anybody's.
Result<catalog::Listing> supplied_node(Tx& tx, const std::optional<OrgId>& org,
                                       std::string_view reference);
Result<protocol::SuppliedNode> view_of(Tx& tx, const Policy& policy,
                                       const catalog::Listing& listing);

// `listing` has its `org`, `name`, `host`, `supplier` and `claimed`. It is not yet listed.
Result<catalog::Listing> open_listing(Tx& tx, catalog::Listing listing, const std::string& region,
                                      bool behind_nat);
Result<catalog::Listing> add_supplied_node(Tx& tx, const Policy& policy, const OrgId& org,
                                           const protocol::NewSuppliedNode& request);
// It takes the place of any earlier one.
Result<std::string> join_token(Tx& tx, const identity::Keyring& keys, const Endpoint& server,
                               const NodeId& node);

// These take the node's lock. Leases keep their prices, and the notice that they were sold with.
Result<> set_terms(Tx& tx, const Policy& policy, const NodeId& node,
                   const protocol::ListingTerms& terms);
Result<> list_node(Tx& tx, const Policy& policy, const NodeId& node, protocol::ListingTerms terms);
Result<> withdraw(Tx& tx, const Policy& policy, const NodeId& node);
Result<> remove_supplied_node(Tx& tx, const Policy& policy, const NodeId& node, bool force);

}  // namespace sublet::control::market
