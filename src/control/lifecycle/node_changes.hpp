// Changes that touch a node and all the leases on it.
#pragma once

#include "control/fleet/nodes.hpp"
#include "control/leases/lease.hpp"

namespace sublet::control::lifecycle {

struct Tenancy {
  leases::Lease* find(const LeaseId& id);

  fleet::Node node;
  std::vector<leases::Lease> leases;  // The live ones.
};

// Locks the organisations with leases or volumes on the node, and then the node.
Result<Tenancy> lock_tenancy(Tx& tx, const NodeId& node);
// Has the reconciler look again at each running lease.
Result<> reconsider(Tx& tx, Tenancy& tenancy);

// Its leases run on, impaired and unbilled, until it joins again with a new key.
Result<> revoke_node(Tx& tx, const Policy& policy, const NodeId& node);
// Its certificate stops working. A node with leases or volumes is removed only by force.
Result<> remove_node(Tx& tx, const Policy& policy, const NodeId& node, bool force);

}  // namespace sublet::control::lifecycle
