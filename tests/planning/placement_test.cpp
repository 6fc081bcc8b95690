#include "planning/placement.hpp"

#include <random>

#include "planning/gpu_models.hpp"
#include "planning/rating.hpp"
#include "planning/shortage.hpp"
#include "planning/topology.hpp"
#include "support/scratch.hpp"

namespace sublet {
namespace {

using planning::Demand;
using planning::Room;
using protocol::Closeness;
using protocol::Isolation;

template <class I>
I id_of(int number) {
  static std::map<int, I> made;
  SystemRandom random;
  return made.try_emplace(number, I::make(Time(Duration(number)), random)).first->second;
}

Room room_with(int free, protocol::Location location = {}) {
  static int count = 0;
  Room room{.node = id_of<NodeId>(count++),
            .location = std::move(location),
            .cuda = {12, 4},
            .kinds = {{"NVIDIA H100", {Isolation::dedicated, Isolation::cooperative}}},
            .cards = std::vector<planning::Card>(8),
            .disk_bytes = 3200 * kGiB,
            .free_ports = 100,
            .free_addresses = 100};
  for (int card = free; card < 8; ++card) room.cards[card].holders = {{.eighths = 8}};
  return room;
}

Demand demand(int gpus, int nodes = 1) {
  return {.gpu_model = "H100", .gpus = Eighths::gpus(gpus), .nodes = nodes};
}

// The places in `rooms` of the nodes that it gets.
std::vector<int64_t> nodes_for(const std::vector<Room>& rooms, const Demand& demand,
                               const std::vector<Demand>& seen = {}) {
  planning::Packer packer(&planning::is_model);
  for (const Demand& each : seen) packer.learn(request_of(each));
  packer.learn(request_of(demand));
  std::vector<int64_t> chosen;
  for (const planning::Opening& opening : place(rooms, demand, packer))
    chosen.push_back(opening.room - rooms.data());
  return chosen;
}

TEST(Placement, TakesTheTightestNodeWhenNothingElseMatters) {
  EXPECT_THAT(nodes_for({room_with(8), room_with(1), room_with(3)}, demand(2)), ElementsAre(2));
}

TEST(Placement, LeavesWhatTheOrdersSeenSoFarCanUse) {
  const std::vector rooms{room_with(4), room_with(5)};
  EXPECT_THAT(nodes_for(rooms, demand(1)), ElementsAre(0));
  EXPECT_THAT(nodes_for(rooms, demand(1), std::vector(20, demand(4))), ElementsAre(1));
}

TEST(Placement, KeepsNewDriversForTheOrdersThatNeedThem) {
  std::vector rooms{room_with(2), room_with(3)};
  rooms[0].cuda = {13, 0};
  Demand choosy = demand(1);
  choosy.min_cuda = {13, 0};
  EXPECT_THAT(nodes_for(rooms, demand(1), std::vector(20, choosy)), ElementsAre(1));
}

TEST(Placement, DoesNotStrandGpusForWantOfDisk) {
  std::vector rooms{room_with(4), room_with(5)};
  rooms[0].disks = {{2200 * kGiB}};
  Demand usual = demand(1), hungry = demand(1);
  usual.disk_bytes = 250 * kGiB;
  hungry.disk_bytes = 900 * kGiB;
  EXPECT_THAT(nodes_for(rooms, hungry, std::vector(20, usual)), ElementsAre(1));
}

TEST(Placement, TakesTheTightestAndSmallestDomainThatHasEnoughNodes) {
  const auto at = [](const char* block, const char* leaf) {
    return room_with(8, {"r", block, {"spine", leaf}});
  };
  std::vector rooms{at("a", "1"), at("a", "1"), at("a", "1"), at("a", "2"),
                    at("b", "3"), at("b", "3"), at("c", "4")};
  EXPECT_THAT(nodes_for(rooms, demand(8, 2)), ElementsAre(4, 5));
  EXPECT_THAT(nodes_for(rooms, demand(8, 4)), ElementsAre(0, 1, 2, 3));
  EXPECT_THAT(nodes_for(rooms, demand(8, 5)), ElementsAre(0, 1, 2, 4, 5));
  rooms[3].location.nvlink_domain = rooms[6].location.nvlink_domain = "rack";
  EXPECT_THAT(nodes_for(rooms, demand(8, 2)), ElementsAre(3, 6));
  Demand close = demand(8, 5);
  close.within = Closeness::block;
  EXPECT_THAT(nodes_for(rooms, close), testing::IsEmpty());
  EXPECT_THAT(shortage_of(rooms, close)->detail, HasSubstr("the most that any has is 4"));
}

TEST(Placement, NamesWhatStoppedTheNodesThatCameClosest) {
  std::vector rooms{room_with(2), room_with(0)};
  const auto why = [&](
                       Demand asked, const std::function<void(Demand&)>& change = [](Demand&) {}) {
    change(asked);
    const auto shortage = shortage_of(rooms, asked).value();
    return fmt::format("{} {}: {}", name_of(shortage.constraint), shortage.can_wait,
                       shortage.detail);
  };
  EXPECT_THAT(why(demand(3)),
              AllOf(HasSubstr("gpus true"), HasSubstr("most free on one node is 2")));
  EXPECT_THAT(why(demand(16)), AllOf(HasSubstr("size false"), HasSubstr("the largest node has 8")));
  EXPECT_THAT(why(demand(1, 2)), HasSubstr("gpus true"));
  EXPECT_THAT(why(demand(1, 3)), HasSubstr("nodes false"));
  EXPECT_THAT(why(demand(1), [](Demand& it) { it.disk_bytes = 3201 * kGiB; }), HasSubstr("disk"));
  EXPECT_THAT(why(demand(1), [](Demand& it) { it.ports = 101; }), HasSubstr("ports"));
  EXPECT_THAT(why(demand(1), [](Demand& it) { it.region = "moon"; }),
              HasSubstr("they are in default"));
  EXPECT_THAT(why(demand(1), [](Demand& it) { it.min_cuda = {12, 10}; }),
              HasSubstr("supports 12.4"));
  rooms.clear();
  EXPECT_THAT(why(demand(1)), HasSubstr("no node"));
}

// Against every subset of the leases.
TEST(Eviction, TakesTheFewestLeasesOnRandomNodes) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed,cert-*): repeatable.
  for (int round = 0; round < 300; ++round) {
    Room room = room_with(8);
    int leases = 0;
    for (int card = 0; card < 8 && leases < 9;) {
      const bool is_shared = random() % 3 == 0;
      const int cards = is_shared ? 1 : std::min(1 + static_cast<int>(random() % 3), 8 - card);
      for (int64_t left = 8, eighths = 0; left > 0 && leases < 11; left -= eighths) {
        eighths = is_shared ? 1 + static_cast<int64_t>(random() % left) : 8;
        planning::Holder holder{
            .eighths = eighths,
            .isolation = is_shared ? Isolation::cooperative : Isolation::dedicated,
            .loss = eighths * cards};
        if (random() % 5 != 0) holder.yields = id_of<LeaseId>(leases++);
        for (int each = 0; each < cards; ++each) room.cards[card + each].holders.push_back(holder);
      }
      card += cards;
    }
    Demand asked = demand(1 + static_cast<int>(random() % 6));
    if (random() % 3 == 0)
      asked = {.gpu_model = "H100",
               .isolation = Isolation::cooperative,
               .gpus = {1 + static_cast<int64_t>(random() % 7)}};
    size_t fewest = SIZE_MAX;
    for (unsigned picked = 0; picked < 1U << leases; ++picked) {
      planning::Victims victims;
      for (int lease = 0; lease < leases && static_cast<size_t>(std::popcount(picked)) < fewest;
           ++lease) {
        if ((picked >> lease & 1) != 0) victims[id_of<LeaseId>(lease)] = 1;
      }
      if (victims.size() == static_cast<size_t>(std::popcount(picked)) &&
          !obstacle(without(room, victims), asked))
        fewest = std::min(fewest, victims.size());
    }
    asked.may_evict = true;
    ASSERT_EQ(obstacle(room, asked).has_value(), fewest == SIZE_MAX) << round;
    if (fewest != SIZE_MAX) EXPECT_EQ(fewest_victims(room, asked).size(), fewest) << round;
  }
}

// GPUs 0 to 3 are on one NUMA node, and 4 to 7 on the other. `link` gives the path between two.
std::vector<int> gpus_for(const std::vector<int>& free, int wanted,
                          const std::function<std::string(int, int)>& link) {
  std::vector<protocol::GpuFacts> gpus(8);
  for (int index = 0; index < 8; ++index) {
    gpus[index] = {.index = index, .numa_node = index / 4};
    for (int other = 0; other < 8; ++other) gpus[index].links.push_back(link(index, other));
  }
  std::vector<const protocol::GpuFacts*> candidates(free.size());
  std::ranges::transform(free, candidates.begin(), [&](int index) { return &gpus[index]; });
  std::vector<int> chosen;
  for (const size_t place : planning::closest_gpus(candidates, wanted))
    chosen.push_back(free[place]);
  return chosen;
}

TEST(Topology, PrefersNvLinkThenPcieThenNuma) {
  const auto switched = [](int, int) { return "NV18"; };
  EXPECT_THAT(gpus_for({0, 1, 2, 3, 6, 7}, 2, switched), ElementsAre(6, 7));
  EXPECT_THAT(gpus_for({0, 4, 5, 6}, 1, switched), ElementsAre(0));
  EXPECT_THAT(gpus_for({0, 1, 5, 6, 7}, 4, switched), ElementsAre(0, 5, 6, 7));
  const auto bridged = [](int one, int other) {
    return one + other == 7 && one * other == 12 ? "NV4"
           : one / 2 == other / 2                ? "PIX"
           : one / 4 == other / 4                ? "NODE"
                                                 : "SYS";
  };
  EXPECT_THAT(gpus_for({0, 1, 3, 4}, 2, bridged), ElementsAre(3, 4));
  EXPECT_THAT(gpus_for({0, 2, 3, 5}, 2, bridged), ElementsAre(2, 3));
  EXPECT_THAT(gpus_for({0, 5, 6}, 2, bridged), ElementsAre(5, 6));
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
