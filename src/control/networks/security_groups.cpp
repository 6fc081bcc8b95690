#include "control/networks/security_groups.hpp"

#include "control/identity/owned.hpp"
#include "control/networks/links.hpp"

namespace sublet::control::networks {
namespace {

using protocol::InboundRule;

constexpr int64_t kMostGroups = 100;
constexpr size_t kMostRules = 64, kMostOfALease = 8;

Result<> check_rule(Tx& tx, const SecurityGroup& owner, InboundRule& rule) {
  const bool has_ports =
      rule.protocol == protocol::IpProtocol::tcp || rule.protocol == protocol::IpProtocol::udp;
  if (rule.description) TRY(about("description", check_label(*rule.description)));
  if (rule.port && !has_ports) return invalid("only tcp and udp have ports");
  if (rule.last_port && !rule.port) return invalid("`last_port` goes with `port`");
  if (rule.port && (*rule.port < 1 || rule.last_port.value_or(*rule.port) < *rule.port ||
                    rule.last_port.value_or(*rule.port) > 65535))
    return invalid("ports are from 1 to 65535, with the lower first");
  if (rule.from.has_value() == rule.from_group.has_value())
    return invalid("give `from` or `from_group`, and not both");
  if (rule.from && !rule.from->is_v4())
    return invalid("{} is IPv6, and pods have only IPv4", *rule.from);
  if (rule.from_group && rule.from_group != owner.name)
    rule.from_group =
        TRY(group(tx, {owner.org, std::vector{owner.project}}, *rule.from_group)).name;
  return {};
}

Result<> check_rules(Tx& tx, SecurityGroup& group) {
  if (group.rules.size() > kMostRules) return invalid("rules: a group has at most {}", kMostRules);
  for (size_t index = 0; InboundRule& rule : group.rules)
    TRY(about(fmt::format("rules[{}]", index++), check_rule(tx, group, rule)));
  return {};
}

}  // namespace

Result<SecurityGroup> create_group(Tx& tx, const identity::Tenant& tenant,
                                   const protocol::NewSecurityGroup& request) {
  TRY(identity::lock(tx, tenant.org));
  TRY(identity::check_addition(tx, tenant.org, "security_groups", "security group", request.name,
                               kMostGroups));
  SecurityGroup made{
      tx.new_id<GroupId>(), tenant.org,    TRY(identity::project(tx, tenant, request.project)).id,
      request.name,         request.rules, tx.now()};
  TRY(check_rules(tx, made));
  TRY(tx.insert(made));
  return made;
}

Result<SecurityGroup> group(Tx& tx, const identity::Tenant& tenant, std::string_view reference) {
  return identity::owned<SecurityGroup>(tx, tenant, "security group", reference);
}

Result<SecurityGroup> set_rules(Tx& tx, SecurityGroup group, std::vector<InboundRule> rules) {
  TRY(identity::lock(tx, group.org));
  group.rules = std::move(rules);
  TRY(check_rules(tx, group));
  TRY(tx.update(group));
  TRY(announce_links(tx, group.org, group.project));
  return group;
}

Result<> remove_group(Tx& tx, const SecurityGroup& group) {
  TRY(identity::lock(tx, group.org));
  for (const leases::Fitted& lease : TRY(leases::fitted_in(tx, group.org, group.project))) {
    if (std::ranges::count(lease.fittings.security_groups, group.name) > 0)
      return fail(ErrorKind::conflict, "in_use", "lease {} has the group {}; take it off first",
                  lease.name, group.name);
  }
  for (const SecurityGroup& other :
       TRY(tx.all<SecurityGroup>("WHERE org = ? AND id <> ?", group.org, group.id))) {
    if (std::ranges::count(other.rules, group.name, &InboundRule::from_group) > 0)
      return fail(ErrorKind::conflict, "in_use",
                  "a rule of {} names the group {}; remove that rule first", other.name,
                  group.name);
  }
  TRY(tx.execute("DELETE FROM security_groups WHERE id = ?", group.id));
  return {};
}

Result<std::vector<std::string>> group_names(Tx& tx, const leases::Lease& lease,
                                             std::span<const std::string> references) {
  if (references.size() > kMostOfALease)
    return invalid("security_groups: a lease has at most {}", kMostOfALease);
  std::set<std::string> names;
  for (const std::string& reference : references)
    names.insert(
        TRY(about("security_groups", group(tx, {lease.org, std::vector{lease.project}}, reference)))
            .name);
  return std::vector(names.begin(), names.end());
}

}  // namespace sublet::control::networks
