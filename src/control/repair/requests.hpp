// What people ask of the repair shop: staff of any part, and tenants of their own GPUs.
#pragma once

#include "control/leases/lease.hpp"
#include "control/policy/policy.hpp"
#include "control/repair/repairs.hpp"

namespace sublet::control::repair {

// `who` goes in the repair's log.
Result<Repair> send_for_repair(Tx& tx, const Policy& policy, const NodeId& node,
                               const protocol::NewRepair& request, std::string_view who);
Result<Repair> act_on(Tx& tx, const Policy& policy, const Repair& listed,
                      const protocol::RepairAction& action, std::string_view who);

// Whatever stops the meter at a tenant's word has a limit for the day.
Result<> count_request(Tx& tx, leases::Lease& lease);
// These two are of the member that is given, and count toward its limit for the day.
Result<> request_reset(Tx& tx, const Policy& policy, const leases::Lease& listed,
                       const protocol::GpuReset& request);
Result<> request_replacement(Tx& tx, const Policy& policy, const leases::Lease& listed,
                             const protocol::Replacement& request);
Result<> choose_on_fault(Tx& tx, const leases::Lease& listed, protocol::OnFault choice);

}  // namespace sublet::control::repair
