#include "cli/duties.hpp"

#include "base/log.hpp"

namespace sublet::cli {

class Duties::ClusterWork {
 public:
  ClusterWork(store::Database& database, const Outfit& outfit)
      : keepers_({database,
                  {outfit.policy, outfit.keys.sealer, outfit.placer},
                  std::filesystem::absolute(outfit.data)}) {}

  void start() {
    thread_ = std::jthread([this](const std::stop_token& stop) {
      for (; !stop.stop_requested(); due_.wait(stop, 2s))
        log::succeeded(keepers_.muster(), "look for clusters");
    });
  }

  void hear(std::string_view topic) {
    topic == control::clusters::kClusterTopic ? due_.signal() : keepers_.hear(topic);
  }

 private:
  control::clusters::Keepers keepers_;
  Wakeup due_;
  std::jthread thread_;
};

Duties::Duties(control::servers::Presence& presence, Outfit outfit)
    : presence_(presence), outfit_(std::move(outfit)) {}

Duties::~Duties() { stop(); }

// Its threads are ended with the lock let go, because they call `hear`.
template <class Work>
void Duties::keep(protocol::Duty duty, bool is_held, std::unique_ptr<Work>& work) {
  if (is_held == (work != nullptr)) return;
  log::info(is_held ? "took up a duty" : "gave up a duty", {{"duty", name_of(duty)}});
  auto other = is_held ? std::make_unique<Work>(presence_.database_for(duty), outfit_) : nullptr;
  std::unique_lock lock(mutex_);
  work.swap(other);
  lock.unlock();
  if (work) work->start();
}

void Duties::follow() {
  using enum protocol::Duty;
  keep(lead, presence_.has(lead), background_);
  keep(clusters, presence_.has(clusters), clusters_);
}

void Duties::stop() {
  keep(protocol::Duty::lead, false, background_);
  keep(protocol::Duty::clusters, false, clusters_);
}

bool Duties::hear(std::string_view topic) {
  const std::shared_lock lock(mutex_);
  if (clusters_) clusters_->hear(topic);
  return background_ && background_->hear(topic);
}

}  // namespace sublet::cli
