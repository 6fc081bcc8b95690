// The monthly close: one invoice for each customer that was charged anything.
#pragma once

#include "control/identity/keyring.hpp"
#include "protocol/invoices.hpp"
#include "store/database.hpp"
#include "store/paging.hpp"

template <>
inline constexpr std::string_view sublet::store::kTableOf<sublet::protocol::Close> = "closes";

namespace sublet::control::billing {

// Each customer has a transaction of its own, so the server goes on working meanwhile. It is safe
// to repeat, to interrupt and to run twice at once.
Result<protocol::Close> close_month(store::Database& database, const BillingPolicy& policy,
                                    const identity::Keyring& keys, std::optional<Month> period,
                                    const std::stop_token& stop = {});

// The earliest month that is not closed, once its last evidence has had time to arrive.
Result<std::optional<Month>> month_to_close(Tx& tx, const BillingPolicy& policy);
Result<store::PageOf<protocol::Close>> closes(Tx& tx, const store::PageRequest& page);

}  // namespace sublet::control::billing
