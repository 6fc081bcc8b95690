#include "control/notifications/courier.hpp"

#include "base/json.hpp"
#include "connectors/webhooks.hpp"
#include "control/notifications/retries.hpp"
#include "control/notifications/webhooks.hpp"

namespace sublet::control::notifications {
namespace {

struct Errand {
  Delivery delivery;
  connectors::WebhookPost post;
  std::function<bool(const IpRange&)> may_connect;
};

Result<std::optional<Errand>> claim(Tx& tx, const Policy& policy, const crypto::Sealer& sealer,
                                    const std::string& owner) {
  const auto due = TRY(tx.find<Delivery>(
      "WHERE due_at <= ? AND owner = ? ORDER BY due_at, id LIMIT 1", tx.now(), owner));
  if (!due || TRY(tx.execute("UPDATE deliveries SET due_at = ? WHERE id = ? AND due_at = ?",
                             tx.now() + kAttemptTime, due->id, due->due_at)) == 0) {
    return std::nullopt;
  }
  const auto target = TRY(tx.find<Webhook>("WHERE id = ?", due->webhook));
  if (!target) return std::nullopt;
  Errand errand{*due,
                {target->url, TRY(sealer.open(target->sealed_key)), due->id.text(), tx.now(),
                 json::print(due->notice)}};
  if (target->org) errand.may_connect = TRY(tenants_reach(tx, policy));
  return errand;
}

}  // namespace

Result<bool> Courier::deliver_next(const std::stop_token& stop) {
  const auto owners = TRY(database_.read([](Tx& tx) {
    return tx.select<std::string>(
        "SELECT owner FROM deliveries WHERE due_at <= ? GROUP BY owner ORDER BY COUNT(*), "
        "MIN(due_at) LIMIT 64",
        tx.now());
  }));
  for (const std::string& owner : owners) {
    std::unique_lock lock(mutex_);
    if (!busy_owners_.insert(owner).second) continue;
    lock.unlock();
    const Result<> done = deliver_for(owner, stop);
    lock.lock();
    busy_owners_.erase(owner);
    TRY(done);
    return true;
  }
  return false;
}

Result<> Courier::deliver_for(const std::string& owner, const std::stop_token& stop) {
  const auto errand =
      TRY(database_.write([&](Tx& tx) { return claim(tx, policy_, sealer_, owner); }));
  if (!errand) return {};
  const Result<> outcome = connectors::post_webhook(errand->post, errand->may_connect, stop);
  return database_.write([&](Tx& tx) -> Result<> {
    protocol::Progress progress = errand->delivery.progress;
    const std::optional<Time> next = note_attempt(progress, outcome, tx.now());
    TRY(tx.execute("UPDATE deliveries SET progress = ?, due_at = ? WHERE id = ?", progress, next,
                   errand->delivery.id));
    return {};
  });
}

}  // namespace sublet::control::notifications
