#include "control/capacity/shelf.hpp"

#include "control/catalog/prices.hpp"
#include "planning/gpu_models.hpp"
#include "store/paging.hpp"

namespace sublet::control::capacity {
namespace {

using protocol::Listing;

// Numbers keep the indexes narrow, and a search may read the whole of one.
struct ShelfRow {
  static constexpr std::string_view kTable = "shelf";
  std::string id;
  std::string owner;
  std::string offer;
  int64_t aisle = 0;
  int64_t rank = 0;
  int64_t price = 0;
  int64_t doubt = 0;
  int64_t room = 0;
  int64_t memory_gib = 0;
  int64_t cuda = 0;
  int64_t rocm = 0;
  int64_t tier = 0;
  int64_t isolation = 0;
  int64_t host = 0;
  int64_t region_key = 0;
  int64_t model_key = 0;
  std::string gpu_model;
  std::string body;
};
SUBLET_RECORD(ShelfRow, id, owner, offer, aisle, rank, price, doubt, room, memory_gib, cuda, rocm,
              tier, isolation, host, region_key, model_key, gpu_model, body)

struct Hit {
  int64_t key = 0;
  std::string id;
  Listing listing;
};
SUBLET_RECORD(Hit, key, id, listing)

int64_t aisle_of(protocol::Term term, protocol::Product product) {
  return (static_cast<int64_t>(term) * 8) + static_cast<int64_t>(product);
}

int64_t number_of(Version version) {
  return (std::clamp<int64_t>(version.major, 0, 999) * 100) +
         std::clamp<int64_t>(version.minor, 0, 99);
}

int64_t key_of(const std::string& name) {
  return std::stoll(crypto::sha256_hex(name).substr(0, 15), nullptr, 16);
}

int64_t rank_of(Money price, Percent reliability) {
  const int64_t sureness = std::max<int64_t>(reliability.millionths, 100'000);
  return price.scaled(Percent::kWhole, sureness).scaled(Percent::kWhole, sureness).count(6);
}

ShelfRow row_of(const std::string& owner, const Listing& listing) {
  const std::string id = fmt::format("{} {} {} {}", listing.offer, name_of(listing.term),
                                     listing.region, listing.gpu_model);
  return {crypto::sha256_hex(id).substr(0, 16),
          owner,
          listing.offer,
          aisle_of(listing.term, listing.product),
          rank_of(listing.price_per_gpu_hour, listing.reliability),
          listing.price_per_gpu_hour.count(6),
          listing.reliability.rest().millionths,
          listing.room.count,
          (listing.gpu_memory_bytes + kGiB / 2) / kGiB,
          number_of(listing.cuda.value_or(Version())),
          number_of(listing.rocm.value_or(Version())),
          static_cast<int64_t>(listing.tier),
          static_cast<int64_t>(listing.isolation),
          static_cast<int64_t>(listing.host),
          key_of(listing.region),
          key_of(listing.gpu_model),
          listing.gpu_model,
          json::print(listing, json::Writing::skip_null)};
}

// Its cost grows with their number, not the shelf's.
Result<std::vector<std::string>> shelved_models(Tx& tx) {
  return tx.select<std::string>(
      "WITH RECURSIVE found (name) AS (SELECT MIN(gpu_model) FROM shelf UNION ALL "
      "SELECT (SELECT MIN(gpu_model) FROM shelf WHERE gpu_model > name) FROM found WHERE name IS "
      "NOT NULL) "
      "SELECT name FROM found WHERE name IS NOT NULL");
}

// The model's lowest price, unless none of it is as cheap or as large as was asked.
Result<std::optional<int64_t>> cheapest_of(Tx& tx, const protocol::ListingQuery& query,
                                           int64_t aisle, const std::string& model) {
  if (!planning::is_model(query.gpu_model.value_or(""), model) ||
      (query.tier && planning::tier_of(model) != query.tier))
    return std::nullopt;
  if (query.min_memory_gib &&
      TRY(tx.value<std::optional<int64_t>>("SELECT MAX(memory_gib) FROM shelf WHERE gpu_model = ?",
                                           model)) < query.min_memory_gib)
    return std::nullopt;
  const auto price = TRY(tx.value<std::optional<int64_t>>(
      "SELECT MIN(price) FROM shelf WHERE gpu_model = ? AND aisle = ?", model, aisle));
  return query.max_price && price > query.max_price->count(6) ? std::nullopt : price;
}

// A search that finds little would read a whole index, so the models' prices bound the part of it
// to read.
Result<> narrow_to_models(Tx& tx, store::Where& where, const protocol::ListingQuery& query,
                          int64_t aisle) {
  std::vector<std::string> keys;
  int64_t lowest = INT64_MAX;
  for (const std::string& model : TRY(shelved_models(tx))) {
    if (const auto price = TRY(cheapest_of(tx, query, aisle, model))) {
      keys.push_back(std::to_string(key_of(model)));
      lowest = std::min(lowest, *price);
    }
  }
  if (query.gpu_model && keys.size() > 32)
    return invalid("gpu_model: {} models have those words; give more of the name", keys.size());
  if (query.gpu_model || keys.empty()) where.add_any("model_key", keys);
  if (query.sort == protocol::ListingSort::reliability) return {};
  where.add(query.sort == protocol::ListingSort::price ? "price >= ?" : "rank >= ?", lowest);
  if (query.sort == protocol::ListingSort::price || !query.max_price) return {};
  const Percent doubt{
      TRY(tx.value<std::optional<int64_t>>("SELECT MAX(doubt) FROM shelf WHERE aisle = ?", aisle))
          .value_or(0)};
  // Prices are compared to six places.
  where.add("rank <= ?",
            rank_of(*query.max_price + Money::of(1, 6),
                    std::max(doubt.rest(), query.min_reliability.value_or(Percent()))));
  return {};
}

Result<store::Where> conditions_of(Tx& tx, const protocol::ListingQuery& query) {
  const auto number = [](auto choice) { return static_cast<int64_t>(choice); };
  if (query.max_price) TRY(about("max_price", catalog::check_price(*query.max_price)));
  if (query.min_reliability) TRY(about("min_reliability", check_share(*query.min_reliability)));
  const int64_t aisle = aisle_of(query.term.value_or(protocol::Term::on_demand),
                                 query.product.value_or(protocol::Product::pod));
  store::Where where;
  // With an offer, its own index is the better one.
  where.add(query.offer ? "aisle + 0 = ?" : "aisle = ?", aisle)
      .given("offer = ?", query.offer)
      .given("tier = ?", query.tier.transform(number))
      .given("memory_gib >= ?", query.min_memory_gib)
      .given("cuda >= ?", query.min_cuda.transform(&number_of))
      .given("rocm >= ?", query.min_rocm.transform(&number_of))
      .given("isolation = ?", query.isolation.transform(number))
      .given(query.term == protocol::Term::reserved ? "room = ?" : "room >= ?", query.gpus)
      .given("region_key = ?", query.region.transform(&key_of))
      .given(query.sort == protocol::ListingSort::price ? "price <= ?" : "price + 0 <= ?",
             query.max_price.transform([](Money most) { return most.count(6); }))
      .given(
          query.sort == protocol::ListingSort::reliability ? "doubt <= ?" : "doubt + 0 <= ?",
          query.min_reliability.transform([](Percent least) { return least.rest().millionths; }));
  if (query.gpus && !query.isolation)
    where.add(query.gpus->whole() > 0 ? "isolation = 0" : "isolation <> 0");
  if (query.operator_only) where.add("host = 0");
  TRY(narrow_to_models(tx, where, query, aisle));
  return where;
}

}  // namespace

Result<bool> is_shelved(Tx& tx, const std::string& owner, std::span<const Listing> listings) {
  const auto had = TRY(tx.select<std::string>("SELECT body FROM shelf WHERE owner = ?", owner));
  std::multiset<std::string> wanted;
  for (const Listing& listing : listings)
    wanted.insert(json::print(listing, json::Writing::skip_null));
  return wanted == std::multiset(had.begin(), had.end());
}

Result<bool> shelve(Tx& tx, const std::string& owner, std::span<const Listing> listings) {
  if (TRY(is_shelved(tx, owner, listings))) return false;
  TRY(tx.execute("DELETE FROM shelf WHERE owner = ?", owner));
  for (const Listing& listing : listings) TRY(tx.insert(row_of(owner, listing)));
  return true;
}

Result<protocol::Page<Listing>> search(Tx& tx, const protocol::ListingQuery& query) {
  const int limit = query.limit.value_or(25);
  if (limit < 1 || limit > 200) return invalid("limit: use 1 to 200");
  const std::string_view key = query.sort == protocol::ListingSort::price         ? "price"
                               : query.sort == protocol::ListingSort::reliability ? "doubt"
                                                                                  : "rank";
  store::Where where = TRY(conditions_of(tx, query));
  if (query.after && !query.after->empty()) {
    const auto parts = text::split(*query.after, '-');
    const auto last = text::to_integer(parts.front());
    if (parts.size() != 2 || !last) return invalid("after: use the `next` of the page before");
    where.add(fmt::format("{0} >= ? AND ({0} > ? OR id > ?)", key), *last, *last, parts.back());
  }
  store::Row values = where.values();
  values.push_back(store::to_value(limit + 1));
  auto hits = TRY(tx.select_with<Hit>(
      fmt::format("SELECT {0}, id, body FROM shelf {1} ORDER BY {0}, id LIMIT ?", key, where.sql()),
      values));
  protocol::Page<Listing> page;
  if (std::ssize(hits) > limit) {
    hits.pop_back();
    page.next = fmt::format("{}-{}", hits.back().key, hits.back().id);
  }
  for (Hit& hit : hits) page.items.push_back(std::move(hit.listing));
  return page;
}

Result<std::map<std::string, std::vector<int64_t>>> posted_prices(Tx& tx) {
  std::map<std::string, std::vector<int64_t>> prices;
  for (const std::string& model : TRY(shelved_models(tx)))
    std::ranges::move(
        TRY(tx.select<int64_t>("SELECT price FROM shelf WHERE gpu_model = ? AND aisle = 0", model)),
        std::back_inserter(prices[planning::short_name(model)]));
  for (auto& [model, all] : prices) std::ranges::sort(all);
  return prices;
}

}  // namespace sublet::control::capacity
