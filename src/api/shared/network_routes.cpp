// Private networks, security groups and public addresses. Staff list them, and keep the pools.
#include "api/owned_lists.hpp"
#include "api/service.hpp"
#include "control/clusters/cluster.hpp"
#include "control/networks/addresses.hpp"
#include "control/networks/networks.hpp"
#include "control/networks/security_groups.hpp"

namespace sublet::api {
namespace {

using namespace control;
using protocol::Nothing;
using protocol::Page;
using protocol::Permission;

template <class Row>
void add_owned_list(Routes& routes, std::string_view path, std::string_view name,
                    std::string_view summary) {
  routes.add("GET", routes.v1(path),
             {name, summary, routes.either(Permission::read_leases, Permission::read_cloud)},
             [](Call& call, const protocol::OwnedQuery& query) -> Result<Page<Row>> {
               return present(TRY(owned_page<Row>(call, query)));
             });
}

void add_address_pool_routes(Routes& routes, const Service& service) {
  routes.add(
      "GET", "/operator/v1/address-pools",
      {"listAddressPools", "List the pools of public addresses", Permission::read_cloud},
      [](Call& call, const protocol::PageQuery& query) -> Result<Page<protocol::AddressPool>> {
        return present(
            TRY(store::page<protocol::AddressPool>(call.tx, TRY(page_of(query)), store::Where())));
      });
  routes.add("POST", "/operator/v1/address-pools",
             {"addAddressPool", "Add a range of public addresses", Permission::administer_cloud,
              201, Trace::with_input},
             [&](Call& call, const protocol::NewAddressPool& request) {
               return networks::add_pool(call.tx, service.policy, request);
             });
  routes.add("DELETE", "/operator/v1/address-pools/{id}",
             {"removeAddressPool", "Remove a pool that nobody uses", Permission::administer_cloud},
             [](Call& call, const Nothing&) { return networks::remove_pool(call.tx, call.id()); });
}

void add_private_network_routes(Routes& routes, const Service& service) {
  routes.add(
      "POST", "/v1/networks",
      {"createNetwork", "Create a private network", Permission::run_leases, 201, Trace::with_input},
      [&](Call& call, const protocol::NewNetwork& request) {
        return networks::create_network(call.tx, service.policy, call.tenant(), request);
      });
  routes.add("GET", "/v1/networks/{id}",
             {"getNetwork", "Show a private network", Permission::read_leases},
             [](Call& call, const Nothing&) {
               return networks::network(call.tx, call.tenant(), call.id());
             });
  routes.add(
      "GET", "/v1/networks/{id}/members",
      {"listNetworkMembers", "List the leases on a private network", Permission::read_leases},
      [](Call& call, const Nothing&) -> Result<Page<protocol::NetworkMember>> {
        return Page<protocol::NetworkMember>{TRY(networks::members_of(
            call.tx, TRY(networks::network(call.tx, call.tenant(), call.id()))))};
      });
  routes.add(
      "DELETE", "/v1/networks/{id}",
      {"removeNetwork", "Remove a private network that has no leases", Permission::run_leases},
      [](Call& call, const Nothing&) -> Result<protocol::Network> {
        protocol::Network network = TRY(networks::network(call.tx, call.tenant(), call.id()));
        TRY(control::clusters::check_unneeded(call.tx, network.org, network.id.text()));
        TRY(networks::remove_network(call.tx, network));
        return network;
      });
}

void add_group_routes(Routes& routes) {
  routes.add("POST", "/v1/security-groups",
             {"createSecurityGroup", "Create a security group", Permission::run_leases, 201,
              Trace::with_input},
             [](Call& call, const protocol::NewSecurityGroup& request) {
               return networks::create_group(call.tx, call.tenant(), request);
             });
  routes.add("GET", "/v1/security-groups/{id}",
             {"getSecurityGroup", "Show a security group", Permission::read_leases},
             [](Call& call, const Nothing&) {
               return networks::group(call.tx, call.tenant(), call.id());
             });
  routes.add(
      "PUT", "/v1/security-groups/{id}/rules",
      {"setGroupRules", "Replace a security group's rules", Permission::run_leases, 200,
       Trace::with_input},
      [](Call& call, const protocol::GroupRules& request) -> Result<protocol::SecurityGroup> {
        return networks::set_rules(call.tx, TRY(networks::group(call.tx, call.tenant(), call.id())),
                                   request.rules);
      });
  routes.add(
      "DELETE", "/v1/security-groups/{id}",
      {"removeSecurityGroup", "Remove a security group that nothing uses", Permission::run_leases},
      [](Call& call, const Nothing&) -> Result<protocol::SecurityGroup> {
        protocol::SecurityGroup group = TRY(networks::group(call.tx, call.tenant(), call.id()));
        TRY(control::clusters::check_unneeded(call.tx, group.org, group.id.text()));
        TRY(networks::remove_group(call.tx, group));
        return group;
      });
}

void add_address_routes(Routes& routes, const Service& service) {
  routes.add("POST", "/v1/addresses",
             {"reserveAddress", "Reserve a floating public address", Permission::run_leases, 201,
              Trace::with_input},
             [&](Call& call, const protocol::NewAddress& request) {
               return networks::reserve_address(call.tx, service.policy, call.tenant(), request);
             });
  routes.add("PUT", "/v1/addresses/{id}/lease",
             {"pointAddress", "Lead a floating address to a lease, or to none",
              Permission::run_leases, 200, Trace::with_input},
             [](Call& call, const protocol::AddressTarget& target) {
               return networks::point_address(call.tx, call.tenant(), call.id(), target);
             });
  routes.add("DELETE", "/v1/addresses/{id}",
             {"releaseAddress", "Give a floating address back", Permission::run_leases},
             [](Call& call, const Nothing&) {
               return networks::release_address(call.tx, call.tenant(), call.id());
             });
}

}  // namespace

void add_network_routes(Routes& routes, const Service& service) {
  add_owned_list<protocol::Network>(routes, "/networks", "listNetworks", "List private networks");
  add_owned_list<protocol::SecurityGroup>(routes, "/security-groups", "listSecurityGroups",
                                          "List security groups");
  add_owned_list<protocol::PublicAddress>(routes, "/addresses", "listAddresses",
                                          "List public addresses");
  if (routes.for_staff()) return add_address_pool_routes(routes, service);
  add_private_network_routes(routes, service);
  add_group_routes(routes);
  add_address_routes(routes, service);
}

}  // namespace sublet::api
