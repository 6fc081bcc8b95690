// API keys: the caller's own side's, and for staff, an organisation's.
#include "api/service.hpp"

namespace sublet::api {
namespace {

using namespace control;
using protocol::ApiKey;
using protocol::NewApiKey;
using protocol::Nothing;
using protocol::PageQuery;
using protocol::Permission;

Result<protocol::Page<ApiKey>> list_keys(Tx& tx, const std::optional<OrgId>& org,
                                         const PageQuery& query) {
  return present(TRY(identity::api_keys(tx, org, TRY(page_of(query)))), &identity::ApiKey::view);
}

}  // namespace

void add_key_routes(Routes& routes) {
  const Requirement admin = routes.either(Permission::administer, Permission::administer_cloud);
  routes.add("GET", routes.v1("/api-keys"), {"listApiKeys", "List API keys", admin},
             [](Call& call, const PageQuery& query) {
               return list_keys(call.tx, call.caller.org, query);
             });
  routes.add("POST", routes.v1("/api-keys"),
             {"createApiKey", "Create an API key", admin, 201, Trace::with_input},
             [](Call& call, const NewApiKey& request) {
               return identity::create_api_key(call.tx, call.caller.org, request);
             });
  routes.add("DELETE", routes.v1("/api-keys/{id}"), {"revokeApiKey", "Revoke an API key", admin},
             [](Call& call, const Nothing&) {
               return identity::revoke_api_key(call.tx, call.caller.org, call.id());
             });
  if (!routes.for_staff()) {
    routes.add(
        "PUT", "/v1/api-keys/{id}/token-limits",
        {"setTokenLimits", "Limit a key's inference requests", admin, 200, Trace::with_input},
        [](Call& call, const protocol::TokenLimits& limits) {
          return identity::set_token_limits(call.tx, call.caller.org, call.id(), limits);
        });
    return;
  }
  routes.add("GET", "/operator/v1/organisations/{org}/api-keys",
             {"listTenantKeys", "List an organisation's API keys", Permission::read_cloud},
             [](Call& call, const PageQuery& query) -> Result<protocol::Page<ApiKey>> {
               return list_keys(call.tx, TRY(org_in(call)), query);
             });
  routes.add(
      "POST", "/operator/v1/organisations/{org}/api-keys",
      {"createTenantKey", "Create an API key for an organisation", admin, 201, Trace::with_input},
      [](Call& call, const NewApiKey& request) -> Result<ApiKey> {
        return identity::create_api_key(call.tx, TRY(org_in(call)), request);
      });
  routes.add("DELETE", "/operator/v1/organisations/{org}/api-keys/{id}",
             {"revokeTenantKey", "Revoke an organisation's API key", admin},
             [](Call& call, const Nothing&) -> Result<ApiKey> {
               return identity::revoke_api_key(call.tx, TRY(org_in(call)), call.id(1));
             });
}

}  // namespace sublet::api
