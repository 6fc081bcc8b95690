// The two ways that a lease stops running. Both close the meter at once, and neither frees
// anything until the node confirms. Each takes a locked lease, is done to all its members, and is
// safe to repeat.
#pragma once

#include "control/leases/lease.hpp"
#include "control/policy/policy.hpp"

namespace sublet::control::lifecycle {

// Keeps the disk.
Result<> stop(Tx& tx, const Policy& policy, leases::Lease& lease, std::string_view why);
// The same for a running lease that has met a limit, which becomes its `failure`.
Result<> cut_off(Tx& tx, const Policy& policy, leases::Lease& lease,
                 const protocol::Failure& limit);
// The same for a running lease that loses its GPUs even inside a term.
Result<> shut_out(Tx& tx, const Policy& policy, leases::Lease& lease, std::string_view why);
// Wipes everything.
Result<> release(Tx& tx, leases::Lease& lease, std::string_view why);
// Gives up on a start. A lease that has run before goes back to `stopped`, with its disk.
Result<> abandon(Tx& tx, const Policy& policy, leases::Lease& lease, protocol::Failure failure);

// Settles the bill and frees the claims, holds and address, apart from `dirty` GPUs.
Result<> vacate(Tx& tx, leases::Lease& lease, std::span<const std::string> dirty);
// The last move of a releasing lease.
Result<> finish(Tx& tx, leases::Lease& lease, std::string_view message);

// That of its run, or of its standby. The caller saves the lease.
Result<> close_meter(Tx& tx, leases::Lease& lease);
// If it were stopped now.
Time kept_until(const Policy& policy, const leases::Lease& lease, Time now);
std::string what_a_stop_keeps(const Policy& policy, const leases::Lease& lease);

}  // namespace sublet::control::lifecycle
