#include "control/orders/fittings.hpp"

#include "control/leases/members.hpp"
#include "control/networks/addresses.hpp"
#include "control/networks/links.hpp"
#include "control/networks/networks.hpp"
#include "control/networks/security_groups.hpp"
#include "control/storage/attachments.hpp"

namespace sublet::control::orders {

Result<> add_fittings(Tx& tx, const Policy& policy, std::span<leases::Lease> members,
                      const protocol::LeaseOrder& order) {
  TRY(networks::join_network(tx, members, order));
  TRY(storage::attach_volumes(tx, members, order.volumes));
  const auto groups = TRY(networks::group_names(tx, members.front(), order.security_groups));
  for (leases::Lease& member : members) {
    member.fittings.security_groups = groups;
    if (order.public_address) TRY(networks::take_address(tx, policy, member));
  }
  return {};
}

Result<> set_groups(Tx& tx, leases::Lease& lease, std::span<const std::string> groups) {
  if (is_final(lease.state))
    return fail(ErrorKind::conflict, "wrong_state", "{} has ended", lease.name);
  if (lease.is_metal() && !groups.empty())
    return fail(ErrorKind::conflict, "wrong_product",
                "{} is a whole server, and has no security groups", lease.name);
  const auto names = TRY(networks::group_names(tx, lease, groups));
  TRY(leases::each_member(tx, lease, [&](leases::Lease& member) {
    member.fittings.security_groups = names;
    return leases::save(tx, member);
  }));
  return networks::announce_links(tx, lease.org, lease.project);
}

Result<> set_volumes(Tx& tx, const Policy& policy, leases::Lease& lease,
                     std::span<const protocol::MountRequest> volumes) {
  return leases::each_member(tx, lease, [&](leases::Lease& member) {
    return storage::replace_volumes(tx, policy, member, volumes);
  });
}

}  // namespace sublet::control::orders
