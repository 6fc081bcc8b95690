// What the operator pays to run the fleet.
#pragma once

#include "protocol/economics.hpp"
#include "store/tx.hpp"

template <>
inline constexpr std::string_view sublet::store::kTableOf<sublet::protocol::Cost> = "costs";

namespace sublet::control::contracts {

Result<std::vector<protocol::Cost>> costs(Tx& tx);
// Replaces any of that name.
Result<> set_cost(Tx& tx, const protocol::Cost& cost);
Result<> replace_costs(Tx& tx, const std::vector<protocol::Cost>& all);

}  // namespace sublet::control::contracts
