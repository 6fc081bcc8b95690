// Admits a lease: quota, credit, placement and claim, in one transaction.
#pragma once

#include "base/crypto.hpp"
#include "control/scheduling/placer.hpp"

namespace sublet::control::orders {

struct Refusal {
  protocol::Wish wish;
  protocol::Shortage shortage;
};

// Returns its rank 0, which is reserved, or else queued if the order may wait. If it fails for want
// of room, it sets `refusal`. `gpu_model` narrows the offer's.
Result<leases::Lease> place(Tx& tx, const Policy& policy, scheduling::Placer& placer,
                            const crypto::Sealer& sealer, const identity::Tenant& tenant,
                            const protocol::LeaseOrder& given, std::optional<Refusal>& refusal,
                            const std::optional<std::string>& gpu_model = std::nullopt);

}  // namespace sublet::control::orders
