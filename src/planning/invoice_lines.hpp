// Gathers charges into lines. Invoices, their verification and the usage report all use it.
#pragma once

#include <map>
#include <tuple>
#include <vector>

#include "protocol/billing_events.hpp"
#include "protocol/invoices.hpp"

namespace sublet::planning {

class InvoiceLines {
 public:
  // `part` has all of a line but `description` (unless it is a fee or a credit), `units`, `unit`
  // and `amount`.
  Result<> add(protocol::InvoiceLine part);
  // In the order in which they began, each rounded once.
  std::vector<protocol::InvoiceLine> rounded(int decimals) const;

 private:
  using Key = std::tuple<protocol::Item, std::optional<LeaseId>, std::optional<ProjectId>,
                         std::optional<std::string>, Month, Money, Money,
                         std::optional<protocol::Term>, std::optional<int64_t>>;

  std::vector<protocol::InvoiceLine> lines_;
  std::map<Key, size_t> places_;
};

// "train: service credit for an outage from 5 Jan 2027, 07:37 UTC"
std::string description_of(const protocol::OutageCredited& credit);
std::string description_of(const protocol::UsageReversed& reversal);

// The line's quantity, less what is included, at its price.
Money amount_of(const protocol::InvoiceLine& line, int decimals = Money::kDecimals);

}  // namespace sublet::planning
