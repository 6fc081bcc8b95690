// sublet networks, groups and addresses, and sublet admin address-pools
#include "base/text.hpp"
#include "cli/owned_commands.hpp"
#include "protocol/leases.hpp"
#include "protocol/networks.hpp"

namespace sublet::cli {
namespace {

using protocol::InboundRule;
using protocol::PublicAddress;
using protocol::SecurityGroup;

const Row kNetworkHeading{"NAME", "RANGE", "REGION", "ID"};
const Row kGroupHeading{"NAME", "LETS IN", "ID"};
const Row kAddressHeading{"ADDRESS", "KIND", "LEASE", "REGION"};
const Row kAddressPoolHeading{"RANGE", "REGION", "IN USE", "ID"};

Row network_row(const protocol::Network& network) {
  return {network.name, network.range.text(), network.region, network.id.text()};
}

Row address_row(const PublicAddress& address) {
  return {address.address.text(), address.floating ? "floating" : "its lease's",
          address.lease.value_or(LeaseId()).text(), address.region};
}

Row held_address_row(const PublicAddress& address) {
  return side_by_side({address.org.text()}, address_row(address));
}

Row address_pool_row(const protocol::AddressPool& pool) {
  return {pool.range.text(), pool.region, fmt::format("{} of {}", pool.used, pool.range.size()),
          pool.id.text()};
}

std::string rule_text(const InboundRule& rule) {
  return fmt::format("{}{}{}@{}", name_of(rule.protocol),
                     rule.port ? fmt::format(":{}", *rule.port) : "",
                     rule.last_port ? fmt::format("-{}", *rule.last_port) : "",
                     rule.from ? rule.from->text() : rule.from_group.value_or(""));
}

Row group_row(const SecurityGroup& group) {
  std::vector<std::string> rules;
  rules.reserve(group.rules.size());
  for (const InboundRule& rule : group.rules) rules.push_back(rule_text(rule));
  return {group.name, rules.empty() ? "nothing" : text::join(rules, " "), group.id.text()};
}

Result<InboundRule> rule_from(std::string_view typed) {
  const auto halves = text::split(typed, '@'), what = text::split(halves.front(), ':');
  if (halves.size() != 2 || what.size() > 2 || halves.back().empty())
    return invalid("write a rule like tcp:8000@0.0.0.0/0, udp:5000-5100@10.1.0.0/24 or any@GROUP");
  InboundRule rule;
  TRY(shape_of<protocol::IpProtocol>().from_text(&rule.protocol, text::lower(what.front())));
  if (what.size() == 2) {
    const auto ports = text::split(what.back(), '-');
    if (ports.size() > 2) return invalid("write ports like 8000 or 5000-5100");
    rule.port = static_cast<int>(TRY(shapes::parse_integer(ports.front(), 1, 65535)));
    if (ports.size() == 2)
      rule.last_port = static_cast<int>(TRY(shapes::parse_integer(ports.back(), 1, 65535)));
  }
  if (const auto range = IpRange::parse(halves.back()); range || halves.back().contains('/')) {
    rule.from = TRY(range);
  } else {
    rule.from_group = halves.back();
  }
  return rule;
}

Result<std::vector<InboundRule>> rules_from(const Given& given) {
  std::vector<InboundRule> rules;
  for (const std::string& typed : given.all("--allow"))
    rules.push_back(TRY(about("--allow", rule_from(typed))));
  return rules;
}

template <class T>
Command remove_command(Role side, std::string name, std::string summary, std::string_view path,
                       const Option& which, const Row& heading, Row (*to_row)(const T&)) {
  return {std::move(name),
          std::move(summary),
          {which, json_flag()},
          as(side, [=](Api& api, const Given& given) {
            const std::string& named = given.text(which.names);
            return show_row(
                given, api.remove<T>(path_to(v1(side, path), named.substr(0, named.find('/')))),
                heading, to_row);
          })};
}

Command networks_group() {
  const Option name = argument("NAME", "The network's name or id");
  return group(
      "networks", "Manage private networks",
      {list_command(Role::tenant, "/networks", "networks", kNetworkHeading, &network_row),
       {"create",
        "Create a private network; `sublet launch --network` puts a lease on it",
        {name, argument("RANGE", "Such as 10.1.0.0/24"), project_option(), region_option(),
         json_flag()},
        as(Role::tenant,
           [](Api& api, const Given& given) -> Result<> {
             return show_row(
                 given,
                 api.send<protocol::Network>(
                     "POST", "/v1/networks",
                     protocol::NewNetwork{given.text("NAME"), given.text("RANGE"),
                                          TRY(given.get("--project")), TRY(given.get("--region"))}),
                 kNetworkHeading, &network_row);
           })},
       {"members",
        "List the leases on a network",
        {name, json_flag()},
        as(Role::tenant,
           [](Api& api, const Given& given) {
             return show_list(given,
                              api.get<protocol::Page<protocol::NetworkMember>>(
                                  path_to("/v1/networks", given.text("NAME"), "/members")),
                              {"DNS NAME", "ADDRESS", "SECURITY GROUPS"}, "No lease is on it.",
                              [](const protocol::NetworkMember& member) -> Row {
                                return {member.dns_name, member.address.text(),
                                        text::join(member.security_groups, ", ")};
                              });
           })},
       remove_command(Role::tenant, "rm", "Remove a network that has no leases", "/networks", name,
                      kNetworkHeading, &network_row)});
}

Command groups_group() {
  const Option name = argument("NAME", "The group's name or id");
  const Option allow{"--allow", "RULE",
                     "PROTOCOL[:PORTS]@SOURCE, where the source is a range or a group",
                     Option::Kind::repeated};
  Command command = group(
      "groups", "Manage security groups: what may come in to a lease",
      {list_command(Role::tenant, "/security-groups", "security groups", kGroupHeading, &group_row),
       {"create",
        "Create a security group",
        {name, allow, project_option(), json_flag()},
        as(Role::tenant,
           [](Api& api, const Given& given) -> Result<> {
             return show_row(given,
                             api.send<SecurityGroup>("POST", "/v1/security-groups",
                                                     protocol::NewSecurityGroup{
                                                         given.text("NAME"), TRY(rules_from(given)),
                                                         TRY(given.get("--project"))}),
                             kGroupHeading, &group_row);
           })},
       {"set",
        "Replace a group's rules",
        {name, allow, json_flag()},
        as(Role::tenant,
           [](Api& api, const Given& given) -> Result<> {
             return show_row(
                 given,
                 api.send<SecurityGroup>(
                     "PUT", path_to("/v1/security-groups", given.text("NAME"), "/rules"),
                     protocol::GroupRules{TRY(rules_from(given))}),
                 kGroupHeading, &group_row);
           })},
       {"apply",
        "Replace a lease's groups",
        {argument("LEASE", "Its name or id"),
         {"--group", "NAME", "With none, nothing may come in", Option::Kind::repeated},
         json_flag()},
        as(Role::tenant,
           [](Api& api, const Given& given) {
             return show(given,
                         api.send<protocol::Lease>(
                             "PUT", path_to("/v1/leases", given.text("LEASE"), "/security-groups"),
                             protocol::LeaseGroups{given.all("--group")}),
                         [](const protocol::Lease& lease) { print_rows(fitting_rows(lease)); });
           })},
       remove_command(Role::tenant, "rm", "Remove a group that nothing uses", "/security-groups",
                      name, kGroupHeading, &group_row)});
  command.notes =
      "Examples:\n  sublet groups create cluster --allow any@cluster\n  sublet groups create web "
      "--allow tcp:443@0.0.0.0/0 --allow icmp@10.1.0.0/24";
  return command;
}

Command addresses_group() {
  const Option address = argument("ADDRESS", "The address, or its id");
  const auto point = as(Role::tenant, [](Api& api, const Given& given) -> Result<> {
    return show_row(
        given,
        api.send<PublicAddress>("PUT", path_to("/v1/addresses", given.text("ADDRESS"), "/lease"),
                                protocol::AddressTarget{TRY(given.get("LEASE"))}),
        kAddressHeading, &address_row);
  });
  return group(
      "addresses", "Manage public addresses",
      {list_command(Role::tenant, "/addresses", "public addresses", kAddressHeading, &address_row),
       {"reserve",
        "Reserve a floating address, which is billed until it is released",
        {project_option(), region_option(), json_flag()},
        as(Role::tenant,
           [](Api& api, const Given& given) -> Result<> {
             return show_row(
                 given,
                 api.send<PublicAddress>(
                     "POST", "/v1/addresses",
                     protocol::NewAddress{TRY(given.get("--project")), TRY(given.get("--region"))}),
                 kAddressHeading, &address_row);
           })},
       {"attach",
        "Lead a floating address to a lease, from any other",
        {address, argument("LEASE", "Its name or id"), json_flag()},
        point},
       {"detach", "Lead a floating address nowhere", {address, json_flag()}, point},
       remove_command(Role::tenant, "release", "Give a floating address back", "/addresses",
                      address, kAddressHeading, &address_row)});
}

Command address_pools_group() {
  const Option range = argument("RANGE", "Such as 203.0.113.64/27");
  return group(
      "address-pools", "Manage the ranges that public addresses come from",
      {{"ls",
        "List the pools",
        {json_flag()},
        as(Role::operator_,
           [](Api& api, const Given& given) {
             return show_list(given, api.list<protocol::AddressPool>("/operator/v1/address-pools"),
                              kAddressPoolHeading, "There are no pools.", &address_pool_row);
           })},
       {"add",
        "Add a range that is on the nodes' tenant link",
        {range, region_option(), json_flag()},
        as(Role::operator_,
           [](Api& api, const Given& given) -> Result<> {
             return show_row(
                 given,
                 api.send<protocol::AddressPool>(
                     "POST", "/operator/v1/address-pools",
                     protocol::NewAddressPool{given.text("RANGE"), TRY(given.get("--region"))}),
                 kAddressPoolHeading, &address_pool_row);
           })},
       remove_command(Role::operator_, "rm", "Remove a pool that nobody uses", "/address-pools",
                      range, kAddressPoolHeading, &address_pool_row)});
}

}  // namespace

std::vector<Command> network_commands(Role side) {
  if (side == Role::tenant) return {networks_group(), groups_group(), addresses_group()};
  return {
      address_pools_group(),
      group("networks", "See customers' private networks",
            {list_command(side, "/networks", "networks", kNetworkHeading, &network_row)}),
      group("addresses", "See who holds public addresses",
            {list_command(side, "/addresses", "public addresses",
                          side_by_side({"ORGANISATION"}, kAddressHeading), &held_address_row)})};
}

}  // namespace sublet::cli
