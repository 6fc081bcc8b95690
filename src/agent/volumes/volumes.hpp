// The volumes that this node keeps, and those that its pods have. Safe from any thread.
//
// A volume that the server does not name is left exactly as it is.
#pragma once

#include "agent/volumes/block_volume.hpp"
#include "agent/volumes/volume_worker.hpp"
#include "host/process.hpp"

namespace sublet::agent {

class Volumes {
 public:
  struct Attached {
    host::Arguments flags;            // Podman's.
    std::vector<host::Path> devices;  // Those of the block volumes.
  };

  Volumes(const Layout& layout, const Settings& settings, Wakeup& report);

  // What the node lacks for block volumes, if anything.
  static std::optional<std::string> obstacle();

  void want(std::span<const protocol::VolumeOrder> orders);
  std::vector<protocol::VolumeSeen> seen() const;

  // Shows each to the pod with owners that it can be, whichever pod wrote the files.
  Result<Attached> attach(const LeaseId& lease, int64_t first_uid,
                          std::span<const protocol::Mount> mounts);
  // Its container must be gone.
  Result<> detach(const LeaseId& lease);

 private:
  struct Kept {
    std::shared_ptr<BlockVolume> block;  // Null for a shared one.
    std::shared_ptr<VolumeWorker> worker;
  };

  // Apart from the pod's other files, so that nothing that clears those can reach into a volume.
  host::Path attachments() const { return layout_.run() / "attached"; }
  bool is_attached(const VolumeId& volume) const;
  Kept find(const VolumeId& volume) const;
  Result<> show_shared(const VolumeId& volume, const host::Path& target, int64_t first_uid) const;

  const Layout& layout_;
  const Settings& settings_;
  Wakeup& report_;
  mutable std::mutex mutex_;
  std::map<VolumeId, Kept> kept_;
  std::multimap<VolumeId, Kept> dismissed_;  // Only `want` uses it.
};

}  // namespace sublet::agent
