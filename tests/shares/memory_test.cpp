// The shim's account of GPU memory. S1 and the like name cases in which other systems failed.
#include <sys/wait.h>

#include <csignal>
#include <future>

#include "shares/on_a_card.hpp"

namespace sublet {
namespace {

using namespace cuda;
using Memory = OnACard;

constexpr Location kGpu{kOnDevice, 0};

TEST_F(Memory, S4S5EveryPathCountsAndIsRefusedWithOutOfMemory) {
  enter(share(1));
  const int64_t at_first = free_mib();
  EXPECT_EQ(at_first, limit_mib() - kContextMib - 2);
  Pointer address = 0;
  Handle array = nullptr, pool = nullptr;
  size_t pitch = 0;
  const PoolProperties properties{.type = kPinned, .location = kGpu};
  const PhysicalProperties physical{.type = kPinned, .location = kGpu};
  OK(cuMemPoolCreate, &pool, &properties);
  const auto free = [&] { return CU(cuMemFree_v2, address); };
  const auto free_async = [&] {
    return CU(cuMemFreeAsync_ptsz, address, nullptr) | CU(cuCtxSynchronize);
  };
  const auto destroy = [&] { return CU(cuArrayDestroy, array); };
  const auto shape_of = [](size_t gib) {
    return Array3dShape{4096, 4096, 4 * gib, kFormatFloat, 4, 0};
  };

  const std::vector<std::tuple<const char*, std::function<Status(size_t)>, std::function<Status()>>>
      paths{
          {"plain", [&](size_t gib) { return CU(cuMemAlloc_v2, &address, gib * kGiB); }, free},
          {"pitch",
           [&](size_t gib) { return CU(cuMemAllocPitch_v2, &address, &pitch, 600, gib * kMiB, 4); },
           free},
          {"managed",
           [&](size_t gib) { return CU(cuMemAllocManaged, &address, gib * kGiB, kAttachGlobal); },
           free},
          {"array",
           [&](size_t gib) {
             const ArrayShape shape{65536, 1024 * gib, kFormatFloat, 4};
             return CU(cuArrayCreate_v2, &array, &shape);
           },
           destroy},
          {"3D array",
           [&](size_t gib) {
             const auto shape = shape_of(gib);
             return CU(cuArray3DCreate_v2, &array, &shape);
           },
           destroy},
          {"mipmap",
           [&](size_t gib) {
             const auto shape = shape_of(gib);
             return CU(cuMipmappedArrayCreate, &array, &shape, 1);
           },
           [&] { return CU(cuMipmappedArrayDestroy, array); }},
          {"async", [&](size_t gib) { return CU(cuMemAllocAsync, &address, gib * kGiB, stream); },
           free_async},
          {"async, per thread",
           [&](size_t gib) { return CU(cuMemAllocAsync_ptsz, &address, gib * kGiB, nullptr); },
           free_async},
          {"pool",
           [&](size_t gib) {
             return CU(cuMemAllocFromPoolAsync, &address, gib * kGiB, pool, stream);
           },
           free_async},
          {"pool, per thread",
           [&](size_t gib) {
             return CU(cuMemAllocFromPoolAsync_ptsz, &address, gib * kGiB, pool, nullptr);
           },
           free_async},
          {"physical",
           [&](size_t gib) { return CU(cuMemCreate, &address, gib * kGiB, &physical, 0); },
           [&] { return CU(cuMemRelease, address); }}};
  for (const auto& [name, take, give_back] : paths) {
    SCOPED_TRACE(name);
    EXPECT_EQ(take(10), kOutOfMemory);
    ASSERT_EQ(take(6), kSuccess);
    EXPECT_EQ(free_mib(), at_first - 6 * 1024);
    EXPECT_EQ(used_on_card_mib(), kContextMib + 2 + 6 * 1024);
    EXPECT_EQ(give_back(), kSuccess);
    EXPECT_EQ(free_mib(), at_first);
  }
  EXPECT_EQ(CU(cuMemAlloc_v2, &address, SIZE_MAX), kOutOfMemory);
  EXPECT_EQ(CU(cuMemAllocPitch_v2, &address, &pitch, SIZE_MAX / 2, 4, 4), kOutOfMemory);
  EXPECT_EQ(CU(cuMemFree_v2, 12345), kInvalidValue) << "an unknown pointer goes to the driver";
}

TEST_F(Memory, WhatIsLargerThanItLookedIsUndone) {
  enter(share(1));
  const int64_t at_first = free_mib();
  Handle made = nullptr;
  const Array3dShape padded{1, 4096, 8192, kFormatFloat, 1, 0},
      sparse{4096, 4096, 4096, kFormatFloat, 4, kArraySparse};
  EXPECT_EQ(CU(cuArray3DCreate_v2, &made, &padded), kOutOfMemory);
  EXPECT_EQ(CU(cuModuleLoadData, &made, ".global .b8 table[11000000000];"), kOutOfMemory);
  EXPECT_EQ(CU(cuLibraryLoadData, &made, ".global .b8 table[11000000000];", nullptr, nullptr, 0,
               nullptr, nullptr, 0),
            kOutOfMemory);
  EXPECT_EQ(CU(cuCtxSetLimit, kStackSize, 65536), kOutOfMemory);
  OK(cuArray3DCreate_v2, &made, &sparse);
  EXPECT_EQ(free_mib(), at_first);
  EXPECT_EQ(used_on_card_mib(), kContextMib + 2);

  OK(cuModuleLoadData, &made, ".global .b8 table[1073741000];");
  EXPECT_EQ(free_mib(), at_first - 1024);
  OK(cuModuleUnload, made);
  EXPECT_EQ(free_mib(), at_first);
}

TEST_F(Memory, S3S14APoolIsChargedUntilItIsTrimmed) {
  const agent::Surroundings own = share(1);
  enter(own);
  const int64_t at_first = free_mib();
  Handle pool = nullptr;
  uint64_t keep_all = UINT64_MAX;
  Pointer address = 0;
  OK(cuDeviceGetMemPool, &pool, 0);
  OK(cuMemPoolSetAttribute, pool, kPoolReleaseThreshold, &keep_all);
  OK(cuMemAllocAsync, &address, mib(4000) - 5, stream);
  OK(cuMemFreeAsync, address, stream);
  OK(cuStreamSynchronize, stream);
  EXPECT_EQ(free_mib(), at_first - 4000);
  EXPECT_EQ(used_on_card_mib(), limit_mib() - free_mib());
  EXPECT_EQ(must(own.allocate(2)).nvml_free_mib, at_first - 4000 - kContextMib - 2)
      << "as another process sees it";
  OK(cuMemPoolTrimTo, pool, 0);
  EXPECT_EQ(free_mib(), at_first);

  // The shim trims before it refuses.
  OK(cuMemAllocAsync, &address, mib(8000), stream);
  OK(cuMemFreeAsync, address, stream);
  OK(cuMemAlloc_v2, &address, mib(at_first));
}

TEST_F(Memory, TheHostsMemoryIsNotCharged) {
  enter(share(1));
  const int64_t at_first = free_mib();
  Location host{kOnHost, 0};
  const PhysicalProperties physical{.type = kPinned, .location = host};
  Handle pool = nullptr;
  Pointer address = 0;
  OK(cuMemGetDefaultMemPool, &pool, &host, kPinned);
  OK(cuMemAllocFromPoolAsync, &address, 20 * kGiB, pool, stream);
  OK(cuMemCreate, &address, 20 * kGiB, &physical, 0);
  EXPECT_EQ(free_mib(), at_first);

  const PoolProperties managed{.type = kManaged, .location = kGpu};
  OK(cuMemPoolCreate, &pool, &managed);
  OK(cuMemAllocFromPoolAsync, &address, 4 * kGiB, pool, stream);
  EXPECT_EQ(free_mib(), at_first - 4096);
}

TEST_F(Memory, PhysicalMemoryLastsAsLongAsAnyHandleOrMapping) {
  enter(share(1));
  const int64_t at_first = free_mib();
  const PhysicalProperties physical{.type = kPinned, .location = kGpu};
  Pointer address = 0, first = 0, second = 0, again = 0;
  OK(cuMemAddressReserve, &address, 64 * kGiB, 0, 0, 0);
  OK(cuMemCreate, &first, kGiB, &physical, 0);
  OK(cuMemCreate, &second, kGiB, &physical, 0);
  OK(cuMemMap, address, kGiB, 0, first, 0);
  OK(cuMemMap, address + kGiB, kGiB, 0, second, 0);
  OK(cuMemRelease, first);
  OK(cuMemRelease, second);
  EXPECT_EQ(free_mib(), at_first - 2048);
  OK(cuMemRetainAllocationHandle, &again, std::bit_cast<void*>(address));
  OK(cuMemUnmap, address, 2 * kGiB);
  EXPECT_EQ(free_mib(), at_first - 1024);
  OK(cuMemRelease, again);
  EXPECT_EQ(free_mib(), at_first);
}

TEST_F(Memory, AGraphsMemoryIsChargedWhenItIsBacked) {
  enter(share(1));
  const int64_t at_first = free_mib();
  const auto graph_of = [&](std::initializer_list<size_t> gibs) {
    Handle graph = nullptr, node = nullptr, executable = nullptr;
    OK(cuGraphCreate, &graph, 0);
    for (const size_t gib : gibs) {
      AllocationNode allocation{.pool = {.type = kPinned, .location = kGpu}, .bytes = gib * kGiB};
      OK(cuGraphAddMemAllocNode, &node, graph, nullptr, 0, &allocation);
    }
    OK(cuGraphInstantiateWithFlags, &executable, graph, 0);
    return executable;
  };
  EXPECT_EQ(CU(cuGraphLaunch, graph_of({10}), stream), kOutOfMemory);
  EXPECT_EQ(CU(cuGraphLaunch_ptsz, graph_of({6, 6}), nullptr), kOutOfMemory);
  Handle fits = graph_of({3, 3});
  EXPECT_EQ(free_mib(), at_first);
  OK(cuGraphUpload, fits, stream);
  EXPECT_EQ(free_mib(), at_first - 6 * 1024);
  OK(cuDeviceGraphMemTrim, 0);
  EXPECT_EQ(free_mib(), at_first);
}

TEST_F(Memory, AContextIsMeasuredAndTakesItsAllocationsWithIt) {
  enter(share(1));
  const int64_t at_first = free_mib();
  Handle second = nullptr, same = nullptr;
  Pointer address = 0;
  OK(cuCtxCreate_v4, &second, nullptr, 0, 0);
  OK(cuMemAllocManaged, &address, kGiB, kAttachGlobal);
  EXPECT_EQ(free_mib(), at_first - kContextMib - 1024);
  OK(cuCtxDestroy_v2, second);
  EXPECT_EQ(free_mib(), at_first);

  OK(cuDevicePrimaryCtxRetain, &same, 0);
  OK(cuMemAlloc_v2, &address, mib(at_first));
  OK(cuDevicePrimaryCtxRelease_v2, 0);
  EXPECT_EQ(free_mib(), 0) << "it is still retained once";
  EXPECT_EQ(CU(cuCtxCreate_v2, &second, 0, 0), kOutOfMemory);
  OK(cuDevicePrimaryCtxReset_v2, 0);
  open_context();
  EXPECT_EQ(free_mib(), at_first);
}

TEST_F(Memory, S6AShareThatIsOverItsLimitHasNoneFree) {
  enter(share(1));
  Pointer address = 0;
  void* const shim = std::exchange(library, load_library(rig.bare.libraries / "libcuda.so.1"));
  OK(cuMemAlloc_v2, &address, 20 * kGiB);
  library = shim;
  EXPECT_EQ(free_mib(), 0);
  EXPECT_EQ(CU(cuMemAlloc_v2, &address, 1), kOutOfMemory);
}

TEST_F(Memory, S13CudaAndNvmlAgreeAndWhatIsFreeCanBeHad) {
  for (const int64_t eighths : {1, 3, 8}) {
    const agent::Surroundings own = share(eighths);
    const agent::MemoryViews views = must(own.allocate(1));
    EXPECT_EQ(views.total_mib, limit_mib(eighths));
    EXPECT_EQ(views.nvml_total_mib, views.total_mib);
    EXPECT_EQ(views.nvml_free_mib, views.free_mib);
    EXPECT_EQ(must(own.allocate(views.free_mib + 2)).free_mib, 0);
    EXPECT_THAT(refusal(own.allocate(views.free_mib + 3)), HasSubstr("CUDA_ERROR_OUT_OF_MEMORY"));
  }
  // As a framework does that takes 90% of the card.
  enter(share(2));
  size_t total = 0;
  Pointer address = 0;
  OK(cuDeviceTotalMem_v2, &total, 0);
  OK(cuMemAlloc_v2, &address, total * 9 / 10);
  EXPECT_NEAR(used_on_card_mib() - kContextMib, limit_mib(2) * 0.9, 4);
}

TEST_F(Memory, S20ProcessesThatRaceDrawOnOneLimit) {
  const agent::Surroundings own = share(2);
  std::list<agent::Load> loads;
  for (int i = 0; i < 8; ++i) loads.push_back(must(own.start({"alloc", "5000", "--hold", "600"})));
  std::vector<std::string> outcomes;
  for (agent::Load& load : loads) outcomes.push_back(refusal(load.latest_line()).substr(0, 9));
  EXPECT_EQ(std::ranges::count(outcomes, "succeeded"), 3);
  EXPECT_EQ(std::ranges::count(outcomes, "out_of_me"), 5);
  EXPECT_EQ(used_on_card_mib(), 3 * (5000 + kContextMib));
}

TEST_F(Memory, ThreadsThatRaceLeaveTheAccountAsItWas) {
  enter(share(1));
  const int64_t at_first = free_mib();
  std::atomic<int> holding = 0, most = 0;
  const auto churn = [&] {
    OK(cuCtxSetCurrent, context);
    for (int i = 0; i < 500; ++i) {
      Pointer address = 0;
      if (CU(cuMemAlloc_v2, &address, 4 * kGiB) != kSuccess) continue;
      most = std::max(most.load(), ++holding);
      free_mib();
      --holding;
      OK(cuMemFree_v2, address);
    }
  };
  {
    const std::jthread a(churn), b(churn), c(churn), d(churn);
  }
  EXPECT_THAT(most.load(), testing::AnyOf(1, 2));
  EXPECT_EQ(free_mib(), at_first);
}

TEST_F(Memory, EightFullSharesFitAndEachSeesOnlyItself) {
  std::list<agent::Load> loads;
  for (int tenant = 0; tenant < 8; ++tenant) {
    const agent::Surroundings own = share(1);
    EXPECT_THAT(refusal(own.allocate(limit_mib())), HasSubstr("out_of_memory"));
    const auto views =
        must(loads.emplace_back(hold(own, limit_mib() - kContextMib)).latest<agent::MemoryViews>());
    ASSERT_THAT(views.processes, SizeIs(1));
    EXPECT_EQ(views.processes[0].pid, views.pid);
    EXPECT_EQ(views.processes[0].mib, limit_mib());
  }
  EXPECT_THAT(activity().processes, SizeIs(8));
}

TEST_F(Memory, S1NothingInTheEnvironmentChangesTheLimit) {
  agent::Surroundings own = share(1);
  own.environment = {"CUDA_DISABLE_CONTROL=true", "CUDA_DEVICE_MEMORY_LIMIT=80g", "HOME=/nowhere"};
  EXPECT_EQ(must(own.allocate(2)).total_mib, limit_mib());
  must(host::remove_tree(own.libraries / "share/limits"));
  EXPECT_THAT(refusal(own.allocate(2)), HasSubstr("limits cannot be read"));
}

TEST_F(Memory, AProcessKilledInTheMiddleOfCallsLeaksNothing) {
  const agent::Surroundings own = share(1);
  for (int round = 0; round < 30; ++round) {
    const agent::Load load = must(own.start(
        {"alloc", "9000", "--path", round % 2 == 0 ? "plain" : "async", "--hold", "600"}));
    std::this_thread::sleep_for(round * 200us);
  }
  EXPECT_EQ(must(own.allocate(limit_mib() - kContextMib)).free_mib, 0);
  EXPECT_EQ(used_on_card_mib(), 0);
}

TEST_F(Memory, AForkedChildHoldsNothingAndDisturbsNothing) {
  const agent::Surroundings own = share(1);
  enter(own);
  Pointer address = 0;
  OK(cuMemAlloc_v2, &address, 4 * kGiB);
  const int64_t before = free_mib();
  const pid_t child = fork();
  if (child == 0)
    std::exit(CU(cuMemAlloc_v2, &address, kGiB) == kNotInitialised &&
                      launch(1ms, stream) == kNotInitialised
                  ? 0
                  : 1);
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  EXPECT_EQ(free_mib(), before);
  EXPECT_EQ(must(own.allocate(2)).free_mib, before - kContextMib - 2);
  EXPECT_THAT(rig.arbiter->attendance().at(lease_of(own)).callers, Contains(getpid()));
}

TEST_F(Memory, AGrandchildKeepsTheFilesThatItsParentOpened) {
  enter(share(1));
  const auto fails_in_a_child = [](const auto& is_well) {
    const pid_t child = fork();
    if (child == 0) _exit(is_well() ? 0 : 1);
    int status = -1;
    waitpid(child, &status, 0);
    return status != 0;
  };
  EXPECT_FALSE(fails_in_a_child([&] {
    std::array<int, 32> files{};
    for (int& file : files) file = dup(STDERR_FILENO);
    return !fails_in_a_child(
        [&] { return std::ranges::all_of(files, [](int file) { return close(file) == 0; }); });
  }));
}

TEST_F(Memory, TheLimitHoldsWhileTheAgentIsAway) {
  const agent::Surroundings own = share(1);
  const agent::Load first = hold(own, 6000);
  rig.stop_arbiter();
  EXPECT_THAT(refusal(own.allocate(6000)), HasSubstr("out_of_memory"));
  EXPECT_EQ(must(own.allocate(2000)).free_mib, limit_mib() - 8000 - 2 * kContextMib);
  must(rig.start_arbiter());
  eventually(
      [&] { return rig.arbiter->attendance().at(lease_of(own)).callers.contains(first.pid()); },
      "the process call again");
}

TEST_F(Memory, EveryVersionOfNvmlShowsTheShareAlone) {
  namespace nvml = agent::nvml;
  const agent::Surroundings own = share(1);
  const agent::Load mine = hold(own, 1000), neighbours = hold(share(4), 30000);
  void* shim = load_library(own.libraries / "libnvidia-ml.so.1");
  const auto call = [&](const char* name, auto... arguments) {
    return reinterpret_cast<nvml::Status (*)(decltype(arguments)...)>(dlsym(shim, name))(
        arguments...);
  };
  nvml::Device device = nullptr;
  ASSERT_EQ(call("nvmlDeviceGetHandleByUUID", own.device.c_str(), &device), nvml::kSuccess);

  nvml::MemoryV1 memory{};
  EXPECT_EQ(call("nvmlDeviceGetMemoryInfo", device, &memory), nvml::kSuccess);
  EXPECT_EQ(memory.total, mib(limit_mib()));
  EXPECT_EQ(memory.used, mib(1000 + kContextMib));
  unsigned count = 0;
  std::array<nvml::ProcessInfoV1, 2> old{};
  EXPECT_EQ(call("nvmlDeviceGetComputeRunningProcesses", device, &count, old.data()),
            nvml::kInsufficientSize);
  EXPECT_EQ(count, 1);
  EXPECT_EQ(call("nvmlDeviceGetComputeRunningProcesses", device, &count, old.data()),
            nvml::kSuccess);
  EXPECT_EQ(old[0].pid, mine.pid());
  EXPECT_EQ(call("nvmlDeviceGetRunningProcessDetailList", device), nvml::kNotSupported);

  agent::Load busy = must(share(2).start({"spin", "--seconds", "600"}));
  eventually([&] { return activity().percent > 0; }, "the neighbour's work");
  nvml::Utilisation use{1, 1};
  EXPECT_EQ(call("nvmlDeviceGetUtilizationRates", device, &use), nvml::kSuccess);
  EXPECT_EQ(use.gpu, 0);
}

}  // namespace

}  // namespace sublet
