#include <algorithm>
#include <cmath>
#include <future>

#include "agent/check/trials.hpp"
#include "base/text.hpp"

namespace sublet::agent::trials {
namespace {

// In points of the card's time. The second is for NVML, on which the watchdog relies.
constexpr double kTolerance = 8, kNvmlTolerance = 15;

struct Tenant {
  int64_t eighths;
  host::Arguments work;
};

struct NvmlView {
  std::vector<double> parts;
  int64_t period_ms = 0;
};

// Reads NVML until `done` is set, and takes the mean for each load.
Result<NvmlView> follow_nvml(const Bench& bench, const std::vector<pid_t>& pids,
                             const std::atomic<bool>& done) {
  ActivityStream stream =
      TRY(ActivityStream::open(bench.driver_root(), bench.settings.gpus.timeout));
  std::vector<Activity> readings;
  while (!done || readings.empty()) {
    for (Activity& card : TRY(stream.next())) {
      if (card.uuid == bench.card.facts.uuid) readings.push_back(std::move(card));
    }
    std::this_thread::sleep_for(50ms);
  }
  // The first half reaches back to before the loads had all begun.
  const auto later = std::span(readings).subspan(readings.size() / 2);
  NvmlView view{std::vector<double>(pids.size())};
  std::set<int64_t> sampled;
  for (const Activity& reading : later) {
    if (reading.sampled_at_us) sampled.insert(*reading.sampled_at_us / 10'000);
    for (const GpuProcess& process : reading.processes) {
      const auto load = std::ranges::find(pids, process.pid);
      if (load != pids.end())
        view.parts[load - pids.begin()] += process.percent / static_cast<double>(later.size());
    }
  }
  if (sampled.size() > 1)
    view.period_ms = 10 * (*sampled.rbegin() - *sampled.begin()) / (std::ssize(sampled) - 1);
  bench.answers.push_back(readings.back());
  return view;
}

Result<std::string> compete_for(const Bench& bench, const std::vector<Tenant>& tenants,
                                Duration span) {
  Rig rig = bench.rig();
  std::list<Load> loads;
  std::vector<pid_t> pids;
  for (const Tenant& tenant : tenants) {
    host::Arguments arguments{"spin", "--seconds", "600"};
    arguments.insert(arguments.end(), tenant.work.begin(), tenant.work.end());
    pids.push_back(
        loads.emplace_back(TRY(TRY(rig.add_share(tenant.eighths)).start(arguments))).pid());
  }
  for (Load& load : loads) TRY(load.latest_line());
  std::atomic<bool> done = false;
  auto following = std::async(std::launch::async, [&] { return follow_nvml(bench, pids, done); });
  const auto parts = measure_parts(loads, span);
  done = true;
  const NvmlView nvml = TRY(following.get());
  double error = 0, nvml_error = 0;
  for (size_t i = 0; i < TRY(parts).size(); ++i) {
    error = std::max(error, std::abs((*parts)[i] - 12.5 * static_cast<double>(tenants[i].eighths)));
    nvml_error = std::max(nvml_error, std::abs((*parts)[i] - nvml.parts[i]));
  }
  std::string found = fmt::format(
      "each was within {:.1f} points of its share, and NVML within {:.1f} of that{}", error,
      nvml_error, nvml.period_ms > 0 ? fmt::format(", sampling every {} ms", nvml.period_ms) : "");
  if (error <= kTolerance && nvml_error <= kNvmlTolerance) return found;
  return internal("{}; the most allowed are {} and {}", found, kTolerance, kNvmlTolerance);
}

// A short run is enough on a quiet host. On a busy one it takes a longer run to see through the
// noise.
Result<std::string> compete(const Bench& bench, const std::vector<Tenant>& tenants, Duration span) {
  Result<std::string> found = compete_for(bench, tenants, span);
  for (int factor = 3; !found && factor <= 9; factor *= 3)
    found = compete_for(bench, tenants, span * factor);
  return found;
}

}  // namespace

Result<std::string> run_a_kernel_in(const Surroundings& surroundings, Duration timeout) {
  host::Command command = surroundings.command({"spin", "--seconds", "0", "--step-ms", "1"});
  command.timeout = timeout;
  TRY(host::run(command));
  return "it ran";
}

Result<std::string> run_a_kernel(const Bench& bench) {
  return run_a_kernel_in(bare_driver(bench.survey, bench.card.facts.uuid),
                         bench.settings.gpus.timeout);
}

Result<std::string> take_turns(const Bench& bench) {
  return compete(
      bench, {{2, {"--kernel-us", "500", "--graph", "10"}}, {6, {"--kernel-us", "2000"}}}, 800ms);
}

Result<std::string> take_turns_among_eight(const Bench& bench) {
  return compete(bench, std::vector<Tenant>(8, {1, {"--kernel-us", "200"}}), 3s);
}

Result<std::string> take_turns_with_long_kernels(const Bench& bench) {
  return compete(
      bench, {{2, {"--kernel-us", "50000", "--step-ms", "100"}}, {6, {"--kernel-us", "50"}}}, 3s);
}

Result<std::string> run_the_runtime(const Bench& bench) {
  Rig rig = bench.rig();
  if (const auto bare = host::run(rig.bare.command({"runtime", bench.toolkit})); !bare)
    return fail(ErrorKind::unavailable, "not_tried",
                "they do not run even without the shim, so name a CUDA toolkit's library folder "
                "with --toolkit: {}",
                bare.error().detail);
  const std::string total =
      TRY(host::run(TRY(rig.add_share(2)).command({"runtime", bench.toolkit})));
  if (!total.contains(fmt::format(": {}}}", 2 * rig.bytes_per_eighth / kMiB)))
    return internal("cudart does not see the share: {}", text::trim(total));
  return "both start, and see the share's memory";
}

Result<std::string> run_nvidia_smi(const Bench& bench) {
  Rig rig = bench.rig();
  host::Command command = TRY(rig.add_share(1)).command({});
  command.arguments = {bench.driver_root() / "usr/bin/nvidia-smi"};
  if (TRY(host::run(command)).contains(fmt::format("{}MiB", rig.bytes_per_eighth / kMiB)))
    return "it shows the share's memory";
  return internal("it runs, but does not show the share's memory");
}

}  // namespace sublet::agent::trials
