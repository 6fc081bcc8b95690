// The organisations that sell through the operator, and the other operators that buy from it.
#pragma once

#include "control/policy/policy.hpp"
#include "protocol/federation.hpp"
#include "protocol/suppliers.hpp"
#include "store/tx.hpp"

namespace sublet::control::catalog {

// Both change under their organisation's lock.
struct Supplier {
  static constexpr std::string_view kTable = "suppliers";
  Percent rate_under(const MarketPolicy& policy) const {
    return take_rate.value_or(policy.take_rate);
  }

  OrgId org;
  std::string name;
  protocol::SupplierState state{};
  std::optional<std::string> reason;
  std::optional<Percent> take_rate;
  protocol::Payee payee;
  Time created_at;
};
SUBLET_RECORD(Supplier, org, name, state, reason, take_rate, payee, created_at)

struct Partner {
  static constexpr std::string_view kTable = "partners";
  OrgId org;
  std::string name;
  std::string offer;
  std::string region;
  Money floor;
  bool on_sale = true;
};
SUBLET_RECORD(Partner, org, name, offer, region, floor, on_sale)

Result<Supplier> supplier(Tx& tx, const OrgId& org);
Result<Supplier> approved_supplier(Tx& tx, const OrgId& org);
Result<std::optional<Partner>> find_partner(Tx& tx, const OrgId& org);

}  // namespace sublet::control::catalog
