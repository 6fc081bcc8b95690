// Private networks, security groups and public addresses on the wire.
#pragma once

#include "protocol/fittings.hpp"

namespace sublet::protocol {

// Members are found by name beneath it.
constexpr std::string_view kPrivateDomain = "internal";

struct NewNetwork {
  std::string name;
  std::string range;
  std::optional<std::string> project;
  std::optional<std::string> region;

  static constexpr Note kNotes[] = {
      {"range", "A private IPv4 range from /16 to /28. Other networks may have the same."},
      kProjectNote,
      kRegionNote};
};
SUBLET_RECORD(NewNetwork, name, range, project, region)

struct Network {
  NetworkId id;
  OrgId org;
  ProjectId project;
  std::string name;
  std::string region;
  IpRange range;
  int64_t vni = 0;
  Time created_at;

  static constexpr Note kNotes[] = {{"range", "The address after its first is its DNS server's."},
                                    {"vni", "Its VXLAN identifier between nodes."}};
};
SUBLET_RECORD(Network, id, org, project, name, region, range, vni, created_at)

struct NetworkMember {
  LeaseId lease;
  std::string name;
  IpRange address;
  std::string dns_name;
  std::vector<std::string> security_groups;
};
SUBLET_RECORD(NetworkMember, lease, name, address, dns_name, security_groups)

SUBLET_ENUM(IpProtocol, any, tcp, udp, icmp)

struct InboundRule {
  IpProtocol protocol{};
  std::optional<int> port;
  std::optional<int> last_port;
  std::optional<IpRange> from;
  std::optional<std::string> from_group;
  std::optional<std::string> description;

  static constexpr Note kNotes[] = {
      {"port", "For `tcp` and `udp`. Null means every port."},
      {"last_port", "Makes it a range."},
      {"from", "Give this or `from_group`. `0.0.0.0/0` is anyone."},
      {"from_group",
       "The members of the lease's private network that have the group of this name."}};
};
SUBLET_RECORD(InboundRule, protocol, port, last_port, from, from_group, description)

struct NewSecurityGroup {
  std::string name;
  std::vector<InboundRule> rules;
  std::optional<std::string> project;

  static constexpr Note kNotes[] = {kProjectNote};
};
SUBLET_RECORD(NewSecurityGroup, name, rules, project)

struct GroupRules {
  std::vector<InboundRule> rules;

  static constexpr Note kNotes[] = {{"rules", "Up to 64. They replace those that it has."}};
};
SUBLET_RECORD(GroupRules, rules)

struct SecurityGroup {
  GroupId id;
  OrgId org;
  ProjectId project;
  std::string name;
  std::vector<InboundRule> rules;
  Time created_at;
};
SUBLET_RECORD(SecurityGroup, id, org, project, name, rules, created_at)

struct LeaseGroups {
  std::vector<std::string> security_groups;
};
SUBLET_RECORD(LeaseGroups, security_groups)

struct NewAddressPool {
  std::string range;
  std::optional<std::string> region;

  static constexpr Note kNotes[] = {
      {"range", "Up to a /16. Every address in it is handed out, so leave out your routers'."},
      kRegionNote};
};
SUBLET_RECORD(NewAddressPool, range, region)

struct AddressPool {
  PoolId id;
  IpRange range;
  std::string region;
  int64_t used = 0;
};
SUBLET_RECORD(AddressPool, id, range, region, used)

struct NewAddress {
  std::optional<std::string> project;
  std::optional<std::string> region;

  static constexpr Note kNotes[] = {kProjectNote, kRegionNote};
};
SUBLET_RECORD(NewAddress, project, region)

struct PublicAddress {
  AddressId id;
  OrgId org;
  ProjectId project;
  IpRange address;
  PoolId pool;
  std::string region;
  bool floating = false;
  std::optional<LeaseId> lease;
  Time created_at;

  static constexpr Note kNotes[] = {
      {"floating", "It is kept until it is released. Any other goes with its lease."}};
};
SUBLET_RECORD(PublicAddress, id, org, project, address, pool, region, floating, lease, created_at)

struct AddressTarget {
  std::optional<std::string> lease;

  static constexpr Note kNotes[] = {{"lease", "An id or a name. Null detaches the address."}};
};
SUBLET_RECORD(AddressTarget, lease)

}  // namespace sublet::protocol
