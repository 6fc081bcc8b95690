#include "planning/chargeback.hpp"

#include <random>

#include "support/results.hpp"

namespace sublet {
namespace {

using protocol::CostKind;

const Time kFirstDay = must(parse_time("2027-03-01"));
constexpr int64_t kHourUs = 1h / 1us;

// Ten hours: `vision` was given half and held a fifth, and `speech` held a tenth that it was not
// given.
protocol::RollUp ten_hours(Time from = kFirstDay) {
  return {.from = from,
          .to = from + 10h,
          .cards = {{"n1",
                     "GPU-a",
                     "NVIDIA H100 80GB HBM3",
                     false,
                     {{"tier", "spot"}},
                     80 * kGiB,
                     {{from, from + 10h}},
                     {{"ml", "serve", "vision", "vllm", 2 * kHourUs, 3 * kHourUs, 5 * kHourUs},
                      {"ml", "stray", "speech", "", kHourUs, 0, 0}},
                     6 * kHourUs,
                     kHourUs / 4,
                     3 * kHourUs / 4,
                     5 * kHourUs,
                     0}}};
}

planning::ChargebackTerms terms_at(const std::vector<std::string>& prices, Duration span = 10h) {
  planning::ChargebackTerms terms{kFirstDay, kFirstDay + span};
  for (const std::string& price : prices) must(terms.prices.add(price));
  return terms;
}

std::vector<std::string> costs_in(const protocol::Chargeback& report) {
  std::vector<std::string> all;
  all.reserve(report.lines.size());
  for (const protocol::CostLine& line : report.lines)
    all.push_back(fmt::format("{} {}", line.kind == CostKind::team ? line.name : name_of(line.kind),
                              line.cost));
  return all;
}

TEST(Chargeback, S25MemoryAndAllocationAreTwoBasesWithOneTotal) {
  const std::vector days{ten_hours()};
  auto terms = terms_at({"H100=2.40"});
  const auto by_memory = must(charge_back(days, terms));
  EXPECT_THAT(costs_in(by_memory), ElementsAre("vision 4.80", "speech 2.40", "idle 14.40",
                                               "driver 0.60", "unattributed 1.80"));
  EXPECT_EQ(by_memory.total, money("24"));
  EXPECT_EQ(by_memory.unused.at(0).unused_gib_hours.text(), "240");
  EXPECT_EQ(by_memory.unused.at(0).unused_cost, money("7.20"));
  EXPECT_EQ(by_memory.reserved_at_start.at(0).engine, "vllm");
  EXPECT_EQ(by_memory.never_allocated.at(0).pod, "stray");
  terms.basis = protocol::CostBasis::allocation;
  EXPECT_THAT(costs_in(must(charge_back(days, terms))),
              ElementsAre("vision 12.00", "speech 0.00", "idle 12.00"));
}

TEST(Chargeback, SpreadsWhatItIsAskedToAndSaysHow) {
  auto terms = terms_at({"2.40"});
  terms.spread = {CostKind::idle, CostKind::driver};
  const auto report = must(charge_back(std::vector{ten_hours()}, terms));
  EXPECT_THAT(costs_in(report), ElementsAre("vision 14.80", "speech 7.40", "unattributed 1.80"));
  EXPECT_THAT(report.rule, HasSubstr("in proportion to each team's own: idle, driver."));
  auto nobody = ten_hours();
  nobody.cards[0].pods.clear();
  EXPECT_THAT(costs_in(must(charge_back(std::vector{nobody}, terms))),
              Contains(testing::StartsWith("idle")));
}

TEST(Chargeback, AGapIsItsOwnLineAndNobodysCost) {
  const auto report =
      must(charge_back(std::vector{ten_hours(), ten_hours(kFirstDay + 24h)}, terms_at({"1"}, 48h)));
  EXPECT_THAT(costs_in(report), AllOf(Contains("vision 4.00"), Contains("gap 14.00")));
  EXPECT_EQ(report.total, money("34"));
  EXPECT_EQ(json::print(report.gaps),
            R"([{"from":"2027-03-01T10:00:00Z","to":"2027-03-02T00:00:00Z","gpus":1},)"
            R"({"from":"2027-03-02T10:00:00Z","to":"2027-03-03T00:00:00Z","gpus":0}])");
}

TEST(Chargeback, TheClosestPriceWinsAndNoneIsGuessed) {
  const auto price = [](const std::vector<std::string>& prices) {
    const auto found = terms_at(prices).prices.of(ten_hours().cards[0]);
    return found ? found->text() : found.error().detail;
  };
  EXPECT_EQ(price({"9", "H100=3", "H100 HBM3=4"}), "4.00");
  EXPECT_EQ(price({"H100=3", "tier=spot=1", "tier=firm=5"}), "1.00");
  EXPECT_THAT(price({"A100=3", "H10=2"}),
              HasSubstr("no price fits the NVIDIA H100 80GB HBM3 of node n1 (tier=spot)"));
  EXPECT_THAT(price({"H100=3", "HBM3=4"}), HasSubstr("both"));
  planning::CardPrices sheet;
  must(sheet.add_sheet("GPU model;Node label;Price\r\nH100;tier=spot;1,25\r\nH100;;3,00\r\n", {}));
  EXPECT_EQ(must(sheet.of(ten_hours().cards[0])), money("1.25"));
  EXPECT_THAT(refusal(sheet.add_sheet("gpu_model,price\nh100,4\n", {})),
              HasSubstr("already cost 3.00"));
  EXPECT_THAT(refusal(sheet.add("H100=-1")), HasSubstr("use 0 to"));
}

TEST(Chargeback, S24TheLinesComeToTheCardsPriceToTheCentWhateverTheParts) {
  std::mt19937_64 random(11);  // NOLINT: the same cases each time.
  const auto some = [&] { return static_cast<int64_t>(random() % (3 * kHourUs)); };
  for (int round = 0; round < 200; ++round) {
    protocol::RollUp day = ten_hours();
    day.cards.resize(1 + random() % 4, day.cards[0]);
    for (int number = 0; protocol::CardTime& card : day.cards) {
      card.gpu += std::to_string(number++);
      for (uint64_t pods = random() % 30; pods > 0; --pods)
        card.pods.push_back(
            {"ml", "pod", std::to_string(random() % 17), "", some(), some(), some()});
    }
    const Money price = Money::of(some() % 100'000, 4);
    auto terms = terms_at({price.text()});
    terms.basis = static_cast<protocol::CostBasis>(round % 2);
    terms.currency_decimals = round % 4;
    if (round % 3 == 0) terms.spread = {CostKind::idle, CostKind::unattributed};
    const auto report = must(charge_back(std::vector{day}, terms));
    Money sum;
    for (const protocol::CostLine& line : report.lines) {
      ASSERT_GE(line.cost, Money());
      ASSERT_EQ(line.cost, line.cost.rounded(terms.currency_decimals));
      sum += line.cost;
    }
    ASSERT_EQ(sum, price.scaled(10 * std::ssize(day.cards), 1, terms.currency_decimals));
    ASSERT_EQ(sum, report.total);
  }
}

}  // namespace
}  // namespace sublet
