#include "control/fleet/joining.hpp"

#include "base/log.hpp"
#include "control/fleet/deliveries.hpp"
#include "control/fleet/nodes.hpp"

namespace sublet::control::fleet {
namespace {

struct StoredToken {
  static constexpr std::string_view kTable = "join_tokens";
  std::string id;  // The SHA-256 of the secret.
  std::optional<std::string> name;
  std::optional<NodeId> node;
  Time expires_at;
};
SUBLET_RECORD(StoredToken, id, name, node, expires_at)

Result<> check_name_is_free(Tx& tx, const std::string& name) {
  TRY(about("name", check_slug(name)));
  if (!TRY(tx.find<Node>("WHERE name = ? AND removed = 0", name))) return {};
  return fail(ErrorKind::conflict, "name_taken",
              "there is already a node named \"{}\"; remove it, or make a token with another name",
              name);
}

Result<Node> add_node(Tx& tx, const std::string& name, std::string key_digest,
                      std::string_view seen_from) {
  TRY(check_name_is_free(tx, name));
  Node added{.id = tx.new_id<NodeId>(),
             .name = name,
             .ordinal = TRY(tx.value<int64_t>(
                 "SELECT MIN(next) FROM (SELECT 0 AS next UNION ALL SELECT ordinal + 1 FROM "
                 "nodes) AS free "
                 "WHERE next NOT IN (SELECT ordinal FROM nodes WHERE removed = 0)")),
             .key_digest = std::move(key_digest),
             .seen_from = std::string(seen_from),
             .last_seen_at = tx.now()};
  if (const auto listed = TRY(delivery_of(tx, name))) added.region = listed->region;
  TRY(tx.insert(added));
  tx.after_commit(
      [added] { log::info("node joined", {{"node", added.id}, {"name", added.name}}); });
  return added;
}

}  // namespace

Result<protocol::JoinToken> create_join_token(Tx& tx, const identity::Keyring& keys,
                                              const Endpoint& server,
                                              const protocol::NewJoinToken& request) {
  const Duration life = request.expires_in.value_or(24h);
  if (life < 1s || life > 30 * 24h) return invalid("expires_in: a token lasts from 1s to 30d");
  if (request.name) TRY(check_name_is_free(tx, *request.name));
  const protocol::Invitation invitation{server, crypto::sha256_hex(keys.authority.certificate),
                                        tx.random().token(32)};
  const StoredToken token{.id = crypto::sha256_hex(invitation.secret),
                          .name = request.name,
                          .expires_at = tx.now() + life};
  TRY(tx.execute("DELETE FROM join_tokens WHERE expires_at < ?", tx.now()));
  TRY(tx.insert(token));
  return protocol::JoinToken{invitation.token(), token.expires_at};
}

Result<protocol::JoinReply> join(Tx& tx, const identity::Keyring& keys,
                                 const protocol::JoinRequest& request, std::string_view seen_from) {
  const auto refuse = [](std::string_view why) {
    return fail(ErrorKind::unauthenticated, "invalid_token",
                "the join token {}; make another with `sublet admin nodes token`", why);
  };
  const std::string id = crypto::sha256_hex(request.secret);
  TRY(tx.lock(StoredToken::kTable, id));
  auto token = TRY(tx.find<StoredToken>("WHERE id = ?", id));
  if (!token || token->expires_at <= tx.now()) return refuse("is unknown or has expired");

  const std::string key_digest = TRY(net::requested_key_digest(request.signing_request));
  const Node joined =
      token->node
          ? TRY(lock(tx, *token->node))
          : TRY(add_node(tx, token->name.value_or(request.hostname), key_digest, seen_from));
  if (joined.key_digest != key_digest || joined.removed) return refuse("has already been used");
  token->node = joined.id;
  TRY(tx.update(*token));
  return protocol::JoinReply{joined.id, joined.name,
                             TRY(net::certify(keys.authority, request.signing_request,
                                              {.name = joined.id.text()}, tx.now()))};
}

}  // namespace sublet::control::fleet
