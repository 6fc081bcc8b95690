// How long a lease's disk outlasts its run, and how long its hardware then takes to clean.
#pragma once

#include "control/leases/lease.hpp"
#include "control/policy/policy.hpp"

namespace sublet::control::leases {

inline Duration keep_stopped(const Policy& policy, const Lease& lease) {
  return lease.is_metal() ? policy.metal.keep_stopped : policy.leases.keep_stopped;
}

// From its planned end to when its GPUs can be another's. A server goes with its drives.
inline Duration turnaround(const Policy& policy, const Lease& lease) {
  return lease.is_metal() ? policy.metal.keep_stopped + policy.metal.turnaround
                          : policy.placement.turnaround;
}

}  // namespace sublet::control::leases
