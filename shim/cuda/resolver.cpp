// cuGetProcAddress, through which the CUDA runtime finds nearly everything.
#include <utility>

#include "hooks.hpp"

using namespace shim;

namespace {

struct Hook {
  const char* name;
  int version;
  void (*wrapper)();
  std::atomic<void*>* target;
};

// The driver is asked first, and its answer stands unless it is an ABI that the shim wraps. A
// later version may bring a new ABI under an old name: the driver then gives another address for
// it than for the version that we know.
template <class Ask>
void substitute(const char* symbol, void** found, int version, uint64_t flags, Ask ask) {
#define SUBLET_HOOK(name, since, ...) \
  {#name, since, reinterpret_cast<void (*)()>(&::name), &real::name.target},
  const Hook hooks[] = {SUBLET_CUDA_WRAPPED(SUBLET_HOOK)};
  const auto rank = [](const Hook& hook) {
    return std::pair(is_per_thread(hook.name), hook.version);
  };
  const Hook* best = nullptr;
  for (const Hook& hook : hooks) {
    if (*found == nullptr || !is_variant_of(hook.name, symbol) || hook.version > version) continue;
    if (is_per_thread(hook.name) && (flags & kResolvePerThread) == 0) continue;
    void* known = nullptr;
    if (ask(&known, hook.version, is_per_thread(hook.name) ? kResolvePerThread : 0) != kSuccess)
      continue;
    if (known == *found && (best == nullptr || rank(hook) > rank(*best))) best = &hook;
  }
  // A driver may answer with the exported symbol, which is the shim's.
  if (best == nullptr || *found == reinterpret_cast<void*>(best->wrapper)) return;
  *best->target = std::exchange(*found, reinterpret_cast<void*>(best->wrapper));
}

}  // namespace

Status cuGetProcAddress(const char* symbol, void** found, int version, uint64_t flags) {
  const auto ask = [&](void** out, int at, uint64_t with) {
    return real::cuGetProcAddress(symbol, out, at, with);
  };
  const Status status = ask(found, version, flags);
  if (status == kSuccess) substitute(symbol, found, version, flags, ask);
  return status;
}

Status cuGetProcAddress_v2(const char* symbol, void** found, int version, uint64_t flags,
                           unsigned* outcome) {
  const Status status = real::cuGetProcAddress_v2(symbol, found, version, flags, outcome);
  if (status != kSuccess) return status;
  substitute(symbol, found, version, flags, [&](void** out, int at, uint64_t with) {
    return real::cuGetProcAddress_v2(symbol, out, at, with, nullptr);
  });
  return status;
}
