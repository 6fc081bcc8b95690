#include "store/migrations.hpp"
#include "store/paging.hpp"
#include "support/databases.hpp"

namespace sublet {
namespace {

struct Thing {
  static constexpr std::string_view kTable = "things";
  std::string id;
  int64_t count = 0;
  std::optional<Time> at;
  std::vector<std::string> tags;
  Money price;
  bool ready = false;

  bool operator==(const Thing&) const = default;
};
SUBLET_RECORD(Thing, id, count, at, tags, price, ready)

constexpr store::Migration kSteps[] = {{1,
                                        "CREATE TABLE things (id TEXT PRIMARY KEY, count BIGINT, "
                                        "at BIGINT, tags TEXT, price TEXT, ready BIGINT)"},
                                       {2, "ALTER TABLE things ADD COLUMN later TEXT"},
                                       {3, "CREATE TABLE half (id TEXT); THIS IS NOT SQL"}};

class Database : public OnBothDatabases {
 public:
  void SetUp() override { must(store::migrate(database, std::span(kSteps).first(1))); }

  Result<> add(const Thing& thing) {
    return database.write([&](Tx& tx) { return tx.insert(thing); });
  }
  std::vector<Thing> things() {
    return must(database.read([](Tx& tx) { return tx.all<Thing>("ORDER BY id"); }));
  }

  Scratch scratch;
  ManualClock clock;
  SystemRandom random;
  std::string location = empty_database(GetParam(), scratch);
  store::Database database{must(store::open_engine(location)), clock, random};
};
ON_BOTH_DATABASES(Database);

TEST_P(Database, GivesBackExactlyWhatWasStored) {
  const Thing thing{"'; DROP TABLE things; -- ? $1 日本",
                    INT64_MIN,
                    clock.now(),
                    {"a\"b", ""},
                    money("-0.000000000001"),
                    true};
  must(add(thing));
  must(add({.id = "007"}));
  EXPECT_THAT(things(), ElementsAre(thing, Thing{.id = "007"}));
}

TEST_P(Database, AnErrorUndoesTheWorkAndItsEffects) {
  std::vector<std::string> heard;
  database.listen([&](const std::string& topic) { heard.push_back(topic); });
  for (const std::string id : {"kept", "undone"}) {
    (void)database.write([&](Tx& tx) -> Result<> {
      TRY(tx.insert(Thing{.id = id}));
      tx.notify(id);
      return id == "kept" ? Result<>() : invalid("no");
    });
  }
  EXPECT_THAT(things(), ElementsAre(Thing{.id = "kept"}));
  EXPECT_THAT(heard, ElementsAre("kept"));
}

TEST_P(Database, ConcurrentWritersLoseNothingAndFailAlone) {
  must(add({.id = "counter"}));
  {
    std::vector<std::jthread> writers(16);
    for (auto& writer : writers) {
      writer = std::jthread([&] {
        for (int i = 0; i < 20; ++i) {
          const Result<> done = database.write([&](Tx& tx) -> Result<> {
            TRY(tx.lock("things", "counter"));
            Thing thing = *TRY(tx.find<Thing>("WHERE id = 'counter'"));
            ++thing.count;
            TRY(tx.update(thing));
            return i % 2 == 0 ? Result<>() : invalid("no");
          });
          EXPECT_EQ(done.has_value(), i % 2 == 0);
        }
      });
    }
  }
  EXPECT_EQ(things().at(0).count, 160);
}

TEST_P(Database, ContentionIsRetriedAFewTimes) {
  int attempts = 0;
  const auto contend = [&](int times) {
    attempts = 0;
    return database.write([&](Tx& tx) -> Result<> {
      TRY(tx.insert(Thing{.id = std::to_string(times)}));
      return ++attempts > times ? Result<>() : fail(ErrorKind::contention, "contention", "again");
    });
  };
  EXPECT_TRUE(contend(3));
  EXPECT_FALSE(contend(1000));
  EXPECT_EQ(attempts, 20);
  EXPECT_THAT(things(), SizeIs(1));
}

TEST_P(Database, AReadSeesOneSnapshotAndCannotWrite) {
  must(database.read([&](Tx& tx) -> Result<> {
    EXPECT_THAT(TRY(tx.all<Thing>("")), IsEmpty());
    TRY(add({.id = "meanwhile"}));
    EXPECT_THAT(TRY(tx.all<Thing>("")), IsEmpty());
    return {};
  }));
  EXPECT_FALSE(database.read([](Tx& tx) { return tx.insert(Thing{.id = "x"}); }));
}

TEST_P(Database, PagesCoverEveryRowOnce) {
  for (const char* id : {"d", "a", "c", "b"}) must(add({.id = id}));
  std::string seen;
  for (std::optional<std::string> after = ""; after;) {
    const auto page =
        must(database.read([&](Tx& tx) { return store::page<Thing>(tx, {*after, 2}, "1 = 1"); }));
    for (const Thing& thing : page.rows) seen += thing.id;
    seen += "|";
    after = page.next;
  }
  EXPECT_EQ(seen, "ab|cd|");
}

TEST_P(Database, MigrationsKeepDataAndApplyWholeOrNotAtAll) {
  must(add({.id = "old"}));
  EXPECT_THAT(refusal(store::migrate(database, kSteps)), HasSubstr("migration 3"));
  EXPECT_FALSE(database.read([](Tx& tx) { return tx.select<std::string>("SELECT id FROM half"); }));
  must(store::migrate(database, std::span(kSteps).first(2)));
  must(store::migrate(database, std::span(kSteps).first(2)));
  EXPECT_THAT(things(), ElementsAre(Thing{.id = "old"}));
  EXPECT_THAT(refusal(store::migrate(database, std::span(kSteps).first(1))),
              HasSubstr("database_too_new"));
}

TEST_P(Database, CarriesOnAfterItsConnectionsAreLost) {
  must(add({.id = "before"}));
  if (GetParam() == store::Dialect::postgres) drop_postgres_connections();
  must(add({.id = "after"}));
  store::Database reopened(must(store::open_engine(location)), clock, random);
  EXPECT_THAT(must(reopened.read([](Tx& tx) { return tx.all<Thing>(""); })), SizeIs(2));
}

TEST(Migrations, AreNumberedFromOneWithNoGap) {
  for (int expected = 1; const store::Migration& migration : store::migrations())
    EXPECT_EQ(migration.number, expected++);
}

TEST(Postgres, ABadUrlIsNotRepeatedWithItsPassword) {
  EXPECT_THAT(refusal(store::connect_postgres("postgres://user:hunter2@[::1/db")),
              AllOf(HasSubstr("malformed"), Not(HasSubstr("hunter2"))));
}

TEST_P(Database, AnExceptionUndoesTheWork) {
  const Result<> thrown = database.write([](Tx& tx) -> Result<> {
    TRY(tx.insert(Thing{.id = "half"}));
    throw std::out_of_range("a bug");
  });
  EXPECT_THAT(refusal(thrown), HasSubstr("a bug"));
  must(add({.id = "next"}));
  EXPECT_THAT(things(), ElementsAre(Thing{.id = "next"}));
}

}  // namespace
}  // namespace sublet
