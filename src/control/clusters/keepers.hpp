// Keeps a thread at work for each cluster, which owns its control plane and its tethers.
#pragma once

#include "base/posts.hpp"
#include "control/clusters/site.hpp"

namespace sublet::control::clusters {

class Keepers {
 public:
  explicit Keepers(Site site) : site_(std::move(site)) {}

  // Starts those that are missing.
  Result<> muster();
  // Wakes the keeper whose cluster's id it is, if any.
  void hear(std::string_view topic) { posts_.hear(topic); }

 private:
  // Until the cluster is to be deleted, or the server stops.
  void keep(const ClusterId& id, Wakeup& due, const std::stop_token& stop) const;
  Result<bool> clear_away(const ClusterId& id) const;

  const Site site_;
  Posts posts_;
};

}  // namespace sublet::control::clusters
