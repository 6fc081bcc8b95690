#include "control/leases/members.hpp"

#include "control/fleet/nodes.hpp"

namespace sublet::control::leases {

Result<std::vector<Lease>> members_of(Tx& tx, const Lease& lease) {
  if (!lease.leader) return std::vector{lease};
  std::vector<Lease> members = TRY(tx.all<Lease>("WHERE leader = ? ORDER BY rank", lease.leader));
  members.at(lease.rank) = lease;
  return members;
}

Result<Lease> leader_of(Tx& tx, const Lease& lease) {
  return lease.rank == 0 ? lease : *TRY(find(tx, *lease.leader));
}

Result<> each_member(Tx& tx, Lease& lease, const std::function<Result<>(Lease&)>& change) {
  if (!lease.leader) return change(lease);
  for (Lease& member : TRY(members_of(tx, lease))) {
    if (member.node) TRY(tx.lock(fleet::Node::kTable, member.node->text()));
    TRY(change(member.id == lease.id ? lease : member));
  }
  return {};
}

}  // namespace sublet::control::leases
