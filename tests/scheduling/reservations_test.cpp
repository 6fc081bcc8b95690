#include "scheduling/fleet.hpp"

namespace sublet {
namespace {

using protocol::Constraint;
using protocol::LeaseState;
using protocol::Term;
using namespace testing;

class Reservations : public FleetTest {};
ON_BOTH_DATABASES(Reservations);

TEST_P(Reservations, PinTheirGpusStartOnTimeAndEndOnTime) {
  const LeaseId lease = placed(alice, during(10h, 14h, order(8, 3)));
  EXPECT_EQ(cloud.lease(lease).booking->starts_at, began + 10h);
  EXPECT_EQ(cloud.available(alice), money("100000") - money("192"));
  EXPECT_EQ(shortage(bob, order(1)).constraint, Constraint::reservations);
  EXPECT_EQ(shortage(bob, during(13h, 15h, order(1))).constraint, Constraint::reservations);
  run_to(10h - 1min);
  EXPECT_THAT(node.desired.workloads, IsEmpty());
  run_to(10h);
  EXPECT_EQ(cloud.state(lease), LeaseState::active);
  run_to(15h);
  EXPECT_EQ(cloud.state(lease), LeaseState::stopped);
  EXPECT_EQ(must(cloud.invoice(alice)).total, money("192"));
}

TEST_P(Reservations, LeaveGapsOnlyToLeasesThatWillEndOrCanBeInterrupted) {
  const LeaseId lease = placed(alice, during(100h, 104h, order(8, 3)));
  protocol::LeaseOrder renewing = on_term(Term::days_3, order(8));
  renewing.auto_renew = true;
  EXPECT_EQ(shortage(bob, renewing).constraint, Constraint::reservations);
  EXPECT_EQ(shortage(bob, during({}, 100h, order(8))).constraint, Constraint::reservations);
  EXPECT_EQ(
      alice.get<protocol::Page<protocol::Availability>>("/v1/availability").items.at(0).gap_gpus,
      24);
  const LeaseId term = cloud.launch(bob, on_term(Term::days_3, order(8)));
  const LeaseId period = cloud.launch(bob, during({}, 100h - 10min, order(8)));
  const LeaseId filler = cloud.launch(bob, spot(8));
  EXPECT_THAT(refusal(bob.fetch("POST", fmt::format("/v1/leases/{}/extend", term), "{}")),
              HasSubstr("reserved for another lease"));
  EXPECT_THAT(refusal(bob.fetch("PUT", fmt::format("/v1/leases/{}/renewal", term),
                                R"({"auto_renew": true})")),
              HasSubstr("reserved for another lease"));
  run_to(100h - 13min);
  EXPECT_FALSE(cloud.lease(filler).interruption);
  run_to(100h - 12min);
  EXPECT_EQ(cloud.lease(filler).interruption->at, began + 100h - 10min);
  run_to(100h);
  EXPECT_EQ(cloud.state(period), LeaseState::stopped);
  EXPECT_EQ(cloud.state(filler), LeaseState::ended);
  EXPECT_EQ(cloud.state(lease), LeaseState::active);
}

TEST_P(Reservations, ShareGpusInTimeSoThatOthersStayOnSale) {
  const auto first = cloud.lease(placed(alice, during(10h, 14h, order(8))));
  EXPECT_EQ(cloud.lease(placed(bob, during(15h, 20h, order(8)))).node, first.node);
  EXPECT_EQ(cloud.lease(placed(bob, spot(2))).node, first.node);
  EXPECT_EQ(cloud.free_gpus(), 16);
}

TEST_P(Reservations, AreQuotedWithTheEarliestStartThatCanThenBeOrdered) {
  cloud.launch(bob, order(1));
  cloud.launch(bob, during({}, 5h, order(8)));
  placed(bob, during(6h, 8h, order(8)));
  const auto quote = alice.get<protocol::Quote>("/v1/quote?offer=h100&gpus=8&nodes=2&ends_at=" +
                                                format_time(began + 2h));
  EXPECT_EQ(quote.earliest_start, began + 8h + 10min);
  EXPECT_EQ(quote.total, money("64"));
  EXPECT_EQ(quote.shortage->alternatives.at(0).order.ends_at, began + 10h + 10min);
  EXPECT_THAT(refusal(cloud.place(alice, during(8h + 9min, 10h + 9min, order(8, 2)))),
              HasSubstr("start at"));
  EXPECT_EQ(must(cloud.place(alice, during(8h + 10min, 10h + 10min, order(8, 2)))).rental->held,
            quote.total);
  EXPECT_FALSE(
      alice.get<protocol::Quote>("/v1/quote?offer=h100&gpus=8&nodes=3&term=days_3").earliest_start);
}

TEST_P(Reservations, RefuseAPeriodThatCannotBe) {
  const auto why = [&](const protocol::LeaseOrder& asked) {
    return refusal(cloud.place(alice, asked));
  };
  EXPECT_THAT(why(during(-1h, 1h, order(1))),
              AllOf(HasSubstr("400"), HasSubstr("starts_at"), HasSubstr("has passed")));
  EXPECT_THAT(why(during(2h, 1h, order(1))), HasSubstr("after the start"));
  EXPECT_THAT(why(during(1h, 500 * 24h, order(1))), HasSubstr("400 days"));
  EXPECT_THAT(why(during(91 * 24h, 92 * 24h, order(1))), HasSubstr("90 days"));
  EXPECT_THAT(why(during(1h, 2h, spot(1))), HasSubstr("not both"));
  EXPECT_THAT(why(waiting(during(1h, 2h, order(1)))), HasSubstr("cannot wait"));
  EXPECT_THAT(why(during(1h, 2h, order(9))), HasSubstr("the largest node has 8"));
}

TEST_P(Reservations, AreMovedOffANodeThatFails) {
  const LeaseId lease = placed(alice, during(10h, 14h, order(8, 2)));
  FakeNode& failing = node_of(cloud.lease(lease).members[1].node);
  failing.gpus.pop_back();
  cloud.settle();
  EXPECT_THAT(cloud.timeline(alice, lease), HasSubstr("because one of its GPUs is missing"));
  run_to(10h);
  EXPECT_EQ(cloud.state(lease), LeaseState::active);
  EXPECT_THAT(failing.desired.workloads, IsEmpty());
  EXPECT_THAT(mail(), Not(HasSubstr("at risk")));
}

TEST_P(Reservations, ThatCannotBeMovedAreAtRiskUntilThereIsRoom) {
  const LeaseId lease = placed(alice, during(10h, 14h, order(8, 2)));
  const LeaseId other = cloud.launch(bob);
  run_to(1h);
  EXPECT_EQ(cloud.lease(lease).rental->early_end_fee, money("64"));
  node_of(cloud.lease(lease).node).powered = false;
  run_to(4h);
  EXPECT_THAT(cloud.lease(lease).booking->risk, Optional(HasSubstr("not reporting")));
  EXPECT_EQ(cloud.lease(lease).rental->early_end_fee, Money());
  for (const char* to : {"alice@example.com", "staff@example.com"})
    EXPECT_THAT(mail(to), HasSubstr("is at risk"));
  EXPECT_THAT(must(cloud.admin.fetch("GET", "/metrics")),
              HasSubstr("sublet_reservations_at_risk 1"));
  end(bob, other);
  run_to(5h);
  EXPECT_THAT(mail(), HasSubstr("no longer at risk"));
  run_to(10h);
  EXPECT_EQ(cloud.state(lease), LeaseState::active);
}

TEST_P(Reservations, AtRiskGetFreedGpusBeforeTheQueueDoes) {
  const LeaseId lease = placed(alice, during(10h, 14h, order(8, 2))),
                other = cloud.launch(bob, order(8));
  node_of(cloud.lease(lease).node).gpus.pop_back();
  const LeaseId queued = placed(bob, waiting(order(1)));
  ASSERT_TRUE(cloud.lease(lease).booking->risk);
  end(bob, other);
  EXPECT_FALSE(cloud.lease(lease).booking->risk);
  EXPECT_NE(cloud.lease(queued).node, cloud.lease(other).node);
}

TEST_P(Reservations, MayEndJustAsMaintenanceBegins) {
  const LeaseId lease = placed(alice, during(2h, 6h, order(8, 3)));
  set("POST", "nodes/gpu-1/maintenance",
      json::print(protocol::NewMaintenance{began + 6h, began + 7h, "Firmware"}));
  cloud.settle();
  EXPECT_FALSE(cloud.lease(lease).booking->risk);
  EXPECT_THAT(cloud.timeline(alice, lease), Not(HasSubstr("other GPUs")));
}

TEST_P(Reservations, CountAgainstTheQuotaBesideWhateverMayOverlapThem) {
  set("PATCH", "organisations/alice/quota", R"({"gpus": 8})");
  placed(alice, during(80h, 81h, order(8)));
  EXPECT_THAT(refusal(cloud.place(alice, during(81h, 82h, order(8)))), HasSubstr("quota_exceeded"));
  placed(bob, during(2h, 3h, order(8)));
  const LeaseId term = cloud.launch(alice, on_term(Term::days_3, order(8)));
  EXPECT_THAT(refusal(alice.fetch("POST", fmt::format("/v1/leases/{}/extend", term), "{}")),
              HasSubstr("quota_exceeded"));
}

TEST_P(Reservations, ThatStartLateAreStillFreeToCancel) {
  const LeaseId lease = placed(alice, during(2h, 8h, order(8, 3)));
  third.powered = false;
  cloud.run_until(began + 4h, 10min);
  third.powered = true;
  third.stuck_at = protocol::Phase::pulling;
  run_to(4h + 2min);
  ASSERT_EQ(cloud.state(lease), LeaseState::provisioning);
  must(cloud.ask(alice, lease, "terminate"));
}

TEST_P(Reservations, ThatAreNeverDeliveredCostNothing) {
  const LeaseId lease = placed(alice, during(2h, 4h, order(8, 3)));
  third.powered = false;
  set("DELETE", "nodes/gpu-3");
  run_to(3h);
  EXPECT_THAT(node.desired.workloads, IsEmpty());
  run_to(4h);
  EXPECT_EQ(cloud.lease(lease).failure->code, "not_delivered");
  EXPECT_EQ(cloud.available(alice), money("100000"));
  EXPECT_EQ(cloud.free_gpus(), 16);
}

TEST_P(Reservations, AreFreeToCancelUntilADayBefore) {
  const LeaseId early = placed(alice, during(48h, 58h, order(8))),
                late = placed(alice, during(48h, 58h, order(1)));
  run_to(24h);
  must(cloud.ask(alice, early, "terminate"));
  run_to(25h);
  EXPECT_THAT(refusal(cloud.ask(alice, late, "terminate")), HasSubstr("10.00 USD"));
  end(alice, late);
  EXPECT_EQ(cloud.available(alice), money("99990"));
  EXPECT_EQ(cloud.free_gpus(), 24);
}

TEST_P(Reservations, CutShortATermWhoseStartWasSlow) {
  placed(alice, during(73h, 80h, order(8, 3)));
  node.stuck_at = second.stuck_at = third.stuck_at = protocol::Phase::pulling;
  const LeaseId slow = placed(bob, on_term(Term::days_3, order(8)));
  for (int step = 1; step <= 12; ++step) {
    node_of(cloud.lease(slow).node).pods[slow].progress = std::to_string(step);
    cloud.run_until(began + step * 10min, 10min);
  }
  node.stuck_at = second.stuck_at = third.stuck_at = std::nullopt;
  cloud.settle();
  EXPECT_EQ(cloud.lease(slow).rental->ends_at, began + 73h - 10min);
}

TEST_P(Reservations, AreInTheCalendarOfTheirOwnerAndTheStaff) {
  placed(alice, during(10h, 14h, order(8, 2)));
  cloud.launch(bob, on_term(Term::days_3, order(1)));
  EXPECT_THAT(alice.get<protocol::Calendar>("/v1/calendar").entries,
              AllOf(SizeIs(2), Each(Field(&protocol::CalendarEntry::node_name, std::nullopt))));
  EXPECT_THAT(cloud.admin.get<protocol::Calendar>("/operator/v1/calendar").entries, SizeIs(3));
  EXPECT_THAT(
      cloud.admin.get<protocol::Calendar>("/operator/v1/calendar?from=" + format_time(began + 14h))
          .entries,
      SizeIs(1));
}

}  // namespace
}  // namespace sublet
