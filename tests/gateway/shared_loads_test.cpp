#include "gateway/shared_loads.hpp"

#include "support/results.hpp"

namespace sublet {
namespace {

TEST(SharedLoads, AreSummedOnceForEachGatewayUntilTheyAreStale) {
  SystemRandom random;
  const auto model = ModelId::make({}, random), idle = ModelId::make({}, random);
  const auto replica = LeaseId::make({}, random);
  const control::inference::Loads own{{model, {1, 5ms, {{replica, {true, 1}}}}}, {idle, {}}};
  gateway::HeardLoads heard;
  for (const auto& [gateway, at] : {std::pair{"b", 0s}, {"b", 1s}, {"c", 2s}}) {
    const auto topics =
        gateway::topics_of(gateway, {{model, {10, 2s, {{replica, {false, 4}}}}}, {idle, {}}});
    ASSERT_THAT(topics, SizeIs(1));
    heard.hear(topics.front(), at);
  }
  const auto summed_at = [&](Duration now) {
    control::inference::Loads all = own;
    heard.add_to(all, now);
    return all.at(model);
  };
  const control::inference::Load all = summed_at(3s);
  EXPECT_EQ(all.peak, 21);
  EXPECT_EQ(all.waited, 2s);
  EXPECT_EQ(all.replicas.at(replica).in_flight, 9);
  EXPECT_TRUE(all.replicas.at(replica).is_ready);
  EXPECT_EQ(summed_at(5s).peak, 11);
  EXPECT_EQ(summed_at(6s).peak, 1);
}

TEST(SharedLoads, OfAGatewayWhoseQueueIsFullAreHeard) {
  SystemRandom random;
  const auto model = ModelId::make({}, random);
  gateway::HeardLoads heard;
  heard.hear(gateway::topics_of("b", {{model, {300, Duration::max()}}}).at(0), 0s);
  control::inference::Loads all{{model, {}}};
  heard.add_to(all, 1s);
  EXPECT_EQ(all.at(model).peak, 300);
  EXPECT_GT(all.at(model).waited, 24h);
}

}  // namespace
}  // namespace sublet
