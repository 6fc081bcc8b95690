// People, webhooks and the audit log. Tenants and staff have the same commands for them.
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/tables.hpp"
#include "protocol/accounts.hpp"
#include "protocol/audit.hpp"
#include "protocol/notifications.hpp"

namespace sublet::cli {
namespace {

using protocol::Delivery;
using protocol::Member;
using protocol::MemberInvitation;
using protocol::Nothing;
using protocol::Webhook;

std::string describe(const protocol::Access& access) {
  std::vector<std::string> roles;
  if (access.role) roles.emplace_back(name_of(*access.role));
  for (const auto& [project, role] : access.projects)
    roles.push_back(fmt::format("{} in {}", name_of(role), project));
  return text::join(roles, ", ");
}

Result<protocol::Access> access_from(const Given& given) {
  protocol::Access access{TRY(given.get<protocol::Role>("--role"))};
  for (const std::string& entry : given.all("--project")) {
    const auto parts = text::split(entry, '=');
    protocol::Role& role = access.projects[std::string(parts.front())] = protocol::Role::member;
    if (parts.size() > 1)
      TRY(about("--project", shape_of<protocol::Role>().from_text(&role, parts.back())));
  }
  return access;
}

// By id, or by mail address.
template <class Item>
Result<std::string> path_of(Api& api, const std::string& collection, const Given& given) {
  const std::string wanted = text::lower(text::trim(given.text("EMAIL")));
  for (const Item& item : TRY(api.list<Item>(collection)).items) {
    if (item.email == wanted || item.id.text() == wanted)
      return path_to(collection, item.id.text());
  }
  return not_found(
      "there is no \"{}\" in the list; someone who is invited is a member only once they accept",
      text::printable(wanted));
}

Result<> read_audit_log(Api& api, const Given& given, const std::string& path) {
  net::Form query =
      query_from(given, {"from", "to", "actor", "action", "resource", "outcome", "org"});
  if (given.has("--csv")) {
    fmt::print("{}", TRY(api.fetch("GET", path + ".csv?" + net::encode(query))));
    return {};
  }
  query["newest_first"] = "true";
  query["limit"] = TRY(given.get("--limit")).value_or("100");
  return show_list(given,
                   api.get<protocol::Page<protocol::AuditEntry>>(path + "?" + net::encode(query)),
                   {"TIME (UTC)", "ACTOR", "ADDRESS", "ACTION", "OUTCOME", "RESOURCE"},
                   "No entries match.", [](const protocol::AuditEntry& entry) -> Row {
                     return {clock_time(entry.at),
                             fmt::format("{} {}", name_of(entry.actor_kind), entry.actor_name),
                             entry.address,
                             entry.action,
                             std::string(name_of(entry.outcome)),
                             entry.resource};
                   });
}

Command member_commands(Role side) {
  const bool staff = side == Role::operator_;
  const std::string members = v1(side, "/members"), invitations = v1(side, "/invitations");
  const Option email = argument("EMAIL", "Their mail address");
  std::vector<Option> access{
      email,
      {"--role", "ROLE",
       staff ? "admin, support or finance" : "owner, admin, member, billing or viewer"},
      json_flag()};
  if (!staff)
    access.push_back({"--project", "NAME[=ROLE]", "member or viewer in one project (member)",
                      Option::Kind::repeated});
  const auto print = [](const Member& member) {
    print_line(fmt::format("{} is now: {}.", member.email, describe(member.access)));
  };
  return group(
      staff ? "staff" : "members",
      staff ? "Manage who can sign in to the operator console"
            : "Manage your organisation's people",
      {{"ls",
        "List them",
        {json_flag()},
        as(side,
           [=](Api& api, const Given& given) {
             return show_list(given, api.list<Member>(members),
                              {"EMAIL", "NAME", "TWO-STEP", "ROLES"}, "There is nobody yet.",
                              [](const Member& member) -> Row {
                                return {member.email, member.name, member.has_totp ? "on" : "off",
                                        describe(member.access)};
                              });
           })},
       {"invite", "Invite someone", access,
        as(side, [=](Api& api, const Given& given) { return invite(api, given, invitations); })},
       {"invitations",
        "List open invitations",
        {json_flag()},
        as(side,
           [=](Api& api, const Given& given) {
             return show_list(given, api.list<MemberInvitation>(invitations),
                              {"EMAIL", "EXPIRES (UTC)", "ROLES"}, "There are none.",
                              [](const MemberInvitation& each) -> Row {
                                return {each.email, clock_time(each.expires_at),
                                        describe(each.access)};
                              });
           })},
       {"withdraw",
        "Withdraw an invitation",
        {email, json_flag()},
        as(side,
           [=](Api& api, const Given& given) -> Result<> {
             return show(given,
                         api.remove<MemberInvitation>(
                             TRY(path_of<MemberInvitation>(api, invitations, given))),
                         [](const MemberInvitation&) { print_line("Withdrawn."); });
           })},
       {"set", "Replace someone's roles", access,
        as(side,
           [=](Api& api, const Given& given) -> Result<> {
             return show(
                 given,
                 api.send<Member>("PUT", TRY(path_of<Member>(api, members, given)) + "/access",
                                  TRY(access_from(given))),
                 print);
           })},
       {"rm",
        "Remove someone",
        {email, json_flag()},
        as(side, [=](Api& api, const Given& given) -> Result<> {
          return show(
              given, api.remove<Member>(TRY(path_of<Member>(api, members, given))),
              [](const Member& member) { print_line(fmt::format("Removed {}.", member.email)); });
        })}});
}

Command webhook_commands(Role side) {
  const std::string path = v1(side, "/webhooks");
  const std::vector<Option> one{argument("ID", "The webhook's id"), json_flag()};
  return group(
      "webhooks", "Have events posted to a URL",
      {{"ls",
        "List webhooks",
        {json_flag()},
        as(side,
           [=](Api& api, const Given& given) {
             return show_list(given, api.list<Webhook>(path), {"ID", "EVENTS", "URL"},
                              "There are no webhooks.", [](const Webhook& hook) -> Row {
                                return {
                                    hook.id.text(),
                                    hook.types.empty() ? "all" : std::to_string(hook.types.size()),
                                    hook.url};
                              });
           })},
       {"add",
        "Add a webhook, and print its secret once",
        {argument("URL", "Where to post"),
         {"--type", "EVENT", "Such as lease_ended (all)", Option::Kind::repeated},
         json_flag()},
        as(side,
           [=](Api& api, const Given& given) -> Result<> {
             const protocol::NewWebhook request{given.text("URL"),
                                                TRY(given.each<protocol::NoticeType>("--type"))};
             return show(given, api.send<Webhook>("POST", path, request), [](const Webhook& hook) {
               tell(fmt::format("Added {}. Its signing secret is shown only once.", hook.id));
               print_line(hook.secret.value_or(""));
             });
           })},
       {"ping", "Send a test delivery", one,
        as(side,
           [=](Api& api, const Given& given) {
             return show(
                 given,
                 api.send<Delivery>("POST", path_to(path, given.text("ID"), "/ping"), Nothing()),
                 [](const Delivery& delivery) {
                   print_line(fmt::format("Queued {}.", delivery.id));
                 });
           })},
       {"deliveries", "List the newest deliveries", one,
        as(side,
           [=](Api& api, const Given& given) {
             return show_list(given,
                              api.get<protocol::Page<Delivery>>(
                                  path_to(path, given.text("ID"), "/deliveries?newest_first=true")),
                              {"TIME (UTC)", "EVENT", "STATE"}, "There are none.",
                              [](const Delivery& each) -> Row {
                                return {clock_time(each.notice.timestamp),
                                        std::string(name_of(each.notice.type)),
                                        describe_progress(each.progress)};
                              });
           })},
       {"rm", "Remove a webhook", one, as(side, [=](Api& api, const Given& given) {
          return show(given, api.remove<Webhook>(path_to(path, given.text("ID"))),
                      [](const Webhook&) { print_line("Removed."); });
        })}});
}

}  // namespace

Result<> invite(Api& api, const Given& given, const std::string& path) {
  const protocol::NewMemberInvitation request{given.text("EMAIL"), TRY(access_from(given))};
  return show(given, api.send<MemberInvitation>("POST", path, request),
              [](const MemberInvitation& made) {
                tell(fmt::format("Invited {}. The link works once, until {} UTC.", made.email,
                                 clock_time(made.expires_at)));
                if (made.link) print_line(*made.link);
              });
}

std::vector<Command> team_commands(Role side) {
  std::vector<Option> filters{
      {"--from", "TIME", "A date or an RFC 3339 time"},
      {"--to", "TIME", "Not included"},
      {"--actor", "TEXT", "An id, or part of a mail address or a key's name"},
      {"--action", "TEXT", "Part of an action's name"},
      {"--resource", "ID", "What was acted on"},
      {"--outcome", "WORD", "succeeded, denied or failed"},
      {"--limit", "N", "How many of the newest (100)"},
      flag("--csv", "Print every match as CSV"),
      json_flag()};
  if (side == Role::operator_) filters.push_back({"--org", "ORG", "One organisation's entries"});
  return {member_commands(side),
          webhook_commands(side),
          {"audit", "Read or export the audit log", filters,
           as(side, [side](Api& api, const Given& given) {
             return read_audit_log(api, given, v1(side, "/audit"));
           })}};
}

}  // namespace sublet::cli
