// A simulated card with the agent's arbiter, and a way for the test itself to be one of its
// tenants. The libraries keep state for the life of a process, so each test here has a process of
// its own.
#pragma once

#include <dlfcn.h>

#include "agent/check/rig.hpp"
#include "cuda.hpp"
#include "support/scratch.hpp"

namespace sublet {

constexpr int64_t kContextMib = 414;
constexpr size_t mib(int64_t count) { return count * kMiB; }

// Looks a function up by name in a library's handle, and calls it.
#define CU(name, ...) (reinterpret_cast<cuda::signature::name*>(dlsym(library, #name))(__VA_ARGS__))
#define OK(name, ...) EXPECT_EQ(CU(name, __VA_ARGS__), cuda::kSuccess)

inline void* load_library(const host::Path& path) {
  void* library = dlopen(path.c_str(), RTLD_NOW);
  if (library == nullptr) throw std::runtime_error(dlerror());
  return library;
}

class OnACard : public testing::Test {
 public:
  // The fourth card, so that nothing can rely on a card's number being 0.
  explicit OnACard(const std::string& profile = "h100")
      : survey(install(profile)), card(survey.cards.at(3)), rig(survey, card, scratch.path()) {}

  agent::Surroundings share(int64_t eighths, bool lends = true) {
    return must(rig.add_share(eighths, lends));
  }
  static LeaseId lease_of(const agent::Surroundings& share) {
    return must(LeaseId::parse(share.libraries.filename().native()));
  }

  // Makes this process a member, with a context, a stream and a kernel.
  void enter(const agent::Surroundings& where) {
    setenv("CUDA_VISIBLE_DEVICES", where.device.c_str(), 1);
    library = load_library(where.libraries / "libcuda.so.1");
    OK(cuInit, 0);
    open_context();
  }
  void open_context() {
    cuda::Handle module = nullptr;
    OK(cuDevicePrimaryCtxRetain, &context, 0);
    OK(cuCtxSetCurrent, context);
    OK(cuStreamCreate, &stream, 1);
    OK(cuModuleLoadData, &module, "");
    OK(cuModuleGetFunction, &kernel, module, "spin");
  }

  cuda::Status launch(std::chrono::nanoseconds span, cuda::Handle in) const {
    void* parameter = &span;
    return CU(cuLaunchKernel, kernel, 1, 1, 1, 1, 1, 1, 0, in, &parameter, nullptr);
  }

  int64_t free_mib() const {
    size_t free = 0, total = 0;
    OK(cuMemGetInfo_v2, &free, &total);
    return static_cast<int64_t>(free / kMiB);
  }
  int64_t limit_mib(int64_t eighths = 1) const { return eighths * rig.bytes_per_eighth / kMiB; }
  agent::Activity activity() const {
    return must(agent::survey_here(scratch / "driver")).cards.at(3).activity;
  }
  int64_t used_on_card_mib() const { return activity().used_bytes / kMiB; }

  static agent::Load hold(const agent::Surroundings& where, int64_t mib) {
    agent::Load load = must(where.start({"alloc", std::to_string(mib), "--hold", "600"}));
    must(load.latest_line());
    return load;
  }
  // Waits until it has finished another step of work.
  static void expect_progress(agent::Load& load) {
    const int64_t before = must(load.latest<agent::WorkDone>()).busy_us;
    eventually([&] { return must(load.latest<agent::WorkDone>()).busy_us > before + 100'000; },
               "more work done");
  }

  Scratch scratch;
  agent::Survey survey;
  const agent::Card& card;
  agent::Rig rig;
  void* library = nullptr;
  cuda::Handle context = nullptr, stream = nullptr, kernel = nullptr;

 private:
  agent::Survey install(const std::string& profile) const {
    must(host::run({host::helper_folder() / "sim/install-driver", scratch / "driver", profile}));
    return must(agent::survey_here(scratch / "driver"));
  }
};

}  // namespace sublet
