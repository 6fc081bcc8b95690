// The operator's tax rates, and which of them a buyer pays.
#pragma once

#include "control/contracts/accounts.hpp"
#include "store/paging.hpp"

template <>
inline constexpr std::string_view sublet::store::kTableOf<sublet::protocol::TaxRate> = "tax_rates";

namespace sublet::control::contracts {

// Replaces any that the jurisdiction has.
Result<protocol::TaxRate> set_tax_rate(Tx& tx, protocol::TaxRate rate);
Result<protocol::TaxRate> remove_tax_rate(Tx& tx, std::string_view jurisdiction);
Result<store::PageOf<protocol::TaxRate>> tax_rates(Tx& tx, const store::PageRequest& page);

// Their amounts are zero. A buyer that has given no country is taxed as if it were next door.
Result<std::vector<protocol::Tax>> taxes_for(Tx& tx, const Account& buyer);
// The sum of the rates that the buyer pays to the seller.
Result<Percent> tax_rate_for(Tx& tx, const Account& buyer);

}  // namespace sublet::control::contracts
