#include "control/contracts/taxes.hpp"

#include "base/text.hpp"
#include "control/contracts/legal_details.hpp"

namespace sublet::control::contracts {

using protocol::TaxRate;

Result<TaxRate> set_tax_rate(Tx& tx, TaxRate rate) {
  rate.jurisdiction = TRY(about("jurisdiction", jurisdiction_code(rate.jurisdiction)));
  TRY(about("name", check_label(rate.name)));
  TRY(about("rate", check_share(rate.rate)));
  TRY(tx.execute("DELETE FROM tax_rates WHERE jurisdiction = ?", rate.jurisdiction));
  TRY(tx.insert(rate));
  return rate;
}

Result<TaxRate> remove_tax_rate(Tx& tx, std::string_view jurisdiction) {
  auto rate = TRY(tx.find<TaxRate>("WHERE jurisdiction = ?", text::upper(jurisdiction)));
  if (!rate) return not_found("there is no tax rate for \"{}\"", text::printable(jurisdiction));
  TRY(tx.execute("DELETE FROM tax_rates WHERE jurisdiction = ?", rate->jurisdiction));
  return *std::move(rate);
}

Result<store::PageOf<TaxRate>> tax_rates(Tx& tx, const store::PageRequest& page) {
  return store::page<TaxRate>(tx, page, store::Where());
}

Result<std::vector<protocol::Tax>> taxes_for(Tx& tx, const Account& buyer) {
  std::vector<protocol::Tax> taxes;
  if (buyer.contract.tax_exemption) return taxes;
  const protocol::LegalDetails home = TRY(seller(tx)).details;
  const protocol::LegalDetails& place = buyer.details.country ? buyer.details : home;
  if (!place.country) return taxes;
  const bool is_business_abroad =
      buyer.contract.tax_id_checked && home.country && home.country != place.country;
  for (const TaxRate& rate :
       TRY(tx.all<TaxRate>("WHERE jurisdiction IN (?, ?) ORDER BY jurisdiction", *place.country,
                           fmt::format("{}-{}", *place.country, place.subdivision.value_or(""))))) {
    taxes.push_back(
        {rate.jurisdiction, rate.name, rate.rate, rate.reverse_charge && is_business_abroad});
  }
  return taxes;
}

Result<Percent> tax_rate_for(Tx& tx, const Account& buyer) {
  Percent sum;
  for (const protocol::Tax& tax : TRY(taxes_for(tx, buyer)))
    sum.millionths += tax.reverse_charged ? 0 : tax.rate.millionths;
  return sum;
}

}  // namespace sublet::control::contracts
