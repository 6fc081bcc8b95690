// The operator's customers. In a path, an organisation's name will do for its id.
#include "api/service.hpp"
#include "control/lifecycle/desired.hpp"
#include "control/lifecycle/standing.hpp"
#include "control/tickets/tiers.hpp"

namespace sublet::api {
namespace {

using namespace control;
using protocol::Nothing;
using protocol::Organisation;
using protocol::Permission;

constexpr Permission kReader = Permission::read_cloud;
constexpr Permission kSupport = Permission::serve_customers;

Result<Organisation> change(Call& call, const protocol::OrganisationChange& wanted) {
  Organisation changed = TRY(
      identity::change_organisation(call.tx, TRY(org_in(call)), [&](Organisation& org) -> Result<> {
        if (wanted.support_tier)
          org.support_tier =
              TRY(about("support_tier", tickets::tier(call.tx, *wanted.support_tier))).id;
        org.may_send_mail = wanted.may_send_mail.value_or(org.may_send_mail);
        return {};
      }));
  TRY(lifecycle::announce_access(call.tx, changed.id));
  return changed;
}

void add_standing_routes(Routes& routes, const Service& service) {
  routes.add("POST", "/operator/v1/organisations/{org}/approve",
             {"approveOrganisation", "Approve a sign-up", kSupport},
             [](Call& call, const Nothing&) -> Result<Organisation> {
               return lifecycle::approve(call.tx, TRY(org_in(call)));
             });
  routes.add("POST", "/operator/v1/organisations/{org}/suspend",
             {"suspendOrganisation", "Suspend an organisation", kSupport, 200, Trace::with_input},
             [&](Call& call, const protocol::Suspension& suspension) -> Result<Organisation> {
               return lifecycle::suspend(call.tx, service.policy, TRY(org_in(call)),
                                         suspension.reason);
             });
  routes.add("POST", "/operator/v1/organisations/{org}/resume",
             {"resumeOrganisation", "End a suspension", kSupport},
             [&](Call& call, const Nothing&) -> Result<Organisation> {
               return lifecycle::resume(call.tx, service.policy, TRY(org_in(call)));
             });
}

}  // namespace

void add_customer_routes(Routes& routes, const Service& service) {
  routes.add("GET", "/operator/v1/organisations",
             {"listOrganisations", "List organisations", kReader},
             [](Call& call,
                const protocol::OrganisationQuery& query) -> Result<protocol::Page<Organisation>> {
               return present(TRY(identity::organisations(call.tx, query, TRY(page_of(query)))));
             });
  routes.add("POST", "/operator/v1/organisations",
             {"createOrganisation", "Create an organisation", kSupport, 201, Trace::with_input},
             [](Call& call, const protocol::NewOrganisation& request) {
               Result<Organisation> made = identity::create_organisation(call.tx, request);
               if (made) call.visit.trail.orgs = {made->id};
               return made;
             });
  routes.add("GET", "/operator/v1/organisations/{org}",
             {"getOrganisation", "Show an organisation", kReader},
             [](Call& call, const Nothing&) { return identity::organisation(call.tx, call.id()); });
  routes.add(
      "PATCH", "/operator/v1/organisations/{org}",
      {"changeOrganisation", "Change an organisation's support tier, or open its mail ports",
       kSupport, 200, Trace::with_input},
      [](Call& call, const protocol::OrganisationChange& wanted) { return change(call, wanted); });
  routes.add("PATCH", "/operator/v1/organisations/{org}/quota",
             {"changeQuota", "Change an organisation's quota", kSupport, 200, Trace::with_input},
             [](Call& call, const protocol::QuotaChange& wanted) -> Result<Organisation> {
               return identity::change_quota(call.tx, TRY(org_in(call)), wanted);
             });
  add_standing_routes(routes, service);
}

}  // namespace sublet::api
