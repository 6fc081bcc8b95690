#include "scheduling/fleet.hpp"

namespace sublet {
namespace {

using protocol::Constraint;
using protocol::LeaseState;
using protocol::Term;
using namespace testing;

class Members : public FleetTest {};
ON_BOTH_DATABASES(Members);

TEST_P(Members, GetAllTheirNodesOrNone) {
  cloud.launch(bob, order(1));
  EXPECT_THAT(refusal(cloud.place(alice, order(8, 3))),
              AllOf(HasSubstr("409 insufficient_capacity"), HasSubstr("take 2 nodes"),
                    HasSubstr("take 7 GPUs on each node")));
  EXPECT_EQ(cloud.free_gpus(), 23);
  const protocol::Lease lease = cloud.lease(cloud.launch(alice, order(8, 2)));
  EXPECT_THAT(lease.gpus, SizeIs(16));
  EXPECT_THAT(lease.members, SizeIs(2));
  EXPECT_EQ(lease.price_per_hour, money("38.40"));
  EXPECT_THAT(alice.get<protocol::Page<protocol::Lease>>("/v1/leases").items, SizeIs(1));
  end(alice, lease.members[1].id);
  EXPECT_EQ(cloud.state(lease.id), LeaseState::ended);
  EXPECT_EQ(cloud.free_gpus(), 23);
}

TEST_P(Members, AreToldTheirRanksAndEachOther) {
  protocol::LeaseOrder asked = order(4, 2);
  asked.name = "train";
  asked.env = {{"MASTER_PORT", "1234"}};
  cloud.policy.placement.member_env = {{"NCCL_DEBUG", "WARN"}};
  const protocol::Lease lease = cloud.lease(cloud.launch(alice, asked));
  const protocol::PodOrder pod = *node_of(lease.members[1].node).desired.workloads.at(0).pod;
  EXPECT_EQ(pod.name, "train-1");
  EXPECT_THAT(pod.members, SizeIs(2));
  EXPECT_THAT(pod.env, IsSupersetOf({Pair("MASTER_ADDR", lease.private_ip->text()),
                                     Pair("PET_NODE_RANK", std::string("1")),
                                     Pair("PET_NPROC_PER_NODE", std::string("4")),
                                     Pair("PET_MASTER_PORT", std::string("1234")),
                                     Pair("WORLD_SIZE", std::string("8")),
                                     Pair("NCCL_DEBUG", std::string("WARN"))}));
  EXPECT_EQ(pod.member_key, node_of(lease.node).desired.workloads.at(0).pod->member_key);
  asked.name = "train-1";
  EXPECT_THAT(refusal(cloud.place(alice, asked)), HasSubstr("name_taken"));
}

TEST_P(Members, AreNotBilledUntilTheLastHasPassedItsChecks) {
  third.stuck_at = protocol::Phase::checking;
  const LeaseId lease = placed(alice, order(8, 3));
  cloud.run_for(10min);
  EXPECT_EQ(cloud.state(lease), LeaseState::verifying);
  EXPECT_EQ(cloud.available(alice), money("100000"));
  third.stuck_at.reset();
  cloud.settle();
  cloud.run_for(5min);
  EXPECT_EQ(must(cloud.invoice(alice)).total, money("4.80"));
}

TEST_P(Members, AllFailWhenOneCannotStartOrCannotReachTheOthers) {
  third.fails_at = {protocol::Phase::pulling, {"image_too_large", "no room for it"}};
  EXPECT_EQ(cloud.lease(placed(alice, order(8, 3))).failure->code, "image_too_large");
  third.fails_at.reset();
  third.stuck_at = protocol::Phase::checking;
  const LeaseId lease = placed(alice, order(8, 3));
  cloud.run_until(began + 16min, 1min);
  third.stuck_at.reset();
  cloud.settle();
  EXPECT_EQ(cloud.lease(lease).failure->code, "members_unreachable");
  EXPECT_EQ(cloud.free_gpus(), 24);
  EXPECT_EQ(cloud.available(alice), money("100000"));
}

TEST_P(Members, AreAllUnbilledWhileOneHasAFault) {
  const LeaseId lease = cloud.launch(alice, order(8, 3));
  cloud.run_for(1min);
  third.network_up = false;
  cloud.settle();
  cloud.run_for(5min);
  EXPECT_EQ(cloud.state(lease), LeaseState::impaired);
  third.network_up = true;
  cloud.settle();
  cloud.run_for(1min);
  for (const protocol::LeaseMember& member : cloud.lease(lease).members) {
    EXPECT_EQ(member.state, LeaseState::active);
    EXPECT_EQ(cloud.lease(member.id).billed_seconds, 120);
  }
}

TEST_P(Members, StopTogetherAndStartAgainOnlyIfAllHaveRoom) {
  const LeaseId lease = cloud.launch(alice, order(8, 3));
  must(cloud.ask(alice, cloud.lease(lease).members[2].id, "stop"));
  cloud.settle();
  EXPECT_EQ(cloud.free_gpus(), 24);
  const LeaseId other = cloud.launch(bob);
  EXPECT_THAT(refusal(cloud.ask(alice, lease, "start")),
              HasSubstr("only on the node that has its disk"));
  EXPECT_EQ(cloud.free_gpus(), 23);
  end(bob, other);
  must(cloud.ask(alice, lease, "start"));
  cloud.settle();
  EXPECT_THAT(cloud.lease(lease).members,
              Each(Field(&protocol::LeaseMember::state, LeaseState::active)));
}

TEST_P(Members, ShareOneTerm) {
  const LeaseId lease = cloud.launch(alice, on_term(Term::days_3, order(1, 2)));
  EXPECT_EQ(must(alice.send<protocol::Lease>("POST", fmt::format("/v1/leases/{}/extend", lease),
                                             protocol::Extension()))
                .rental->held,
            money("576"));
  cloud.run_until(began + 7 * 24h);
  EXPECT_EQ(cloud.free_gpus(), 24);
  EXPECT_EQ(must(cloud.invoice(alice)).total, money("576"));
}

TEST_P(Members, ThatAreStoppedInATermAreNotBilledWhileOneCouldNotStart) {
  const LeaseId lease = cloud.launch(alice, on_term(Term::days_3, order(1, 3)));
  must(cloud.ask(alice, lease, "stop"));
  set("POST", "nodes/gpu-3/drain", R"({"notice": "0s"})");
  run_to(5h);
  EXPECT_EQ(must(cloud.invoice(alice)).total, money("0"));
  set("PATCH", "nodes/gpu-3", R"({"cordoned": false})");
  run_to(6h);
  EXPECT_EQ(must(cloud.invoice(alice)).total, money("6"));
}

TEST_P(Members, AllEndWhenOneOfTheirNodesIsRemoved) {
  const LeaseId lease = cloud.launch(alice, order(8, 3));
  third.powered = false;
  set("DELETE", "nodes/gpu-3?force=true");
  cloud.settle();
  EXPECT_EQ(cloud.state(lease), LeaseState::ended);
  EXPECT_EQ(cloud.free_gpus(), 16);
}

TEST_P(Members, CountWhollyAgainstQuotaAndCredit) {
  const Party carol = cloud.add_tenant("carol", "9.59");
  EXPECT_THAT(refusal(cloud.place(carol, order(8, 2))), HasSubstr("need 9.60 USD"));
  set("PATCH", "organisations/alice/quota", R"({"gpus": 15})");
  EXPECT_THAT(refusal(cloud.place(alice, order(8, 2))),
              HasSubstr("may hold 15 GPUs and holds 0, and this needs 16"));
}

TEST_P(Members, ShowWhereTheyLieAndAreRefusedATopologyThatCannotExist) {
  set("PATCH", "nodes/gpu-1", R"({"block": "a", "switches": ["spine", "leaf-1"]})");
  set("PATCH", "nodes/gpu-3", R"({"block": "a", "switches": ["spine", "leaf-2"]})");
  protocol::LeaseOrder asked = waiting(order(8, 2));
  asked.within = protocol::Closeness::switch_;
  const protocol::Shortage why = shortage(alice, asked);
  EXPECT_EQ(why.constraint, Constraint::topology);
  EXPECT_FALSE(why.can_wait);
  asked.within = why.alternatives.at(0).order.within;
  const auto members = cloud.lease(cloud.launch(alice, asked)).members;
  EXPECT_THAT(members.at(1).topology->location.switches, ElementsAre("spine", "leaf-2"));
  EXPECT_THAT(members[0].topology->numa_nodes, ElementsAre(0, 0, 0, 0, 1, 1, 1, 1));
}

}  // namespace
}  // namespace sublet
