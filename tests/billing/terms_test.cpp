#include "billing/books.hpp"

namespace sublet {
namespace {

using protocol::LeaseState;
using protocol::Term;

class Terms : public BillingTest {
 public:
  void SetUp() override {
    set("PATCH", "offers/h100",
        R"({"early_end": "50", "terms": [{"term": "days_3", "price_per_gpu_hour": "2"},
        {"term": "monthly", "price_per_gpu_hour": "1"}]})");
  }
  static protocol::LeaseOrder order(Term term, int gpus = 1, bool auto_renew = false) {
    protocol::LeaseOrder order = Cloud::order(gpus);
    order.name = "job";
    order.term = term;
    order.auto_renew = auto_renew;
    return order;
  }
  Result<protocol::Lease> extend(std::optional<Term> term = {}) {
    return alice.send<protocol::Lease>("POST", "/v1/leases/job/extend", protocol::Extension{term});
  }
};
ON_BOTH_DATABASES(Terms);

TEST_P(Terms, AreHeldFromCreditStartAtHandOverAndEndOnTheSecond) {
  node.stuck_at = protocol::Phase::pulling;
  const LeaseId lease = must(cloud.place(alice, order(Term::days_3, 2))).id;
  EXPECT_EQ(balance(alice).held, money("288"));
  EXPECT_EQ(cloud.available(alice), money("712"));
  cloud.run_for(10min);
  node.stuck_at.reset();
  cloud.settle();
  EXPECT_EQ(cloud.lease(lease).rental->ends_at, at("2027-03-13T09:10:00Z"));

  run_until("2027-03-12T09:10:00Z");
  EXPECT_EQ(balance(alice).held, money("96"));
  EXPECT_EQ(cloud.available(alice), money("712"));
  run_until("2027-03-14", 7h);
  EXPECT_EQ(cloud.state(lease), LeaseState::stopped);
  EXPECT_EQ(cloud.lease(lease).billed_seconds, 3 * 86400);
  EXPECT_EQ(cloud.free_gpus(), 8);
  EXPECT_EQ(must(cloud.invoice(alice)).total, money("288"));
  EXPECT_EQ(cloud.available(alice), money("712"));
}

TEST_P(Terms, RunToTheirEndOnExactlyEnoughCreditAndAreRefusedOnLess) {
  const Party carol = cloud.add_tenant("carol", "143.99");
  EXPECT_THAT(
      refusal(cloud.place(carol, order(Term::days_3))),
      HasSubstr("402 insufficient_credit: you have 143.99 USD of credit and need 144.00 USD"));
  cloud.add_credit(carol, "0.01");
  const LeaseId lease = cloud.launch(carol, order(Term::days_3));
  EXPECT_THAT(refusal(cloud.place(carol)), HasSubstr("insufficient_credit"));
  run_until("2027-03-13T08:59:00Z");
  EXPECT_EQ(cloud.state(lease), LeaseState::active);
}

TEST_P(Terms, AreBackedByPromotionalCreditOnlyUntilItExpires) {
  const Party carol = cloud.add_tenant("carol", "47");
  set("POST", "organisations/carol/credits",
      R"({"amount": "500", "expires_at": "2027-03-12T09:00:00Z"})");
  EXPECT_THAT(refusal(cloud.place(carol, order(Term::days_3))),
              HasSubstr("you need 1.00 USD more"));
  cloud.add_credit(carol, "1");
  cloud.launch(carol, order(Term::days_3));
  run_until("2027-03-14");
  EXPECT_EQ(cloud.available(carol), Money());
}

TEST_P(Terms, GiveBackTheTimeThatWasNotDelivered) {
  cloud.launch(alice, order(Term::days_3));
  run_until("2027-03-11T09:00:00Z");
  node.network_up = false;
  run_until("2027-03-12T03:00:00Z");
  node.network_up = true;
  run_until("2027-03-14");
  EXPECT_EQ(cloud.available(alice), money("1000") - money("108"));
}

TEST_P(Terms, KeepTheirGpusAndTheirBillWhileStopped) {
  const LeaseId lease = cloud.launch(alice, order(Term::days_3, 4));
  const auto gpus = json::print(cloud.lease(lease).gpus);
  must(cloud.ask(alice, lease, "stop"));
  run_until("2027-03-11T09:00:00Z");
  EXPECT_THAT(cloud.lease(lease).stop_keeps, HasSubstr("still billed"));
  EXPECT_EQ(cloud.free_gpus(), 4);
  EXPECT_EQ(cloud.lease(lease).billed_seconds, 86400);
  node.network_up = false;
  run_until("2027-03-11T21:00:00Z");
  node.network_up = true;
  cloud.settle();
  EXPECT_EQ(cloud.lease(lease).billed_seconds, 86400);

  must(cloud.ask(alice, lease, "start"));
  run_until("2027-03-12T09:00:00Z");
  EXPECT_EQ(json::print(cloud.lease(lease).gpus), gpus);
  must(cloud.ask(alice, lease, "stop"));
  run_until("2027-03-13T08:59:51Z");
  run_until("2027-03-14");
  EXPECT_EQ(cloud.free_gpus(), 8);
  // Sixty hours, but for the nine seconds after the node's last report in the term.
  EXPECT_EQ(verified(alice, must(cloud.invoice(alice)).id).total, money("479.98"));
}

TEST_P(Terms, AreExtendedAtTodaysPriceFromWhereTheLastEnds) {
  const LeaseId lease = cloud.launch(alice, order(Term::days_3));
  run_until("2027-03-11T09:20:00Z");
  set("PATCH", "offers/h100", R"({"terms": [{"term": "days_3", "price_per_gpu_hour": "3"}]})");
  EXPECT_THAT(refusal(extend(Term::monthly)), HasSubstr("unknown_term"));
  EXPECT_EQ(must(extend()).rental->ends_at, at("2027-03-16T09:00:00Z"));
  EXPECT_EQ(cloud.lease(lease).price_per_gpu_hour, money("2"));
  run_until("2027-03-17", 7h);
  const auto lines = verified(alice, must(cloud.invoice(alice)).id).lines;
  ASSERT_THAT(lines, SizeIs(2));
  EXPECT_EQ(lines[0].amount, money("144"));
  EXPECT_EQ(lines[1].amount, money("216"));
}

TEST_P(Terms, RemindAndThenKeepTheDiskForAGracePeriod) {
  mail();
  const LeaseId lease = cloud.launch(alice, order(Term::days_3));
  run_until("2027-03-13T07:00:00Z");
  run_until("2027-03-13T10:00:00Z", 30min);
  EXPECT_THAT(mail(),
              ElementsAre("Lease job ends soon", "Lease job ends soon", "Lease job is stopped"));
  EXPECT_THAT(refusal(cloud.ask(alice, lease, "start")), HasSubstr("term_ended"));
  const Time kept_until = *cloud.lease(lease).kept_until;

  // Neither GPUs nor credit are left, and the data can still be had.
  cloud.launch(bob, Cloud::order(8));
  cloud.add_credit(alice, "-856");
  must(alice.fetch("POST", "/v1/leases/job/start", R"({"for_export": true})"));
  run_until("2027-03-13T13:00:00Z", 1h);
  EXPECT_EQ(cloud.state(lease), LeaseState::active);
  const auto& ordered =
      *std::ranges::find(node.desired.workloads, lease, &protocol::WorkloadOrder::lease);
  EXPECT_THAT(ordered.gpus, IsEmpty());
  EXPECT_TRUE(ordered.has_disk);
  run_until("2027-03-13T15:00:00Z", 1h);
  EXPECT_EQ(cloud.lease(lease).kept_until, kept_until);
  EXPECT_EQ(cloud.available(alice), Money());
  cloud.run_until(kept_until, 24h);
  EXPECT_EQ(cloud.state(lease), LeaseState::ended);
}

TEST_P(Terms, ThatHaveEndedStartAgainWhenExtended) {
  const LeaseId lease = cloud.launch(alice, order(Term::days_3));
  run_until("2027-03-15");
  must(extend());
  run_until("2027-03-19", 24h);
  EXPECT_EQ(cloud.lease(lease).rental->ends_at, at("2027-03-18"));
  EXPECT_EQ(cloud.available(alice), money("712"));
}

TEST_P(Terms, RenewByTheCalendarMonthUntilTheCreditIsShort) {
  cloud.clock.advance(at("2027-03-31T12:00:00Z") - cloud.clock.now());
  cloud.add_credit(alice, "500");
  mail();
  const LeaseId lease = cloud.launch(alice, order(Term::monthly, 1, true));
  const Time began = cloud.lease(lease).rental->periods[0].from;
  cloud.run_until(began + 30 * 24h - 1h, 48h);
  cloud.run_until(began + 62 * 24h, 48h);
  const auto periods = cloud.lease(lease).rental->periods;
  ASSERT_THAT(periods, SizeIs(2));
  EXPECT_EQ(format_date(periods[0].to), "2027-04-30");
  EXPECT_EQ(format_date(periods[1].to), "2027-05-31");
  EXPECT_EQ(cloud.state(lease), LeaseState::stopped);
  EXPECT_EQ(cloud.available(alice), money("1500") - money("1464"));
  EXPECT_THAT(mail(), AllOf(Contains("Lease job renews soon"), Contains("Lease job was extended"),
                            Contains("Lease job could not be renewed").Times(1)));
}

TEST_P(Terms, CostTheAgreedShareToEndEarlyUnlessTheOperatorEndsThem) {
  const LeaseId lease = cloud.launch(alice, order(Term::days_3));
  run_until("2027-03-11T09:00:00Z");
  EXPECT_THAT(refusal(cloud.ask(alice, lease, "terminate")),
              AllOf(HasSubstr("409 term_running"), HasSubstr("48.00 USD")));
  for (int twice = 0; twice < 2; ++twice)
    must(alice.fetch("DELETE", "/v1/leases/job?end_term=true"));
  cloud.settle();
  EXPECT_EQ(cloud.available(alice), money("904"));

  set("DELETE", fmt::format("leases/{}", cloud.launch(bob, order(Term::days_3))), "");
  EXPECT_EQ(cloud.available(bob), money("1000"));
}

TEST_P(Terms, AreFreeToEndOnlyOnceAFaultHasLastedAnHour) {
  const LeaseId lease = cloud.launch(alice, order(Term::days_3));
  node.network_up = false;
  cloud.run_for(50min);
  ASSERT_EQ(cloud.state(lease), LeaseState::impaired);
  EXPECT_THAT(refusal(cloud.ask(alice, lease, "terminate")), HasSubstr("term_running"));
  cloud.run_for(15min);
  must(cloud.ask(alice, lease, "terminate"));
  EXPECT_EQ(cloud.available(alice), money("1000"));
}

TEST_P(Terms, AreStillBilledAfterARestartThatTheirImageFailed) {
  const LeaseId lease = cloud.launch(alice, order(Term::days_3));
  must(cloud.ask(alice, lease, "stop"));
  cloud.settle();
  node.fails_at = {protocol::Phase::pulling, {"image_not_found", "no such image"}};
  must(cloud.ask(alice, lease, "start"));
  cloud.settle();
  run_until("2027-03-11T09:00:00Z");
  EXPECT_EQ(cloud.lease(lease).failure->code, "image_not_found");
  EXPECT_EQ(cloud.lease(lease).billed_seconds, 86400);
  EXPECT_EQ(cloud.lease(lease).rental->early_end_fee, money("48"));
}

TEST_P(Terms, NeitherBillNorRenewAfterARestartThatTheNodeFailed) {
  const LeaseId lease = cloud.launch(alice, order(Term::days_3, 1, true));
  must(cloud.ask(alice, lease, "stop"));
  cloud.settle();
  node.fails_at = {protocol::Phase::pulling, {"node_fault", "the runtime is down"}};
  must(cloud.ask(alice, lease, "start"));
  cloud.settle();
  EXPECT_EQ(cloud.lease(lease).rental->early_end_fee, Money());
  EXPECT_EQ(cloud.free_gpus(), 7);
  run_until("2027-03-14");
  EXPECT_EQ(cloud.free_gpus(), 8);
  EXPECT_EQ(cloud.available(alice), money("1000"));
}

TEST_P(Terms, ThatASuspensionStoppedAreFreeToEndAndDoNotRenew) {
  const LeaseId lease = cloud.launch(alice, order(Term::days_3, 1, true));
  set("POST", "organisations/alice/suspend", R"({"reason": "A check"})");
  cloud.settle();
  set("POST", "organisations/alice/resume", "");
  EXPECT_THAT(cloud.timeline(alice, lease), testing::Not(HasSubstr("still billed")));
  EXPECT_EQ(cloud.lease(lease).rental->early_end_fee, Money());
  run_until("2027-03-14");
  EXPECT_THAT(cloud.lease(lease).rental->periods, SizeIs(1));
  EXPECT_EQ(cloud.available(alice), money("1000"));
}

TEST_P(Terms, HoldNothingOnceTheirStartHasFailed) {
  node.fails_at = {protocol::Phase::pulling, {"image_not_found", "no such image"}};
  must(cloud.place(alice, order(Term::days_3)));
  cloud.settle();
  EXPECT_EQ(cloud.available(alice), money("1000"));
}

TEST_P(Terms, AndLotsAreOnlyThoseThatTheOfferSells) {
  set("PATCH", "offers/h100", R"({"lot": 2, "terms_only": true})");
  EXPECT_THAT(refusal(cloud.place(alice, order(Term::days_3, 3))),
              HasSubstr("lots of 2, so the nearest size above 3 is 4"));
  EXPECT_THAT(refusal(cloud.place(alice, Cloud::order(2))), HasSubstr("only for fixed terms"));
  EXPECT_THAT(refusal(cloud.place(alice, order(Term::days_7, 2))),
              HasSubstr("choose from days_3, monthly"));
}

TEST_P(Terms, CanBeOrderedAndExtendedByStaff) {
  const auto lease = must(cloud.admin.send<protocol::Lease>(
      "POST", "/operator/v1/organisations/alice/leases", order(Term::days_3)));
  cloud.settle();
  set("POST", fmt::format("leases/{}/extend", lease.id), "{}");
  EXPECT_EQ(balance(alice).held, money("288"));
  EXPECT_THAT(cloud.timeline(alice, lease.id), HasSubstr("staff ordered it"));
  EXPECT_THAT(must(alice.fetch("GET", "/v1/audit")), HasSubstr("orderLease"));
}

}  // namespace

}  // namespace sublet
