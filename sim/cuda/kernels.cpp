// The kernels that a simulated card knows, by name. They take time and compute nothing: one that
// checks its answers finds an error only where a fault has been injected.
#include <cstring>

#include "process.hpp"

using namespace sim;

namespace {

struct Kernel : Object {
  std::string name;
};

uint64_t errors_found = 0;

// Bytes in a nanosecond: about nine tenths of each model's rating.
double bandwidth_of(const Card& card) {
  if (card.name.contains("H200")) return 4300;
  return card.name.contains("H100") ? 3000 : 780;
}

}  // namespace

Status cuModuleGetFunction(Handle* out, Handle module, const char* name) {
  return enter([&](Process& self) {
    const Block* loaded = self.find<Block>(module);
    if (loaded == nullptr) return kInvalidHandle;
    // That one runs for as many nanoseconds as its first parameter says.
    if (std::string_view(name) == "spin") return give(out, module);
    if (!std::string_view(" fill check copy burn ").contains(" " + std::string(name) + " "))
      return kNotFound;
    auto kernel = std::make_unique<Kernel>();
    kernel->name = name;
    return give(out, Process::handle_of(self.add(std::move(kernel), loaded->context)));
  });
}

std::optional<Nanoseconds> sim::duration_of(Process& self, Handle function,
                                            int64_t first_parameter) {
  if (self.find<Block>(function) != nullptr) return first_parameter;
  const Kernel* kernel = self.find<Kernel>(function);
  const Gpu* gpu = kernel == nullptr ? nullptr : self.gpu_of(kernel->context);
  if (gpu == nullptr) return std::nullopt;
  static const Driver driver{.root = locate_root()};
  const auto has = [&](const char* fault) { return driver.has_fault(fault, gpu->card); };
  if (kernel->name == "burn") {
    errors_found += has("bad-compute") ? 1 : 0;
    return 100 * first_parameter;
  }
  if (kernel->name == "check") errors_found += has("bad-memory") ? 1 : 0;
  const double bytes = (kernel->name == "copy" ? 8.0 : 4.0) * static_cast<double>(first_parameter);
  return static_cast<Nanoseconds>(bytes / bandwidth_of(gpu->card) * (has("slow") ? 3 : 1));
}

// Memory has no contents, so this gives the count of errors since it was last called.
Status cuMemcpyDtoH_v2(void* out, Pointer, size_t bytes) {
  return in_context([&](Process&, Gpu&) {
    return bytes == sizeof errors_found
               ? give(static_cast<uint64_t*>(out), std::exchange(errors_found, 0))
               : kNotSupported;
  });
}
