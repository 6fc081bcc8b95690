#include "protocol/imports.hpp"
#include "billing/books.hpp"
#include "protocol/economics.hpp"

namespace sublet {
namespace {

using protocol::ImportReport;

class Imports : public BillingTest {
 public:
  Result<ImportReport> load(const std::string& kind, std::string_view file,
                            protocol::Import how = {}) {
    how.base64 = crypto::to_base64(file);
    return cloud.admin.send<ImportReport>("POST", "/operator/v1/imports/" + kind, how);
  }
  static std::vector<std::string> actions(const Result<ImportReport>& report) {
    std::vector<std::string> all;
    for (const protocol::ImportedRow& row : must(report).rows)
      all.push_back(fmt::format("{} {} {}", row.row, name_of(row.action), row.name));
    return all;
  }
  std::string offers() { return must(staff("GET", "offers")); }
};
ON_BOTH_DATABASES(Imports);

constexpr std::string_view kPrices =
    "Price list 2027;;;;\r\n\r\nOFFER;GPU Model;Item;Price "
    "(USD);Included\r\nh100;;;$2,50;\r\nh100;;7 days;2,1;\r\n;;;;\r\n"
    "a100;A100;Monthly;1,2;\r\na100;;egress;0,02;1.000\r\n";

TEST_P(Imports, ShowADryRunThenApplyItAndThenHaveNothingToDo) {
  const std::string before = offers();
  const auto planned = actions(load("prices", kPrices, {.dry_run = true}));
  EXPECT_THAT(planned, ElementsAre("4 change h100, on demand", "5 create h100, 7 days",
                                   "7 create a100, a month", "8 create a100, egress"));
  EXPECT_EQ(offers(), before);
  EXPECT_EQ(actions(load("prices", kPrices)), planned);
  const auto now = cloud.admin.get<protocol::Page<protocol::Offer>>("/operator/v1/offers").items;
  EXPECT_TRUE(now.at(0).terms_only);
  EXPECT_EQ(now[0].meters.at(0).included, 1000);
  EXPECT_EQ(now.at(1).price_per_gpu_hour, money("2.50"));
  EXPECT_THAT(actions(load("prices", kPrices)), testing::Each(HasSubstr("keep")));
  EXPECT_THAT(
      cloud.admin.get<protocol::Page<protocol::PriceVersion>>("/operator/v1/offers/h100/prices")
          .items,
      SizeIs(2));
}

TEST_P(Imports, KeepAnAllowanceThatTheFileDoesNotMention) {
  must(load("prices", "offer,item,price,included\nh100,egress,0.02,1000\n"));
  must(load("prices", "offer,item,price\nh100,egress,0.03\n"));
  EXPECT_THAT(offers(), HasSubstr(R"("included":1000)"));
  must(load("prices", "offer,item,price,included\nh100,egress,0.03,0\n"));
  EXPECT_THAT(offers(), testing::Not(HasSubstr(R"("included":1000)")));
}

TEST_P(Imports, ChangeNothingIfAnyRowIsWrongAndNameEachSuchRow) {
  const std::string before = offers();
  EXPECT_THAT(refusal(load("prices",
                           "offer,item,unit,price\nh100,,,2.5\nh100,weekly,,2\nnew,,,3\nh100,"
                           "egress,TB,20\nh100,on demand,,2.6\n")),
              AllOf(HasSubstr("row 3, column item"), HasSubstr("row 4, column gpu_model"),
                    HasSubstr("row 5, column unit"),
                    HasSubstr("row 6, column offer: h100, on demand is on row 2 too")));
  EXPECT_EQ(offers(), before);
  EXPECT_THAT(refusal(load("costs", "name,category,amount\nRack,facility,100\nPower,electric,5\n")),
              HasSubstr("row 3, column category"));
  EXPECT_EQ(must(staff("GET", "costs")), R"({"costs":[]})");
  EXPECT_THAT(refusal(load("inventory",
                           "name,model,gpus,region\ngpu-1,H100,8,north\ngpu-2,H100,80,north\n")),
              HasSubstr("row 3, column gpus"));
  EXPECT_THAT(must(staff("GET", "nodes/gpu-1")), HasSubstr(R"("region":"default")"));
}

TEST_P(Imports, NeedConfirmationOfAPriceAThousandTimesOff) {
  constexpr std::string_view kFile =
      "offer,gpu_model,price\na100,A100,1.40\nb200,B200,5500\nl4,L4,0.45\n";
  EXPECT_THAT(must(load("prices", kFile, {.dry_run = true})).doubts,
              ElementsAre(HasSubstr("row 3, column price: 5500.00 for one GPU-hour is far above")));
  EXPECT_THAT(refusal(load("prices", kFile)), HasSubstr("price_needs_confirmation"));
  EXPECT_THAT(offers(), Not(HasSubstr("a100")));
  must(load("prices", kFile, {.confirm_prices = true}));
  EXPECT_THAT(offers(), HasSubstr("5500.00"));
}

TEST_P(Imports, SchedulePricesByDate) {
  must(load("prices", "offer,price,effective\nh100,2.20,1 May 2027\nh100,2.30,2027-04-01\n"));
  cloud.clock.advance(at("2027-04-30") - cloud.clock.now());
  EXPECT_THAT(offers(), HasSubstr(R"("price_per_gpu_hour":"2.30")"));
  cloud.clock.advance(24h);
  EXPECT_THAT(offers(), HasSubstr(R"("price_per_gpu_hour":"2.20")"));
}

TEST_P(Imports, OfCostsAndServersFeedTheEconomics) {
  EXPECT_THAT(must(load("costs",
                        "Name\tCategory\tAmount\tMonths\tResidual\tOwner\nSwitches\tCapital\t$60,"
                        "000.00\t36\t10%\tIT\n"))
                  .ignored_columns,
              ElementsAre("Owner"));
  must(load(
      "inventory",
      "Hostname;GPU model;GPUs;Delivered;Purchase price\ngpu-1;H100;8;10.03.2027;240.000,00\n"));
  EXPECT_EQ(cloud.admin.get<protocol::Economics>("/operator/v1/economics").outlook.fixed_cost,
            money("6500"));
}

}  // namespace

}  // namespace sublet
