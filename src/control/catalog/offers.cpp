#include "control/catalog/offers.hpp"

#include <algorithm>

#include "base/calendar.hpp"
#include "base/text.hpp"
#include "control/identity/organisations.hpp"
#include "planning/rating.hpp"
#include "planning/service_credit.hpp"

namespace sublet::control::catalog {
namespace {

using protocol::Prices;

constexpr std::string_view kOnSale = "on_sale = 1 AND (private_to IS NULL OR private_to = ?)";

Result<> check(const Offer& offer, const Prices& prices) {
  TRY(about("id", check_slug(offer.id)));
  if (ListingId::parse(offer.id)) return invalid("id: it must not look like a listing's");
  TRY(about("gpu_model", check_label(offer.gpu_model)));
  if (const int64_t disk = offer.disk_gib_per_gpu.value_or(1); disk < 1 || disk > 100'000) {
    return invalid("disk_gib_per_gpu: use 1 to 100000");
  }
  if (offer.lends_idle_time && !uses_shim(offer.isolation)) {
    return invalid("lends_idle_time: under `{}` there is no time to lend",
                   name_of(offer.isolation));
  }
  if (offer.product != protocol::Product::pod && is_share(offer.isolation))
    return invalid("isolation: VMs and servers have whole GPUs, so use `dedicated`");
  if (offer.one_tenant_per_host && offer.product != protocol::Product::vm)
    return invalid("one_tenant_per_host: that is for VMs");
  if (offer.product == protocol::Product::metal &&
      (offer.disk_gib_per_gpu || price_for(prices, protocol::Term::interruptible)))
    return invalid("a server has all of its drives, and is not sold as interruptible");
  if (offer.lot < 1 || offer.lot > (is_share(offer.isolation) ? 1 : 64))
    return invalid("lot: whole GPUs are sold in lots of 1 to 64, and shares have no lots");
  if (offer.terms_only && prices.terms.empty())
    return invalid("terms_only: give the offer a term to be sold on");
  if (offer.pilot && !offer.private_to)
    return invalid("pilot: only a private offer can be a pilot");
  if (offer.pilot &&
      (offer.pilot->spend_cap <= Money() || offer.pilot->spend_cap > planning::highest_charge()))
    return invalid("pilot.spend_cap: it must be above zero, and at most {}",
                   planning::highest_charge());
  if (offer.service_level) TRY(about("service_level", planning::check(*offer.service_level)));
  return about("early_end", check_share(offer.early_end));
}

// `range` is from before the prices were set.
Result<> check_plausible(PriceRange range, const Prices& before, const Prices& after) {
  const auto prices = unit_prices(after);
  for (const auto& [item, price] : prices) range.add(item, price);
  std::vector<std::string> doubts;
  for (const auto& [item, price] : prices) {
    if (const auto doubt = range.doubt(before, item, price)) doubts.push_back(*doubt);
  }
  if (doubts.empty()) return {};
  return fail(ErrorKind::conflict, "price_needs_confirmation",
              "{}; if that is meant, confirm it with `confirm_prices`",
              text::join(doubts, ", and "));
}

Result<> reprice(Tx& tx, const Offer& offer, const Prices& before, const Prices& after, Time from,
                 bool confirmed) {
  const PriceRange range = confirmed ? PriceRange() : TRY(PriceRange::of(tx));
  TRY(set_prices(tx, offer.id, after, from));
  return confirmed ? Result<>() : check_plausible(range, before, after);
}

}  // namespace

Result<Offer> create_offer(Tx& tx, const protocol::NewOffer& request) {
  const auto isolation = request.isolation.value_or(protocol::Isolation::dedicated);
  Offer offer{.id = request.id,
              .product = request.product.value_or(protocol::Product::pod),
              .isolation = isolation,
              .gpu_model = request.gpu_model,
              .disk_gib_per_gpu = request.disk_gib_per_gpu,
              .billed_by = request.billed_by.value_or(protocol::BillingUnit::second),
              .lends_idle_time = request.lends_idle_time.value_or(uses_shim(isolation)),
              .lot = request.lot.value_or(1),
              .terms_only = request.terms_only,
              .early_end = request.early_end.value_or(Percent::all()),
              .pilot = request.pilot,
              .service_level = request.service_level,
              .one_tenant_per_host = request.one_tenant_per_host};
  if (request.private_to)
    offer.private_to = TRY(about("private_to", identity::organisation(tx, *request.private_to))).id;
  if (offer.pilot && offer.pilot->ends_at <= tx.now())
    return invalid("pilot.ends_at: that time has passed");
  const Prices prices{request.price_per_gpu_hour, request.terms, request.meters, request.setup_fee};
  TRY(check(offer, prices));
  if (TRY(find_offer(tx, offer.id))) {
    return fail(ErrorKind::conflict, "name_taken", "id: there is already an offer \"{}\"",
                offer.id);
  }
  TRY(tx.insert(offer));
  TRY(reprice(tx, offer, {}, prices, tx.now(), request.confirm_prices));
  return offer;
}

Result<Offer> change_offer(Tx& tx, std::string_view id, const protocol::OfferChange& change) {
  TRY(tx.lock(Offer::kTable, std::string(id)));
  auto offer = TRY(find_offer(tx, id));
  if (!offer) return not_found("there is no offer \"{}\"", text::printable(id));
  offer->on_sale = change.on_sale.value_or(offer->on_sale);
  offer->billed_by = change.billed_by.value_or(offer->billed_by);
  offer->lends_idle_time = change.lends_idle_time.value_or(offer->lends_idle_time);
  offer->lot = change.lot.value_or(offer->lot);
  offer->terms_only = change.terms_only.value_or(offer->terms_only);
  offer->early_end = change.early_end.value_or(offer->early_end);
  if (change.disk_gib_per_gpu) offer->disk_gib_per_gpu = change.disk_gib_per_gpu;
  if (change.pilot) offer->pilot = change.pilot;
  if (change.service_level)
    offer->service_level =
        change.service_level->credit == Percent() ? std::nullopt : change.service_level;

  // A bare date means its midnight, so today's is taken as now.
  if (change.effective_at && *change.effective_at < start_of_day(tx.now()))
    return invalid("effective_at: a price cannot be changed for the past");
  const Time from = std::max(change.effective_at.value_or(tx.now()), tx.now());
  const Prices before = TRY(prices_at(tx, offer->id, from)).prices;
  const Prices after{change.price_per_gpu_hour.value_or(before.price_per_gpu_hour),
                     change.terms.value_or(before.terms), change.meters.value_or(before.meters),
                     change.setup_fee ? change.setup_fee : before.setup_fee};
  TRY(check(*offer, after));
  TRY(tx.update(*offer));
  if (after != before || change.effective_at)
    TRY(reprice(tx, *offer, before, after, from, change.confirm_prices));
  return *offer;
}

Result<std::optional<Offer>> find_offer(Tx& tx, std::string_view id) {
  return tx.find<Offer>("WHERE id = ?", id);
}

Result<Offer> offer_on_sale(Tx& tx, std::string_view id, const OrgId& buyer) {
  auto offer = TRY(tx.find<Offer>(fmt::format("WHERE id = ? AND {}", kOnSale), id, buyer));
  if (offer) return *std::move(offer);
  const auto others = TRY(tx.select<std::string>(
      fmt::format("SELECT id FROM offers WHERE {} ORDER BY id LIMIT 20", kOnSale), buyer));
  return fail(ErrorKind::invalid, "unknown_offer", "offer: \"{}\" is not on sale; {}",
              text::printable(id),
              others.empty() ? "nothing is yet" : "choose from " + text::join(others, ", "));
}

Result<store::PageOf<Offer>> all_offers(Tx& tx, const store::PageRequest& page) {
  return store::page<Offer>(tx, page, store::Where());
}

Result<store::PageOf<Offer>> offers_on_sale(Tx& tx, const std::optional<OrgId>& buyer,
                                            const store::PageRequest& page) {
  return store::page<Offer>(tx, page, kOnSale, buyer.value_or(OrgId()));
}

}  // namespace sublet::control::catalog
