// What a customer is told was erased.
#pragma once

#include "control/identity/organisations.hpp"
#include "protocol/wipes.hpp"

template <>
inline constexpr std::string_view sublet::store::kTableOf<sublet::protocol::WipeReceipt> =
    "wipe_receipts";

namespace sublet::control::leases {

// Fills in the result and the time, and replaces the subject's earlier receipt. Staff are told of
// a first failure.
Result<> record_wipe(Tx& tx, protocol::WipeReceipt receipt);
Result<store::PageOf<protocol::WipeReceipt>> wipe_receipts(
    Tx& tx, const std::optional<identity::Tenant>& tenant, const protocol::WipeQuery& query,
    const store::PageRequest& page);

}  // namespace sublet::control::leases
