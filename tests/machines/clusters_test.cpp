#include "control/clusters/crew.hpp"
#include "control/clusters/requests.hpp"
#include "control/clusters/worker_steps.hpp"
#include "support/cloud.hpp"

namespace sublet {
namespace {

using protocol::Cluster;
using protocol::WorkerState;

// No keeper runs here. tests/e2e has the real control plane and workers.
class ClusterOrders : public CloudTest {
 public:
  void SetUp() override {
    offer_vms(cloud, node);
    add_ready_image(cloud.admin, "worker");
    offer_kubernetes(cloud, {"1.32", "1.33", "1.34"});
    cloud.settle();
  }

  Result<Cluster> create(int size, const std::string& offer = "vm",
                         const std::string& name = "lab") const {
    return alice.send<Cluster>(
        "POST", "/v1/clusters",
        protocol::NewCluster{
            name, {{"main", offer, Eighths::gpus(2), "worker", size}}, Version{1, 32}});
  }
  template <class Body>
  Result<Cluster> ask(const std::string& action, const Body& body) const {
    return alice.send<Cluster>("POST", "/v1/clusters/lab/" + action, body);
  }
  Result<bool> as_keeper(
      const std::function<Result<bool>(Tx&, control::clusters::StoredCluster&)>& work) {
    return cloud.database().write([&](Tx& tx) -> Result<bool> {
      auto cluster = *TRY(tx.find<control::clusters::StoredCluster>(""));
      return work(tx, cluster);
    });
  }
  // Lets the crew work for that long with no control plane.
  Cluster tend_for(Duration span) {
    const control::clusters::Site site{cloud.database(),
                                       {cloud.policy, cloud.sealer(), *cloud.service().placer}};
    control::clusters::Crew crew(site);
    for (const Duration step : {Duration(), span}) {
      cloud.run_for(step);
      auto cluster = *must(cloud.database().read(
          [](Tx& tx) { return tx.find<control::clusters::StoredCluster>(""); }));
      must(crew.tend(cluster, nullptr, Time::max(), cloud.clock.now()));
    }
    return alice.get<Cluster>("/v1/clusters/lab");
  }
  std::string networks() const {
    return must(alice.fetch("GET", "/v1/networks")) +
           must(alice.fetch("GET", "/v1/security-groups"));
  }
};
ON_BOTH_DATABASES(ClusterOrders);

TEST_P(ClusterOrders, AreBilledForTheirWorkersGpusUntilTheyAreDeleted) {
  const Cluster cluster = must(create(2));
  EXPECT_EQ(cluster.endpoint, "https://cloud.example:16443");
  EXPECT_EQ(cluster.price_per_hour, money("8"));
  cloud.settle();
  cloud.run_for(90s);
  EXPECT_EQ(must(alice.send<Cluster>("DELETE", "/v1/clusters/lab")).price_per_hour, Money());
  EXPECT_THAT(refusal(ask("scale", protocol::PoolSize{"main", 1})), HasSubstr("being deleted"));
  EXPECT_FALSE(must(as_keeper(&control::clusters::finish_deleting)));
  cloud.run_for(1min);
  EXPECT_TRUE(must(as_keeper(&control::clusters::finish_deleting)));
  EXPECT_EQ(must(cloud.invoice(alice)).total, money("0.20"));
  EXPECT_EQ(cloud.free_gpus(), 8);
  EXPECT_THAT(networks(), Not(HasSubstr("k8s-lab")));
}

TEST_P(ClusterOrders, StopPayingWithNoControlPlaneAndKeepAStoppedWorkersDisk) {
  cloud.policy.clusters.join_timeout = 2min;
  cloud.policy.clusters.drain_timeout = 30s;
  const auto workers = must(create(4)).workers;
  cloud.settle();
  must(cloud.ask(alice, workers[0].lease, "stop"));
  must(cloud.ask(alice, workers[1].lease, "terminate"));
  must(ask("drop", protocol::WorkerDrop{workers[2].name}));
  EXPECT_EQ(tend_for(20s).workers.size(), 3);
  EXPECT_EQ(tend_for(20s).price_per_hour, money("4"));
  const Cluster left = tend_for(2min);
  EXPECT_EQ(left.price_per_hour, Money());
  EXPECT_THAT(left.pools.at(0).failure.value_or(""), HasSubstr("no control plane to join"));
  ASSERT_EQ(left.workers.size(), 1);
  EXPECT_EQ(cloud.state(left.workers[0].lease), protocol::LeaseState::stopped);
  for (const char* kind : {"networks", "security-groups"})
    EXPECT_THAT(refusal(alice.fetch("DELETE", fmt::format("/v1/{}/k8s-lab", kind))),
                HasSubstr("the cluster lab needs it"));
}

TEST_P(ClusterOrders, GetAllTheirWorkersOrNothing) {
  EXPECT_THAT(refusal(create(5)),
              AllOf(HasSubstr("insufficient_capacity"), HasSubstr("pool main")));
  EXPECT_THAT(refusal(create(1, "h100")), HasSubstr("a worker is a VM or a whole server"));
  EXPECT_THAT(refusal(create(0)), HasSubstr("at least one worker"));
  EXPECT_THAT(refusal(create(1, "vm", "My_Lab")), HasSubstr("small letters"));
  EXPECT_EQ(cloud.free_gpus(), 8);
  EXPECT_THAT(networks(), Not(HasSubstr("k8s-lab")));
  must(create(1));
  EXPECT_THAT(refusal(create(1)), HasSubstr("name_taken"));
  EXPECT_THAT(refusal(ask("scale", protocol::PoolSize{"main", 5})),
              HasSubstr("insufficient_capacity"));
  EXPECT_EQ(alice.get<Cluster>("/v1/clusters/lab").pools.at(0).size, 1);
  cloud.policy.clusters.programs.clear();
  EXPECT_THAT(refusal(create(1, "vm", "other")), HasSubstr("does not sell Kubernetes clusters"));
}

TEST_P(ClusterOrders, ShrinkByDrainingTheNamedWorkerOrTheNewest) {
  const auto workers = must(create(4)).workers;
  const auto summary = [](const Cluster& cluster) {
    std::string states = std::to_string(cluster.pools.at(0).size);
    for (const auto& worker : cluster.workers)
      states += worker.state == WorkerState::draining ? " leaves" : " stays";
    return states;
  };
  EXPECT_EQ(summary(must(ask("drop", protocol::WorkerDrop{workers[1].name}))),
            "3 stays leaves stays stays");
  EXPECT_THAT(refusal(ask("drop", protocol::WorkerDrop{workers[1].name})), HasSubstr("already"));
  EXPECT_EQ(summary(must(ask("scale", protocol::PoolSize{"main", 2}))),
            "2 stays leaves stays leaves");
  EXPECT_EQ(summary(must(ask("drop", protocol::WorkerDrop{workers[0].name, true}))),
            "2 leaves leaves stays leaves");
}

TEST_P(ClusterOrders, UpgradeOneMinorVersionAtATime) {
  must(create(1));
  const auto upgrade = [&](int minor) {
    return refusal(ask("upgrade", protocol::ClusterVersion{{1, minor}}));
  };
  EXPECT_THAT(upgrade(33), HasSubstr("wait until it is ready"));
  must(as_keeper([](Tx& tx, auto& cluster) -> Result<bool> {
    cluster.state = protocol::ClusterState::ready;
    return tx.update(cluster).has_value();
  }));
  for (const int minor : {31, 32, 34})
    EXPECT_THAT(upgrade(minor), HasSubstr("one minor version at a time; use 1.33"));
  EXPECT_EQ(upgrade(33), "succeeded");
  EXPECT_THAT(upgrade(34), HasSubstr("is upgrading"));
  EXPECT_THAT(refusal(ask("restore", protocol::ClusterRestore())), HasSubstr("no backup yet"));
}

class WorkerSteps : public testing::Test {
 public:
  WorkerSteps() {
    cluster.workers.resize(
        4, {.pool = "main", .state = WorkerState::ready, .version = cluster.version});
  }

  WorkerState step(size_t number, Duration at, Duration up_since = {}) {
    protocol::ClusterWorker& worker = cluster.workers[number];
    worker = control::clusters::next_for({}, cluster, worker, sight, Time(up_since), Time(at));
    return worker.state;
  }

  control::clusters::StoredCluster cluster{.version = {1, 33},
                                           .pools = {{.name = "main", .gpus = Eighths::gpus(8)}}};
  control::clusters::WorkerSight sight{.lease = protocol::LeaseState::active,
                                       .node = {{true, false, Version{1, 33}, 8}}};
};

TEST_F(WorkerSteps, OneThatStaysUnhealthyIsDrainedAndOneThatRecoversIsNot) {
  sight.node->gpus = 7;
  EXPECT_EQ(step(0, 1h), WorkerState::unhealthy);
  EXPECT_EQ(step(1, 1h), WorkerState::unhealthy);
  EXPECT_EQ(step(0, 69min), WorkerState::unhealthy);
  EXPECT_EQ(step(0, 75min, 70min), WorkerState::unhealthy);
  EXPECT_EQ(step(0, 80min, 70min), WorkerState::draining);
  EXPECT_THAT(*cluster.workers[0].detail, HasSubstr("7 of its 8 GPUs are healthy"));
  EXPECT_EQ(step(1, 80min), WorkerState::unhealthy);
  sight.node->gpus = 8;
  EXPECT_EQ(step(1, 81min), WorkerState::ready);
}

TEST_F(WorkerSteps, NoneIsReplacedWhenMostAreUnhealthyUnlessItsLeaseIs) {
  sight.tether_trouble = "its SSH connection has dropped";
  for (size_t number = 0; number < 3; ++number) step(number, 1h);
  EXPECT_EQ(step(0, 5h), WorkerState::unhealthy);
  sight.lease = protocol::LeaseState::impaired;
  EXPECT_EQ(step(0, 5h), WorkerState::draining);
}

TEST_F(WorkerSteps, OneThatNeverJoinsIsGivenUpAndUpgradesTakeTurns) {
  cluster.version = {1, 34};
  EXPECT_EQ(step(0, 1h), WorkerState::upgrading);
  EXPECT_EQ(step(1, 1h), WorkerState::ready);
  cluster.workers[0] = {
      .state = WorkerState::joining, .since = Time(1h), .version = cluster.version};
  EXPECT_EQ(step(1, 1h), WorkerState::ready);
  EXPECT_EQ(step(0, 69min), WorkerState::joining);
  EXPECT_EQ(step(0, 70min), WorkerState::draining);
  EXPECT_EQ(step(1, 70min), WorkerState::ready);
  cluster.workers[0].pool = "gone";
  cluster.workers[0].state = WorkerState::ready;
  cluster.pools[0].size = 4;
  EXPECT_EQ(step(1, 80min), WorkerState::ready);
  cluster.workers[0].pool = "main";
  EXPECT_EQ(step(1, 90min), WorkerState::upgrading);
}

TEST_F(WorkerSteps, AStoppedOneIsKeptAndHasItsFullTimeToJoinAgain) {
  sight = {.lease = protocol::LeaseState::stopped};
  EXPECT_EQ(step(0, 1h), WorkerState::stopped);
  EXPECT_EQ(step(0, 9h), WorkerState::stopped);
  sight.lease = protocol::LeaseState::active;
  EXPECT_EQ(step(0, 10h), WorkerState::starting);
  EXPECT_EQ(step(0, 10h), WorkerState::joining);
  EXPECT_EQ(step(0, 10h + 9min), WorkerState::joining);
}

}  // namespace
}  // namespace sublet
