#include "base/text.hpp"
#include "protocol/servers.hpp"
#include "support/cloud.hpp"

namespace sublet {
namespace {

using Topic = protocol::ChecklistTopic;

class LaunchChecklist : public CloudTest {
 public:
  protocol::ChecklistItem item(Topic topic) {
    const auto items = cloud.admin.get<protocol::Checklist>("/operator/v1/launch-checklist").items;
    return *std::ranges::find(items, topic, &protocol::ChecklistItem::topic);
  }
  std::string answer(Topic topic) { return text::join(item(topic).answer, " "); }
};
ON_BOTH_DATABASES(LaunchChecklist);

TEST_P(LaunchChecklist, AnswersFromTheConfigurationAndTheFleetAsTheyAreNow) {
  cloud.policy.leases.keep_stopped = 72h;
  cloud.policy.repair.most_resets = 4;
  cloud.policy.placement.notice = 7min;
  cloud.launch(alice, Cloud::order(3));
  EXPECT_THAT(answer(Topic::offers),
              HasSubstr("h100: pod on H100, dedicated, at 2.40 USD a GPU-hour. 5 GPUs free."));
  EXPECT_THAT(answer(Topic::billing), HasSubstr("kept for 3 days"));
  EXPECT_THAT(answer(Topic::repair), HasSubstr("4 resets"));
  EXPECT_THAT(answer(Topic::capacity), AllOf(HasSubstr("7 minutes"), HasSubstr("5 of 8 free")));
  EXPECT_FALSE(cloud.admin.get<protocol::Checklist>("/operator/v1/launch-checklist").ready);
}

TEST_P(LaunchChecklist, WantsProofOfAWipeAndAnOfferThatCanBeServed) {
  EXPECT_THAT(item(Topic::isolation).to_do, ElementsAre(HasSubstr("Nothing has been wiped")));
  must(cloud.ask(alice, cloud.launch(alice), "terminate"));
  cloud.settle();
  EXPECT_THAT(item(Topic::isolation).to_do, IsEmpty());

  EXPECT_THAT(item(Topic::offers).to_do, IsEmpty());
  must(cloud.admin.fetch("POST", "/operator/v1/offers",
                         R"({"id": "b200", "gpu_model": "B200", "price_per_gpu_hour": "5"})"));
  EXPECT_THAT(item(Topic::offers).to_do, ElementsAre(HasSubstr("No node can serve b200")));
}

// Eight GPUs at 2.40 for 730 hours bring in 14,016.
TEST_P(LaunchChecklist, WorksOutTheOccupancyThatBreaksEven) {
  const auto set_rent = [&](std::string_view amount) {
    must(cloud.admin.fetch(
        "PUT", "/operator/v1/costs",
        fmt::format(R"({{"costs": [{{"name": "rent", "category": "facility", "amount": "{}"}}]}})",
                    amount)));
  };
  EXPECT_THAT(item(Topic::economics).to_do, ElementsAre(HasSubstr("No costs")));
  set_rent("7008");
  EXPECT_THAT(answer(Topic::economics), testing::StartsWith("50%, with 8 GPUs"));
  EXPECT_THAT(item(Topic::economics).to_do, IsEmpty());
  set_rent("15000");
  EXPECT_THAT(item(Topic::economics).to_do, ElementsAre(HasSubstr("makes a loss")));
}

}  // namespace
}  // namespace sublet
