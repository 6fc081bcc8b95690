#include "billing/books.hpp"

namespace sublet {
namespace {

using protocol::Item;
using protocol::Offer;
using protocol::Page;

class Prices : public BillingTest {
 public:
  void make_private_offer(const std::string& more) {
    set("POST", "offers",
        R"({"id": "deal", "gpu_model": "H100", "price_per_gpu_hour": "2", "private_to": "alice", )" +
            more + "}");
  }
  static protocol::LeaseOrder deal() {
    protocol::LeaseOrder order = Cloud::order();
    order.offer = "deal";
    return order;
  }
  Result<std::string> measure(const std::string& id, Item meter, int64_t quantity, Time from,
                              Duration span = 1h) {
    return staff("POST", "usage-events",
                 json::print(protocol::Measurements{
                     {{id, "alice", meter, quantity, from, from + span, {}, "deal"}}}));
  }
};
ON_BOTH_DATABASES(Prices);

TEST_P(Prices, HaveVersionsThatTakeEffectAtTheirTime) {
  set("PATCH", "offers/h100", R"({"price_per_gpu_hour": "3", "effective_at": "2027-03-11"})");
  const LeaseId before = cloud.launch(alice);
  run_until("2027-03-11");
  EXPECT_EQ(cloud.lease(cloud.launch(alice)).price_per_gpu_hour, money("3"));
  EXPECT_EQ(cloud.lease(before).price_per_gpu_hour, money("2.40"));
  const auto history =
      cloud.admin.get<Page<protocol::PriceVersion>>("/operator/v1/offers/h100/prices").items;
  ASSERT_THAT(history, SizeIs(2));
  EXPECT_EQ(history[0].prices.price_per_gpu_hour, money("2.40"));
  EXPECT_THAT(refusal(staff("PATCH", "offers/h100",
                            R"({"price_per_gpu_hour": "1", "effective_at": "2027-03-01"})")),
              HasSubstr("for the past"));
}

TEST_P(Prices, AreLowerForACustomerWithADiscount) {
  set("PATCH", "organisations/alice/contract", R"({"discount": "12.5"})");
  EXPECT_EQ(alice.get<Page<Offer>>("/v1/offers").items.at(0).price_per_gpu_hour, money("2.10"));
  EXPECT_EQ(bob.get<Page<Offer>>("/v1/offers").items.at(0).price_per_gpu_hour, money("2.40"));
  cloud.launch(alice);
  run_until("2027-03-10T19:00:00Z");
  const auto line = must(cloud.invoice(alice)).lines.at(0);
  EXPECT_EQ(line.amount, money("21"));
  EXPECT_EQ(line.list_price, money("2.40"));
}

TEST_P(Prices, OfAPrivateOfferAreForItsCustomerAloneWithOneSetupFee) {
  make_private_offer(R"("setup_fee": {"description": "Onboarding", "amount": "250"})");
  EXPECT_THAT(must(alice.fetch("GET", "/v1/offers")), HasSubstr("Onboarding"));
  for (const Party& other : {bob, Party{&cloud}})
    EXPECT_THAT(must(other.fetch("GET", "/v1/offers")), Not(HasSubstr("deal")));
  EXPECT_THAT(refusal(cloud.place(bob, deal())), HasSubstr("is not on sale; choose from h100"));
  must(cloud.place(alice, deal()));
  EXPECT_EQ(cloud.available(alice), money("1000"));
  cloud.launch(alice, deal());
  EXPECT_EQ(cloud.available(alice), money("750"));
  EXPECT_EQ(verified(alice, must(cloud.invoice(alice)).id).lines.at(0).description, "Onboarding");
}

TEST_P(Prices, CoverALeasesOwnVcpusRamAndDisk) {
  make_private_offer(
      R"("disk_gib_per_gpu": 73, "meters": [{"meter": "vcpu", "price": "0.01", "unit": "vCPU-hour"},
      {"meter": "ram", "price": "0.001", "unit": "GiB-hour"}, {"meter": "storage", "price": "0.10", "unit": "GiB-month"}])");
  const LeaseId lease = cloud.launch(alice, deal());
  EXPECT_EQ(cloud.lease(lease).price_per_hour, money("2.33"));
  run_until("2027-03-10T19:30:00Z");
  const auto usage = alice.get<protocol::Usage>("/v1/usage");
  EXPECT_EQ(cloud.available(alice), money("1000") - money("24.465"));
  const auto invoice = verified(alice, must(cloud.invoice(alice)).id);
  std::vector<std::string> lines;
  lines.reserve(invoice.lines.size());
  for (const auto& line : invoice.lines)
    lines.push_back(fmt::format("{} {} {}", line.units, line.unit, line.amount));
  EXPECT_THAT(lines, ElementsAre("10.5 GPU-hour 21.00", "1.05 GiB-month 0.10", "126 vCPU-hour 1.26",
                                 "2100 GiB-hour 2.10"));
  EXPECT_EQ(usage.subtotal, invoice.subtotal);
}

TEST_P(Prices, IncludeAnAllowanceEachMonthAndChargeTheOverage) {
  make_private_offer(
      R"("meters": [{"meter": "egress", "price": "0.05", "unit": "GB", "included": 100},
      {"meter": "address", "price": "0.004", "unit": "address-hour"}])");
  run_until("2027-04-01T01:00:00Z", 24h);
  must(measure("a", Item::egress, 70'000'000'000, at("2027-03-20")));
  EXPECT_EQ(cloud.available(alice), money("1000"));
  must(measure("b", Item::egress, 70'000'000'000, at("2027-03-21")));
  must(measure("c", Item::egress, 70'000'000'000, at("2027-04-01")));
  must(measure("d", Item::address, 5, at("2027-03-11"), 100h));
  must(close("2027-03"));
  const auto lines = invoices_of(alice).at(0).lines;
  ASSERT_THAT(lines, SizeIs(2));
  EXPECT_EQ(lines[0].units.text(), "40");
  EXPECT_EQ(lines[0].amount, money("2"));
  EXPECT_EQ(lines[1].amount, money("2"));
  EXPECT_EQ(cloud.available(alice), money("996"));
}

TEST_P(Prices, RefuseABadMeasurementAndTheWholeOfItsBatch) {
  make_private_offer(R"("meters": [{"meter": "egress", "price": "0.05", "unit": "GB"}])");
  const Time day = at("2027-03-09");
  EXPECT_THAT(refusal(measure("a", Item::ram, 1, day)),
              HasSubstr("events[0].meter: offer deal had no price for ram"));
  EXPECT_THAT(refusal(measure("a", Item::egress, -1, day)), HasSubstr("negative"));
  EXPECT_THAT(refusal(measure("a", Item::egress, INT64_MAX, day)), HasSubstr("out of range"));
  EXPECT_THAT(refusal(measure("a", Item::egress, 1, day, 48h)), HasSubstr("has not come yet"));
  EXPECT_THAT(refusal(measure("a", Item::egress, 1, at("2027-02-28"), 25h)),
              HasSubstr("later UTC month"));
  const protocol::Measurement good{"a", "alice",  Item::egress, 1'000'000'000,
                                   day, day + 1h, {},           "deal"};
  protocol::Measurement bobs = good;
  bobs.org = "bob";
  EXPECT_THAT(
      refusal(staff("POST", "usage-events", json::print(protocol::Measurements{{good, bobs}}))),
      HasSubstr("events[1].offer"));
  EXPECT_EQ(cloud.available(alice), money("1000"));
}

TEST_P(Prices, OfAPilotStopAtItsSpendAndAtItsDate) {
  make_private_offer(R"("pilot": {"ends_at": "2027-03-12", "spend_cap": "10"})");
  const LeaseId lease = cloud.launch(alice, deal());
  run_until("2027-03-10T18:00:00Z", 1h);
  EXPECT_EQ(cloud.lease(lease).failure->code, "pilot_spent");
  EXPECT_EQ(cloud.available(alice), money("990"));
  EXPECT_THAT(refusal(cloud.place(alice, deal())), HasSubstr("pilot_spent"));
  set("PATCH", "offers/deal", R"({"pilot": {"ends_at": "2027-03-12", "spend_cap": "500"}})");
  must(cloud.ask(alice, lease, "start"));
  run_until("2027-03-13");
  EXPECT_EQ(cloud.available(alice), money("930"));
  EXPECT_THAT(refusal(cloud.ask(alice, lease, "start")), HasSubstr("pilot_ended"));
}

TEST_P(Prices, OfAPilotThatIsSetLaterStopTheLeasesThatAreRunning) {
  make_private_offer(R"("lot": 1)");
  const LeaseId lease = cloud.launch(alice, deal());
  set("PATCH", "offers/deal", R"({"pilot": {"ends_at": "2027-03-11", "spend_cap": "500"}})");
  run_until("2027-03-12");
  EXPECT_THAT(cloud.timeline(alice, lease), HasSubstr("the pilot has ended"));
}

TEST_P(Prices, ArePaidFromPromotionalCreditFirstUntilItExpires) {
  set("POST", "tax-rates", R"({"jurisdiction": "DE", "name": "VAT", "rate": "10"})");
  set("PUT", "seller", R"({"details": {"country": "DE"}})");
  set("POST", "organisations/alice/credits",
      R"({"amount": "100", "expires_at": "2027-03-11T09:00:00Z"})");
  cloud.launch(alice);
  run_until("2027-03-11T03:00:00Z");
  EXPECT_EQ(cloud.available(alice), money("1100") - money("43.20"));
  run_until("2027-03-12T09:00:00Z");
  const auto invoice = verified(alice, must(cloud.invoice(alice)).id);
  EXPECT_EQ(invoice.lines.at(1).amount, money("-57.60"));
  EXPECT_EQ(invoice.total, money("63.36"));
  EXPECT_EQ(cloud.available(alice), money("1000") - invoice.total);
}

}  // namespace

}  // namespace sublet
