// Divides a card among those who use it, so that the parts always add up to the whole.
#pragma once

#include <span>

#include "protocol/attribution.hpp"

namespace sublet::planning {

// `total` in proportion to `weights`, with nothing lost to rounding. All zeros if they are.
std::vector<int64_t> apportion(int64_t total, std::span<const int64_t> weights);

// The card as read, over `span`, in which it drew `energy_mj`. Its parts are `used` and
// `reserved_idle` for each holder in turn, and then `unallocated`, `driver` and `unattributed`.
protocol::CardAccount account_for(const protocol::CardReading& card, Duration span,
                                  int64_t energy_mj);
// Adds the times and energy of `more` to its card's account, and takes on its bytes.
void add_to(std::vector<protocol::CardAccount>& accounts, const protocol::CardAccount& more);
void add_costs(protocol::CardAccount& account, Money price_per_gpu_hour);

// Takes "3", "GPU-uuid", "MIG-uuid", either with "::N" after it, "MIG-GPU-uuid/1/0",
// "nvidia3/vgpu1" or "nvidia3/gi1".
const protocol::CardReading* card_named(std::span<const protocol::CardReading> cards,
                                        std::string_view device);

}  // namespace sublet::planning
