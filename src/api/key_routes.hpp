// Handlers for API keys, which a tenant and the operator each manage in the same way.
#pragma once

#include "api/routes.hpp"

namespace sublet::api {

inline Result<protocol::Page<protocol::ApiKey>> list_keys(Call& call,
                                                          const std::optional<OrgId>& org,
                                                          const protocol::PageQuery& query) {
  return present(TRY(control::identity::api_keys(call.tx, org, TRY(page_of(query)))),
                 [](const auto& key) -> Result<protocol::ApiKey> { return key.view(); });
}

// Each acts on the keys of the caller's own organisation, or on the operator's.
constexpr auto kListOwnKeys = [](Call& call, const protocol::PageQuery& query) {
  return list_keys(call, call.caller.key->org, query);
};
constexpr auto kCreateOwnKey = [](Call& call, const protocol::NewApiKey& request) {
  return control::identity::create_api_key(call.tx, call.caller.key->org, request);
};
constexpr auto kRevokeOwnKey = [](Call& call, const protocol::Nothing&) {
  return control::identity::revoke_api_key(call.tx, call.caller.key->org, call.id());
};

}  // namespace sublet::api
