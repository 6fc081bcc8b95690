// sublet admin orgs
#include "cli/commands.hpp"
#include "cli/tables.hpp"

namespace sublet::cli {
namespace {

using protocol::Organisation;

constexpr std::string_view kOrgsPath = "/operator/v1/organisations";
const Row kOrgHeading{"NAME", "STANDING", "GPU QUOTA", "LEASE QUOTA", "SPEND CAP", "TIER", "ID"};

std::string org_path(const Given& given, std::string_view more) {
  return path_to(kOrgsPath, given.text("ORG"), more);
}

Row org_row(const Organisation& org) {
  return {org.name,
          std::string(name_of(org.standing)),
          std::to_string(org.quota.gpus),
          std::to_string(org.quota.leases),
          org.quota.spend_per_hour ? org.quota.spend_per_hour->text() : "none",
          org.support_tier,
          org.id.text()};
}

void print_org(const Organisation& org) { print_rows({kOrgHeading, org_row(org)}); }

Result<> create_org(Api& api, const Given& given) {
  const protocol::Quota usual;
  const protocol::NewOrganisation org{
      given.text("NAME"),
      protocol::Quota{TRY(given.get<int64_t>("--gpus")).value_or(usual.gpus),
                      TRY(given.get<int64_t>("--leases")).value_or(usual.leases),
                      TRY(given.get<Money>("--spend-per-hour"))}};
  return show(given, api.send<Organisation>("POST", std::string(kOrgsPath), org), &print_org);
}

// A command that sends what `read` makes of its options.
template <class Read>
auto sending(std::string_view method, std::string_view action, Read read) {
  return as(Role::operator_, [=](Api& api, const Given& given) -> Result<> {
    return show(given, api.send<Organisation>(method, org_path(given, action), TRY(read(given))),
                &print_org);
  });
}

Result<protocol::QuotaChange> quota_change(const Given& given) {
  return protocol::QuotaChange{
      TRY(given.get<int64_t>("--gpus")), TRY(given.get<int64_t>("--leases")),
      TRY(given.get<Money>("--spend-per-hour")), given.has("--no-spend-cap")};
}

Result<protocol::OrganisationChange> other_change(const Given& given) {
  return protocol::OrganisationChange{TRY(given.get("--tier")),
                                      TRY(given.get<bool>("--may-send-mail"))};
}

Result<protocol::Suspension> suspension(const Given& given) {
  return protocol::Suspension{given.text("--reason")};
}
Result<protocol::Nothing> nothing(const Given&) { return {}; }

}  // namespace

Command admin_orgs_command() {
  const Option org = argument("ORG", "The organisation's name or id");
  const Option gpus{"--gpus", "N", "The most GPUs at once (8 at first)"};
  const Option leases{"--leases", "N",
                      "The most leases at once, stopped ones included (32 at first)"};
  const Option spend{"--spend-per-hour", "AMOUNT", "The most that its running leases may cost"};
  return group(
      "orgs", "Manage customers",
      {{"ls",
        "List organisations",
        {json_flag()},
        as(Role::operator_,
           [](Api& api, const Given& given) {
             return show_list(given, api.list<Organisation>(std::string(kOrgsPath)), kOrgHeading,
                              "There are no organisations yet.", &org_row);
           })},
       {"create",
        "Create an organisation",
        {argument("NAME", "As it should stand on invoices"), gpus, leases, spend, json_flag()},
        as(Role::operator_, &create_org)},
       {"invite",
        "Invite someone to an organisation, and print the link",
        {org,
         argument("EMAIL", "Their mail address"),
         {"--role", "ROLE", "owner, admin, member, billing or viewer", Option::Kind::required},
         json_flag()},
        as(Role::operator_,
           [](Api& api, const Given& given) {
             return invite(api, given, org_path(given, "/invitations"));
           })},
       {"quota",
        "Change an organisation's quota",
        {org, gpus, leases, spend, flag("--no-spend-cap", "Remove the cap on spend"), json_flag()},
        sending("PATCH", "/quota", &quota_change)},
       {"set",
        "Change its support tier, or open its mail ports",
        {org,
         {"--tier", "ID", "From `sublet admin tiers ls`"},
         {"--may-send-mail", "true|false", "Let its pods reach ports 25, 465 and 587"},
         json_flag()},
        sending("PATCH", "", &other_change)},
       {"approve", "Approve a sign-up", {org, json_flag()}, sending("POST", "/approve", &nothing)},
       {"suspend",
        "Stop all its leases and refuse new ones; its data is kept",
        {org,
         {"--reason", "TEXT", "The customer can read it", Option::Kind::required},
         json_flag()},
        sending("POST", "/suspend", &suspension)},
       {"resume", "End a suspension", {org, json_flag()}, sending("POST", "/resume", &nothing)},
       key_commands(Role::operator_, "Manage an organisation's API keys", {org},
                    [](const Given& given) { return org_path(given, "/api-keys"); })});
}

}  // namespace sublet::cli
