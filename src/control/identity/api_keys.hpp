// API keys. Only a hash is stored, and every key expires.
#pragma once

#include "control/identity/members.hpp"

namespace sublet::control::identity {

struct ApiKey {
  static constexpr std::string_view kTable = "api_keys";
  protocol::ApiKey view() const;

  ApiKeyId id;
  std::optional<OrgId> org;  // Empty for an operator key.
  std::optional<ProjectId> project;
  protocol::Role role{};
  std::optional<UserId> user_id;  // If set, the key has that member's access, and not its own.
  std::string name;
  std::string digest;
  std::string hint;
  Time created_at;
  Time expires_at;
  protocol::TokenLimits token_limits;
};
SUBLET_RECORD(ApiKey, id, org, project, role, user_id, name, digest, hint, created_at, expires_at,
              token_limits)

// In each of these, an empty `org` means the operator's own keys.
Result<protocol::ApiKey> create_api_key(Tx& tx, const std::optional<OrgId>& org,
                                        const protocol::NewApiKey& request);
Result<store::PageOf<ApiKey>> api_keys(Tx& tx, const std::optional<OrgId>& org,
                                       const store::PageRequest& page);
Result<protocol::ApiKey> revoke_api_key(Tx& tx, const std::optional<OrgId>& org,
                                        std::string_view id);

Result<ApiKey> authenticate(Tx& tx, std::string_view secret);

Result<ApiKey> key_by_id(Tx& tx, std::string_view id);
Result<protocol::Access> access_of(Tx& tx, const ApiKey& key);

// Keys that act as a member.
Result<protocol::ApiKey> create_personal_key(Tx& tx, const Member& member, const std::string& name);
Result<> revoke_personal_keys(Tx& tx, const std::optional<OrgId>& org, const UserId& user);

Result<> check(const protocol::TokenLimits& limits);
Result<protocol::ApiKey> set_token_limits(Tx& tx, const std::optional<OrgId>& org,
                                          std::string_view id, const protocol::TokenLimits& limits);

}  // namespace sublet::control::identity
