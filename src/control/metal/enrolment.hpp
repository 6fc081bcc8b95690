// What the operator asks of metal nodes. Nothing else puts a node among those that are erased.
#pragma once

#include "control/identity/keyring.hpp"
#include "control/metal/records.hpp"

namespace sublet::control::metal {

Result<Enrolled> enrol(Tx& tx, const Policy& policy, const crypto::Sealer& sealer,
                       const protocol::MetalEnrolment& request);
// By its node's id or name.
Result<Enrolled> enrolled(Tx& tx, std::string_view reference);
Result<store::PageOf<Enrolled>> all_enrolled(Tx& tx, const store::PageRequest& page);
Result<protocol::MetalNode> view_of(Tx& tx, const Enrolled& metal, bool with_inventory);

Result<> retry(Tx& tx, const Policy& policy, const crypto::Sealer& sealer, const NodeId& node,
               const protocol::MetalRetry& request);
Result<> change_use(Tx& tx, const Policy& policy, const identity::Keyring& keys,
                    const Endpoint& server, const NodeId& node,
                    const protocol::MetalUseChange& change);

// After a restore. Each is left alone until the operator retries it. Returns how many there are.
Result<int64_t> hold_all(Tx& tx);
// With neither firmware nor settings, it is removed.
Result<protocol::MetalBaseline> set_baseline(Tx& tx, protocol::MetalBaseline baseline);

}  // namespace sublet::control::metal
