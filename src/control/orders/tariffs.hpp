// The terms that one buyer gets today: of an offer, of a third party's listing, or as a partner.
#pragma once

#include "control/catalog/offers.hpp"
#include "control/leases/lease.hpp"
#include "control/policy/policy.hpp"

namespace sublet::control::orders {

struct Tariff {
  catalog::Offer offer;
  leases::Terms terms;  // All but `price_per_gpu_hour`, and the list price of a fixed term.
  std::optional<std::string> region;
};

Result<Tariff> tariff_for(Tx& tx, const Policy& policy, const OrgId& buyer,
                          const protocol::Wish& wish, protocol::Term term);

}  // namespace sublet::control::orders
