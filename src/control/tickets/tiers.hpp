// Support tiers: the hours that are covered, and the time promised on each clock.
#pragma once

#include "protocol/support.hpp"
#include "store/paging.hpp"

template <>
inline constexpr std::string_view sublet::store::kTableOf<sublet::protocol::SupportTier> =
    "support_tiers";

namespace sublet::control::tickets {

Result<protocol::SupportTier> tier(Tx& tx, std::string_view id);
Result<store::PageOf<protocol::SupportTier>> tiers(Tx& tx, const store::PageRequest& page);
Result<> create_tier(Tx& tx, const protocol::SupportTier& made);
// Tickets keep the tier that they were opened on.
Result<> replace_tier(Tx& tx, const protocol::SupportTier& changed);
Result<protocol::SupportTier> remove_tier(Tx& tx, std::string_view id);

std::optional<Duration> target_of(const protocol::SupportTier& tier, protocol::ClockKind clock);

}  // namespace sublet::control::tickets
