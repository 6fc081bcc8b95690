// Waits on a lease, and tells the user what happens to it meanwhile.
#pragma once

#include "cli/session.hpp"
#include "protocol/leases.hpp"

namespace sublet::cli {

// Returns the lease once `is_done`. Timeline entries up to number `told` are not repeated.
Result<protocol::Lease> follow(protocol::Lease lease, int64_t told,
                               const std::function<bool(const protocol::Lease&)>& is_done);

// Follows a start, unless --no-wait is given, and ends with the ssh command or the failure.
Result<> await_start(const Given& given, const protocol::Lease& lease, int64_t told);

}  // namespace sublet::cli
