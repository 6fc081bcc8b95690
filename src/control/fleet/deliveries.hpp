// The operator's inventory: the servers that were delivered, whether or not they have joined.
#pragma once

#include "protocol/capacity.hpp"
#include "store/paging.hpp"

template <>
inline constexpr std::string_view sublet::store::kTableOf<sublet::protocol::InventoryEntry> =
    "inventory";

namespace sublet::control::fleet {

Result<std::optional<protocol::InventoryEntry>> delivery_of(Tx& tx, std::string_view name);
Result<store::PageOf<protocol::InventoryEntry>> deliveries(Tx& tx, const store::PageRequest& page);
// Those that have been delivered, and that no node has ever joined as.
Result<std::vector<protocol::InventoryEntry>> not_joined(Tx& tx);
// Replaces any of that name, and moves its node to its region.
Result<> record_delivery(Tx& tx, const protocol::InventoryEntry& entry);
Result<protocol::InventoryEntry> remove_delivery(Tx& tx, std::string_view name);

}  // namespace sublet::control::fleet
