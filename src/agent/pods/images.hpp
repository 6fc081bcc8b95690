// The node's cache of images: who holds which, and which to evict. Safe from any thread.
#pragma once

#include <mutex>
#include <shared_mutex>

#include "agent/pods/image.hpp"
#include "agent/pods/pull.hpp"

namespace sublet::agent {

struct ImageIndex {
  std::map<std::string, Time> last_used;          // By id.
  std::map<std::string, std::string> public_ids;  // By name, for those pulled with no login.
};
SUBLET_RECORD(ImageIndex, last_used, public_ids)

class Images {
 public:
  Images(const Layout& layout, const Settings& settings, const Podman& podman, const Clock& clock);

  // Gets the image and holds it for the lease.
  Result<Image> obtain(const PullRequest& request);
  // A held image is never evicted; a stopped pod's disk is useless without it.
  void hold(const LeaseId& lease, const std::string& id);
  void let_go(const LeaseId& lease);

  // Removes images unused for too long, then the least recently used until the rest fit.
  Result<> evict();

 private:
  Result<Image> find_local(const protocol::ImageName& name) const;
  Result<std::string> pull_or_recall(const PullRequest& request);
  Result<Image> describe(const std::string& id);
  Result<Image> inspect(const std::string& name) const;
  void save_index() const;

  const Layout& layout_;
  const Settings& settings_;
  const Podman& podman_;
  const Clock& clock_;
  Puller puller_;
  std::shared_mutex obtaining_;
  std::mutex mutex_;
  ImageIndex index_;
  std::map<LeaseId, std::string> held_;
  std::map<std::string, Image> described_;
  std::atomic<int64_t> held_bytes_ = 0;  // As of the last eviction.
};

}  // namespace sublet::agent
