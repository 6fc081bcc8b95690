#include "control/lifecycle/desired.hpp"

#include <set>

#include "control/catalog/templates.hpp"
#include "control/fleet/inventory.hpp"
#include "control/leases/claims.hpp"
#include "control/networks/links.hpp"
#include "control/products/pod.hpp"
#include "control/storage/volume_reports.hpp"

namespace sublet::control::lifecycle {

Result<protocol::Desired> desired_state(Tx& tx, const Policy& policy, const crypto::Sealer& sealer,
                                        const fleet::Node& node) {
  protocol::Desired desired{.generation = node.generation,
                            .pre_pull = TRY(catalog::images_to_pre_pull(tx)),
                            .volumes = TRY(storage::volume_orders(tx, policy, sealer, node.id))};
  const auto strays = TRY(fleet::strays_on(tx, node.id));
  for (const leases::Lease& lease : TRY(leases::live_on(tx, node.id))) {
    if (!lease.goal || std::ranges::count(strays, lease.id, &fleet::Stray::lease) > 0) continue;
    protocol::WorkloadOrder order{lease.id,
                                  lease.org,
                                  lease.run,
                                  *lease.goal,
                                  TRY(leases::gpus_of(tx, lease.id)),
                                  lease.was_active && !lease.care.needs_a_disk};
    if (order.goal == protocol::Goal::running) {
      order.pod = TRY(products::pod_order(tx, policy, sealer, lease));
      order.pod->links = TRY(networks::links_of(tx, policy, lease));
    }
    if (!lease.exporting) order.share = lease.hardware.share;
    desired.workloads.push_back(std::move(order));
  }
  for (const fleet::Stray& stray : strays) {
    if (stray.condemned)
      desired.workloads.push_back({.lease = stray.lease, .goal = protocol::Goal::wiped});
  }
  return desired;
}

Result<> announce_access(Tx& tx, const OrgId& org) {
  std::set<NodeId> nodes;
  for (const leases::Lease& lease : TRY(leases::live_of(tx, org))) {
    if (lease.goal) nodes.insert(*lease.node);
  }
  for (const NodeId& node : nodes) TRY(fleet::desired_changed(tx, node));
  return {};
}

}  // namespace sublet::control::lifecycle
