// What a simulation is to run, and what came of it.
#pragma once

#include "protocol/pricing.hpp"
#include "protocol/repairs.hpp"

namespace sublet::simulation {

// A fault from a record of real ones.
struct TracedFault {
  int64_t node = 0;
  Duration from{};
  Duration to{};
  std::string kind;  // This and the next are letters and digits alone, in lower case.
  std::string description;
};

enum class Mode {
  stress,     // Every product, and everything that can go wrong, far more often than it does.
  rehearsal,  // Ordinary customers, and hardware faults at a real fleet's rate.
  trace,      // Whole nodes, and the faults of `trace`.
};

struct Scenario {
  uint64_t seed = 1;
  int64_t days = 1;
  int64_t nodes = 4;
  Mode mode = Mode::stress;
  std::vector<TracedFault> trace;
  int64_t spare_nodes = 0;
  Percent demand{850'000};  // Of the fleet.
  Decimal faults_per_1000_node_days{Money::of(42, 1)};
  Money price = Money::of(240, 2);
  protocol::ServiceLevel service_level{{999'000}, Percent::all(), {300'000}};
  Time start = Time(std::chrono::sys_days(std::chrono::year(2026) / 1 / 1));
  int64_t suppliers = 0;  // Each has one node at a time, beside the operator's.
};

SUBLET_ENUM(Promise, never_sold_twice, never_billed_undelivered, never_resold_dirty,
            never_lost_or_doubled, always_traceable, never_visible_to_a_neighbour,
            always_split_whole, never_below_the_floor)

struct Violation {
  Promise promise{};
  Time at;
  std::string detail;
};
SUBLET_RECORD(Violation, promise, at, detail)

struct Injected {
  int64_t server_crashes = 0;
  int64_t agent_crashes = 0;
  int64_t partitions = 0;
  int64_t lost_messages = 0;
  int64_t repeated_messages = 0;
  int64_t reordered_messages = 0;
  int64_t skewed_clocks = 0;
};
SUBLET_RECORD(Injected, server_crashes, agent_crashes, partitions, lost_messages, repeated_messages,
              reordered_messages, skewed_clocks)

struct Trade {
  int64_t nodes_joined = 0;
  int64_t nodes_vanished = 0;
  int64_t nodes_left = 0;
  int64_t leases = 0;
  int64_t auction_leases = 0;
  int64_t payouts_verified = 0;
  Money charged;
  Money earned;
  Money fees;
};
SUBLET_RECORD(Trade, nodes_joined, nodes_vanished, nodes_left, leases, auction_leases,
              payouts_verified, charged, earned, fees)

struct Outcome {
  std::vector<Violation> violations;
  int64_t leases = 0;
  int64_t faults = 0;
  std::string digest;
  Injected injected;
  int64_t invoices_verified = 0;
  Money revenue;
  Money service_credits;
  Decimal paid_gpu_hours;
  Decimal outage_gpu_hours;
  Decimal repair_gpu_hours;
  Decimal spare_gpu_hours;
  int64_t replacements = 0;
  int64_t long_outages = 0;
  std::map<std::string, int64_t> repairs;
  protocol::Operations operations;
  Trade trade;  // On suppliers' nodes.
};
SUBLET_RECORD(Outcome, violations, leases, faults, digest, injected, invoices_verified, revenue,
              service_credits, paid_gpu_hours, outage_gpu_hours, repair_gpu_hours, spare_gpu_hours,
              replacements, long_outages, repairs, operations, trade)

}  // namespace sublet::simulation
