// Pulls one image with one tenant's credentials. It may take any time, but may not stall.
#pragma once

#include <atomic>
#include <functional>

#include "agent/pods/podman.hpp"
#include "protocol/image_name.hpp"
#include "protocol/leases.hpp"

namespace sublet::agent {

struct PullRequest {
  LeaseId lease;
  protocol::ImageName image;
  std::optional<protocol::RegistryLogin> login;
  // Told how far the pull has got. An error ends it.
  std::function<Result<>(const std::string& progress)> on_progress;
};

class Puller {
 public:
  Puller(const Layout& layout, const Settings& settings, const Podman& podman)
      : layout_(layout), settings_(settings), podman_(podman) {}

  // Always asks the registry, which is what checks the credentials; cached layers are not fetched
  // again. Returns the image's id. New layers may take `room` bytes.
  Result<std::string> pull(const PullRequest& request, int64_t room);
  // Clears what a killed agent left behind.
  Result<> remove_downloads() const { return host::remove_tree(layout_.data() / "downloads"); }

 private:
  Result<> check_registry(const std::string& registry) const;
  Result<std::string> download(const PullRequest& request, int64_t room, const host::Path& folder,
                               const host::Path& auth_file);

  const Layout& layout_;
  const Settings& settings_;
  const Podman& podman_;
  // Unpacking holds the store's lock, so one pull's progress can be why another stands still.
  std::atomic<Duration> last_unpacking_{};
};

}  // namespace sublet::agent
