// The router against simulated replicas with unlimited caches, and the queue's order.
#include <numeric>
#include <queue>
#include <random>
#include <unordered_set>

#include "gateway/counter.hpp"
#include "gateway/fair_queue.hpp"
#include "gateway/router.hpp"

namespace sublet {
namespace {

class Replicas {
 public:
  size_t send(std::string_view prompt, int64_t now, int64_t takes, uint64_t salt = 1) {
    for (; !ends_.empty() && ends_.top().first <= now; ends_.pop())
      --seats[ends_.top().second].in_flight;
    const size_t chosen = router_.choose(salt, prompt, seats);
    ++seats[chosen].in_flight;
    ends_.emplace(now + takes, chosen);
    return chosen;
  }

  std::vector<gateway::Seat> seats{8, {0, true, true}};

 private:
  using End = std::pair<int64_t, size_t>;
  gateway::PrefixTable table_;
  gateway::Router router_{table_};
  std::priority_queue<End, std::vector<End>, std::greater<>> ends_;
};

double most_over_mean(const std::vector<int64_t>& loads) {
  return static_cast<double>(std::ranges::max(loads) * std::ssize(loads)) /
         static_cast<double>(std::reduce(loads.begin(), loads.end()));
}

struct TracedRequest {
  int64_t timestamp = 0;
  int64_t input_length = 0;
  int64_t output_length = 0;
  std::vector<int64_t> hash_ids;
};
SUBLET_RECORD(TracedRequest, timestamp, input_length, output_length, hash_ids)

// The trace has an id for each 512 tokens of a prompt. Here a token is four bytes of text.
TEST(Routing, ReusesAThirdOfTheMooncakeTraceWithEvenLoad) {
  const char* datasets = std::getenv("SUBLET_DATASETS");
  if (datasets == nullptr) GTEST_SKIP() << "SUBLET_DATASETS is not set";
  const std::string lines =
      must(host::read_file(host::Path(datasets) / "inference/conversation_trace.jsonl"));
  std::vector<TracedRequest> trace;
  for (const std::string_view line : text::split(text::trim(lines), '\n'))
    trace.push_back(must(json::parse<TracedRequest>(line)));
  for (const int64_t millis_a_token : {0, 10, 30, 50, 100}) {
    Replicas replicas;
    std::vector<std::unordered_set<int64_t>> caches(8);
    std::vector<int64_t> requests(8), tokens(8);
    int64_t reused = 0, all = 0;
    for (const TracedRequest& request : trace) {
      std::string prompt;
      for (const int64_t id : request.hash_ids)
        prompt.append(std::to_string(id)).resize((prompt.size() + 2047) / 2048 * 2048, '.');
      prompt.resize(4 * request.input_length);
      const size_t chosen =
          replicas.send(prompt, request.timestamp,
                        millis_a_token * (request.output_length + (request.input_length / 300)));
      const auto missed = std::ranges::find_if(
          request.hash_ids, [&](int64_t id) { return !caches[chosen].contains(id); });
      reused += std::min<int64_t>(512 * (missed - request.hash_ids.begin()), request.input_length);
      caches[chosen].insert(missed, request.hash_ids.end());
      all += request.input_length;
      ++requests[chosen];
      tokens[chosen] += request.input_length;
    }
    const double share = static_cast<double>(reused) / static_cast<double>(all);
    fmt::print(
        "At {} ms a token: {:.1f}% reused; the busiest has {:.2f} of the mean requests and {:.2f} "
        "of the tokens\n",
        millis_a_token, 100 * share, most_over_mean(requests), most_over_mean(tokens));
    EXPECT_EQ(all, 144'793'823);
    EXPECT_GE(share, 0.33);
    EXPECT_LE(std::max(most_over_mean(requests), most_over_mean(tokens)), 1.25);
  }
}

TEST(Routing, KeepsWhatIsInFlightWithinBoundsWhenHalfShareOneLongPrefix) {
  Replicas replicas;
  std::mt19937 random(7);  // NOLINT(bugprone-random-generator-seed, cert-msc32-c, cert-msc51-cpp)
  const std::string shared(30'000, 's');
  double worst = 0;
  for (int64_t now = 0; now < 20'000; ++now) {
    const std::string own = std::to_string(now) + std::string(2000, '.');
    replicas.send(now % 2 == 0 ? shared + own : own, now,
                  100 + static_cast<int64_t>(random() % 300));
    std::vector<int64_t> loads;
    loads.reserve(replicas.seats.size());
    for (const gateway::Seat& seat : replicas.seats) loads.push_back(seat.in_flight);
    if (now >= 100) worst = std::max(worst, most_over_mean(loads));
  }
  fmt::print("The busiest replica had at most {:.2f} of the mean in flight\n", worst);
  EXPECT_LE(worst, 1.25);
}

TEST(Routing, FollowsAPrefixForItsOwnTenantOnly) {
  Replicas replicas;
  const std::string opening(4000, 'a');
  const size_t first = replicas.send(opening, 0, 1);
  for (int64_t now = 1; now < 40; ++now) replicas.send(std::to_string(now) + opening, now, 1);
  EXPECT_EQ(replicas.send(opening + "and more", 50, 100), first);
  EXPECT_NE(replicas.send(opening + "and more", 51, 100, 2), first);
  replicas.seats[first].has_room = false;
  EXPECT_NE(replicas.send(opening, 52, 1), first);
}

TEST(FairQueue, GivesOrganisationsTurnsAndTiersTheirWeights) {
  using protocol::Tier;
  SystemRandom random;
  const OrgId greedy = OrgId::make({}, random), modest = OrgId::make(Time(1h), random);
  std::string names = "gmpfb";
  gateway::FairQueue<char> queue;
  const auto take = [&](int count) {
    std::string taken;
    while (count-- > 0) taken += *queue.pop();
    return taken;
  };
  queue.push(Tier::batch, modest, &names[4]);
  for (int count = 0; count < 10; ++count) queue.push(Tier::standard, greedy, names.data());
  for (int count = 0; count < 2; ++count) queue.push(Tier::standard, modest, &names[1]);
  EXPECT_EQ(queue.to_make_room_for(modest), names.data());
  EXPECT_EQ(queue.to_make_room_for(greedy), nullptr);
  EXPECT_EQ(take(5), "gmgmg");
  for (int count = 0; count < 10; ++count) queue.push(Tier::priority, modest, &names[2]);
  queue.push(Tier::flex, modest, &names[3]);
  std::string round = take(11);
  std::ranges::sort(round);
  EXPECT_EQ(round, "fggpppppppp");
  EXPECT_EQ(take(8).find('b'), 7);
}

}  // namespace
}  // namespace sublet
