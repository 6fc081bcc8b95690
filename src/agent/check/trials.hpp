// What `sublet gpu-check` tries on a card. Each returns what it found, or why that will not do.
#pragma once

#include "agent/check/rig.hpp"
#include "agent/settings.hpp"

namespace sublet::agent::trials {

struct Bench {
  Rig rig() const { return {survey, card, folder}; }
  host::Path driver_root() const { return settings.gpus.driver_root; }

  const Settings& settings;
  const Survey& survey;
  const Card& card;
  host::Path folder;
  host::Path toolkit;
  // What NVML said while the card was loaded.
  std::vector<Activity>& answers;
};

using Trial = Result<std::string>(const Bench& bench);

// The error's code is `not_tried` when something that the trial needs is absent.
Trial run_a_kernel, measure_a_context, find_managed_memory, release_after_a_kill;
Trial limit_every_path, share_one_limit, run_the_runtime, run_nvidia_smi;
Trial take_turns, take_turns_among_eight, take_turns_with_long_kernels;
Trial hold_a_cgroup, hold_a_cgroups_managed_memory, serve_through_mps, make_an_instance;

// The agent runs this one by itself.
Result<std::string> run_a_kernel_in(const Surroundings& surroundings, Duration timeout);

}  // namespace sublet::agent::trials
