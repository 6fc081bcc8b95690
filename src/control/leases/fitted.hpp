// Which leases have a network, a security group or a volume.
#pragma once

#include "control/leases/lease.hpp"

namespace sublet::control::leases {

// As much of a live lease as that question needs.
struct Fitted {
  LeaseId id;
  std::string name;
  ProjectId project;
  LeaseState state{};
  std::optional<NodeId> node;
  protocol::Fittings fittings;
};
SUBLET_RECORD(Fitted, id, name, project, state, node, fittings)

Result<std::vector<Fitted>> fitted_in(Tx& tx, const OrgId& org, const ProjectId& project);
// Adds to what its node must be able to do.
void require_feature(Lease& lease, protocol::Feature feature);
// Holds it to the region of something that it is to have.
Result<> require_region(Tx& tx, Lease& lease, const std::string& region, std::string_view thing);

}  // namespace sublet::control::leases
