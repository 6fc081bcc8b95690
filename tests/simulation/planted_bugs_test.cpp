// A bug is planted in the real control code by rewriting its SQL on the way to the database. The
// simulator must then say that the promise was broken.
#include "simulation/simulation.hpp"
#include "support/results.hpp"

namespace sublet {
namespace {

using simulation::Promise;

struct Bug {
  const char* name;
  Promise breaks;
  std::vector<std::pair<std::string, std::string>> rewrites;
  int64_t suppliers = 0;
};

class BuggyConnection final : public store::Connection {
 public:
  explicit BuggyConnection(const Bug& bug) : bug_(bug) {}

  store::Dialect dialect() const override { return real_->dialect(); }
  bool is_usable() const override { return true; }
  Result<> script(const std::string& sql) override { return real_->script(changed(sql)); }
  Result<store::Answer> query(const std::string& sql,
                              std::span<const store::Value> parameters) override {
    return real_->query(changed(sql), parameters);
  }

 private:
  std::string changed(std::string sql) const {
    for (const auto& [from, to] : bug_.rewrites) {
      if (const size_t at = sql.find(from); at != std::string::npos)
        sql.replace(at, from.size(), to);
    }
    return sql;
  }

  const Bug& bug_;
  std::unique_ptr<store::Connection> real_ =
      must(store::connect_sqlite(":memory:", store::Access::read_write));
};

const Bug kBugs[] = {
    {"PlacementOverlooksClaims",
     Promise::never_sold_twice,
     {{"FROM claims WHERE node BETWEEN", "FROM claims WHERE 0 AND node BETWEEN"},
      {"COALESCE(SUM(eighths), 0) FROM claims", "0 * COUNT(*) FROM claims"}}},
    {"EvidenceIsPlacedEarly",
     Promise::never_billed_undelivered,
     {{"SELECT zero_at FROM", "SELECT zero_at - 600000 FROM"}}},
    {"ADirtyGpuIsFreed",
     Promise::never_resold_dirty,
     {{"SET quarantined = 1", "SET quarantined = 0"}, {"\"busy\" FROM gpus", "0 FROM gpus"}}},
    {"ARepairHoldsNothingOffSale",
     Promise::never_resold_dirty,
     {{"FROM holds WHERE node BETWEEN", "FROM holds WHERE kind <> 'repair' AND node BETWEEN"}}},
    {"IdempotencyKeysAreForgotten",
     Promise::never_lost_or_doubled,
     {{"FROM idempotency_keys WHERE", "FROM idempotency_keys WHERE 0 AND"},
      {"INSERT INTO idempotency_keys", "INSERT OR IGNORE INTO idempotency_keys"}}},
    {"InvoicesSkipEvents",
     Promise::always_traceable,
     {{"AND sequence BETWEEN", "AND sequence % 5 <> 0 AND sequence BETWEEN"}}},
    {"OutagesAreNotScoped",
     Promise::never_visible_to_a_neighbour,
     {{"FROM outages WHERE 1 = 1 AND (org = ?)", "FROM outages WHERE (org = ? OR 1)"}}},
    {"SomeEarningsAreLost",
     Promise::always_split_whole,
     {{"INSERT INTO earnings", "INSERT OR REPLACE INTO earnings"},
      {"CREATE INDEX earnings_by_lease", "CREATE UNIQUE INDEX earnings_by_lease"}},
     2},
    {"AListingsFloorIsMisread",
     Promise::never_below_the_floor,
     {{"\"terms\", \"cost\" FROM listings",
       "CASE WHEN terms IS NOT NULL THEN json_set(terms, '$.floor', '0.01') END, cost FROM "
       "listings"}},
     2}};

using PlantedBugs = testing::TestWithParam<size_t>;
INSTANTIATE_TEST_SUITE_P(, PlantedBugs, testing::Range(size_t{0}, std::size(kBugs)),
                         [](const auto& each) { return kBugs[each.param].name; });

TEST_P(PlantedBugs, AreCaught) {
  const Bug& bug = kBugs[GetParam()];
  for (uint64_t seed = 1; seed <= 20; ++seed) {
    BuggyConnection connection(bug);
    const auto violations =
        must(simulation::run({.seed = seed, .spare_nodes = 1, .suppliers = bug.suppliers},
                             connection))
            .violations;
    const auto found = std::ranges::find(violations, bug.breaks, &simulation::Violation::promise);
    if (found == violations.end()) continue;
    fmt::print("Seed {}: {}\n", seed, found->detail);
    return;
  }
  FAIL() << "no seed broke " << name_of(bug.breaks);
}

}  // namespace
}  // namespace sublet
