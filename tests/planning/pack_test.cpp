#include "planning/pack.hpp"

#include <random>

#include "support/results.hpp"

namespace sublet {
namespace {

using planning::Request;
using planning::Space;
using testing::AllOf;
using testing::HasSubstr;

bool fits(const Space& node, const Request& request) {
  return node.host.cpu_millis >= request.host.cpu_millis &&
         node.host.memory_bytes >= request.host.memory_bytes && node.cuda >= request.min_cuda &&
         (request.models.empty() || request.models[0] == node.model) &&
         std::ranges::count_if(node.cards, [&](int free) { return free >= request.millis; }) >=
             request.cards;
}

TEST(Pack, PlacesEachRequestThatFitsAndNeverOverfills) {
  std::mt19937 random(7);  // NOLINT(bugprone-random-generator-seed,cert-*): repeatable.
  const auto below = [&](int most) { return static_cast<int>(random() % most); };
  std::vector<Space> nodes(40);
  for (Space& node : nodes)
    node = {std::vector(below(9), 1000),
            {int64_t{8000} * (1 + below(12)), kGiB * (16 + below(400))},
            below(2) == 0 ? "a" : "b",
            {12, below(3)}};
  planning::Pack pack(nodes);
  int placed = 0;
  for (int count = 0; count < 600; ++count) {
    const int cards = std::array{0, 1, 1, 1, 1, 2, 4}[below(7)];
    Request request{cards,
                    cards == 0                   ? 0
                    : cards == 1 && below(3) > 0 ? 1 + below(999)
                                                 : 1000,
                    {int64_t{500} * below(16), kGiB * below(32)},
                    {},
                    {12, below(4) / 2}};
    if (below(5) == 0) request.models = {"a"};
    const auto packed = pack.place(request);
    ASSERT_EQ(packed.has_value(),
              std::ranges::any_of(nodes, [&](const Space& node) { return fits(node, request); }));
    if (!packed) continue;
    ++placed;
    Space& node = nodes[packed->node];
    ASSERT_TRUE(fits(node, request));
    ASSERT_EQ(std::set(packed->cards.begin(), packed->cards.end()).size(), cards);
    node.host.cpu_millis -= request.host.cpu_millis;
    node.host.memory_bytes -= request.host.memory_bytes;
    for (const int card : packed->cards) ASSERT_GE(node.cards.at(card) -= request.millis, 0);
  }
  EXPECT_THAT(placed, AllOf(testing::Gt(100), testing::Lt(500)));
}

TEST(Pack, LearnsWhichFractionsPairUp) {
  planning::Pack pack({{std::vector(20, 1000)}});
  for (int pair = 0; pair < 20; ++pair)
    ASSERT_TRUE(pack.place({.millis = 300}) && pack.place({.millis = 700})) << pair;
  EXPECT_FALSE(pack.place({.millis = 1}));
}

TEST(Pack, ReadsFilesByTheirHeadingsAndNamesEachWrongRow) {
  const auto requests = must(planning::read_requests(
      "GPU_Spec;Num_GPU;Memory_MiB;CPU_Milli\r\nT4 | v100;2;1024;500\r\n", {}));
  EXPECT_EQ(requests.at(0).request, (Request{2, 1000, {500, kGiB}, {"t4", "v100"}}));
  EXPECT_THAT(
      refusal(planning::read_requests(
          "cpu_milli,memory_mib,num_gpu,gpu_milli\n-1,1,1,1000\n1,1,2,500\n1,1,1,1001\n1,1,0,5\n",
          {})),
      AllOf(HasSubstr("row 2, column cpu_milli"), HasSubstr("row 3, column gpu_milli"),
            HasSubstr("row 4, column gpu_milli"), HasSubstr("row 5, column gpu_milli")));
  EXPECT_THAT(refusal(planning::read_nodes("sn,cpu_milli,memory_mib,gpu\na,1,1,1\na,1,1,1\n", {})),
              HasSubstr("row 3, column sn: a is on row 2 too"));
}

}  // namespace
}  // namespace sublet
