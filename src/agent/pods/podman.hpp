// Runs Podman on the agent's own store and settings, apart from anything else on the host.
#pragma once

#include "agent/layout.hpp"
#include "host/process.hpp"

namespace sublet::agent {

constexpr Version kFirstPodmanWithCdi{4, 1};

Result<Version> podman_version();
Version kernel_version();

// Whether an image can be given to a user namespace as it is. If not, Podman changes the owner of
// every file, and we have it use overlayfs's metacopy so that at least their data is not copied.
inline bool maps_image_owners(Version podman, Version kernel) {
  return podman >= Version{4, 3} && kernel >= Version{5, 19};
}

class Podman {
 public:
  // Also waits for the commands of an agent that was killed, so that none overlaps ours.
  static Result<Podman> open(const Layout& layout, const Settings& settings);

  bool reads_cdi() const { return reads_cdi_; }
  host::Command command(const host::Arguments& arguments) const;
  Result<std::string> run(const host::Arguments& arguments) const {
    return host::run(command(arguments));
  }

  // The writable layer of a container that was made from an image.
  Result<host::Path> upper_folder_of(const std::string& container_id) const;

  // Once every container is gone.
  Result<> remove_cgroups() const;

 private:
  explicit Podman(const Layout& layout) : layout_(layout) {}
  void await_earlier_commands() const;

  const Layout& layout_;
  host::Arguments prefix_;
  bool reads_cdi_ = false;
};

}  // namespace sublet::agent
