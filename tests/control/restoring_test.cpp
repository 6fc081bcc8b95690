#include "control/bookkeeping/restoring.hpp"

#include "store/copying.hpp"
#include "store/migrations.hpp"
#include "support/cloud.hpp"

namespace sublet {
namespace {

using protocol::LeaseState;

class Restoring : public CloudTest {
 public:
  store::Database open(store::Dialect dialect, const Scratch& folder) {
    return {must(store::open_engine(empty_database(dialect, folder))), cloud.clock, random};
  }
  Result<int64_t> begin_epoch(std::optional<int64_t> series = {}) {
    return cloud.database().write(
        [&](Tx& tx) { return control::bookkeeping::begin_epoch(tx, cloud.policy, series); });
  }
  std::vector<LeaseId> unknown() {
    return cloud.admin.get<protocol::Node>("/operator/v1/nodes/gpu-1").unknown_workloads;
  }

  SystemRandom random;
};
ON_BOTH_DATABASES(Restoring);

TEST_P(Restoring, ACopyInTheOtherKindOfDatabaseHasEveryRowAndComesBackTheSame) {
  cloud.launch(alice);
  for (int count = 0; count < 100; ++count) cloud.add_credit(bob, "1");
  cloud.run_for(10min);
  must(cloud.invoice(alice));
  const Scratch first, second;
  store::Database other =
      open(GetParam() == store::Dialect::sqlite ? store::Dialect::postgres : store::Dialect::sqlite,
           first);
  store::Database back = open(store::Dialect::sqlite, second);
  const store::Contents copied = must(store::copy_database(cloud.database(), other));
  EXPECT_GT(copied.rows(), 300);
  EXPECT_EQ(must(store::copy_database(other, back)).tables,
            must(cloud.database().read(&store::contents_of)).tables);
  EXPECT_THAT(refusal(store::copy_database(cloud.database(), other)),
              HasSubstr("database_not_empty"));

  must(other.write([](Tx& tx) { return tx.execute("UPDATE offers SET lot = 2"); }));
  EXPECT_THAT(refusal(store::check_same(copied, must(other.read(&store::contents_of)))),
              HasSubstr("the table offers"));
}

TEST_P(Restoring, ACopyThatFailsLeavesItsTargetEmpty) {
  const Scratch folder;
  store::Database target = open(GetParam(), folder);
  EXPECT_THAT(refusal(store::copy_database(cloud.database(), target,
                                           [](Tx&) { return internal("cut short"); })),
              HasSubstr("cut short"));
  must(store::copy_database(cloud.database(), target));
}

TEST_P(Restoring, KeepsNodesOffSaleUntilTheyReportAndStartsANewSeries) {
  const LeaseId lease = cloud.launch(alice);
  cloud.run_for(10min);
  EXPECT_EQ(must(cloud.invoice(alice)).number, 1);
  const int64_t series = must(begin_epoch());
  EXPECT_THAT(refusal(cloud.place(bob)), HasSubstr("insufficient_capacity"));

  cloud.run_for(10min);
  EXPECT_EQ(cloud.state(lease), LeaseState::active);
  cloud.launch(bob);
  EXPECT_EQ(must(cloud.invoice(alice)).number, series * 1'000'000 + 1);
  EXPECT_THAT(refusal(begin_epoch(series)), HasSubstr(fmt::format("from {}", series + 1)));
  EXPECT_EQ(must(begin_epoch()), series + 1);
}

TEST_P(Restoring, ARunThatTheServerHasNotHeardOfIsReportedAndGivenNoOrders) {
  const LeaseId lease = cloud.launch(alice);
  must(cloud.ask(alice, lease, "stop"));
  cloud.settle();
  node.pods.at(lease).run = 2;
  node.pods.at(lease).phase = protocol::Phase::fenced;
  must(node.link("POST", "/agent/v1/reports", json::print(node.next_report())));
  EXPECT_THAT(unknown(), ElementsAre(lease));

  // Neither the lease's catching up nor its end is a reason to touch it.
  for (const char* action : {"start", "terminate"}) {
    must(cloud.ask(alice, lease, action));
    cloud.settle();
    EXPECT_THAT(node.desired.workloads, IsEmpty());
    EXPECT_THAT(unknown(), ElementsAre(lease));
  }
  must(cloud.admin.fetch("DELETE", "/operator/v1/nodes/gpu-1/workloads/" + lease.text()));
  cloud.run_for(1min);
  EXPECT_THAT(unknown(), IsEmpty());
  EXPECT_EQ(cloud.state(lease), LeaseState::ended);
}

}  // namespace
}  // namespace sublet
