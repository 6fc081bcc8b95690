// Fetches the templates' images ahead of any order, and keeps them. Safe from any thread.
#pragma once

#include "agent/pods/images.hpp"
#include "base/wakeup.hpp"

namespace sublet::agent {

class PrePuller {
 public:
  PrePuller(const Layout& layout, Images& images);

  void want(std::vector<std::string> names);
  std::vector<std::string> fetched() const;

 private:
  struct Entry {
    LeaseId holder;  // The cache knows only leases, so each image is held under an id of its own.
    Duration due_at{};
    bool fetched = false;
  };

  void work(const std::stop_token& stop);
  Result<> fetch(const std::string& name, const LeaseId& holder, const std::stop_token& stop);
  bool is_wanted(const std::string& name) const;

  const Layout& layout_;
  Images& images_;
  mutable std::mutex mutex_;
  std::vector<std::string> wanted_;
  std::map<std::string, Entry> entries_;  // Only the thread changes it.
  Wakeup wakeup_;
  std::jthread thread_;
};

}  // namespace sublet::agent
