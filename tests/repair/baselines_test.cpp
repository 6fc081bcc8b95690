#include "repair/shop.hpp"

namespace sublet {
namespace {

class Baselines : public Shop {
 public:
  void SetUp() override {
    for (FakeNode* each : {&node, &second}) {
      each->host.driver_version = "580.1";
      each->on_task = [each](const protocol::Task& task) {
        if (task.kind == protocol::TaskKind::upgrade)
          each->host.driver_version = *task.versions->driver;
      };
    }
    cloud.settle();
  }
  Result<protocol::Baseline> set(const std::string& driver,
                                 std::optional<protocol::Rollout> rollout = {}) {
    return cloud.admin.send<protocol::Baseline>(
        "PUT", "/operator/v1/baselines",
        protocol::NewBaseline{"default", "H100", {driver}, rollout});
  }
  protocol::Baseline baseline() {
    return cloud.admin.get<protocol::Page<protocol::Baseline>>("/operator/v1/baselines")
        .items.at(0);
  }

  FakeNode& second = cloud.add_node("gpu-2");
};
ON_BOTH_DATABASES(Baselines);

TEST_P(Baselines, BlockHandOverOnANodeThatDrifts) {
  EXPECT_THAT(must(set("580.*")).drifted, IsEmpty());
  const LeaseId running = cloud.launch(bob, Cloud::order(8)),
                starting = must(cloud.place(alice)).id;
  node.host.driver_version = second.host.driver_version = "590.2";
  cloud.settle();
  EXPECT_EQ(cloud.lease(starting).failure->code, "baseline_drift");
  EXPECT_EQ(cloud.state(running), protocol::LeaseState::active);
  EXPECT_THAT(view(node).off_sale_reasons,
              ElementsAre("its driver is 590.2, and the baseline is 580.*"));
  must(set("590.2"));
  cloud.settle();
  EXPECT_EQ(cloud.free_gpus(), 8);
}

TEST_P(Baselines, RollThroughNoticeUpgradeRebootAndValidationOneNodeAtATime) {
  using enum protocol::TaskKind;
  const LeaseId first = cloud.launch(alice, Cloud::order(8)),
                other = cloud.launch(bob, Cloud::order(8));
  EXPECT_THAT(must(set("590.2", {{1, 30min}})).drifted, SizeIs(2));
  pass(29min);
  EXPECT_NE(cloud.lease(first).interruption.has_value(),
            cloud.lease(other).interruption.has_value());
  EXPECT_NE(view(node).on_sale, view(second).on_sale);
  pass(2min);
  EXPECT_THAT(baseline().drifted, SizeIs(1));
  pass(31min);
  EXPECT_FALSE(baseline().rollout);
  for (const FakeNode* each : {&node, &second})
    EXPECT_THAT(each->tasks_done, ElementsAre(upgrade, reboot, validate));
  EXPECT_EQ(cloud.state(first), protocol::LeaseState::active);
}

TEST_P(Baselines, StopRollingAtANodeWhoseUpgradeDidNotTake) {
  node.on_task = second.on_task = nullptr;
  must(set("590.2", {{1, 30min}}));
  pass(2h);
  EXPECT_EQ(repair().state, protocol::RepairState::inspection);
  EXPECT_EQ(cloud.free_gpus(), 8);
}

TEST_P(Baselines, AreRefusedWithTheCause) {
  EXPECT_THAT(refusal(set("5*0")), HasSubstr("a * only at the end"));
  EXPECT_THAT(refusal(set("590; reboot")), HasSubstr("versions.driver"));
  EXPECT_THAT(refusal(set("590", {{0, 1h}})), HasSubstr("rollout.at_once"));
}

}  // namespace
}  // namespace sublet
