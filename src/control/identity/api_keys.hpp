// API keys. Only a hash is stored, and every key expires.
#pragma once

#include "control/identity/organisations.hpp"

namespace sublet::control::identity {

struct ApiKey {
  static constexpr std::string_view kTable = "api_keys";
  protocol::ApiKey view() const;

  ApiKeyId id;
  std::optional<OrgId> org;  // Empty for an operator key.
  std::optional<ProjectId> project;
  std::string name;
  std::string digest;
  std::string hint;
  Time created_at;
  Time expires_at;
};
SUBLET_RECORD(ApiKey, id, org, project, name, digest, hint, created_at, expires_at)

// In each of these, an empty `org` means the operator's own keys.
Result<protocol::ApiKey> create_api_key(Tx& tx, const std::optional<OrgId>& org,
                                        const protocol::NewApiKey& request);
Result<store::PageOf<ApiKey>> api_keys(Tx& tx, const std::optional<OrgId>& org,
                                       const store::PageRequest& page);
Result<protocol::ApiKey> revoke_api_key(Tx& tx, const std::optional<OrgId>& org,
                                        std::string_view id);

Result<ApiKey> authenticate(Tx& tx, std::string_view secret);

}  // namespace sublet::control::identity
