// The operator's customers, and keys. In a path, an organisation's name will do for its id.
#include "api/key_routes.hpp"
#include "api/service.hpp"
#include "control/billing/credit.hpp"
#include "control/metering/usage.hpp"

namespace sublet::api {
namespace {

using namespace control;
using protocol::Nothing;
using protocol::Organisation;
using protocol::PageQuery;

constexpr Needs kOperator = Needs::operator_key;

Result<OrgId> org_in(Call& call) { return TRY(identity::organisation(call.tx, call.id())).id; }

void add_key_routes(Routes& routes) {
  routes.add("GET", "/operator/v1/organisations/{org}/api-keys",
             {"listTenantKeys", "List an organisation's API keys", kOperator},
             [](Call& call, const PageQuery& query) -> Result<protocol::Page<protocol::ApiKey>> {
               return list_keys(call, TRY(org_in(call)), query);
             });
  routes.add("POST", "/operator/v1/organisations/{org}/api-keys",
             {"createTenantKey", "Create an API key for an organisation", kOperator, 201},
             [](Call& call, const protocol::NewApiKey& request) -> Result<protocol::ApiKey> {
               return identity::create_api_key(call.tx, TRY(org_in(call)), request);
             });
  routes.add("DELETE", "/operator/v1/organisations/{org}/api-keys/{id}",
             {"revokeTenantKey", "Revoke an organisation's API key", kOperator},
             [](Call& call, const Nothing&) -> Result<protocol::ApiKey> {
               return identity::revoke_api_key(call.tx, TRY(org_in(call)), call.placeholders[1]);
             });
  routes.add("GET", "/operator/v1/api-keys", {"listApiKeys", "List operator keys", kOperator},
             kListOwnKeys);
  routes.add("POST", "/operator/v1/api-keys",
             {"createApiKey", "Create an operator key", kOperator, 201}, kCreateOwnKey);
  routes.add("DELETE", "/operator/v1/api-keys/{id}",
             {"revokeApiKey", "Revoke an operator key", kOperator}, kRevokeOwnKey);
}

}  // namespace

void add_customer_routes(Routes& routes, const Service& service) {
  routes.add("GET", "/operator/v1/organisations",
             {"listOrganisations", "List organisations", kOperator},
             [](Call& call, const PageQuery& query) -> Result<protocol::Page<Organisation>> {
               return present(TRY(identity::organisations(call.tx, TRY(page_of(query)))));
             });
  routes.add("POST", "/operator/v1/organisations",
             {"createOrganisation", "Create an organisation", kOperator, 201},
             [](Call& call, const protocol::NewOrganisation& request) {
               return identity::create_organisation(call.tx, request);
             });
  routes.add("GET", "/operator/v1/organisations/{org}",
             {"getOrganisation", "Show an organisation", kOperator},
             [](Call& call, const Nothing&) { return identity::organisation(call.tx, call.id()); });
  routes.add("PATCH", "/operator/v1/organisations/{org}/quota",
             {"changeQuota", "Change an organisation's quota", kOperator},
             [](Call& call, const protocol::QuotaChange& change) -> Result<Organisation> {
               return identity::change_quota(call.tx, TRY(org_in(call)), change);
             });
  routes.add("POST", "/operator/v1/organisations/{org}/credits",
             {"postCredit", "Add or take away prepaid credit", kOperator, 201},
             [&](Call& call, const protocol::NewCredit& request) -> Result<protocol::Credit> {
               return billing::post_credit(call.tx, service.policy.billing, TRY(org_in(call)),
                                           request);
             });
  routes.add("GET", "/operator/v1/organisations/{org}/balance",
             {"getBalance", "Show an organisation's credit", kOperator},
             [&](Call& call, const Nothing&) -> Result<protocol::Balance> {
               return metering::balance(call.tx, service.policy.billing, TRY(org_in(call)));
             });
  add_key_routes(routes);
}

}  // namespace sublet::api
