// Servers that share a real PostgreSQL, on a clock that the test moves.
#include <future>

#include "control/servers/presence.hpp"
#include "store/migrations.hpp"
#include "support/databases.hpp"

namespace sublet {
namespace {

using control::servers::kSilentAfter;
using control::servers::Presence;
using protocol::Duty;

class Servers : public testing::Test {
 public:
  void SetUp() override {
    must(store::migrate(database));
    must(first.sign_in());
    must(second.sign_in());
  }

  control::servers::Server named(const std::string& name) {
    return {ServerId::make(clock.now(), random), random.token(20), name, "1.0", {name, 8472}};
  }
  static Result<> change_as(Presence& server, Duty duty) {
    return server.database_for(duty).write(
        [](Tx& tx) { return control::servers::note_backup(tx, tx.now()); });
  }

  Scratch scratch;
  ManualClock clock, stopped_clock;
  SystemRandom random;
  store::Database database{
      must(store::open_engine(empty_database(store::Dialect::postgres, scratch))), clock, random};
  control::servers::Server first_self = named("first");
  // Its own clock never tells it that its time is up, so only the database can stop it.
  Presence first{database, stopped_clock, first_self}, second{database, clock, named("second")};
};

TEST_F(Servers, HaveOneLeadWhichPassesOnOnlyAfterASilence) {
  must(change_as(first, Duty::lead));
  clock.advance(kSilentAfter - 1ms);
  must(second.beat());
  EXPECT_THAT(refusal(change_as(second, Duty::lead)), HasSubstr("duty_lost"));

  clock.advance(1ms);
  must(second.beat());
  must(change_as(second, Duty::lead));
  EXPECT_TRUE(first.has(Duty::lead));
  EXPECT_THAT(refusal(change_as(first, Duty::lead)), HasSubstr("another server has taken over"));
  EXPECT_THAT(refusal(first.database_for(Duty::lead).read([](Tx&) { return Result<>(); })),
              HasSubstr("duty_lost"));
  must(first.beat());
  EXPECT_FALSE(first.has(Duty::lead));
}

TEST_F(Servers, LetTheLeadLapseBeforeAnotherCouldTakeIt) {
  must(first.sign_out());
  must(second.beat());
  EXPECT_TRUE(second.has(Duty::lead));
  clock.advance(kSilentAfter - 1s);
  EXPECT_THAT(refusal(change_as(second, Duty::lead)), HasSubstr("duty_lost"));
  must(second.beat());
  must(change_as(second, Duty::lead));
}

TEST_F(Servers, TakeOverOnlyOnceTheOldLeadsChangeHasEnded) {
  clock.advance(kSilentAfter);
  std::future<Result<>> takeover;
  must(first.database_for(Duty::lead).write([&](Tx&) -> Result<> {
    takeover = std::async(std::launch::async, [&] { return second.beat(); });
    eventually(
        [&] {
          return must(database.read([](Tx& tx) {
                   return tx.value<int64_t>("SELECT COUNT(*) FROM pg_locks WHERE NOT granted");
                 })) > 0;
        },
        "the takeover wait");
    EXPECT_FALSE(second.has(Duty::lead));
    return {};
  }));
  must(takeover.get());
  EXPECT_TRUE(second.has(Duty::lead));
}

TEST_F(Servers, KeepClustersWhereTheirDataIsUntilThatServerIsRemoved) {
  const auto remove_first = [&] {
    return database.write(
        [&](Tx& tx) { return control::servers::remove(tx, first_self.id.text()); });
  };
  EXPECT_THAT(refusal(remove_first()), HasSubstr("first is running"));
  clock.advance(24h);
  must(second.beat());
  EXPECT_FALSE(second.has(Duty::clusters));
  must(change_as(first, Duty::clusters));

  must(remove_first());
  must(second.beat());
  must(change_as(second, Duty::clusters));
  EXPECT_THAT(refusal(change_as(first, Duty::clusters)), HasSubstr("duty_lost"));
}

TEST_F(Servers, ThatStartAgainHaveTheirDutiesAtOnceAndDisplaceAnyTwin) {
  control::servers::Server twin = first_self;
  twin.run = "later";
  Presence again(database, clock, twin);
  must(again.sign_in());
  EXPECT_TRUE(again.has(Duty::lead) && again.has(Duty::clusters));
  EXPECT_THAT(refusal(first.beat()), HasSubstr("server_displaced"));
  EXPECT_THAT(refusal(change_as(first, Duty::lead)), HasSubstr("duty_lost"));
}

TEST_F(Servers, StopOnceANewerOneHasMigratedTheDatabase) {
  must(
      database.write([](Tx& tx) { return tx.execute("INSERT INTO migrations VALUES (9999, 0)"); }));
  EXPECT_THAT(refusal(second.beat()), HasSubstr("database_too_new"));
}

}  // namespace
}  // namespace sublet
