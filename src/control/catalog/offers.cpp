#include "control/catalog/offers.hpp"

#include <algorithm>

#include "base/ids.hpp"
#include "base/text.hpp"
#include "planning/rating.hpp"

namespace sublet::control::catalog {
namespace {

Result<> check(const Offer& offer) {
  TRY(about("id", check_slug(offer.id)));
  TRY(about("gpu_model", check_label(offer.gpu_model)));
  if (offer.price_per_gpu_hour < Money() || offer.price_per_gpu_hour > planning::highest_price()) {
    return invalid("price_per_gpu_hour: a price is from 0 to {}", planning::highest_price());
  }
  if (const int64_t disk = offer.disk_gib_per_gpu.value_or(1); disk < 1 || disk > 100'000) {
    return invalid("disk_gib_per_gpu: use 1 to 100000");
  }
  if (offer.lends_idle_time && !uses_shim(offer.isolation)) {
    return invalid("lends_idle_time: under `{}` there is no time to lend",
                   name_of(offer.isolation));
  }
  return {};
}

std::string spaced(std::string_view name) {
  std::string plain = text::lower(name);
  std::ranges::replace(plain, '-', ' ');
  return plain;
}

}  // namespace

Result<Offer> create_offer(Tx& tx, const protocol::NewOffer& request) {
  const auto isolation = request.isolation.value_or(protocol::Isolation::dedicated);
  Offer offer{.id = request.id,
              .isolation = isolation,
              .gpu_model = request.gpu_model,
              .price_per_gpu_hour = request.price_per_gpu_hour,
              .disk_gib_per_gpu = request.disk_gib_per_gpu,
              .billed_by = request.billed_by.value_or(protocol::BillingUnit::second),
              .lends_idle_time = request.lends_idle_time.value_or(uses_shim(isolation))};
  TRY(check(offer));
  if (TRY(tx.find<Offer>("WHERE id = ?", offer.id))) {
    return fail(ErrorKind::conflict, "name_taken", "id: there is already an offer \"{}\"",
                offer.id);
  }
  TRY(tx.insert(offer));
  return offer;
}

Result<Offer> change_offer(Tx& tx, std::string_view id, const protocol::OfferChange& change) {
  TRY(tx.lock(Offer::kTable, std::string(id)));
  auto offer = TRY(tx.find<Offer>("WHERE id = ?", id));
  if (!offer) return not_found("there is no offer \"{}\"", text::printable(id));
  offer->price_per_gpu_hour = change.price_per_gpu_hour.value_or(offer->price_per_gpu_hour);
  offer->on_sale = change.on_sale.value_or(offer->on_sale);
  offer->billed_by = change.billed_by.value_or(offer->billed_by);
  offer->lends_idle_time = change.lends_idle_time.value_or(offer->lends_idle_time);
  if (change.disk_gib_per_gpu) offer->disk_gib_per_gpu = change.disk_gib_per_gpu;
  TRY(check(*offer));
  TRY(tx.update(*offer));
  return *offer;
}

Result<Offer> offer_on_sale(Tx& tx, std::string_view id) {
  auto offer = TRY(tx.find<Offer>("WHERE id = ? AND on_sale = 1", id));
  if (offer) return *std::move(offer);
  const auto others =
      TRY(tx.select<std::string>("SELECT id FROM offers WHERE on_sale = 1 ORDER BY id LIMIT 20"));
  return fail(ErrorKind::invalid, "unknown_offer", "offer: \"{}\" is not on sale; {}",
              text::printable(id),
              others.empty() ? "nothing is yet" : "choose from " + text::join(others, ", "));
}

Result<store::PageOf<Offer>> offers(Tx& tx, Listing listing, const store::PageRequest& page) {
  return store::page<Offer>(tx, page, listing == Listing::all ? "1 = 1" : "on_sale = 1");
}

bool is_model(std::string_view wanted, std::string_view gpu_name) {
  const std::string needed = spaced(wanted), name = spaced(gpu_name);
  const auto have = text::words(name);
  return std::ranges::all_of(text::words(needed), [&](std::string_view word) {
    return std::ranges::count(have, word) > 0;
  });
}

}  // namespace sublet::control::catalog
