// Which pod has each GPU. The server already sees to this, unless it was restored from a backup.
#pragma once

#include <map>
#include <mutex>
#include <span>

#include "base/ids.hpp"

namespace sublet::agent {

class GpuHolders {
 public:
  // All of them or none.
  bool take(const LeaseId& lease, std::span<const std::string> gpus) {
    const std::scoped_lock lock(mutex_);
    for (const std::string& gpu : gpus) {
      if (holders_.contains(gpu) && holders_.at(gpu) != lease) return false;
    }
    for (const std::string& gpu : gpus) holders_[gpu] = lease;
    return true;
  }

  void give_up(const LeaseId& lease) {
    const std::scoped_lock lock(mutex_);
    std::erase_if(holders_, [&](const auto& entry) { return entry.second == lease; });
  }

 private:
  std::mutex mutex_;
  std::map<std::string, LeaseId> holders_;
};

}  // namespace sublet::agent
