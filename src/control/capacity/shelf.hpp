// The index that buyers search: a row for each thing that has room now. It only proposes.
#pragma once

#include "protocol/envelope.hpp"
#include "protocol/market.hpp"
#include "store/tx.hpp"

namespace sublet::control::capacity {

// Makes those all of the owner's rows. Returns whether that changed any.
Result<bool> shelve(Tx& tx, const std::string& owner, std::span<const protocol::Listing> listings);
Result<bool> is_shelved(Tx& tx, const std::string& owner,
                        std::span<const protocol::Listing> listings);

Result<protocol::Page<protocol::Listing>> search(Tx& tx, const protocol::ListingQuery& query);
// Of pods on demand, in millionths and cheapest first, by the GPUs' short name.
Result<std::map<std::string, std::vector<int64_t>>> posted_prices(Tx& tx);

}  // namespace sublet::control::capacity
