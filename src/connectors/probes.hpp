// Asks whether hosts answer at all, even with a refusal. It is from the thread's network namespace.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "base/addresses.hpp"
#include "base/time.hpp"

namespace sublet::connectors {

// All at once. For each address, how long it took, or nothing if it did not answer in time.
std::vector<std::optional<Duration>> probe(std::span<const Endpoint> targets,
                                           Duration patience = 2s);

}  // namespace sublet::connectors
