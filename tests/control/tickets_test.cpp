#include "control/tickets/covered_hours.hpp"
#include "support/cloud.hpp"

namespace sublet {
namespace {

using protocol::ClockKind;
using protocol::ClockState;
using protocol::Milestone;
using protocol::TicketThread;
using enum protocol::Weekday;

Time at(std::string_view text) { return must(parse_time(text)); }

TEST(CoveredHours, SkipNightsAndWeekendsInTheTiersOwnZone) {
  const protocol::CoveredHours berlin{
      {monday, tuesday, wednesday, thursday, friday}, "09:00", "17:00", "Europe/Berlin"};
  // The clocks go forward on the Sunday between.
  const Time friday_at_four = at("2026-03-27T15:00:00Z"),
             monday_at_ten = at("2026-03-30T08:00:00Z");
  EXPECT_EQ(control::tickets::covered_between(berlin, friday_at_four, monday_at_ten), 2h);
  EXPECT_EQ(control::tickets::after_covered(berlin, friday_at_four, 2h), monday_at_ten);
  EXPECT_THAT(refusal(control::tickets::check({{monday}, "09:00", "17:00", "Mars/Olympus"})),
              HasSubstr("time_zone"));
  EXPECT_THAT(refusal(control::tickets::check({{}, "09:00", "17:00", "UTC"})), HasSubstr("days"));
}

class Tickets : public CloudTest {
 public:
  void SetUp() override {
    const protocol::SupportTier tier{
        "gold",
        "Gold",
        {{monday, tuesday, wednesday, thursday, friday, saturday, sunday}, "00:00", "24:00", "UTC"},
        15min,
        1h,
        4h,
        24h};
    must(cloud.admin.send<protocol::SupportTier>("POST", "/operator/v1/support-tiers", tier));
    must(cloud.admin.fetch("PATCH", "/operator/v1/organisations/alice",
                           R"({"support_tier": "gold"})"));
    const protocol::NewTicket request{"Down", "It is down.", protocol::TicketKind::outage,
                                      cloud.launch(alice).text()};
    path = "/v1/tickets/" +
           must(alice.send<TicketThread>("POST", "/v1/tickets", request)).ticket.id.text();
  }

  template <class Body>
  void post(const Party& staff, const std::string& action, const Body& body) const {
    must(staff.send<TicketThread>("POST", "/operator" + path + action, body));
  }
  void reach(Milestone milestone) const {
    post(support, "/milestones", protocol::TicketMilestone{milestone});
  }
  protocol::SupportClock clock(ClockKind kind) const {
    return alice.get<TicketThread>(path).ticket.clocks.at(static_cast<size_t>(kind));
  }

  Party support = cloud.add_person(cloud.admin, "support@example.com", {protocol::Role::support});
  std::string path;
};
ON_BOTH_DATABASES(Tickets);

TEST_P(Tickets, EachClockHasItsOwnStartAndStop) {
  EXPECT_THAT(alice.get<TicketThread>(path).timeline.back().message, HasSubstr("Billing starts"));
  EXPECT_EQ(clock(ClockKind::hardware_replacement).state, ClockState::not_started);
  cloud.clock.advance(10min);
  post(cloud.admin, "/messages", protocol::StaffReply{"An automatic answer."});
  cloud.clock.advance(70min);
  post(support, "/messages", protocol::StaffReply{"Looking."});
  reach(Milestone::hardware_fault_found);
  cloud.clock.advance(1h);
  reach(Milestone::restored);
  cloud.clock.advance(2h);
  const auto expect = [&](ClockKind kind, ClockState state, Duration covered, bool breached) {
    const protocol::SupportClock seen = clock(kind);
    EXPECT_EQ(std::tuple(seen.state, seen.covered_seconds, seen.breached),
              std::tuple(state, covered / 1s, breached))
        << name_of(kind);
  };
  expect(ClockKind::intake, ClockState::stopped, 10min, false);
  expect(ClockKind::first_response, ClockState::stopped, 80min, true);
  expect(ClockKind::restoration, ClockState::stopped, 140min, false);
  expect(ClockKind::hardware_replacement, ClockState::running, 3h, false);
}

TEST_P(Tickets, NotesAndTimeAreForStaffAloneAndAddUpByCustomer) {
  post(support, "/messages", protocol::StaffReply{"A private note.", true});
  for (const int minutes : {30, 20, -5}) post(support, "/time", protocol::TimeSpent{minutes});
  EXPECT_THAT(must(alice.fetch("GET", path)) + must(alice.fetch("GET", "/v1/audit")),
              Not(HasSubstr("private note")));
  EXPECT_FALSE(alice.get<TicketThread>(path).minutes_spent);
  EXPECT_EQ(clock(ClockKind::first_response).state, ClockState::running);
  cloud.clock.advance(1min);
  const auto spent = support.get<protocol::SupportTime>("/operator/v1/support-time").customers;
  ASSERT_EQ(spent.size(), 1U);
  EXPECT_EQ(std::tuple(spent[0].organisation, spent[0].tickets, spent[0].minutes),
            std::tuple("alice", 1, 45));
}

TEST_P(Tickets, KeepTheirTierAndReopenOnAReply) {
  EXPECT_THAT(refusal(cloud.admin.fetch("DELETE", "/operator/v1/support-tiers/gold")),
              HasSubstr("409"));
  must(cloud.admin.fetch("PATCH", "/operator/v1/organisations/alice",
                         R"({"support_tier": "standard"})"));
  reach(Milestone::resolved);
  EXPECT_THAT(alice.get<protocol::Page<protocol::Ticket>>("/v1/tickets?unresolved=true").items,
              IsEmpty());
  const auto ticket =
      must(alice.send<TicketThread>("POST", path + "/messages", protocol::TicketReply{"Not yet."}))
          .ticket;
  EXPECT_EQ(ticket.state, protocol::TicketState::open);
  EXPECT_EQ(ticket.tier.id, "gold");
  EXPECT_THAT(cloud.mail_to("support@example.com"),
              testing::Contains(testing::Field(&protocol::Mail::subject, "Re: Down")));
}

}  // namespace

}  // namespace sublet
