// Tests GPUs under load: briefly at each hand-over, and in full before they return to sale.
#pragma once

#include <stop_token>

#include "agent/pods/workshop.hpp"

namespace sublet::agent {

enum class Depth {
  counters,  // For a card that others are using.
  brief,
  full,
};

// Side by side. No process may be on them, unless the depth is `counters`.
std::vector<protocol::GpuTest> test_gpus(const Workshop& shop, const Condition& node,
                                         std::span<const std::string> gpus, Depth depth,
                                         const std::stop_token& stop = {});

// Only the memory, the bandwidth and the burn, of an idle card that is not in MIG mode.
protocol::GpuTest test_under_load(const Settings& settings, const Survey& survey, const Card& card,
                                  const std::stop_token& stop);

}  // namespace sublet::agent
