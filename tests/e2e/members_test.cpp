// Multi-node leases, notices and reservations on real pods, with real packets between two nodes.
#include "e2e/demo.hpp"

namespace sublet {
namespace {

using protocol::Lease;
using protocol::LeaseState;
using testing::HasSubstr;

TEST(Members, ReachEachOtherAndNobodyElseDoes) {
  Demo demo({"--nodes", "2"});
  const Lease lease =
      demo.launch("train", "--gpus 4 --nodes 2 -- sh -c 'ssh train-1 hostname; sleep 600'");
  const std::string first = lease.private_ip->text(),
                    second = lease.members.at(1).private_ip->text();
  EXPECT_EQ(demo.alice.inside("train", "cat $HOSTFILE"), "train slots=4\ntrain-1 slots=4");
  EXPECT_EQ(
      demo.alice.inside(
          "train-1", "ssh train 'echo $NODE_RANK $PET_NNODES $MASTER_ADDR; nvidia-smi -L | wc -l'"),
      "0 2 " + first + "\n4");
  eventually([&] { return demo.alice.run("sublet logs train") == "train-1"; },
             "the command's own login");
  // Full-sized packets, on a port that nobody published.
  EXPECT_EQ(
      demo.alice.inside("train", R"(head -c 3000000 /dev/urandom >sent; scp -q sent train-1:/tmp/got
      ssh train-1 'httpd -p 29500 -h /tmp'; wget -qO- train-1:29500/got | cmp - sent && echo same)"),
      "same");
  EXPECT_THAT(demo.alice.run("sublet topology train"),
              testing::AllOf(HasSubstr("spine-1 > leaf-1"), HasSubstr("NV18")));

  demo.bob.launch(fmt::format("--image {} --name other --gpus 2 --nodes 2", demo.file().image));
  const auto reaches = [](const std::string& address) {
    return fmt::format("nc -w 2 {} 22 </dev/null | head -c 3; true", address);
  };
  EXPECT_EQ(demo.bob.inside("other", reaches("other-1")), "SSH");
  for (const std::string& address : {first, second})
    EXPECT_EQ(demo.bob.inside("other", reaches(address)), "");

  demo.kill("agent");
  demo.bob.run("sublet rm other");
  EXPECT_EQ(demo.alice.inside("train", reaches(second)), "SSH");
  demo.alice.run("sublet stop train && sublet start train");
  EXPECT_EQ(demo.alice.inside("train-1", "ssh train hostname"), "train");
  demo.alice.run("sublet rm train");
  EXPECT_EQ(demo.free_gpus(), 16);
  eventually([&] { return demo.traces_of_pods().empty(); }, "a clean node");
}

TEST(Members, AreNotBilledWhileTheLinkBetweenThemDropsEverything) {
  Demo demo({"--nodes", "2"});
  demo.in_node_network(
      "nft 'add table ip cut; add chain ip cut in { type filter hook input priority -20; }; add "
      "rule ip cut in iifname fabric drop'");
  demo.alice.run(
      fmt::format("sublet launch --image {} --name train --nodes 2 --no-wait", demo.file().image));
  eventually([&] { return demo.alice.lease("train").progress == "Waiting for train-1 to answer"; },
             "the check between the members");
  EXPECT_EQ(demo.alice.lease("train").billed_seconds, 0);
  EXPECT_EQ(
      sh("cat /run/sublet[0-9a-z]*/pods/*/files/.ssh/authorized_keys | cut -d' ' -f1 | sort -u"),
      "ecdsa-sha2-nistp256");
  demo.in_node_network("nft delete table ip cut");
  demo.alice.await_state("train", LeaseState::active);
}

TEST(Interruptible, ReadsItsNoticeInThePodAndMakesWayForAReservation) {
  Scratch scratch;
  Demo demo({"--settings",
             scratch.write("more.toml", "placement = { notice = '3s', turnaround = '1s' }")});
  demo.launch("cheap",
              "--gpus 8 --interruptible -- sh -c 'until cat /.sublet/pod/interruption.json "
              "2>/dev/null; do sleep 0.2; done; sleep 600'");
  demo.bob.run(fmt::format("sublet launch --image {} --name booked --gpus 8 --start +6s --for 1h",
                           demo.file().image));
  EXPECT_THAT(demo.admin.run("sublet admin calendar"), HasSubstr("booked"));
  demo.bob.await_state("booked", LeaseState::active);
  EXPECT_EQ(demo.alice.lease("cheap").state, LeaseState::ended);
  EXPECT_THAT(demo.alice.run("sublet logs cheap"), HasSubstr(R"("cause":"reclaimed")"));
  EXPECT_THAT(demo.alice.run("sublet quote --gpus 2 --for 2h"), HasSubstr("Or start at"));
}

TEST(PlanPack, GivesAPlacementOrNullForEachRequest) {
  const User user;
  user.home.write(
      "nodes.csv",
      "sn,cpu_milli,memory_mib,gpu,model\nsmall,8000,1000,1,T4\nlarge,8000,1000,2,A10\n");
  user.home.write("pods.csv",
                  "name,cpu_milli,memory_mib,num_gpu,gpu_milli,gpu_spec\na,1,1,2,1000,\nb,1,1,1,"
                  "600,A10\nc,1,1,1,600,\nd,1,1,0,0,A10\n");
  EXPECT_EQ(
      user.run(
          "sublet plan pack --nodes ~/nodes.csv --requests ~/pods.csv --json | jq -c .placements"),
      R"([{"node":"large","gpus":[0,1]},null,{"node":"small","gpus":[0]},{"node":"large","gpus":[]}])");
  EXPECT_THAT(user.fail("sublet plan pack --nodes ~/pods.csv --requests ~/pods.csv"),
              testing::StartsWith("2: "));
}

}  // namespace
}  // namespace sublet
