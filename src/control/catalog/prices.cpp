#include "control/catalog/prices.hpp"

#include "base/text.hpp"
#include "planning/rating.hpp"

namespace sublet::control::catalog {
namespace {

using protocol::Item;
using protocol::Prices;
using protocol::PriceVersion;

constexpr int kImplausible = 100;

Result<> check(const protocol::MeterPrice& meter) {
  if (!is_meter(meter.meter))
    return invalid("use storage, egress, address, vcpu or ram, and not {}", name_of(meter.meter));
  const planning::Unit unit = planning::unit_of(meter.meter);
  if (meter.unit != unit.name) {
    return invalid("{} is priced by the {}, so its unit must say so, and not \"{}\"",
                   name_of(meter.meter), unit.name, text::printable(meter.unit));
  }
  const int64_t most = planning::kMostQuantity / unit.base_units;
  if (meter.included.value_or(0) < 0 || meter.included > most)
    return invalid("`included` is from 0 to {}", most);
  return check_price(meter.price);
}

// Puts the lists in order, so that equal prices compare equal.
Result<> tidy(Prices& prices) {
  TRY(about("price_per_gpu_hour", check_price(prices.price_per_gpu_hour)));
  std::ranges::sort(prices.terms, {}, &protocol::TermPrice::term);
  std::ranges::sort(prices.meters, {}, &protocol::MeterPrice::meter);
  for (const protocol::TermPrice& term : prices.terms) {
    if (term.term == protocol::Term::on_demand)
      return invalid("terms: the on-demand price is `price_per_gpu_hour`");
    if (std::ranges::count(prices.terms, term.term, &protocol::TermPrice::term) > 1)
      return invalid("terms: {} is there twice", name_of(term.term));
    TRY(about("terms", check_price(term.price_per_gpu_hour)));
    if (term.term == protocol::Term::interruptible &&
        term.price_per_gpu_hour >= prices.price_per_gpu_hour)
      return invalid("terms: the interruptible price must be below the on-demand one, {}",
                     prices.price_per_gpu_hour);
  }
  for (const protocol::MeterPrice& meter : prices.meters) {
    if (std::ranges::count(prices.meters, meter.meter, &protocol::MeterPrice::meter) > 1)
      return invalid("meters: {} is there twice", name_of(meter.meter));
    TRY(about("meters", check(meter)));
  }
  if (prices.setup_fee && prices.setup_fee->amount == Money()) prices.setup_fee.reset();
  if (!prices.setup_fee) return {};
  TRY(about("setup_fee", check_label(prices.setup_fee->description)));
  return about("setup_fee", check_price(prices.setup_fee->amount));
}

}  // namespace

Result<> check_price(Money price) {
  if (price >= Money() && price <= planning::highest_price()) return {};
  return invalid("a price is from 0 to {}", planning::highest_price());
}

std::vector<std::pair<Item, Money>> unit_prices(const Prices& prices) {
  std::vector<std::pair<Item, Money>> all{{Item::gpu, prices.price_per_gpu_hour}};
  all.reserve(1 + prices.terms.size() + prices.meters.size());
  for (const protocol::TermPrice& term : prices.terms)
    all.emplace_back(Item::gpu, term.price_per_gpu_hour);
  for (const protocol::MeterPrice& meter : prices.meters)
    all.emplace_back(meter.meter, meter.price);
  std::erase_if(all, [](const auto& each) { return each.second <= Money(); });
  return all;
}

Result<PriceVersion> prices_at(Tx& tx, const std::string& offer, Time time) {
  auto found = TRY(tx.find<PriceVersion>(
      "WHERE offer = ? AND (effective_at <= ? OR version = 1) ORDER BY version DESC LIMIT 1", offer,
      time));
  if (!found) return not_found("there is no offer \"{}\"", text::printable(offer));
  return *std::move(found);
}

Result<store::PageOf<PriceVersion>> price_history(Tx& tx, const std::string& offer,
                                                  const store::PageRequest& page) {
  if (!page.after.empty() && !text::to_integer(page.after))
    return invalid("after: use the `next` of the page before");
  TRY(prices_at(tx, offer, tx.now()));
  return store::page<PriceVersion>(tx, page, "offer = ?", offer);
}

std::optional<Money> price_for(const Prices& prices, protocol::Term term) {
  if (term == protocol::Term::on_demand) return prices.price_per_gpu_hour;
  const auto found = std::ranges::find(prices.terms, term, &protocol::TermPrice::term);
  return found == prices.terms.end() ? std::nullopt : std::optional(found->price_per_gpu_hour);
}

Result<> set_prices(Tx& tx, const std::string& offer, Prices prices, Time effective_at) {
  TRY(tidy(prices));
  const auto last =
      TRY(tx.find<PriceVersion>("WHERE offer = ? ORDER BY version DESC LIMIT 1", offer));
  if (last && last->effective_at <= effective_at && last->prices == prices) return {};
  return tx.insert(
      PriceVersion{last ? last->version + 1 : 1, offer, effective_at, std::move(prices)});
}

Result<PriceRange> PriceRange::of(Tx& tx) {
  PriceRange range;
  for (const std::string& offer :
       TRY(tx.select<std::string>("SELECT DISTINCT offer FROM offer_prices"))) {
    for (const auto& [item, price] : unit_prices(TRY(prices_at(tx, offer, tx.now())).prices))
      range.add(item, price);
  }
  return range;
}

void PriceRange::add(Item item, Money price) {
  if (price > Money()) prices_[item].insert(price);
}

std::optional<std::string> PriceRange::doubt(const Prices& before, Item item, Money price) const {
  if (price <= Money() || std::ranges::count(unit_prices(before), std::pair(item, price)) > 0)
    return std::nullopt;
  std::vector others(prices_.at(item).begin(), prices_.at(item).end());
  others.erase(std::ranges::find(others, price));
  if (others.empty()) return std::nullopt;
  // Of two middle prices, the nearer.
  const Money usual = std::clamp(price, others[(others.size() - 1) / 2], others[others.size() / 2]);
  if (std::max(price, usual) < std::min(price, usual).scaled(kImplausible, 1)) return std::nullopt;
  return fmt::format("{} for one {} is far {} the usual {}", price, planning::unit_of(item).name,
                     price > usual ? "above" : "below", usual);
}

}  // namespace sublet::control::catalog
