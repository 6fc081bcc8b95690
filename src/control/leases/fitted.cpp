#include "control/leases/fitted.hpp"

#include "control/fleet/nodes.hpp"

namespace sublet::control::leases {

Result<std::vector<Fitted>> fitted_in(Tx& tx, const OrgId& org, const ProjectId& project) {
  return tx.select<Fitted>(
      "SELECT id, name, project, state, node, fittings FROM leases WHERE org = ? AND project = ? "
      "AND ended_at IS NULL ORDER BY id",
      org, project);
}

void require_feature(Lease& lease, protocol::Feature feature) {
  if (std::ranges::count(lease.needs.features, feature) == 0)
    lease.needs.features.push_back(feature);
}

Result<> require_region(Tx& tx, Lease& lease, const std::string& region, std::string_view thing) {
  const std::string own = lease.node ? TRY(fleet::node(tx, lease.node->text())).region
                                     : lease.needs.region.value_or(region);
  if (own != region)
    return invalid("{} is in region {}, and the lease is in {}", thing, region, own);
  lease.needs.region = region;
  return {};
}

}  // namespace sublet::control::leases
