// The price list.
#pragma once

#include "protocol/offers.hpp"
#include "store/paging.hpp"

namespace sublet::control::catalog {

struct Offer {
  static constexpr std::string_view kTable = "offers";
  std::string id;
  protocol::Product product{};
  protocol::Isolation isolation{};
  std::string gpu_model;
  Money price_per_gpu_hour;
  std::optional<int64_t> disk_gib_per_gpu;
  bool on_sale = true;
  protocol::BillingUnit billed_by{};
  bool lends_idle_time = false;
};
SUBLET_RECORD(Offer, id, product, isolation, gpu_model, price_per_gpu_hour, disk_gib_per_gpu,
              on_sale, billed_by, lends_idle_time)

enum class Listing { on_sale, all };

Result<Offer> create_offer(Tx& tx, const protocol::NewOffer& request);
// Leases keep the terms that they were ordered on.
Result<Offer> change_offer(Tx& tx, std::string_view id, const protocol::OfferChange& change);
Result<Offer> offer_on_sale(Tx& tx, std::string_view id);
Result<store::PageOf<Offer>> offers(Tx& tx, Listing listing, const store::PageRequest& page);

// Whether every word of `wanted` is a word of the GPU's name, so "A10" is not "NVIDIA A100".
bool is_model(std::string_view wanted, std::string_view gpu_name);

}  // namespace sublet::control::catalog
