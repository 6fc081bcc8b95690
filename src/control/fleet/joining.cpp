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

Result<protocol::JoinToken> issue(Tx& tx, const identity::Keyring& keys, const Endpoint& server,
                                  StoredToken token) {
  const protocol::Invitation invitation{server, crypto::sha256_hex(keys.authority.certificate),
                                        tx.random().token(32)};
  token.id = crypto::sha256_hex(invitation.secret);
  TRY(tx.execute("DELETE FROM join_tokens WHERE expires_at < ?", tx.now()));
  TRY(tx.insert(token));
  return protocol::JoinToken{invitation.token(), token.expires_at};
}

Result<protocol::JoinReply> certify(Tx& tx, const FleetPolicy& policy,
                                    const identity::Keyring& keys, const Node& node,
                                    const std::string& signing_request) {
  return protocol::JoinReply{
      node.id, node.name,
      TRY(net::certify(keys.authority, signing_request,
                       {.name = node.id.text(), .life = policy.certificate_life}, tx.now()))};
}

}  // namespace

Result<Node> add_node(Tx& tx, const std::string& name, std::string key_digest,
                      std::string_view seen_from, const std::optional<OrgId>& supplier) {
  TRY(check_name_is_free(tx, name));
  Node added{
      .id = tx.new_id<NodeId>(),
      .name = name,
      .ordinal = supplier
                     ? std::min<int64_t>(
                           TRY(tx.value<int64_t>(
                               "SELECT COALESCE(MIN(ordinal), 0) FROM nodes WHERE removed = 0")),
                           0) -
                           1
                     : TRY(tx.value<int64_t>(
                           "SELECT MIN(next) FROM (SELECT 0 AS next UNION ALL SELECT ordinal + 1 "
                           "FROM nodes WHERE ordinal >= 0) AS free "
                           "WHERE next NOT IN (SELECT ordinal FROM nodes WHERE removed = 0)")),
      .key_digest = std::move(key_digest),
      .seen_from = std::string(seen_from),
      .last_seen_at = tx.now(),
      .supplier = supplier};
  if (const auto listed = TRY(delivery_of(tx, name))) added.region = listed->region;
  TRY(tx.insert(added));
  tx.after_commit(
      [added] { log::info("node joined", {{"node", added.id}, {"name", added.name}}); });
  return added;
}

Result<protocol::JoinToken> create_join_token(Tx& tx, const identity::Keyring& keys,
                                              const Endpoint& server,
                                              const protocol::NewJoinToken& request) {
  const Duration life = request.expires_in.value_or(24h);
  if (life < 1s || life > 30 * 24h) return invalid("expires_in: a token lasts from 1s to 30d");
  if (request.name) TRY(check_name_is_free(tx, *request.name));
  return issue(tx, keys, server, {.name = request.name, .expires_at = tx.now() + life});
}

Result<protocol::JoinToken> invite_back(Tx& tx, const identity::Keyring& keys,
                                        const Endpoint& server, const NodeId& node, Duration life) {
  return issue(tx, keys, server, {.node = node, .expires_at = tx.now() + life});
}

Result<> withdraw_tokens(Tx& tx, const NodeId& node) {
  TRY(tx.execute("DELETE FROM join_tokens WHERE node = ?", node));
  return {};
}

Result<protocol::JoinReply> join(Tx& tx, const FleetPolicy& policy, const identity::Keyring& keys,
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
  Node joined =
      token->node
          ? TRY(lock(tx, *token->node))
          : TRY(add_node(tx, token->name.value_or(request.hostname), key_digest, seen_from));
  if (!joined.removed &&
      (!joined.has_agent() || (joined.is_revoked() && !joined.key_digest.ends_with(key_digest)))) {
    if (!joined.has_agent()) TRY(disown_agent(tx, joined.id));
    TRY(tx.execute("UPDATE nodes SET key_digest = ? WHERE id = ?", key_digest, joined.id));
    joined.key_digest = key_digest;
  }
  if (joined.key_digest != key_digest || joined.removed) return refuse("has already been used");
  token->node = joined.id;
  TRY(tx.update(*token));
  return certify(tx, policy, keys, joined, request.signing_request);
}

Result<protocol::JoinReply> renew(Tx& tx, const FleetPolicy& policy, const identity::Keyring& keys,
                                  const NodeId& id, const protocol::CertificateRequest& request) {
  const Node known = TRY(node(tx, id.text()));
  if (TRY(net::requested_key_digest(request.signing_request)) != known.key_digest)
    return invalid("signing_request: it is not for the key that the node joined with");
  return certify(tx, policy, keys, known, request.signing_request);
}

Result<> revoke(Tx& tx, const Node& node) {
  if (!node.has_agent())
    return fail(ErrorKind::conflict, "no_agent", "{} has no agent, and so no certificate",
                node.name);
  TRY(withdraw_tokens(tx, node.id));
  if (node.is_revoked()) return {};
  TRY(tx.execute("UPDATE nodes SET key_digest = ?, online = 0 WHERE id = ?",
                 fmt::format("{}{}", Node::kRevoked, node.key_digest), node.id));
  return desired_changed(tx, node.id);
}

}  // namespace sublet::control::fleet
