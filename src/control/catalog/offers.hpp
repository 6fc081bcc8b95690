// What is for sale, and to whom.
#pragma once

#include "control/catalog/prices.hpp"
#include "protocol/contracts.hpp"
#include "protocol/offers.hpp"
#include "store/paging.hpp"

namespace sublet::control::catalog {

struct Offer {
  static constexpr std::string_view kTable = "offers";

  // A private offer's prices are already the customer's own.
  Percent discount_under(const protocol::Contract& contract) const {
    if (contract.use != protocol::AccountUse::customer) return Percent::all();
    return private_to ? Percent() : contract.discount;
  }

  std::string id;
  protocol::Product product{};
  protocol::Isolation isolation{};
  std::string gpu_model;
  std::optional<int64_t> disk_gib_per_gpu;
  bool on_sale = true;
  protocol::BillingUnit billed_by{};
  bool lends_idle_time = false;
  int64_t lot = 1;
  bool terms_only = false;
  Percent early_end = Percent::all();
  std::optional<OrgId> private_to;
  std::optional<protocol::Pilot> pilot;
  std::optional<protocol::ServiceLevel> service_level;
  bool one_tenant_per_host = false;
};
SUBLET_RECORD(Offer, id, product, isolation, gpu_model, disk_gib_per_gpu, on_sale, billed_by,
              lends_idle_time, lot, terms_only, early_end, private_to, pilot, service_level,
              one_tenant_per_host)

Result<Offer> create_offer(Tx& tx, const protocol::NewOffer& request);
// Leases keep the terms that they were ordered on.
Result<Offer> change_offer(Tx& tx, std::string_view id, const protocol::OfferChange& change);

Result<std::optional<Offer>> find_offer(Tx& tx, std::string_view id);
Result<Offer> offer_on_sale(Tx& tx, std::string_view id, const OrgId& buyer);
Result<store::PageOf<Offer>> all_offers(Tx& tx, const store::PageRequest& page);
// With no buyer, the public ones.
Result<store::PageOf<Offer>> offers_on_sale(Tx& tx, const std::optional<OrgId>& buyer,
                                            const store::PageRequest& page);

}  // namespace sublet::control::catalog
