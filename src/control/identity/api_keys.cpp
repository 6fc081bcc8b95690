#include "control/identity/api_keys.hpp"

#include "base/text.hpp"

namespace sublet::control::identity {
namespace {

constexpr Duration kUsualLife = 90 * 24h;
constexpr Duration kLongestLife = 730 * 24h;
constexpr int64_t kMostKeys = 1000;

// Takes the organisation, and is true of its keys or, for none, of the operator's.
std::string_view owned_by(const std::optional<OrgId>& org) {
  return org ? "org = ?" : "org IS NULL AND CAST(? AS TEXT) IS NULL";
}

}  // namespace

protocol::ApiKey ApiKey::view() const {
  return {id, name, org, project, hint, created_at, expires_at, std::nullopt};
}

Result<protocol::ApiKey> create_api_key(Tx& tx, const std::optional<OrgId>& org,
                                        const protocol::NewApiKey& request) {
  TRY(about("name", check_label(request.name)));
  const Duration life = request.expires_in.value_or(kUsualLife);
  if (life < 1s || life > kLongestLife) {
    return invalid("expires_in: a key lasts from 1s to {}", format_duration(kLongestLife));
  }
  if (request.project && !org) return invalid("project: an operator key has no project");
  if (TRY(tx.value<int64_t>(fmt::format("SELECT COUNT(*) FROM api_keys WHERE {}", owned_by(org)),
                            org)) >= kMostKeys) {
    return fail(ErrorKind::conflict, "limit_reached",
                "there are already {} API keys; remove one first", kMostKeys);
  }
  // 200 random bits, so a fast hash is enough.
  const std::string secret = (org ? "sublet_key_" : "sublet_operator_") + tx.random().token(40);
  ApiKey key{.id = tx.new_id<ApiKeyId>(),
             .org = org,
             .name = request.name,
             .digest = crypto::sha256_hex(secret),
             .hint = secret.substr(secret.size() - 4),
             .created_at = tx.now(),
             .expires_at = tx.now() + life};
  if (request.project) key.project = TRY(project(tx, Tenant{*org}, request.project)).id;
  TRY(tx.insert(key));
  protocol::ApiKey shown = key.view();
  shown.secret = secret;
  return shown;
}

Result<store::PageOf<ApiKey>> api_keys(Tx& tx, const std::optional<OrgId>& org,
                                       const store::PageRequest& page) {
  return store::page<ApiKey>(tx, page, owned_by(org), org);
}

Result<protocol::ApiKey> revoke_api_key(Tx& tx, const std::optional<OrgId>& org,
                                        std::string_view id) {
  const auto key = TRY(tx.find<ApiKey>("WHERE id = ?", id));
  if (!key || key->org != org) return not_found("there is no API key \"{}\"", text::printable(id));
  TRY(tx.execute("DELETE FROM api_keys WHERE id = ?", id));
  return key->view();
}

Result<ApiKey> authenticate(Tx& tx, std::string_view secret) {
  auto key = TRY(tx.find<ApiKey>("WHERE digest = ?", crypto::sha256_hex(secret)));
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

}  // namespace sublet::control::identity
