// Reads the exporter's metrics back from Prometheus, as the time that each pod had of each card.
#pragma once

#include "connectors/prometheus.hpp"
#include "protocol/chargeback.hpp"

namespace sublet::connectors {

constexpr int64_t kMostSteps = 10'000;  // In one roll-up. Prometheus allows a query 11,000.

// Time is cut into steps, to which `from` and `to` are aligned. Each step is divided as the mean of
// its samples, and one with none is a gap. `selector` is label matchers, or empty.
Result<protocol::RollUp> roll_up(Prometheus& prometheus, Time from, Time to, Duration step,
                                 const std::string& selector);

}  // namespace sublet::connectors
