#include "cli/background.hpp"

#include "api/idempotency.hpp"
#include "base/log.hpp"
#include "cli/backups.hpp"
#include "control/accounts/tokens.hpp"
#include "control/audit/log.hpp"
#include "control/bookkeeping/rounds.hpp"
#include "control/fleet/attribution.hpp"
#include "control/fleet/starts.hpp"
#include "control/identity/throttles.hpp"
#include "control/inference/figures.hpp"
#include "control/inference/files.hpp"
#include "control/leases/asks.hpp"
#include "control/leases/gpu_use.hpp"
#include "control/market/broker.hpp"
#include "control/notifications/outbox.hpp"
#include "control/notifications/retries.hpp"
#include "control/notifications/webhooks.hpp"
#include "control/repair/automation.hpp"
#include "control/repair/repairs.hpp"
#include "control/scheduling/waiting.hpp"
#include "control/storage/object_steward.hpp"

namespace sublet::cli {

using namespace control;

Background::Background(store::Database& database, const Outfit& outfit)
    : database_(database),
      policy_(outfit.policy),
      keys_(outfit.keys),
      mail_(outfit.mail),
      reconciler_(database, policy_, outfit.clock.now()),
      scheduler_(database, policy_, outfit.placer),
      mechanic_(database, policy_, outfit.clock.now()),
      courier_(database, policy_, keys_.sealer),
      data_(outfit.data),
      fetcher_(database, policy_, keys_.sealer, outfit.images),
      yard_({database, policy_, keys_.sealer}),
      clerk_(database, {policy_, outfit.placer, keys_.sealer}, outfit.clock.now()),
      prober_(outfit.prober) {}

Background::~Background() {
  for (std::jthread& thread : threads_) thread.request_stop();
}

void Background::start() {
  constexpr int kCouriers = 4, kFetchers = 2;
  threads_.emplace_back([this](const std::stop_token& stop) { reconcile(stop); });
  keep_pace(schedule_due_, 4, [this](const std::stop_token&) { scheduler_.make_round(); });
  keep_pace(unsignalled_, 10, [this](const std::stop_token&) { clerk_.make_round(); });
  keep_pace(unsignalled_, 1, [this](const std::stop_token& stop) {
    log::succeeded(market::deal_with_sources(database_, policy_, keys_.sealer, stop),
                   "deal with sources");
  });
  keep_at(unsignalled_, "probe suppliers' nodes", [this](const std::stop_token&) {
    return market::probe_nodes(database_, policy_, prober_);
  });
  threads_.emplace_back([this](const std::stop_token& stop) {
    // A round reads every live lease, so a large fleet has them less often.
    for (Duration took{}; !stop.stop_requested();
         pause_for(stop, std::clamp<Duration>(30 * took, 15s, 2min))) {
      const Duration began = monotonic_now();
      bookkeeping::make_round(database_, policy_, keys_, stop);
      took = monotonic_now() - began;
    }
  });
  threads_.emplace_back([this](const std::stop_token& stop) {
    for (; !stop.stop_requested(); repairs_due_.wait(stop, 1s)) mechanic_.make_round();
  });
  for (int count = 0; count < kCouriers; ++count)
    keep_at(webhooks_due_, "deliver webhooks",
            [this](const std::stop_token& stop) { return courier_.deliver_next(stop); });
  for (int count = 0; count < kFetchers; ++count)
    keep_at(images_due_, "attend to images",
            [this](const std::stop_token& stop) { return fetcher_.attend_to_next(stop); });
  keep_at(metal_due_, "look for metal nodes", [this](const std::stop_token&) -> Result<bool> {
    TRY(yard_.muster());
    return false;
  });
  if (const auto& objects = policy_.storage.objects) {
    const connectors::MinioLogin login{objects->url, objects->access_key, objects->secret_key,
                                       objects->client, data_ / "mc"};
    keep_at(objects_due_, "attend to buckets", [this, login](const std::stop_token& stop) {
      return storage::ObjectSteward(database_, policy_, keys_.sealer, {login, stop}).make_round();
    });
  }
  if (!policy_.site.sends_mail) return;
  keep_at(mail_due_, "send mail", [this](const std::stop_token& stop) {
    return notifications::send_next_mail(database_, policy_, keys_.sealer,
                                         [&](const connectors::Envelope& envelope) {
                                           return connectors::send_mail(mail_, envelope, stop);
                                         });
  });
}

bool Background::hear(std::string_view topic) {
  for (const auto& [own, due] : {std::pair(leases::kReconcileTopic, &leases_due_),
                                 {scheduling::kScheduleTopic, &schedule_due_},
                                 {repair::kRepairTopic, &repairs_due_},
                                 {storage::kObjectTopic, &objects_due_},
                                 {catalog::kImageTopic, &images_due_},
                                 {metal::kMetalTopic, &metal_due_}}) {
    if (topic != own) continue;
    due->signal();
    return true;
  }
  yard_.hear(topic);
  if (topic != notifications::kDeliverTopic) return false;
  mail_due_.signal();
  webhooks_due_.signal();
  return true;
}

void Background::keep_at(Wakeup& due, std::string_view what,
                         std::function<Result<bool>(const std::stop_token&)> attempt) {
  threads_.emplace_back([&due, what, attempt = std::move(attempt)](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      const Result<bool> found = attempt(stop);
      if (!log::succeeded(found, what) || !*found) due.wait(stop, 2s);
    }
  });
}

// A commit wakes this at once. The timer is for deadlines, and is the safety net.
void Background::reconcile(const std::stop_token& stop) {
  Duration swept_at{}, tidied_at{};
  while (!stop.stop_requested()) {
    const Result<size_t> stepped = reconciler_.step_due_leases();
    const Duration now = monotonic_now();
    if (now - swept_at >= 1s) {
      log::succeeded(reconciler_.notice_silent_nodes(), "look for silent nodes");
      log::succeeded(take_backup_note(database_, {data_}), "note the time of a backup");
      swept_at = now;
    }
    if (now - tidied_at >= 1min) {
      log::succeeded(tidy(), "forget what has expired");
      tidied_at = now;
    }
    if (!log::succeeded(stepped, "reconcile leases") || *stepped == 0) leases_due_.wait(stop, 1s);
  }
}

void Background::keep_pace(Wakeup& due, int rest,
                           std::function<void(const std::stop_token&)> round) {
  threads_.emplace_back([&due, rest, round = std::move(round)](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      const Duration began = monotonic_now();
      round(stop);
      pause_for(stop, rest * (monotonic_now() - began));
      due.wait(stop, 1s);
    }
  });
}

Result<> Background::tidy() {
  for (auto* forget :
       {&api::forget_old_replies, &accounts::forget_expired, &identity::forget_old_attempts,
        &notifications::forget_old_mail, &notifications::forget_old_deliveries,
        &leases::forget_old_asks, &fleet::forget_old_starts, &inference::forget_old_files,
        &inference::forget_old_activity}) {
    TRY(database_.write(forget));
  }
  TRY(database_.write([&](Tx& tx) { return leases::forget_old_use(tx, policy_.leases); }));
  TRY(database_.write([&](Tx& tx) { return repair::forget_old_bundles(tx, policy_.repair); }));
  TRY(database_.write([&](Tx& tx) { return fleet::forget_old_attribution(tx, policy_.fleet); }));
  return database_.write(
      [&](Tx& tx) { return audit::forget_before(tx, tx.now() - policy_.audit.keep); });
}

}  // namespace sublet::cli
