// Network namespaces: making one, and working inside one.
#pragma once

#include "base/result.hpp"
#include "host/files.hpp"

namespace sublet::host {

// While this lives, the calling thread and the children it starts are in another network
// namespace. An empty path means the one it is in already.
class NetworkScope {
 public:
  static Result<NetworkScope> enter(const Path& path);
  NetworkScope(NetworkScope&&) = default;
  NetworkScope& operator=(NetworkScope&&) = delete;
  ~NetworkScope();

 private:
  friend Result<> make_network_namespace(const Path& path);
  explicit NetworkScope(Descriptor home) : home_(std::move(home)) {}

  Descriptor home_;
};

// Makes an empty namespace, which lasts until `path` is unmounted.
Result<> make_network_namespace(const Path& path);

}  // namespace sublet::host
