// What the operator pays to run the fleet.
#pragma once

#include "protocol/analytics.hpp"
#include "protocol/economics.hpp"
#include "store/tx.hpp"

template <>
inline constexpr std::string_view sublet::store::kTableOf<sublet::protocol::Cost> = "costs";

template <>
inline constexpr std::string_view sublet::store::kTableOf<sublet::protocol::AcquisitionSpend> =
    "acquisition_spend";

namespace sublet::control::contracts {

Result<std::vector<protocol::Cost>> costs(Tx& tx);
// Replaces any of that name.
Result<> set_cost(Tx& tx, const protocol::Cost& cost);
Result<> replace_costs(Tx& tx, const std::vector<protocol::Cost>& all);

// Replaces that month's. Zero removes it.
Result<> set_acquisition_spend(Tx& tx, const protocol::AcquisitionSpend& spend);

}  // namespace sublet::control::contracts
