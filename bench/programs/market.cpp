// Usage: bench-market fill DATABASE PEER, or bench-market search URL PEER
// The first fills a stopped server's database and the peer's. The second times the same searches on
// both, and fails if they find different prices.
#include <array>

#include "base/calendar.hpp"
#include "base/json.hpp"
#include "control/capacity/shelf.hpp"
#include "control/identity/organisations.hpp"
#include "net/http_client.hpp"
#include "net/url.hpp"
#include "planning/gpu_models.hpp"
#include "simulation/agenda.hpp"
#include "store/database.hpp"

namespace {

using namespace sublet;
using simulation::Dice;

constexpr int kListings = 100'000, kCustomers = 10'000, kSuppliers = 500, kNodes = 1000,
              kRegions = 8, kSearches = 3000;

struct Model {
  const char* name;
  int64_t memory_gib;
  int64_t cents;
};
constexpr std::array<Model, 8> kModels{{{"NVIDIA GeForce RTX 4090", 24, 40},
                                        {"NVIDIA GeForce RTX 3090", 24, 20},
                                        {"NVIDIA GeForce RTX 5090", 32, 70},
                                        {"NVIDIA H100 80GB HBM3", 80, 220},
                                        {"NVIDIA A100 80GB PCIe", 80, 120},
                                        {"NVIDIA L40S", 48, 80},
                                        {"NVIDIA H200", 141, 300},
                                        {"AMD Instinct MI300X", 192, 250}}};

// The earlier are the commoner.
const Model& any_model(Dice& dice) {
  return kModels.at(std::min(dice.roll(kModels.size()), dice.roll(kModels.size())));
}
std::string any_region(Dice& dice) { return fmt::format("region-{}", dice.roll(kRegions)); }

Result<> fill_shelf(Tx& tx, store::Connection& peer, Dice& dice) {
  TRY(
      peer.script("BEGIN; CREATE TABLE listings (id TEXT PRIMARY KEY, model TEXT, tier TEXT, "
                  "memory_gib BIGINT, cuda BIGINT, region TEXT, room BIGINT, price BIGINT, "
                  "reliability BIGINT, body TEXT)"));
  for (int count = 0; count < kListings; ++count) {
    const Model& model = any_model(dice);
    const bool is_amd = model.name[0] == 'A';
    const protocol::HostFigures figures{
        model.name, 8, 900, 500 + dice.roll(5000), 100 + dice.roll(9000), 100 + dice.roll(9000)};
    const protocol::Listing listing{
        .offer = tx.new_id<ListingId>().text(),
        .host = protocol::HostKind::supplier,
        .supplier = fmt::format("Supplier {}", dice.roll(kSuppliers)),
        .gpu_model = model.name,
        .tier = planning::tier_of(model.name),
        .gpu_memory_bytes = model.memory_gib * kGiB,
        .cuda = is_amd ? std::nullopt : std::optional(Version{12, static_cast<int>(dice.roll(10))}),
        .rocm = is_amd ? std::optional(Version{6, 4}) : std::nullopt,
        .region = any_region(dice),
        .room = Eighths::gpus(int64_t{1} << dice.roll(4)),
        .price_per_gpu_hour = Money::of(model.cents * (700 + dice.roll(800)), 5),
        .reliability = {700'000 + dice.roll(300'000)},
        .notice = 1h,
        .claimed = figures,
        .measured = figures};
    TRY(control::capacity::shelve(tx, listing.offer, std::span(&listing, 1)));
    TRY(peer.query(
        "INSERT INTO listings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        store::Row{listing.offer, listing.gpu_model, std::string(name_of(listing.tier)),
                   model.memory_gib, int64_t{listing.cuda ? listing.cuda->minor : -1},
                   listing.region, listing.room.whole(), listing.price_per_gpu_hour.count(6),
                   listing.reliability.millionths, json::print(listing)}));
  }
  return peer.script(
      "CREATE INDEX ON listings (price); CREATE INDEX ON listings (reliability); CREATE INDEX ON "
      "listings (model); CREATE INDEX ON listings (region); "
      "CREATE INDEX ON listings ((price::float8 / reliability / reliability)); COMMIT; ANALYZE "
      "listings");
}

// Customers arrive all year. Each then buys in four weeks of five, with three orders in such a
// week.
Result<> fill_year(Tx& tx, Dice& dice) {
  const int64_t this_week = week_of(tx.now());
  for (int number = 0; number < kCustomers; ++number) {
    const OrgId org =
        TRY(control::identity::create_organisation(tx, {fmt::format("customer-{}", number)})).id;
    const int64_t first = this_week - 1 - dice.roll(52);
    TRY(tx.execute("UPDATE organisations SET created_at = ? WHERE id = ?", start_of_week(first),
                   org));
    TRY(tx.execute("INSERT INTO first_hours VALUES (?, 28800, 'H100', 'region-0', ?)", org,
                   start_of_week(first) + dice.between(1h, 240h)));
    for (int64_t week = first; week < this_week; ++week) {
      const bool buys = week == first || dice.percent(80);
      for (int order = 0; buys && order < 3; ++order) {
        const Model& model = any_model(dice);
        const std::string name = planning::short_name(model.name), region = any_region(dice);
        const int64_t price = model.cents * (7000 + dice.roll(8000)), hours = 1 + dice.roll(40);
        const bool is_supplied = dice.percent(60), is_filled = order == 0 || dice.percent(95);
        TRY(tx.execute(
            "INSERT INTO asks (id, at, org, offer, gpu_model, eighths, nodes, outcome, wanted_at, "
            "week, model, region, price_micros, wait_s) VALUES (?, ?, ?, '', ?, 8, 1, ?, ?, ?, ?, "
            "?, ?, ?)",
            tx.new_id<LeaseId>(), start_of_week(week), org, name, is_filled ? "placed" : "refused",
            start_of_week(week), week, name, region, price, is_filled ? 5 + dice.roll(300) : -1));
        if (is_filled)
          TRY(tx.execute(
              "INSERT INTO trade_weeks VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING", org,
              week, name, region,
              is_supplied ? fmt::format("org-supplier{:012}", dice.roll(kSuppliers)) : "",
              hours * 28800, hours * price, is_supplied ? hours * price * 85 / 100 : 0));
      }
    }
  }
  const int64_t whole_week = 64 * kWeek.count();
  for (int node = 0; node < kNodes; ++node) {
    const std::string name = planning::short_name(any_model(dice).name), region = any_region(dice);
    for (int64_t week = this_week - 52; week < this_week; ++week)
      TRY(tx.execute("INSERT INTO supply_weeks VALUES (?, ?, ?, ?, ?, ?, 0, 0)", week, name, region,
                     tx.new_id<NodeId>(), whole_week, dice.roll(whole_week)));
  }
  return {};
}

Result<> fill(const std::string& location, store::Connection& peer) {
  const SystemClock clock;
  Dice dice(1);
  store::Database database(TRY(store::open_engine(location)), clock, dice);
  return database.write([&](Tx& tx) -> Result<> {
    TRY(fill_shelf(tx, peer, dice));
    return fill_year(tx, dice);
  });
}

// A query for us, and the same for the peer. Many ask for what no listing has.
std::pair<std::string, std::string> any_search(Dice& dice, int64_t order) {
  net::Form form{{"sort", std::string(name_of(static_cast<protocol::ListingSort>(order)))}};
  std::string sql = "SELECT price, body FROM listings WHERE true";
  const auto perhaps = [&](const char* name, const std::string& value,
                           const std::string& condition) {
    if (!dice.percent(35)) return;
    form[name] = value;
    sql += " AND " + condition;
  };
  const char* model = any_model(dice).name;
  const std::string region = any_region(dice),
                    tier(name_of(planning::tier_of(any_model(dice).name)));
  const int64_t memory = any_model(dice).memory_gib, cuda = dice.roll(10),
                gpus = int64_t{1} << dice.roll(4), cents = 15 + dice.roll(300),
                sureness = 80 + dice.roll(20);
  perhaps("gpu_model", planning::short_name(model), fmt::format("model = '{}'", model));
  perhaps("tier", tier, fmt::format("tier = '{}'", tier));
  perhaps("region", region, fmt::format("region = '{}'", region));
  perhaps("min_memory_gib", std::to_string(memory), fmt::format("memory_gib >= {}", memory));
  perhaps("min_cuda", fmt::format("12.{}", cuda), fmt::format("cuda >= {}", cuda));
  perhaps("gpus", std::to_string(gpus), fmt::format("room >= {}", gpus));
  perhaps("max_price", Money::of(cents, 2).text(), fmt::format("price <= {}", cents * 10'000));
  perhaps("min_reliability", std::to_string(sureness),
          fmt::format("reliability >= {}", sureness * 10'000));
  constexpr std::array kOrders{"price::float8 / reliability / reliability", "price",
                               "reliability DESC"};
  return {"/v1/market/listings?" + net::encode(form),
          fmt::format("{} ORDER BY {} LIMIT 25", sql, kOrders.at(order))};
}

Result<> search(const std::string& url, store::Connection& peer) {
  using Clock = std::chrono::steady_clock;
  const auto since = [](Clock::time_point began) {
    return std::chrono::duration<double, std::milli>(Clock::now() - began).count();
  };
  Dice dice(2);
  net::HttpClient client({.base_url = url});
  std::vector<double> ours, peers;
  int empty = 0;
  for (int count = 0; count < kSearches; ++count) {
    const auto [target, sql] = any_search(dice, count % 3);
    auto began = Clock::now();
    const net::Response response = TRY(client.send({.method = "GET", .target = target}));
    ours.push_back(since(began));
    began = Clock::now();
    const store::Answer answer = TRY(peer.query(sql, {}));
    peers.push_back(since(began));
    const auto found = TRY(json::parse<protocol::Page<protocol::Listing>>(response.body)).items;
    if (found.size() != answer.rows.size() ||
        (count % 3 == 1 && !found.empty() &&
         store::to_value(found.back().price_per_gpu_hour.count(6)) != answer.rows.back().front()))
      return internal("the two sides differ on {}", target);
    empty += found.empty() ? 1 : 0;
  }
  std::ranges::sort(ours);
  std::ranges::sort(peers);
  fmt::print(
      R"({{"ours": {:.1f}, "peer": {:.1f}, "ours_median": {:.1f}, "peer_median": {:.1f}, "searches": {}, "empty_searches": {}}})",
      ours[kSearches * 99 / 100], peers[kSearches * 99 / 100], ours[kSearches / 2],
      peers[kSearches / 2], kSearches, empty);
  return {};
}

Result<> run(const std::vector<std::string>& words) {
  if (words.size() != 3)
    return invalid("usage: bench-market fill DATABASE PEER, or bench-market search URL PEER");
  const auto peer = TRY(store::connect_postgres(words[2]));
  return words[0] == "fill" ? fill(words[1], *peer) : search(words[1], *peer);
}

}  // namespace

int main(int count, char** values) {
  const Result<> ran = run({values + 1, values + count});
  if (!ran) fmt::print(stderr, "{}\n", ran.error().detail);
  return ran ? 0 : 1;
}
