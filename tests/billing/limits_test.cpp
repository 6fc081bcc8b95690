#include "billing/books.hpp"
#include "protocol/support.hpp"

namespace sublet {
namespace {

using protocol::InvoiceState;
using protocol::LeaseState;

class Limits : public BillingTest {
 public:
  void go_postpaid() {
    cloud.add_credit(alice, "-1000");
    set("PATCH", "organisations/alice/contract",
        R"({"mode": "postpaid", "credit_limit": "500", "due_days": 2})");
    cloud.policy.billing.overdue_grace = 24h;
  }
  protocol::Settlement settlement(const protocol::Invoice& invoice) {
    return alice.get<protocol::Settlement>(fmt::format("/v1/invoices/{}/settlement", invoice.id));
  }
  Result<std::string> transfer(std::string_view amount, std::string_view reference) {
    return staff("POST", "organisations/alice/payments",
                 json::print(protocol::NewTransfer{money(amount), std::string(reference)}));
  }
};
ON_BOTH_DATABASES(Limits);

TEST_P(Limits, PrepaidShowsTheTimeLeftWarnsOnceAndLeavesEnoughForTheTax) {
  set("POST", "tax-rates", R"({"jurisdiction": "DK", "name": "VAT", "rate": "25"})");
  must(alice.fetch("PUT", "/v1/billing/details", R"({"country": "dk"})"));
  cloud.add_credit(alice, "-856");
  mail();
  const LeaseId lease = cloud.launch(alice);
  EXPECT_EQ(balance(alice).seconds_left, 48 * 3600);
  const Time began = cloud.clock.now();
  cloud.run_until(began + 24h);
  EXPECT_THAT(mail(), IsEmpty());
  cloud.run_until(began + 48h - 2s);
  EXPECT_FALSE(cloud.lease(lease).failure);
  cloud.run_until(began + 48h + 2s, 1s);
  EXPECT_THAT(mail(), ElementsAre("Your credit is running out", HasSubstr("is stopped")));
  EXPECT_EQ(cloud.lease(lease).failure->code, "out_of_credit");
  EXPECT_LE(cloud.lease(lease).kept_until.value() - (began + 48h + 7 * 24h), 1s);
  EXPECT_GE(cloud.lease(lease).kept_until, began + 48h + balance(alice).data_kept_for);
  EXPECT_EQ(must(cloud.invoice(alice)).total, money("144"));
  EXPECT_EQ(cloud.available(alice), Money());
}

TEST_P(Limits, PostpaidRunsUpToItsCreditLimit) {
  go_postpaid();
  const LeaseId lease = cloud.launch(alice, Cloud::order(5));
  run_until("2027-03-13", 20min * 5);
  EXPECT_THAT(cloud.timeline(alice, lease), HasSubstr("the credit limit was reached"));
  EXPECT_EQ(cloud.available(alice), money("-500"));
}

TEST_P(Limits, AnOverdueInvoiceIsChasedAndThenWithdrawsTheLimitUntilItIsPaid) {
  go_postpaid();
  const LeaseId lease = cloud.launch(alice);
  run_until("2027-03-11T10:00:00Z");
  const auto invoice = must(cloud.invoice(alice));
  EXPECT_EQ(settlement(invoice).state, InvoiceState::open);
  mail();
  run_until("2027-03-14");
  EXPECT_EQ(settlement(invoice).state, InvoiceState::overdue);
  EXPECT_EQ(cloud.state(lease), LeaseState::active);
  EXPECT_THAT(mail(), ElementsAre("Invoice 1 to alice is overdue"));
  run_until("2027-03-15T12:00:00Z");
  EXPECT_THAT(cloud.timeline(alice, lease), HasSubstr("an invoice is overdue"));
  EXPECT_THAT(refusal(cloud.ask(alice, lease, "start")), HasSubstr("pay your overdue invoice"));

  must(transfer("59.99", "Wire 1"));
  EXPECT_EQ(settlement(invoice).amount_due, money("0.01"));
  must(transfer("0.01", "Wire 2"));
  EXPECT_EQ(settlement(invoice).state, InvoiceState::paid);
  must(cloud.ask(alice, lease, "start"));
}

TEST_P(Limits, MoneyPaysTheOldestInvoiceAndACreditNoteItsOwn) {
  go_postpaid();
  std::vector<protocol::Invoice> issued;
  for (int count = 0; count < 3; ++count) {
    set("POST", "organisations/alice/fees", R"({"description": "Support", "amount": "100"})");
    issued.push_back(must(cloud.invoice(alice)));
  }
  must(transfer("130", "Wire 1"));
  set("POST", fmt::format("invoices/{}/credit-notes", issued[2].id),
      R"({"amount": "40", "reason": "Goodwill"})");
  EXPECT_EQ(settlement(issued[0]).amount_due, Money());
  EXPECT_EQ(settlement(issued[1]).amount_due, money("70"));
  EXPECT_EQ(settlement(issued[2]).amount_due, money("60"));
  EXPECT_THAT(
      cloud.admin.get<protocol::Page<protocol::Settlement>>("/operator/v1/open-invoices").items,
      SizeIs(2));
  EXPECT_THAT(must(cloud.admin.fetch("GET", "/metrics")),
              HasSubstr("sublet_unsettled_invoices{state=\"open\"} 2"));
}

TEST_P(Limits, ADisputeOpensATicketAndHoldsOffTheDueDateUntilStaffCloseIt) {
  go_postpaid();
  set("POST", "organisations/alice/fees", R"({"description": "Support", "amount": "100"})");
  const auto invoice = must(cloud.invoice(alice));
  const std::string path = fmt::format("/v1/invoices/{}/dispute", invoice.id);
  const auto dispute =
      must(alice.send<protocol::Dispute>("POST", path, protocol::NewDispute{"We asked for none"}));
  const auto thread =
      alice.get<protocol::TicketThread>(fmt::format("/v1/tickets/{}", dispute.ticket));
  EXPECT_EQ(thread.ticket.subject, "Dispute of invoice 1");
  EXPECT_EQ(thread.messages.at(0).text, "We asked for none");
  run_until("2027-03-16", 24h);
  EXPECT_FALSE(balance(alice).overdue);
  must(cloud.admin.fetch("DELETE", "/operator" + path));
  cloud.keep_books();
  EXPECT_TRUE(balance(alice).overdue);
  EXPECT_THAT(refusal(alice.fetch("POST", path, R"({"reason": "Again"})")),
              HasSubstr("already_disputed"));
}

TEST_P(Limits, MoneyGoesPastADisputedInvoiceToTheNextOne) {
  go_postpaid();
  std::vector<protocol::Invoice> issued;
  for (int count = 0; count < 3; ++count) {
    set("POST", "organisations/alice/fees", R"({"description": "Support", "amount": "100"})");
    issued.push_back(must(cloud.invoice(alice)));
  }
  must(transfer("100", "Wire 1"));
  for (const auto& invoice : {issued[0], issued[1]})
    must(alice.fetch("POST", fmt::format("/v1/invoices/{}/dispute", invoice.id),
                     R"({"reason": "No"})"));
  EXPECT_EQ(settlement(issued[2]).amount_due, money("100"));
  must(transfer("100", "Wire 2"));
  EXPECT_EQ(settlement(issued[0]).amount_due, Money());
  EXPECT_EQ(settlement(issued[1]).amount_due, money("100"));
  EXPECT_EQ(settlement(issued[2]).state, InvoiceState::paid);
}

TEST_P(Limits, ATransferIsRecordedOnceAndCanBeSentBack) {
  const auto payment = must(json::parse<protocol::Payment>(must(transfer("200", "Wire 1"))));
  EXPECT_THAT(refusal(transfer("200", " Wire 1 ")), HasSubstr("already_recorded"));
  EXPECT_THAT(refusal(transfer("0.001", "Wire 2")), HasSubstr("2 decimal places"));
  set("POST", fmt::format("payments/{}/refunds", payment.id), R"({"amount": "150"})");
  EXPECT_THAT(
      refusal(staff("POST", fmt::format("payments/{}/refunds", payment.id), R"({"amount": "51"})")),
      HasSubstr("50.00 USD of the payment is left"));
  EXPECT_EQ(cloud.available(alice), money("1050"));
}

TEST_P(Limits, ABudgetWarnsStopsItsOwnProjectAndStartsAfreshEachMonth) {
  must(alice.fetch("POST", "/v1/projects", R"({"name": "lab"})"));
  must(alice.fetch("PUT", "/v1/projects/lab/budget", R"({"amount": "24"})"));
  mail();
  protocol::LeaseOrder order = Cloud::order();
  order.project = "lab";
  const LeaseId in_lab = cloud.launch(alice, order), elsewhere = cloud.launch(alice);
  cloud.run_until(cloud.clock.now() + 12h, 1h);
  EXPECT_EQ(cloud.lease(in_lab).failure->code, "budget_exceeded");
  EXPECT_EQ(cloud.state(elsewhere), LeaseState::active);
  EXPECT_THAT(mail(), AllOf(Contains("Project lab has used 80% of its budget").Times(1),
                            Contains("Project lab has used 100% of its budget").Times(1)));
  EXPECT_THAT(refusal(cloud.place(alice, order)), HasSubstr("402 budget_exceeded"));
  end(alice, elsewhere);
  run_until("2027-04-01", 240h);
  must(cloud.place(alice, order));
}

}  // namespace

}  // namespace sublet
