// Lambda's firewall rulesets are security groups.
#include "api/lambda/dialect.hpp"
#include "base/text.hpp"
#include "control/clusters/cluster.hpp"
#include "control/leases/fitted.hpp"
#include "control/networks/security_groups.hpp"

namespace sublet::api::lambda {
namespace {

using namespace control;
using protocol::InboundRule;
using protocol::IpProtocol;
using protocol::Nothing;
using protocol::Permission;
using protocol::SecurityGroup;

constexpr std::string_view kGlobalGroup = "lambda-global";

// A rule that names a group has no form there.
std::vector<wire::LambdaRule> their_rules(const SecurityGroup& group) {
  std::vector<wire::LambdaRule> all;
  for (const InboundRule& rule : group.rules) {
    if (!rule.from) continue;
    all.push_back(
        {rule.protocol == IpProtocol::any ? "all" : std::string(name_of(rule.protocol)),
         std::vector{rule.port.value_or(1), rule.last_port.value_or(rule.port.value_or(65535))},
         rule.from->text(), rule.description.value_or("")});
    if (rule.protocol == IpProtocol::icmp) all.back().port_range.reset();
  }
  return all;
}

Result<std::vector<InboundRule>> own_rules(std::span<const wire::LambdaRule> rules) {
  std::vector<InboundRule> all;
  for (const wire::LambdaRule& theirs : rules) {
    InboundRule rule{.from = TRY(about("source_network", IpRange::parse(theirs.source_network)))};
    if (theirs.description != "") rule.description = theirs.description;
    const std::vector<int> ports = theirs.port_range.value_or(std::vector{1, 65535});
    if (ports.size() != 2) return invalid("port_range: give the first port and the last");
    if (ports != std::vector{1, 65535})
      std::tie(rule.port, rule.last_port) = std::pair(ports[0], ports[1]);
    if (theirs.protocol != "all") {
      TRY(about("protocol", shape_of<IpProtocol>().from_text(&rule.protocol, theirs.protocol)));
    } else if (rule.port) {
      rule.protocol = IpProtocol::udp;
      all.push_back(rule);
      rule.protocol = IpProtocol::tcp;
    }
    all.push_back(std::move(rule));
  }
  return all;
}

Result<SecurityGroup> with_rules(Tx& tx, SecurityGroup group,
                                 const std::optional<std::vector<wire::LambdaRule>>& rules) {
  return rules ? networks::set_rules(tx, std::move(group), TRY(own_rules(*rules))) : group;
}

Result<wire::Ruleset> ruleset_of(Tx& tx, const Policy& policy, const SecurityGroup& group) {
  const std::vector<std::string> regions = TRY(own_regions(tx));
  wire::Ruleset ruleset{
      group.id.text(),    group.name,
      their_rules(group), region_of(policy, regions.empty() ? "default" : regions.front()),
      group.created_at,   std::vector<std::string>()};
  for (const leases::Fitted& lease : TRY(leases::fitted_in(tx, group.org, group.project))) {
    if (std::ranges::count(lease.fittings.security_groups, group.name) > 0)
      ruleset.instance_ids->push_back(lease.id.text());
  }
  return ruleset;
}

Content global_ruleset(const SecurityGroup& group) {
  return as_data(wire::Ruleset{"global", "Global Firewall Rules", their_rules(group)});
}

}  // namespace

// Names are unique in an organisation, so any project but the default has its own in the name.
Result<SecurityGroup> global_group(Call& call, bool may_create) {
  const identity::Project project = TRY(identity::project(call.tx, call.tenant(), std::nullopt));
  const protocol::NewSecurityGroup first{project.name == "default"
                                             ? std::string(kGlobalGroup)
                                             : fmt::format("{}-{}", kGlobalGroup, project.name),
                                         {{.protocol = IpProtocol::tcp,
                                           .port = protocol::kSshPort,
                                           .from = *IpRange::parse("0.0.0.0/0"),
                                           .description = "SSH"}}};
  const auto found = networks::group(call.tx, call.tenant(), first.name);
  if (found || found.error().kind != ErrorKind::not_found) return found;
  return may_create ? networks::create_group(call.tx, call.tenant(), first)
                    : SecurityGroup{.rules = first.rules};
}

void add_firewall_routes(Routes& routes, const Service& service) {
  const auto changing = [](std::string_view name, std::string_view summary) -> Route::About {
    return {name, summary, Permission::run_leases, 200, Trace::with_input};
  };
  routes.add("GET", path("/firewall-rules"),
             {"lambdaListRules", "List the global rules", Permission::read_leases},
             [](Call& call, const Nothing&) -> Result<Content> {
               return as_data(their_rules(TRY(global_group(call, false))));
             });
  routes.add("PUT", path("/firewall-rules"), changing("lambdaSetRules", "Replace the global rules"),
             [](Call& call, const wire::LambdaRules& rules) -> Result<Content> {
               return as_data(their_rules(
                   TRY(with_rules(call.tx, TRY(global_group(call, true)), rules.data))));
             });
  routes.add("GET", path("/firewall-rulesets/global"),
             {"lambdaGetGlobalRuleset", "Show the global ruleset", Permission::read_leases},
             [](Call& call, const Nothing&) -> Result<Content> {
               return global_ruleset(TRY(global_group(call, false)));
             });
  routes.add("PATCH", path("/firewall-rulesets/global"),
             changing("lambdaChangeGlobalRuleset", "Change the global ruleset"),
             [](Call& call, const wire::LambdaRulesetChange& change) -> Result<Content> {
               return global_ruleset(
                   TRY(with_rules(call.tx, TRY(global_group(call, true)), change.rules)));
             });
  routes.add(
      "GET", path("/firewall-rulesets"),
      {"lambdaListRulesets", "List rulesets", Permission::read_leases},
      [&](Call& call, const Nothing&) -> Result<Content> {
        std::vector<wire::Ruleset> all;
        for (const SecurityGroup& group :
             TRY(store::page<SecurityGroup>(call.tx, {"", 1000}, call.tenant().rows())).rows) {
          if (!group.name.starts_with(kGlobalGroup))
            all.push_back(TRY(ruleset_of(call.tx, service.policy, group)));
        }
        return as_data(all);
      });
  routes.add("POST", path("/firewall-rulesets"),
             changing("lambdaCreateRuleset", "Create a ruleset"),
             [&](Call& call, const wire::LambdaRulesetChange& request) -> Result<Content> {
               const SecurityGroup made =
                   TRY(networks::create_group(call.tx, call.tenant(), {request.name.value_or("")}));
               return as_data(TRY(ruleset_of(call.tx, service.policy,
                                             TRY(with_rules(call.tx, made, request.rules)))));
             });
  routes.add(
      "GET", path("/firewall-rulesets/{id}"),
      {"lambdaGetRuleset", "Show a ruleset", Permission::read_leases},
      [&](Call& call, const Nothing&) -> Result<Content> {
        return as_data(TRY(ruleset_of(call.tx, service.policy,
                                      TRY(networks::group(call.tx, call.tenant(), call.id())))));
      });
  routes.add("PATCH", path("/firewall-rulesets/{id}"),
             changing("lambdaChangeRuleset", "Change a ruleset's rules"),
             [&](Call& call, const wire::LambdaRulesetChange& change) -> Result<Content> {
               const SecurityGroup group = TRY(networks::group(call.tx, call.tenant(), call.id()));
               if (change.name.value_or(group.name) != group.name)
                 return invalid("name: a ruleset keeps its name here");
               return as_data(TRY(ruleset_of(call.tx, service.policy,
                                             TRY(with_rules(call.tx, group, change.rules)))));
             });
  routes.add("DELETE", path("/firewall-rulesets/{id}"),
             {"lambdaRemoveRuleset", "Delete a ruleset", Permission::run_leases},
             [](Call& call, const Nothing&) -> Result<Content> {
               const auto group = TRY(networks::group(call.tx, call.tenant(), call.id()));
               TRY(control::clusters::check_unneeded(call.tx, group.org, group.id.text()));
               TRY(networks::remove_group(call.tx, group));
               return as_data(Nothing());
             });
}

}  // namespace sublet::api::lambda
