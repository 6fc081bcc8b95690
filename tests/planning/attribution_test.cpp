#include <numeric>
#include <random>

#include "planning/attribution.hpp"
#include "support/scratch.hpp"

namespace sublet {
namespace {

using protocol::CardAccount;
using protocol::CardPart;
using protocol::CardReading;

LeaseId new_lease() {
  SystemRandom random;
  return LeaseId::make(Time(), random);
}

// A busy quarter that is half full, and an idle quarter.
CardReading shared_card() {
  return {"GPU-abc",
          3,
          5,
          81 * kGiB,
          kGiB,
          12 * kGiB,
          60,
          0,
          {{new_lease(), 20 * kGiB, 10 * kGiB, 40, "MIG-def"}, {new_lease(), 20 * kGiB, 0, 0}}};
}

std::vector<int64_t> each(const CardAccount& account, int64_t CardPart::* field, int64_t unit = 1) {
  std::vector<int64_t> all;
  all.reserve(account.parts.size());
  for (const CardPart& part : account.parts) all.push_back(part.*field / unit);
  return all;
}

TEST(Attribution, S16S17S18S25KeepsEachLeasesUseApartFromItsAllocationAndFromTheCards) {
  const CardAccount account = planning::account_for(shared_card(), 81s, 1000);
  // Used and idle for each lease; then unallocated, the driver and unattributed.
  EXPECT_THAT(each(account, &CardPart::memory_us, 1'000'000), ElementsAre(10, 10, 0, 20, 38, 1, 2));
  EXPECT_THAT(each(account, &CardPart::busy_us, 810'000), ElementsAre(40, 0, 0, 0, 0, 0, 20));
  EXPECT_THAT(each(account, &CardPart::energy_mj), ElementsAre(400, 0, 0, 0, 0, 0, 600));
}

TEST(Attribution, S16S17S24PartsAddUpExactlyWhateverTheDriverSays) {
  std::mt19937_64 random(7);  // NOLINT: the same cases each time.
  const auto up_to = [&](int64_t most) { return static_cast<int64_t>(random() % (most + 1)); };
  const std::vector<LeaseId> leases{new_lease(), new_lease(), new_lease()};
  std::vector<CardAccount> total;
  for (int round = 0; round < 2000; ++round) {
    CardReading card{"GPU-a",
                     0,
                     0,
                     up_to(90 * kGiB),
                     up_to(2 * kGiB),
                     up_to(100 * kGiB) - kGiB,
                     static_cast<int>(up_to(120))};
    for (const LeaseId& lease : std::span(leases).first(up_to(3)))
      card.leases.push_back(
          {lease, up_to(50 * kGiB), up_to(50 * kGiB), static_cast<int>(up_to(150))});
    planning::add_to(total, planning::account_for(card, Duration(up_to(9000)), up_to(1'000'000)));
    CardAccount sum = total.at(0);
    for (const auto [field, whole] : {std::pair{&CardPart::bytes, sum.bytes},
                                      {&CardPart::memory_us, sum.observed_us},
                                      {&CardPart::busy_us, sum.busy_us},
                                      {&CardPart::energy_mj, sum.energy_mj}}) {
      const std::vector<int64_t> parts = each(sum, field);
      ASSERT_EQ(std::reduce(parts.begin(), parts.end()), whole);
      ASSERT_GE(std::ranges::min(parts), 0);
    }
    planning::add_costs(sum, money("2.39"));
    ASSERT_EQ(std::accumulate(sum.parts.begin(), sum.parts.end(), Money(),
                              [](Money cost, const CardPart& part) { return cost + *part.cost; }),
              money("2.39").scaled(sum.observed_us, 3'600'000'000));
  }
}

TEST(Attribution, S19EveryFormOfDeviceIdLeadsToItsCard) {
  const std::vector cards{CardReading{"GPU-other", 5, 3}, shared_card()};
  for (const char* id : {"3", "GPU-abc", "GPU-abc::7", "MIG-def", "MIG-def::1", "nvidia5",
                         "nvidia5/vgpu1", "nvidia5/gi1"})
    EXPECT_EQ(planning::card_named(cards, id), &cards[1]) << id;
  for (const char* id : {"", "GPU-ab", "nvidia55/gi1", "::"})
    EXPECT_EQ(planning::card_named(cards, id), nullptr) << id;
}

}  // namespace

}  // namespace sublet
