// An MPS control daemon for one card, which outlives the agent as pods do.
#pragma once

#include "host/process.hpp"

namespace sublet::agent {

class Mps {
 public:
  Mps(const host::Path& driver_root, host::Path folder)
      : program_(program_in(driver_root)), folder_(std::move(folder)) {}
  static host::Path program_in(const host::Path& driver_root) {
    return driver_root / "usr/bin/nvidia-cuda-mps-control";
  }

  // Its clients need this as their pipe folder.
  host::Path pipes() const { return folder_ / "memory/pipes"; }
  // And this as their /dev/shm, if it was started with one.
  host::Path shared_memory() const { return folder_ / "memory/shm"; }

  // Safe to repeat. With `shm_bytes`, the daemon gets its own /dev/shm, and no sight of `hidden`.
  Result<> start(const std::string& gpu, std::optional<int64_t> shm_bytes,
                 const host::Path& hidden = {}) const;
  // Before a client is killed, since killing one in the middle of its work can break the others.
  void dismiss(int client) const;
  Result<> stop() const;

 private:
  host::Command control(std::string input) const;

  host::Path program_, folder_;
};

}  // namespace sublet::agent
