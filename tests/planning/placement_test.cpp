#include "planning/placement.hpp"

#include "planning/rating.hpp"
#include "support/scratch.hpp"

namespace sublet {
namespace {

// GPUs 0 to 3 are on one NUMA node, and 4 to 7 on the other.
planning::NodeRoom node_with(const std::vector<int>& free) {
  SystemRandom random;
  planning::NodeRoom room{
      NodeId::make(Time(), random), {12, 4}, 8, {}, 1000 * kGiB, 100 * kGiB, 100, 100};
  for (const int index : free) room.free_gpus.push_back({std::to_string(index), index / 4, index});
  return room;
}

std::vector<std::string> gpus_for(const std::vector<int>& free, int wanted) {
  return must(planning::place(std::vector{node_with(free)}, {.gpus = Eighths::gpus(wanted)})).gpus;
}

TEST(Placement, TakesTheTightestNodeThatFits) {
  const std::vector nodes{node_with({0, 1, 2, 3, 4, 5, 6, 7}), node_with({0}),
                          node_with({1, 2, 3})};
  const planning::Plan plan = must(planning::place(nodes, {.gpus = Eighths::gpus(2)}));
  EXPECT_EQ(plan.node, nodes[2].node);
  EXPECT_EQ(plan.disk_bytes, 200 * kGiB);
}

TEST(Placement, KeepsALeaseOnOneNumaNodeWhereItCan) {
  EXPECT_THAT(gpus_for({0, 1, 2, 3, 6, 7}, 2), ElementsAre("6", "7"));
  EXPECT_THAT(gpus_for({0, 4, 5, 6}, 2), ElementsAre("4", "5"));
  EXPECT_THAT(gpus_for({0, 1, 5, 6, 7}, 4), ElementsAre("5", "6", "7", "0"));
}

TEST(Placement, NamesWhatStoppedTheNodeThatCameClosest) {
  std::vector nodes{node_with({0, 1}), node_with({})};
  const auto why = [&](const planning::Demand& demand) {
    return refusal(planning::place(nodes, demand));
  };
  EXPECT_THAT(why({.gpus = Eighths::gpus(3)}),
              AllOf(HasSubstr("insufficient_capacity"), HasSubstr("most free on one node is 2")));
  EXPECT_THAT(why({.gpus = Eighths::gpus(16)}), HasSubstr("the largest node has 8"));
  EXPECT_THAT(why({.disk_bytes = 1001 * kGiB}), HasSubstr("disk"));
  EXPECT_THAT(why({.ports = 101}), HasSubstr("ports"));
  EXPECT_THAT(why({.min_cuda = Version{12, 10}}),
              AllOf(HasSubstr("cuda_too_old"), HasSubstr("supports 12.4")));
  nodes.clear();
  EXPECT_THAT(why({}), HasSubstr("no node"));
}

TEST(Rating, ChargesByTheSecondAndSurvivesItsBounds) {
  EXPECT_EQ(planning::charge(money("2.40"), Eighths::gpus(2), 90), money("0.12"));
  EXPECT_EQ(planning::charge(money("2.40"), Eighths{1}, 1), money("0.000083333333"));
  EXPECT_EQ(planning::charge(planning::highest_price(), planning::kMostGpus, planning::kMostSeconds)
                .text(0),
            "8784000000000000000");
}

}  // namespace
}  // namespace sublet
