#include "share.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstring>

#include "containers.hpp"
#include "protocol/pod_contract.hpp"

namespace shim {
namespace {

Path join(const char* folder, size_t length, const char* name) {
  Path path{};
  std::snprintf(path.data(), path.size(), "%.*s/%s", static_cast<int>(length), folder, name);
  return path;
}

}  // namespace

Path beside_shim(const char* name) {
  Dl_info self{};
  dladdr(reinterpret_cast<void*>(&join), &self);
  const char* slash = std::strrchr(self.dli_fname, '/');
  const size_t length = slash == nullptr ? 0 : slash - self.dli_fname;
  if (access(join(self.dli_fname, length, contract::kFolder).data(), F_OK) == 0)
    return join(self.dli_fname, length, name);
  // It was reached through a link in some other folder.
  constexpr const char* kUsual = sublet::protocol::pod::kDriverLibraries;
  return join(kUsual, std::strlen(kUsual), name);
}

const contract::Limits* limits() {
  static constinit Mutex mutex;
  static constinit contract::Limits read_in{};
  static constinit std::atomic<bool> known = false;
  if (known.load(std::memory_order_acquire)) return &read_in;
  const Lock lock(mutex);
  const Path path = beside_shim(contract::kLimits);
  const int file = open(path.data(), O_RDONLY | O_CLOEXEC);
  if (!known) known = read(file, &read_in, sizeof read_in) == sizeof read_in;
  close(file);
  if (known) return &read_in;
  std::fprintf(stderr, "sublet: the GPU share's limits cannot be read from %s\n", path.data());
  return nullptr;
}

}  // namespace shim
