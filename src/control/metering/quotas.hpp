// Holds an organisation and its projects to their counts of leases and GPUs. Each check takes a
// lease's members as they would be saved, and needs the organisation's lock.
#pragma once

#include "control/leases/lease.hpp"
#include "control/policy/policy.hpp"

namespace sublet::control::metering {

Result<> check_quotas(Tx& tx, const Policy& policy, std::span<const leases::Lease> members);
// Only if the longer term meets a reservation that `before` did not, so that a quota which was
// lowered does not end what is running.
Result<> check_quotas_for_longer(Tx& tx, const Policy& policy, const leases::Lease& before,
                                 std::span<const leases::Lease> members);

}  // namespace sublet::control::metering
