// Failures that other billing systems have had.
#include <future>

#include "billing/books.hpp"

namespace sublet {
namespace {

using protocol::Invoice;

class BillingFailures : public BillingTest {
 public:
  void SetUp() override {
    cloud.policy.billing.closes_months = false;
    set("POST", "offers", R"({"id": "net", "gpu_model": "H100", "price_per_gpu_hour": "2.40",
        "meters": [{"meter": "egress", "price": "1", "unit": "GB"}]})");
  }
  void TearDown() override {
    unsetenv("TZ");
    tzset();
    BillingTest::TearDown();
  }
  static void move_server_to(const char* zone) {
    setenv("TZ", zone, 1);
    tzset();
  }
  static std::string gigabytes(const std::string& org, const std::string& id, int64_t count,
                               Time from) {
    return json::print(protocol::Measurements{
        {{id, org, protocol::Item::egress, count * 1'000'000'000, from, from + 1s, {}, "net"}}});
  }
  void jump_to(std::string_view time) {
    const Duration span = at(time) - cloud.clock.now();
    cloud.clock.advance(span);
    node.uptime += span;
    cloud.settle();
  }
  // `attempt` is made with the server crashing in each of its writes in turn, and then repeated.
  void at_each_crash(const std::function<void(int)>& prepare,
                     const std::function<bool(int)>& attempt,
                     const std::function<void(int)>& check) {
    int round = 0;
    for (const bool after_commit : {false, true}) {
      for (int write = 1;; ++write) {
        prepare(++round);
        cloud.crash = {write, after_commit};
        attempt(round);
        const bool crashed = std::exchange(cloud.crash, {}).happened;
        cloud.restart_server();
        ASSERT_TRUE(attempt(round));
        check(round);
        if (!crashed) break;
      }
    }
    EXPECT_GE(round, 4);
  }
};
ON_BOTH_DATABASES(BillingFailures);

TEST_P(BillingFailures, B1OneAccountAndPeriodGiveOneInvoiceInEveryTimeZone) {
  jump_to("2027-03-31T23:00:00Z");
  cloud.launch(alice);
  run_until("2027-04-01T03:00:00Z", 1h);
  for (const char* zone : {"Pacific/Kiritimati", "Asia/Kolkata", "UTC", "Pacific/Pago_Pago"}) {
    move_server_to(zone);
    EXPECT_EQ(must(cloud.admin.send<protocol::Close>("POST", "/operator/v1/closes")).period.text(),
              "2027-03");
  }
  ASSERT_THAT(invoices_of(alice), SizeIs(1));
  EXPECT_EQ(invoices_of(alice)[0].total, money("2.40"));
}

TEST_P(BillingFailures, B2ClosingAPeriodAgainAtAnyTimeMakesNoSecondInvoice) {
  set("POST", "usage-events", gigabytes("alice", "a", 1, at("2027-03-09")));
  jump_to("2027-03-31T23:59:59Z");
  EXPECT_THAT(refusal(close("2027-03")), HasSubstr("period_not_over"));
  for (const char* time :
       {"2027-04-01", "2027-04-01T23:59:59Z", "2027-04-02T00:00:01Z", "2027-05-02"}) {
    jump_to(time);
    EXPECT_EQ(must(close("2027-03")).invoices, 1);
    for (const char* org : {"alice", "bob"})
      set("POST", "usage-events", gigabytes(org, time, 1, at("2027-03-20")));
  }
  EXPECT_THAT(invoices_of(alice), SizeIs(1));
  EXPECT_THAT(invoices_of(bob), IsEmpty());
}

TEST_P(BillingFailures, B3UsageAtOrNextToABoundaryIsOnExactlyOneInvoice) {
  set("PATCH", "offers/h100", R"({"price_per_gpu_hour": "36"})");
  jump_to("2027-03-31T23:59:50Z");
  const LeaseId slow = cloud.launch(alice, Cloud::order(8));
  cloud.add_node("gpu-2");
  const LeaseId quick = cloud.launch(alice);
  // One lease's April is charged before the other's March has been reported.
  node.reaches_server = false;
  cloud.run_for(15s);
  end(alice, quick);
  node.reaches_server = true;
  cloud.run_for(5s);
  end(alice, slow);
  set("POST", "usage-events", gigabytes("alice", "april", 2, at("2027-04-01")));
  set("POST", "usage-events", gigabytes("alice", "march", 1, at("2027-03-31T23:59:59Z")));
  must(close("2027-03"));
  jump_to("2027-05-01");
  must(close("2027-04"));

  const auto invoices = invoices_of(alice);
  ASSERT_THAT(invoices, SizeIs(2));
  EXPECT_EQ(invoices[0].total, money("0.10") + money("0.80") + money("1"));
  EXPECT_EQ(invoices[1].total, money("0.05") + money("0.80") + money("2"));
  EXPECT_THAT(invoices[0].chain.carried_forward, SizeIs(3));
}

TEST_P(BillingFailures, B4AccountsOpenedInSummerAndInWinterGetTheSameInvoice) {
  move_server_to("America/New_York");

  jump_to("2027-03-13T12:00:00Z");
  const Party winter = cloud.add_tenant("winter");
  jump_to("2027-03-15T12:00:00Z");
  const Party summer = cloud.add_tenant("summer");
  jump_to("2027-03-31T18:00:00Z");
  for (const Party& each : {winter, summer}) cloud.launch(each);
  run_until("2027-04-01T06:00:00Z");
  must(close("2027-03"));
  for (const Party& each : {winter, summer}) {
    const protocol::InvoiceLine line = invoices_of(each).at(0).lines.at(0);
    EXPECT_EQ(line.to, at("2027-04-01"));
    EXPECT_EQ(line.amount, money("14.40"));
  }
}

TEST_P(BillingFailures, B5PeriodsMoveForwardAcrossBothChangesOfTheClocks) {
  move_server_to("Europe/Berlin");
  cloud.policy.billing.closes_months = true;
  // Nobody was there to close the months on time.
  jump_to("2027-12-01T02:00:00Z");
  cloud.keep_books();
  cloud.keep_books();
  std::vector<std::string> closed;
  for (const auto& each :
       cloud.admin.get<protocol::Page<protocol::Close>>("/operator/v1/closes").items)
    closed.push_back(each.period.text());
  EXPECT_THAT(closed, ElementsAre("2027-03", "2027-04", "2027-05", "2027-06", "2027-07", "2027-08",
                                  "2027-09", "2027-10", "2027-11"));
}

TEST_P(BillingFailures, B6CreditingAWholeInvoiceInPartsReversesItsTotalAndTaxExactly) {
  set("POST", "tax-rates", R"({"jurisdiction": "CA", "name": "GST", "rate": "5"})");
  set("POST", "tax-rates", R"({"jurisdiction": "CA-QC", "name": "QST", "rate": "9.975"})");
  must(alice.fetch("PUT", "/v1/billing/details", R"({"country": "CA", "subdivision": "QC"})"));
  set("POST", "organisations/alice/fees", R"({"description": "Support", "amount": "1.03"})");
  const Invoice invoice = must(cloud.invoice(alice));
  EXPECT_EQ(invoice.total, money("1.18"));
  const std::string path = fmt::format("/operator/v1/invoices/{}/credit-notes", invoice.id);
  Money gst, qst;
  // Rounded by itself, none of the first fourteen would give back any GST.
  for (int part = 1; part <= 15; ++part) {
    const auto note = must(cloud.admin.send<protocol::CreditNote>(
        "POST", path,
        protocol::NewCreditNote{"Part", part < 15 ? std::optional(money("0.07")) : std::nullopt}));
    EXPECT_EQ(note.number, part);
    gst += note.taxes[0].amount;
    qst += note.taxes[1].amount;
  }
  EXPECT_EQ(gst, invoice.taxes[0].amount);
  EXPECT_EQ(qst, invoice.taxes[1].amount);
  EXPECT_EQ(cloud.available(alice), money("1000"));
  EXPECT_THAT(refusal(cloud.admin.fetch("POST", path, R"({"reason": "More", "amount": "0.01"})")),
              HasSubstr("over_credited"));
}

TEST_P(BillingFailures, B7AfterAFailedWriteARetryIsStoredAndCountedOnce) {
  at_each_crash(
      [](int) {},
      [&](int round) {
        return staff("POST", "usage-events",
                     gigabytes("alice", std::to_string(round), 1, at("2027-03-09")))
            .has_value();
      },
      [&](int round) { EXPECT_EQ(cloud.available(alice), money("1000") - Money::of(round)); });
}

TEST_P(BillingFailures, B8AnIdCountsOnceWhateverItsProperties) {
  must(alice.fetch("POST", "/v1/projects", R"({"name": "lab"})"));
  auto batch =
      must(json::parse<protocol::Measurements>(gigabytes("alice", "same", 1, at("2027-03-09"))));
  batch.events.push_back(batch.events[0]);
  batch.events[1].project = "lab";
  EXPECT_EQ(must(staff("POST", "usage-events", json::print(batch))),
            R"({"recorded":1,"repeated":1})");
  std::vector<std::future<void>> senders(8);
  for (int64_t size = 2; auto& sender : senders) {
    sender = std::async(std::launch::async, [&, size = size++] {
      set("POST", "usage-events", gigabytes("alice", "same", size, at("2027-03-08")));
      set("POST", "usage-events",
          gigabytes("alice", "raced", 5, at("2027-03-01") + 24h * (size - 2)));
    });
  }
  for (auto& sender : senders) sender.get();
  EXPECT_EQ(cloud.available(alice), money("994"));
}

TEST_P(BillingFailures, B9EachWindowMatchesARecomputationFromTheEvents) {
  cloud.launch(alice, Cloud::order(3));
  run_until("2027-03-12T10:17:00Z", 5h);
  const Invoice invoice = must(cloud.invoice(alice));
  const auto events = alice
                          .get<protocol::Page<protocol::Event>>(
                              fmt::format("/v1/invoices/{}/lines/1/events", invoice.id))
                          .items;
  for (const auto& [from, to] : {std::pair{"2027-03-10T09:30:00Z", "2027-03-10T09:45:10Z"},
                                 {"2027-03-10T09:30:00Z", "2027-03-11T09:45:10Z"},
                                 {"2027-03-11", "2027-03-12"},
                                 {"2027-03-11T23:59:59Z", "2027-04-01"},
                                 {"2027-03-01", "2027-03-10"}}) {
    Duration covered{};
    for (const protocol::Event& event : events) {
      const auto slice = must(json::parse<protocol::UsageRecorded>(event.data.text));
      covered +=
          std::max<Duration>(std::min(slice.to, at(to)) - std::max(slice.from, at(from)), 0s);
    }
    EXPECT_EQ(alice.get<protocol::Usage>(fmt::format("/v1/usage?from={}&to={}", from, to)).amount,
              money("0.002").scaled(covered / 1s, 1))
        << from;
  }
}

TEST_P(BillingFailures, B10ACrashAtEachStepOfACloseGivesEachCustomerOneInvoice) {
  const Month first = Month::of(cloud.clock.now());
  const auto count = [&](std::string_view rows) {
    return must(cloud.database().read(
        [&](Tx& tx) { return tx.value<int64_t>(fmt::format("SELECT {}", rows)); }));
  };
  at_each_crash(
      [&](int round) {
        for (const char* org : {"alice", "bob"})
          set("POST", "usage-events", gigabytes(org, std::to_string(round), 1, cloud.clock.now()));
        cloud.clock.advance(first.plus(round).begins() - cloud.clock.now());
      },
      [&](int round) { return close(first.plus(round - 1).text()).has_value(); },
      [&](int round) {
        EXPECT_EQ(count("COUNT(*) FROM invoices"), 2 * round);
        EXPECT_EQ(count("MAX(number) FROM invoices"), 2 * round);
        EXPECT_EQ(
            cloud.admin.get<protocol::Balance>("/operator/v1/organisations/bob/balance").wallet,
            money("1000") - Money::of(round));
      });
}

TEST_P(BillingFailures, B10SeveralClosesAtOnceGiveEachCustomerOneInvoice) {
  std::vector<Party> tenants;
  for (int count = 0; count < 10; ++count) {
    tenants.push_back(cloud.add_tenant(fmt::format("t{}", count)));
    set("POST", "usage-events", gigabytes(tenants.back().org.text(), "a", 1, at("2027-03-09")));
  }
  jump_to("2027-04-01");
  std::vector<std::future<protocol::Close>> closes(4);
  for (auto& each : closes)
    each = std::async(std::launch::async, [&] { return must(close("2027-03")); });
  for (auto& each : closes) EXPECT_EQ(each.get().invoices, 10);
  std::set<int64_t> numbers;
  for (const Party& tenant : tenants) {
    ASSERT_THAT(invoices_of(tenant), SizeIs(1));
    numbers.insert(invoices_of(tenant)[0].number);
  }
  EXPECT_THAT(numbers, ElementsAre(1, 2, 3, 4, 5, 6, 7, 8, 9, 10));
}

TEST_P(BillingFailures, B11TheDefaultBudgetHoldsFromTheFirstOrdersEvenAtOnce) {
  must(
      alice.fetch("PUT", "/v1/billing/alerts", R"({"warn_before": "24h", "default_budget": "2"})"));
  must(alice.fetch("POST", "/v1/projects", R"({"name": "new"})"));
  protocol::LeaseOrder order = Cloud::order();
  order.project = "new";
  std::vector<std::future<std::string>> replies(8);
  for (auto& reply : replies)
    reply = std::async(std::launch::async, [&] { return refusal(cloud.place(alice, order)); });
  std::vector<std::string> outcomes;
  outcomes.reserve(replies.size());
  for (auto& reply : replies) outcomes.push_back(reply.get());
  // Each needs 0.60, for a quarter of an hour.
  EXPECT_THAT(outcomes, AllOf(Contains("succeeded").Times(3),
                              Contains(HasSubstr("budget_exceeded")).Times(5)));
}

TEST_P(BillingFailures, B12NoHoldRemainsAfterSuccessFailureAndCancellation) {
  set("PATCH", "offers/h100",
      R"({"early_end": "0", "terms": [{"term": "days_3", "price_per_gpu_hour": "1"}]})");
  protocol::LeaseOrder order = Cloud::order();
  order.term = protocol::Term::days_3;
  cloud.launch(alice, order);
  const LeaseId ended_early = cloud.launch(alice, order);
  end(alice, must(cloud.place(alice, order)).id);
  node.fails_at = {protocol::Phase::starting, {"bad_image", "it would not start"}};
  must(cloud.place(alice, order));
  run_until("2027-03-11T09:00:00Z");
  end(alice, ended_early);
  EXPECT_EQ(balance(alice).held, money("48"));
  run_until("2027-03-14");
  must(cloud.invoice(alice));
  EXPECT_EQ(balance(alice).held, Money());
  EXPECT_EQ(balance(alice).wallet, money("904"));
  EXPECT_EQ(cloud.available(alice), money("904"));
}

TEST_P(BillingFailures, B13APriceStatesItsUnitAndAnImplausibleOneNeedsConfirming) {
  EXPECT_THAT(refusal(staff("PATCH", "offers/h100",
                            R"({"meters": [{"meter": "egress", "price": "20", "unit": "TB"}]})")),
              HasSubstr("priced by the GB"));
  EXPECT_THAT(
      refusal(staff("PATCH", "offers/h100", R"({"meters": [{"meter": "egress", "price": "20"}]})")),
      HasSubstr("unit: this field is required"));
  for (const char* price : {"2400", "0.0024"}) {
    EXPECT_THAT(refusal(staff("PATCH", "offers/h100",
                              fmt::format(R"({{"price_per_gpu_hour": "{}"}})", price))),
                AllOf(HasSubstr("409 price_needs_confirmation"), HasSubstr("for one GPU-hour"),
                      HasSubstr("the usual 2.40")));
  }
  EXPECT_THAT(refusal(staff("POST", "offers",
                            R"({"id": "b", "gpu_model": "B200", "price_per_gpu_hour": "5000"})")),
              HasSubstr("price_needs_confirmation"));
  EXPECT_EQ(cloud.lease(cloud.launch(alice)).price_per_gpu_hour, money("2.40"));
  set("PATCH", "offers/h100", R"({"price_per_gpu_hour": "2400", "confirm_prices": true})");
}

TEST_P(BillingFailures, LateUsageGoesOnTheNextInvoiceUnderItsOwnMonth) {
  jump_to("2027-03-31T20:00:00Z");
  const LeaseId lease = cloud.launch(alice);
  run_until("2027-03-31T22:00:00Z", 1h);
  node.reaches_server = false;
  run_until("2027-04-01T03:00:00Z", 1h);
  must(close("2027-03"));
  node.reaches_server = true;
  cloud.settle();
  end(alice, lease);
  jump_to("2027-05-01");
  must(close("2027-04"));
  const auto invoices = invoices_of(alice);
  EXPECT_EQ(invoices.at(0).total, money("4.80"));
  ASSERT_THAT(invoices.at(1).lines, SizeIs(2));
  EXPECT_EQ(invoices[1].lines[0].to, at("2027-04-01"));
  EXPECT_EQ(invoices[1].total, money("12"));
  EXPECT_EQ(
      sheet_of(must(alice.fetch("GET", fmt::format("/v1/invoices/{}/focus.csv", invoices[1].id))))
          .at(0)
          .at("ChargeClass"),
      "Correction");
}

}  // namespace

}  // namespace sublet
