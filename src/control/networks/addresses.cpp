#include "control/networks/addresses.hpp"

#include "control/fleet/nodes.hpp"
#include "control/identity/owned.hpp"
#include "control/metering/holdings.hpp"

namespace sublet::control::networks {
namespace {

constexpr auto kAddressService = protocol::ServiceKind::public_addresses;

Result<> bill_address(Tx& tx, const PublicAddress& address, int64_t count) {
  return metering::hold(tx,
                        {address.id.text(), address.org, address.project, kAddressService, count});
}

// One that a node still answers for would bring its next holder's packets to its last.
Result<std::set<IpRange>> addresses_in_use(Tx& tx, const AddressPool& pool) {
  const auto held =
      TRY(tx.select<IpRange>("SELECT address FROM addresses WHERE pool = ?", pool.id));
  std::set taken(held.begin(), held.end());
  for (const fleet::Node& node :
       TRY(tx.all<fleet::Node>(R"(WHERE removed = 0 AND host NOT LIKE '%"public_addresses":[]%')")))
    taken.insert(node.host.public_addresses.begin(), node.host.public_addresses.end());
  return taken;
}

// At random, so that one is seldom handed on while old clients still call it.
Result<PublicAddress> allocate(Tx& tx, const Policy& policy, PublicAddress address) {
  if (TRY(tx.value<int64_t>("SELECT COUNT(*) FROM addresses WHERE org = ?", address.org)) >=
      policy.network.most_addresses)
    return fail(ErrorKind::conflict, "quota_exceeded",
                "an organisation has at most {} public addresses; release one first",
                policy.network.most_addresses);
  TRY(metering::check_credit_for(tx, address.org, kAddressService));
  for (const AddressPool& pool :
       TRY(tx.all<AddressPool>("WHERE region = ? ORDER BY id", address.region))) {
    TRY(tx.lock("address_pools", pool.id.text()));
    const std::set<IpRange> taken = TRY(addresses_in_use(tx, pool));
    const auto start = static_cast<int64_t>(tx.random().below(pool.range.size()));
    for (int64_t step = 0; step < pool.range.size(); ++step) {
      address.address = pool.range.at((start + step) % pool.range.size());
      if (taken.contains(address.address)) continue;
      address.id = tx.new_id<AddressId>();
      address.pool = pool.id;
      address.created_at = tx.now();
      TRY(tx.insert(address));
      TRY(tx.execute("UPDATE address_pools SET used = used + 1 WHERE id = ?", pool.id));
      return address;
    }
  }
  return fail(ErrorKind::conflict, "no_addresses",
              "region {} has no public address free; ask the operator", address.region);
}

Result<> deallocate(Tx& tx, const PublicAddress& address) {
  TRY(tx.execute("DELETE FROM addresses WHERE id = ?", address.id));
  TRY(tx.execute("UPDATE address_pools SET used = used - 1 WHERE id = ?", address.pool));
  return bill_address(tx, address, 0);
}

Result<PublicAddress> lock_floating(Tx& tx, const identity::Tenant& tenant,
                                    std::string_view reference) {
  TRY(identity::lock(tx, tenant.org));
  PublicAddress address =
      TRY(identity::owned<PublicAddress>(tx, tenant, "address", reference, "address"));
  if (address.floating) return address;
  return fail(
      ErrorKind::conflict, "in_use",
      "{} is its lease's own, and goes when the lease ends; reserve a floating address instead",
      address.address);
}

Result<> set_address(Tx& tx, leases::Lease& lease, const std::optional<IpRange>& address) {
  lease.fittings.public_address = address;
  std::erase(lease.needs.features, protocol::Feature::public_addresses);
  if (address) leases::require_feature(lease, protocol::Feature::public_addresses);
  if (lease.node) TRY(fleet::desired_changed(tx, *lease.node));
  return leases::save(tx, lease);
}

Result<> check_target(Tx& tx, const PublicAddress& address, leases::Lease& lease) {
  if (lease.project != address.project)
    return invalid("lease: {} is in another project", lease.name);
  if (lease.state >= protocol::LeaseState::releasing)
    return fail(ErrorKind::conflict, "wrong_state", "{} is {}", lease.name, name_of(lease.state));
  if (lease.fittings.public_address)
    return fail(ErrorKind::conflict, "in_use",
                "{} already has {}, and a lease has one public address", lease.name,
                *lease.fittings.public_address);
  if (lease.node &&
      !TRY(fleet::node(tx, lease.node->text())).has(protocol::Feature::public_addresses))
    return fail(ErrorKind::conflict, "not_available", "the node of {} cannot have public addresses",
                lease.name);
  return leases::require_region(tx, lease, address.region, address.address.text());
}

}  // namespace

Result<AddressPool> add_pool(Tx& tx, const Policy& policy,
                             const protocol::NewAddressPool& request) {
  const IpRange range = TRY(about("range", IpRange::parse(text::trim(request.range))));
  if (!range.is_v4() || range.prefix_length() < 16)
    return invalid("range: use an IPv4 range of /16 or narrower");
  if (IpRange::parse(text::split(text::trim(request.range), '/').front()) != range.at(0))
    return invalid("range: this is not the start of a range; did you mean {}?", range);
  TRY(tx.lock_placement());
  std::vector taken{policy.fleet.pod_network};
  for (const char* special : {"0.0.0.0/8", "127.0.0.0/8", "169.254.0.0/16", "224.0.0.0/3"})
    taken.push_back(*IpRange::parse(special));
  for (const AddressPool& other : TRY(tx.all<AddressPool>(""))) taken.push_back(other.range);
  for (const IpRange& other : taken) {
    if (other.overlaps(range))
      return invalid("range: {} overlaps {}, which is reserved or in a pool", range, other);
  }
  AddressPool pool{tx.new_id<PoolId>(), range, TRY(fleet::region_for(tx, request.region))};
  TRY(tx.insert(pool));
  return pool;
}

Result<AddressPool> remove_pool(Tx& tx, std::string_view reference) {
  for (const AddressPool& pool : TRY(tx.all<AddressPool>(""))) {
    if (pool.id.text() != reference && pool.range.at(0).text() != reference) continue;
    if (TRY(tx.execute("DELETE FROM address_pools WHERE id = ? AND used = 0", pool.id)) == 1)
      return pool;
    return fail(ErrorKind::conflict, "in_use", "customers hold addresses of {}", pool.range);
  }
  return not_found("there is no pool \"{}\"", text::printable(reference));
}

Result<PublicAddress> reserve_address(Tx& tx, const Policy& policy, const identity::Tenant& tenant,
                                      const protocol::NewAddress& request) {
  TRY(identity::lock(tx, tenant.org));
  TRY(identity::check_standing(TRY(identity::organisation(tx, tenant.org.text()))));
  PublicAddress address =
      TRY(allocate(tx, policy,
                   {.org = tenant.org,
                    .project = TRY(identity::project(tx, tenant, request.project)).id,
                    .region = TRY(fleet::region_for(tx, request.region)),
                    .floating = true}));
  TRY(bill_address(tx, address, 1));
  return address;
}

Result<PublicAddress> point_address(Tx& tx, const identity::Tenant& tenant,
                                    std::string_view reference,
                                    const protocol::AddressTarget& target) {
  PublicAddress address = TRY(lock_floating(tx, tenant, reference));
  if (const auto before = std::exchange(address.lease, std::nullopt)) {
    leases::Lease holder = TRY(leases::lock(tx, TRY(leases::find(tx, *before)).value()));
    TRY(set_address(tx, holder, std::nullopt));
  }
  if (target.lease) {
    leases::Lease lease =
        TRY(leases::lock(tx, TRY(about("lease", leases::visible_to(tx, tenant, *target.lease)))));
    TRY(check_target(tx, address, lease));
    TRY(set_address(tx, lease, address.address));
    address.lease = lease.id;
  }
  TRY(tx.update(address));
  return address;
}

Result<PublicAddress> release_address(Tx& tx, const identity::Tenant& tenant,
                                      std::string_view reference) {
  PublicAddress address = TRY(lock_floating(tx, tenant, reference));
  if (address.lease)
    return fail(ErrorKind::conflict, "in_use", "{} leads to a lease; detach it first",
                address.address);
  TRY(deallocate(tx, address));
  return address;
}

Result<> take_address(Tx& tx, const Policy& policy, leases::Lease& lease) {
  lease.needs.region = TRY(fleet::region_for(tx, lease.needs.region));
  leases::require_feature(lease, protocol::Feature::public_addresses);
  lease.fittings.public_address = TRY(allocate(tx, policy,
                                               {.org = lease.org,
                                                .project = lease.project,
                                                .region = *lease.needs.region,
                                                .lease = lease.id}))
                                      .address;
  return {};
}

Result<> deliver_address(Tx& tx, const leases::Lease& lease) {
  if (!lease.fittings.public_address) return {};
  return bill_address(tx, TRY(tx.find<PublicAddress>("WHERE lease = ?", lease.id)).value(), 1);
}

Result<> give_up_address(Tx& tx, leases::Lease& lease) {
  if (!std::exchange(lease.fittings.public_address, std::nullopt)) return {};
  PublicAddress address = TRY(tx.find<PublicAddress>("WHERE lease = ?", lease.id)).value();
  address.lease.reset();
  return address.floating ? tx.update(address) : deallocate(tx, address);
}

}  // namespace sublet::control::networks
