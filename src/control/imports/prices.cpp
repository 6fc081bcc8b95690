#include "base/calendar.hpp"
#include "base/text.hpp"
#include "control/catalog/offers.hpp"
#include "control/imports/loading.hpp"
#include "planning/rating.hpp"

namespace sublet::control::imports {
namespace {

using protocol::Item;
using protocol::Prices;
using protocol::Term;

constexpr csv::Column kPriceColumns[] = {
    {"offer", csv::Kind::text, true, "id offerid name sku"},
    {"price", csv::Kind::number, true, "pricepergpuhour pricepergpuhr unitprice rate"},
    {"item", csv::Kind::text, false, "term meter"},
    {"gpu_model", csv::Kind::text, false, "gpu model gputype"},
    {"unit", csv::Kind::text, false, "per"},
    {"included", csv::Kind::number, false, "includedunits"},
    {"lot", csv::Kind::number, false, "lotsize"},
    {"effective", csv::Kind::date, false, "effectiveat effectivefrom effectivedate"}};

struct PriceRow {
  // Returns whether the offer had such a price before.
  bool put_into(Prices& prices) const {
    if (item == Item::gpu && term == Term::on_demand) {
      prices.price_per_gpu_hour = price;
      return true;
    }
    const auto put = [](auto& list, auto same, const auto& entry) {
      const auto found = std::ranges::find_if(list, same);
      const bool had = found != list.end();
      (had ? *found : list.emplace_back()) = entry;
      return had;
    };
    if (item == Item::gpu)
      return put(
          prices.terms, [&](auto& each) { return each.term == term; },
          protocol::TermPrice{term, price});
    const auto old = std::ranges::find(prices.meters, item, &protocol::MeterPrice::meter);
    const auto allowance = included || old == prices.meters.end() ? included : old->included;
    return put(
        prices.meters, [&](auto& each) { return each.meter == item; },
        protocol::MeterPrice{item, price, std::string(planning::unit_of(item).name),
                             allowance > 0 ? allowance : std::nullopt});
  }

  int64_t number = 0;
  Item item = Item::gpu;
  Term term = Term::on_demand;
  Money price;
  std::optional<int64_t> included;
};

Result<PriceRow> price_in(const csv::Row& row) {
  PriceRow read{.number = row.number,
                .price = *TRY(row.get<Money>("price")),
                .included = TRY(row.get<int64_t>("included"))};
  const std::string item = TRY(row.get("item")).value_or("on_demand");
  if (const auto term = protocol::parse_term(item)) {
    read.term = *term;
  } else if (!shape_of<Item>().from_text(&read.item, text::lower(item)) || !is_meter(read.item)) {
    return invalid(
        "item: \"{}\" is neither a term (on demand, 3d, 7d, 30d, monthly, reserved, interruptible) "
        "nor a meter (storage, egress, address, vcpu, ram)",
        text::printable(item));
  }
  const std::string_view unit = planning::unit_of(read.item).name;
  if (const auto given = TRY(row.get("unit"));
      given && csv::letters_of(*given) != csv::letters_of(unit))
    return invalid("unit: this price is for one {}, and not for \"{}\"", unit,
                   text::printable(*given));
  if (read.included && read.item == Item::gpu)
    return invalid("included: only a meter has an allowance");
  TRY(about("price", catalog::check_price(read.price)));
  return read;
}

// The rows of one offer that take effect at one time. They make one version.
struct Version {
  Prices before;
  Prices after;
  std::vector<PriceRow> rows;
  std::optional<std::string> gpu_model;
  std::optional<int64_t> lot;
};

class PriceList {
 public:
  PriceList(Tx& tx, const BillingPolicy& policy) : tx_(tx), policy_(policy), now_(tx.now()) {}

  Result<protocol::ImportedRow> take(const csv::Row& row) {
    const std::string& id = row.cells.at("offer");
    TRY(about("offer", check_slug(id)));
    const PriceRow read = TRY(price_in(row));
    const Time from = std::max(TRY(row.get<Time>("effective")).value_or(now_), now_);
    const auto offer = TRY(catalog::find_offer(tx_, id));
    const auto model = TRY(row.get("gpu_model"));
    const auto lot = TRY(row.get<int64_t>("lot"));
    if (offer && model && csv::letters_of(*model) != csv::letters_of(offer->gpu_model))
      return invalid("gpu_model: offer {} is for {}, which cannot be changed", id,
                     offer->gpu_model);
    Version& version = versions_[{id, from}];
    if (model && std::exchange(version.gpu_model, model).value_or(*model) != model)
      return invalid("gpu_model: another row of {} differs", id);
    if (lot && std::exchange(version.lot, lot).value_or(*lot) != lot)
      return invalid("lot: another row of {} differs", id);
    version.rows.push_back(read);

    const auto in_force = offer ? TRY(catalog::prices_at(tx_, id, from)) : protocol::PriceVersion();
    const Prices& before = in_force.prices;
    Prices after = before;
    const bool had = read.put_into(after) && offer;
    const auto cancelled =
        after == before ? std::nullopt
                        : TRY(tx_.find<protocol::PriceVersion>(
                              "WHERE offer = ? AND version > ? ORDER BY effective_at LIMIT 1", id,
                              in_force.version));
    return protocol::ImportedRow{
        .name = fmt::format("{}, {}{}", id,
                            read.item == Item::gpu ? describe(read.term) : name_of(read.item),
                            from == now_ ? "" : " from " + format_date(from)),
        .action = had && lot.value_or(offer->lot) != offer->lot
                      ? protocol::ImportAction::change
                      : action_from(had ? std::optional(before) : std::nullopt, after),
        .detail = fmt::format(
            "{} {} for one {}{}{}{}", read.price, policy_.currency,
            planning::unit_of(read.item).name,
            read.included ? fmt::format(", with {} included", *read.included) : "",
            lot ? fmt::format(", in lots of {}", *lot) : "",
            cancelled ? "; it cancels the prices set for " + format_date(cancelled->effective_at)
                      : "")};
  }

  Result<> finish(csv::Problems& problems, protocol::ImportReport& report) {
    catalog::PriceRange range = TRY(catalog::PriceRange::of(tx_));
    for (auto& [key, version] : versions_) {
      if (version.rows.empty()) continue;
      const Result<> applied = apply(key.first, key.second, version);
      if (!applied && applied.error().kind != ErrorKind::invalid) TRY(applied);
      if (!applied) problems.add(version.rows.front().number, applied.error().detail);
      for (const PriceRow& row : version.rows) range.add(row.item, row.price);
    }
    for (const auto& [key, version] : versions_) {
      for (const PriceRow& row : version.rows) {
        if (const auto doubt = range.doubt(version.before, row.item, row.price))
          report.doubts.push_back(fmt::format("row {}, column price: {}", row.number, *doubt));
      }
    }
    return {};
  }

 private:
  Result<> apply(const std::string& id, Time from, Version& version) {
    const bool exists = TRY(catalog::find_offer(tx_, id)).has_value();
    if (exists) version.before = version.after = TRY(catalog::prices_at(tx_, id, from)).prices;
    for (const PriceRow& row : version.rows) row.put_into(version.after);
    const auto& [price, terms, meters, fee] = version.after;
    if (exists) {
      const bool is_news = version.after != version.before;
      TRY(catalog::change_offer(tx_, id,
                                {.price_per_gpu_hour = price,
                                 .terms = terms,
                                 .meters = meters,
                                 .effective_at = is_news ? std::optional(from) : std::nullopt,
                                 .lot = version.lot,
                                 .confirm_prices = true}));
      return {};
    }
    if (!version.gpu_model)
      return invalid("gpu_model: there is no offer {}, and a new one needs its GPU model", id);
    if (from != now_)
      return invalid("effective: there is no offer {}, and a new one goes on sale at once", id);
    const bool on_demand = std::ranges::any_of(version.rows, [](auto& row) {
      return row.item == Item::gpu && row.term == Term::on_demand;
    });
    if (!on_demand && terms.empty())
      return invalid("item: the new offer {} has no price for its GPUs", id);
    TRY(catalog::create_offer(
        tx_, {.id = id,
              .gpu_model = *version.gpu_model,
              .price_per_gpu_hour = on_demand ? price : terms.front().price_per_gpu_hour,
              .terms = terms,
              .meters = meters,
              .lot = version.lot,
              .terms_only = !on_demand,
              .confirm_prices = true}));
    return {};
  }

  Tx& tx_;
  const BillingPolicy& policy_;
  Time now_;
  std::map<std::pair<std::string, Time>, Version> versions_;
};

}  // namespace

Result<protocol::ImportReport> import_prices(Tx& tx, const BillingPolicy& policy,
                                             const protocol::Import& request) {
  PriceList list(tx, policy);
  return load(tx, policy, request,
              {kPriceColumns, std::bind_front(&PriceList::take, &list),
               std::bind_front(&PriceList::finish, &list)});
}

}  // namespace sublet::control::imports
