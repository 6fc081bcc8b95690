// One volume, with a thread that keeps making it what its order says.
#pragma once

#include <atomic>
#include <thread>

#include "agent/volumes/holder.hpp"
#include "base/wakeup.hpp"

namespace sublet::agent {

class VolumeWorker {
 public:
  VolumeWorker(std::shared_ptr<VolumeHolder> holder, protocol::VolumeOrder order,
               std::function<bool()> is_attached, Wakeup& report);
  VolumeWorker(const VolumeWorker&) = delete;
  VolumeWorker& operator=(const VolumeWorker&) = delete;
  ~VolumeWorker() { dismiss(); }

  // It ends some time later: a file server that does not answer holds it for as long as that lasts.
  void dismiss();
  bool has_ended() const { return has_ended_; }

  void tell(protocol::VolumeOrder order);
  void wake() { wakeup_.signal(); }
  protocol::VolumeOrder order() const;
  protocol::VolumeSeen seen() const;

 private:
  void work(const std::stop_token& stop);
  Result<> keep(const protocol::VolumeOrder& order, protocol::VolumeSeen& seen,
                const std::stop_token& stop);
  Result<> wipe(protocol::VolumeSeen& seen);
  Result<> do_copies(const protocol::VolumeOrder& order, protocol::VolumeSeen& seen,
                     const std::stop_token& stop);
  void announce(const protocol::VolumeSeen& seen);

  const std::shared_ptr<VolumeHolder> holder_;
  const std::function<bool()> is_attached_;
  Wakeup& report_;
  int failures_ = 0;
  std::atomic<bool> has_ended_ = false;

  mutable std::mutex mutex_;
  protocol::VolumeOrder order_;
  protocol::VolumeSeen seen_;
  std::stop_source interrupt_;  // Calls off a long piece of work that is no longer wanted.
  Wakeup wakeup_;
  std::jthread thread_;
};

}  // namespace sublet::agent
