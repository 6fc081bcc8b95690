#include "host/namespaces.hpp"

#include <fcntl.h>
#include <sched.h>

#include "host/mounts.hpp"

namespace sublet::host {
namespace {

constexpr const char* kOwn = "/proc/thread-self/ns/net";

}  // namespace

Result<NetworkScope> NetworkScope::enter(const Path& path) {
  if (path.empty()) return NetworkScope(Descriptor());
  Descriptor home = TRY(open_file(kOwn, O_RDONLY));
  const Descriptor other = TRY(open_file(path, O_RDONLY));
  if (setns(other.get(), CLONE_NEWNET) != 0) {
    return system_failure("enter the network namespace", path.native());
  }
  return NetworkScope(std::move(home));
}

NetworkScope::~NetworkScope() {
  require(!home_ || setns(home_.get(), CLONE_NEWNET) == 0, "a way back to our own network");
}

Result<> make_network_namespace(const Path& path) {
  TRY(open_file(path, O_RDONLY | O_CREAT));
  const NetworkScope scope(TRY(open_file(kOwn, O_RDONLY)));
  if (unshare(CLONE_NEWNET) != 0) return system_failure("create a network namespace");
  return bind_mount(kOwn, path);
}

}  // namespace sublet::host
