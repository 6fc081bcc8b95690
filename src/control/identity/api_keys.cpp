#include "control/identity/api_keys.hpp"

#include "base/text.hpp"

namespace sublet::control::identity {
namespace {

constexpr Duration kUsualLife = 90 * 24h;
constexpr Duration kLongestLife = 730 * 24h;
constexpr int64_t kMostKeys = 1000;

using protocol::Role;

// `key` says whose it is, and what it may do.
Result<protocol::ApiKey> issue(Tx& tx, ApiKey key, Duration life) {
  if (TRY(tx.value<int64_t>(
          fmt::format("SELECT COUNT(*) FROM api_keys WHERE {}", owned_by(key.org)), key.org)) >=
      kMostKeys) {
    return fail(ErrorKind::conflict, "limit_reached",
                "there are already {} API keys; remove one first", kMostKeys);
  }
  // 200 random bits, so a fast hash is enough.
  const std::string secret = (key.org ? "sublet_key_" : "sublet_operator_") + tx.random().token(40);
  key.id = tx.new_id<ApiKeyId>();
  key.digest = crypto::sha256_hex(secret);
  key.hint = secret.substr(secret.size() - 4);
  key.created_at = tx.now();
  key.expires_at = tx.now() + life;
  TRY(tx.insert(key));
  protocol::ApiKey shown = key.view();
  shown.secret = secret;
  return shown;
}

Result<ApiKey> key_of(Tx& tx, const std::optional<OrgId>& org, std::string_view id) {
  auto key = TRY(tx.find<ApiKey>("WHERE id = ?", id));
  if (!key || key->org != org) return not_found("there is no API key \"{}\"", text::printable(id));
  return *std::move(key);
}

Result<ApiKey> usable(Tx& tx, std::optional<ApiKey> key) {
  if (!key) {
    return fail(ErrorKind::unauthenticated, "invalid_key",
                "this API key is unknown or was revoked; check that it was copied whole");
  }
  if (key->expires_at <= tx.now()) {
    return fail(ErrorKind::unauthenticated, "expired_key",
                "this API key expired at {}; get a new one", format_time(key->expires_at));
  }
  return *std::move(key);
}

}  // namespace

protocol::ApiKey ApiKey::view() const {
  return {id,   name,       org,        project,      role,        user_id,
          hint, created_at, expires_at, std::nullopt, token_limits};
}

Result<protocol::ApiKey> create_api_key(Tx& tx, const std::optional<OrgId>& org,
                                        const protocol::NewApiKey& request) {
  TRY(about("name", check_label(request.name)));
  const Duration life = request.expires_in.value_or(kUsualLife);
  if (life < 1s || life > kLongestLife) {
    return invalid("expires_in: a key lasts from 1s to {}", format_duration(kLongestLife));
  }
  if (request.project && !org) return invalid("project: an operator key has no project");
  ApiKey key{.org = org,
             .role = request.role.value_or(request.project ? Role::member : Role::admin),
             .name = request.name,
             .token_limits = request.token_limits.value_or(protocol::TokenLimits())};
  TRY(about("token_limits", check(key.token_limits)));
  TRY(about("role", check_role(org, key.role)));
  if (key.role == Role::owner) return invalid("role: only a person can be an owner");
  if (request.project && key.role != Role::member && key.role != Role::viewer)
    return invalid("role: in one project it is member or viewer");
  if (request.project) key.project = TRY(project(tx, Tenant{*org}, request.project)).id;
  return issue(tx, key, life);
}

Result<protocol::ApiKey> create_personal_key(Tx& tx, const Member& member,
                                             const std::string& name) {
  return issue(tx,
               {.org = member.org,
                .role = member.access.role.value_or(Role::member),
                .user_id = member.user_id,
                .name = name},
               kUsualLife);
}

Result<> revoke_personal_keys(Tx& tx, const std::optional<OrgId>& org, const UserId& user) {
  TRY(tx.execute(fmt::format("DELETE FROM api_keys WHERE {} AND user_id = ?", owned_by(org)), org,
                 user));
  return {};
}

Result<store::PageOf<ApiKey>> api_keys(Tx& tx, const std::optional<OrgId>& org,
                                       const store::PageRequest& page) {
  return store::page<ApiKey>(tx, page, owned_by(org), org);
}

Result<protocol::ApiKey> revoke_api_key(Tx& tx, const std::optional<OrgId>& org,
                                        std::string_view id) {
  const ApiKey key = TRY(key_of(tx, org, id));
  TRY(tx.execute("DELETE FROM api_keys WHERE id = ?", id));
  return key.view();
}

Result<> check(const protocol::TokenLimits& limits) {
  for (const auto& limit :
       {limits.requests_per_minute, limits.tokens_per_minute, limits.request_bytes}) {
    if (limit && (*limit < 1 || *limit > 1'000'000'000'000))
      return invalid("a limit is from 1 to 1000000000000; leave it out for none");
  }
  return {};
}

Result<protocol::ApiKey> set_token_limits(Tx& tx, const std::optional<OrgId>& org,
                                          std::string_view id,
                                          const protocol::TokenLimits& limits) {
  TRY(check(limits));
  ApiKey key = TRY(key_of(tx, org, id));
  key.token_limits = limits;
  TRY(tx.update(key));
  return key.view();
}

Result<ApiKey> authenticate(Tx& tx, std::string_view secret) {
  return usable(tx, TRY(tx.find<ApiKey>("WHERE digest = ?", crypto::sha256_hex(secret))));
}

Result<ApiKey> key_by_id(Tx& tx, std::string_view id) {
  return usable(tx, TRY(tx.find<ApiKey>("WHERE id = ?", id)));
}

Result<protocol::Access> access_of(Tx& tx, const ApiKey& key) {
  if (key.user_id) return TRY(membership(tx, key.org, *key.user_id)).value_or(Member()).access;
  if (key.project) return protocol::Access{.projects = {{key.project->text(), key.role}}};
  return protocol::Access{key.role};
}

}  // namespace sublet::control::identity
