// Starts and stops the work that only one of the servers may do, as duties come and go.
#pragma once

#include <shared_mutex>

#include "cli/background.hpp"
#include "control/clusters/keepers.hpp"
#include "control/servers/presence.hpp"

namespace sublet::cli {

class Duties {
 public:
  Duties(control::servers::Presence& presence, Outfit outfit);
  Duties(const Duties&) = delete;
  Duties& operator=(const Duties&) = delete;
  ~Duties();

  // Call it after each beat.
  void follow();
  void stop();
  // Safe from any thread. Returns whether the topic is for nothing else.
  bool hear(std::string_view topic);

 private:
  class ClusterWork;

  template <class Work>
  void keep(protocol::Duty duty, bool is_held, std::unique_ptr<Work>& work);

  control::servers::Presence& presence_;
  const Outfit outfit_;
  std::shared_mutex mutex_;
  std::unique_ptr<Background> background_;
  std::unique_ptr<ClusterWork> clusters_;
};

}  // namespace sublet::cli
