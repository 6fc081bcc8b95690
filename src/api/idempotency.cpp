#include "api/idempotency.hpp"

namespace sublet::api {
namespace {

constexpr size_t kLongestKey = 255;

struct StoredReply {
  static constexpr std::string_view kTable = "idempotency_keys";
  std::string id;
  std::string request_digest;
  std::string sealed_reply;
  Time expires_at;
};
SUBLET_RECORD(StoredReply, id, request_digest, sealed_reply, expires_at)

}  // namespace

Result<std::string> once(Tx& tx, const crypto::Sealer& sealer, std::string_view principal,
                         const net::Request& request,
                         const std::function<Result<std::string>()>& work) {
  const std::string_view key = request.header("idempotency-key");
  if (key.empty() || request.method != "POST") return work();
  if (key.size() > kLongestKey)
    return invalid("Idempotency-Key: use at most {} bytes", kLongestKey);
  // The key itself is not stored, so it salts the digest of a body that may hold secrets.
  StoredReply reply{.id = crypto::sha256_hex(fmt::format("{}\n{}", principal, key)),
                    .request_digest = crypto::sha256_hex(
                        fmt::format("{}\n{}\n{}", key, request.target, request.body)),
                    .expires_at = tx.now() + 24h};
  // On PostgreSQL this waits for a twin of the request that is still under way.
  if (TRY(tx.execute("INSERT INTO idempotency_keys (id, request_digest, sealed_reply, expires_at) "
                     "VALUES (?, ?, '', ?) ON CONFLICT DO NOTHING",
                     reply.id, reply.request_digest, reply.expires_at)) == 0) {
    const auto first = TRY(tx.find<StoredReply>("WHERE id = ?", reply.id));
    if (!first) return fail(ErrorKind::contention, "contention", "the key expired meanwhile");
    if (first->request_digest == reply.request_digest) return sealer.open(first->sealed_reply);
    return fail(ErrorKind::conflict, "idempotency_conflict",
                "this Idempotency-Key was used for a different request; send a new key");
  }
  std::string body = TRY(work());
  reply.sealed_reply = sealer.seal(body, tx.random());
  TRY(tx.update(reply));
  return body;
}

Result<> forget_old_replies(Tx& tx) {
  TRY(tx.execute("DELETE FROM idempotency_keys WHERE expires_at < ?", tx.now()));
  return {};
}

}  // namespace sublet::api
