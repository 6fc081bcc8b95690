#include <algorithm>
#include <csignal>

#include "agent/check/trials.hpp"
#include "agent/gpus/changes.hpp"
#include "agent/shares/mps.hpp"
#include "host/cgroups.hpp"

namespace sublet::agent::trials {
namespace {

constexpr const char* kHold = "600";

Result<Load> hold(const Surroundings& surroundings, int64_t mib,
                  const std::string& path = "plain") {
  Load load =
      TRY(surroundings.start({"alloc", std::to_string(mib), "--path", path, "--hold", kHold}));
  TRY(load.latest_line());
  return load;
}

Result<> expect_refusal(const Surroundings& surroundings, int64_t mib,
                        const std::string& path = "plain") {
  const auto given = surroundings.allocate(mib, path);
  if (given) return internal("{} MiB of {} memory were given beyond the limit", mib, path);
  return given.error().code == "out_of_memory" ? Result<>() : std::unexpected(given.error());
}

Result<Activity> look(const Bench& bench) {
  const Survey now = TRY(survey(bench.driver_root(), bench.settings.gpus.timeout));
  const Card* card = now.find(bench.card.facts.uuid);
  if (card == nullptr) return internal("the GPU has stopped answering");
  return bench.answers.emplace_back(card->activity);
}

Result<GpuProcess> listed(const Activity& activity, const Load& load) {
  const auto process = std::ranges::find(activity.processes, load.pid(), &GpuProcess::pid);
  if (process != activity.processes.end() && process->bytes > 0) return *process;
  return internal("NVML does not list a process's memory under its id on the host");
}

// A cgroup of the check's own, with the driver's limit on it.
class LimitedCgroup {
 public:
  LimitedCgroup() = default;
  LimitedCgroup(const LimitedCgroup&) = delete;
  LimitedCgroup& operator=(const LimitedCgroup&) = delete;
  ~LimitedCgroup() { rmdir(folder_.c_str()); }

  template <class Body>
  Result<std::string> with_limit(const Bench& bench, int64_t bytes, Body body) {
    TRY(host::make_folder(folder_, 0755));
    const CardChanges card(bench.driver_root(), bench.settings.gpus.timeout, bench.card.facts.uuid);
    TRY(card.limit_memory(name_, bytes, bytes));
    Surroundings inside = bare_driver(bench.survey, bench.card.facts.uuid);
    inside.wrapper = {"sh", "-c", R"(echo $$ >"$0" && exec "$@")", folder_ / "cgroup.procs"};
    Result<std::string> found = body(inside);
    TRY(card.limit_memory(name_, 0, bytes));
    return found;
  }

 private:
  std::string name_ = fmt::format("/sublet-check-{}", getpid());
  host::Path folder_ = host::cgroup_folder(name_, "memory");
};

Result<std::string> try_two_processes(const Bench& bench, const Surroundings& share,
                                      int64_t limit) {
  Load first = TRY(hold(share, limit / 2));
  TRY(expect_refusal(share, limit / 2));
  const MemoryViews views = TRY(share.allocate(2));
  if (views.total_mib != limit || views.nvml_total_mib != limit ||
      views.nvml_free_mib != views.free_mib) {
    return internal("of a {} MiB share, CUDA shows {} free of {} and NVML {} of {}", limit,
                    views.free_mib, views.total_mib, views.nvml_free_mib.value_or(0),
                    views.nvml_total_mib.value_or(0));
  }
  Load rest = TRY(about("what was reported free", hold(share, views.free_mib)));
  const Activity activity = TRY(look(bench));
  const int64_t held =
      (TRY(listed(activity, first)).bytes + TRY(listed(activity, rest)).bytes) / kMiB;
  if (held > limit) return internal("a share of {} MiB came to hold {}", limit, held);
  return fmt::format("two processes filled a {} MiB share, and the host saw {} MiB", limit, held);
}

}  // namespace

Result<std::string> measure_a_context(const Bench& bench) {
  const Load load = TRY(hold(bare_driver(bench.survey, bench.card.facts.uuid), 2));
  const Activity activity = TRY(look(bench));
  const int64_t bytes = TRY(listed(activity, load)).bytes;
  return fmt::format(
      "a context takes {} MiB, listed under the host's process id; the driver reserves {} MiB, and "
      "{} MiB more are in use by no process",
      bytes / kMiB - 2, activity.reserved_bytes / kMiB, (activity.used_bytes - bytes) / kMiB);
}

Result<std::string> find_managed_memory(const Bench& bench) {
  const Surroundings bare = bare_driver(bench.survey, bench.card.facts.uuid);
  const Load plain = TRY(hold(bare, 2)), managed = TRY(hold(bare, 1024, "managed"));
  const Activity activity = TRY(look(bench));
  if (TRY(listed(activity, managed)).bytes - TRY(listed(activity, plain)).bytes > 512 * kMiB)
    return "NVML lists it by process";
  return internal("NVML does not list it by process, so only the shim limits it");
}

Result<std::string> release_after_a_kill(const Bench& bench) {
  ActivityStream stream =
      TRY(ActivityStream::open(bench.driver_root(), bench.settings.gpus.timeout));
  TRY(stream.next());
  Load load = TRY(hold(bare_driver(bench.survey, bench.card.facts.uuid),
                       *bench.card.facts.bytes_per_eighth / kMiB));
  load.child().signal(SIGKILL);
  for (const Duration began = monotonic_now(); monotonic_now() - began < 30s;) {
    const std::vector<Activity> cards = TRY(stream.next());
    const auto card = std::ranges::find(cards, bench.card.facts.uuid, &Activity::uuid);
    if (card != cards.end() && card->processes.empty() && card->used_bytes <= kIdleBytes)
      return fmt::format("its memory was free {} ms later", (monotonic_now() - began).count());
  }
  return internal("its memory was still in use 30 s later");
}

Result<std::string> limit_every_path(const Bench& bench) {
  Rig rig = bench.rig();
  const Surroundings share = TRY(rig.add_share(1));
  const int64_t limit = rig.bytes_per_eighth / kMiB;
  for (const char* path :
       {"plain", "pitch", "managed", "array", "async", "pool", "virtual", "graph"}) {
    const MemoryViews views = TRY(about(path, share.allocate(limit / 4, path)));
    if (views.free_mib > limit - limit / 4) return internal("{} memory was not counted", path);
    TRY(about(path, expect_refusal(share, limit, path)));
  }
  return "all eight are counted, and refused past the limit";
}

Result<std::string> share_one_limit(const Bench& bench) {
  Rig rig = bench.rig();
  return try_two_processes(bench, TRY(rig.add_share(2)), 2 * rig.bytes_per_eighth / kMiB);
}

Result<std::string> hold_a_cgroup(const Bench& bench) {
  const int64_t limit = *bench.card.facts.bytes_per_eighth;
  return LimitedCgroup().with_limit(
      bench, limit, [&](const Surroundings& inside) -> Result<std::string> {
        TRY(inside.allocate(limit / kMiB / 4));
        TRY(expect_refusal(inside, limit / kMiB + 64));
        return fmt::format("without the shim, a process was held to {} MiB", limit / kMiB);
      });
}

Result<std::string> hold_a_cgroups_managed_memory(const Bench& bench) {
  const int64_t limit = *bench.card.facts.bytes_per_eighth;
  return LimitedCgroup().with_limit(bench, limit,
                                    [&](const Surroundings& inside) -> Result<std::string> {
                                      TRY(expect_refusal(inside, limit / kMiB + 64, "managed"));
                                      return "it is refused past the limit too";
                                    });
}

Result<std::string> serve_through_mps(const Bench& bench) {
  const Mps mps(bench.driver_root(), bench.folder / "mps");
  TRY(mps.start(bench.card.facts.uuid, std::nullopt));
  Result<std::string> found = [&]() -> Result<std::string> {
    Rig rig = bench.rig();
    Surroundings share = TRY(rig.add_share(2, false, protocol::Isolation::team));
    share.environment = {"CUDA_MPS_PIPE_DIRECTORY=" + mps.pipes().native()};
    TRY(run_a_kernel_in(share, bench.settings.gpus.timeout));
    {
      const Load client = TRY(hold(share, 2));
      if (!TRY(listed(TRY(look(bench)), client)).under_mps)
        return internal("a process did not become a client of MPS");
    }
    return try_two_processes(bench, share, 2 * rig.bytes_per_eighth / kMiB);
  }();
  TRY(mps.stop());
  return found;
}

Result<std::string> make_an_instance(const Bench& bench) {
  const protocol::MigProfile& profile = bench.card.facts.mig_profiles.front();
  const CardChanges card(bench.driver_root(), bench.settings.gpus.timeout, bench.card.facts.uuid);
  Result<std::string> found = [&]() -> Result<std::string> {
    const mig::Instance instance =
        TRY(card.create_instance(profile.eighths, profile.starts.back()));
    TRY(mig::capabilities_of(bench.driver_root(), bench.card.minor, instance));
    const Surroundings inside = bare_driver(bench.survey, *instance.uuid);
    TRY(run_a_kernel_in(inside, bench.settings.gpus.timeout));
    TRY(expect_refusal(inside, profile.memory_bytes / kMiB + 64));
    return fmt::format("a kernel ran in an instance of {} MiB, which refused more, and was removed",
                       TRY(inside.allocate(2)).total_mib);
  }();
  TRY(card.remove_instance(profile.starts.back()));
  return found;
}

}  // namespace sublet::agent::trials
