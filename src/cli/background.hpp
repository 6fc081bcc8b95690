// The lead's work, which no request waits for: reconciling, scheduling, bookkeeping, delivering and
// tidying.
#pragma once

#include <thread>
#include "base/wakeup.hpp"
#include "connectors/smtp.hpp"
#include "control/catalog/image_fetcher.hpp"
#include "control/identity/keyring.hpp"
#include "control/lifecycle/reconciler.hpp"
#include "control/market/clerk.hpp"
#include "control/market/probing.hpp"
#include "control/metal/yard.hpp"
#include "control/notifications/courier.hpp"
#include "control/repair/mechanic.hpp"
#include "control/scheduling/scheduler.hpp"
#include "host/files.hpp"

namespace sublet::cli {

struct Outfit {
  const control::Policy& policy;
  const control::identity::Keyring& keys;
  const connectors::MailSettings& mail;
  control::scheduling::Placer& placer;
  const connectors::ImageStore& images;
  const Clock& clock;
  host::Path data;
  control::market::Prober prober;
};

class Background {
 public:
  Background(store::Database& database, const Outfit& outfit);
  Background(const Background&) = delete;
  Background& operator=(const Background&) = delete;
  ~Background();

  void start();
  // Returns whether the topic is one of its own.
  bool hear(std::string_view topic);

 private:
  void reconcile(const std::stop_token& stop);
  // A round that may read the whole fleet is followed by `rest` times as long a pause.
  void keep_pace(Wakeup& due, int rest, std::function<void(const std::stop_token&)> round);
  Result<> tidy();
  // Calls `attempt` for as long as it finds work, and then again when it is woken.
  void keep_at(Wakeup& due, std::string_view what,
               std::function<Result<bool>(const std::stop_token&)> attempt);

  store::Database& database_;
  const control::Policy& policy_;
  const control::identity::Keyring& keys_;
  const connectors::MailSettings& mail_;
  control::lifecycle::Reconciler reconciler_;
  control::scheduling::Scheduler scheduler_;
  control::repair::Mechanic mechanic_;
  control::notifications::Courier courier_;
  Wakeup leases_due_, mail_due_, webhooks_due_, schedule_due_, repairs_due_, objects_due_,
      images_due_, metal_due_, unsignalled_;
  const host::Path data_;
  control::catalog::ImageFetcher fetcher_;
  control::metal::Yard yard_;
  control::market::Clerk clerk_;
  control::market::Prober prober_;
  std::vector<std::jthread> threads_;
};

}  // namespace sublet::cli
