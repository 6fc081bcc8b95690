#include "control/billing/payout_statement.hpp"
#include "support/bazaar.hpp"

namespace sublet {
namespace {

using protocol::PayoutEvidence;

class Settlement : public MarketTest {
 public:
  Result<protocol::PayoutRun> run_payouts() {
    return cloud.admin.send<protocol::PayoutRun>("POST", "/operator/v1/payout-runs");
  }
  void wait_out_the_hold() { cloud.run_until(cloud.clock.now() + 7 * 24h, 7 * 24h); }
  std::vector<PayoutEvidence> statements() {
    std::vector<PayoutEvidence> all;
    for (const auto& payout : sam.get<protocol::Page<protocol::Payout>>("/v1/payouts").items)
      all.push_back(sam.get<PayoutEvidence>(fmt::format("/v1/payouts/{}/evidence", payout.id)));
    return all;
  }
  Result<protocol::Payout> verify(const PayoutEvidence& evidence) {
    return control::billing::verify(evidence,
                                    sam.get<protocol::SigningKey>("/v1/invoice-key").public_key);
  }

  Party sam = add_supplier("sam");
  Party alice = cloud.add_tenant("alice");
  Stall stall = on_sale(sam, "rig", 1, {money("2")});
};
ON_BOTH_DATABASES(Settlement);

TEST_P(Settlement, ThePriceAndTheTakeRateAreFrozenIntoALease) {
  const LeaseId lease = cloud.launch(alice, stall.order());
  must(stall.sell({money("3")}));
  must(cloud.admin.fetch("PATCH", "/operator/v1/suppliers/sam", R"({"take_rate": "50"})"));
  cloud.run_until(cloud.clock.now() + 10h);
  must(cloud.ask(alice, lease, "terminate"));
  cloud.settle();
  EXPECT_EQ(cloud.available(alice), money("980"));
  EXPECT_EQ(owed_to(sam), money("17"));
  rent_for(alice, stall.order(), 10h);
  EXPECT_EQ(owed_to(sam), money("32"));
}

TEST_P(Settlement, APayoutWaitsForTheHoldAndTheMinimumAndVerifies) {
  rent_for(alice, stall.order(), 10h);
  wait_out_the_hold();
  EXPECT_THAT(refusal(run_payouts()), HasSubstr("nothing_to_pay"));
  rent_for(alice, stall.order(), 10h);
  EXPECT_THAT(refusal(run_payouts()), HasSubstr("nothing_to_pay"));
  wait_out_the_hold();
  must(sam.send<protocol::Supplier>(
      "PUT", "/v1/supplier",
      protocol::SupplierApplication{"sam", {"=Sam, Ltd", "12345678", "20-00-00"}}));
  const protocol::PayoutRun run = must(run_payouts());
  EXPECT_THAT(refusal(run_payouts()), HasSubstr("nothing_to_pay"));
  EXPECT_THAT(
      must(cloud.admin.fetch("GET", fmt::format("/operator/v1/payout-runs/{}/bank.csv", run.id))),
      HasSubstr(R"("'=Sam, Ltd",12345678,200000,34.00,"USD","Payout 1")"));
  const protocol::PayoutLine line = must(verify(statements().at(0))).lines.at(0);
  EXPECT_EQ(fmt::format("{} {} {} {}", line.gpu_hours, line.gross.text(2), line.fee.text(2),
                        line.earned.text(2)),
            "20 40.00 6.00 34.00");
  EXPECT_EQ(owed_to(sam), Money());
}

TEST_P(Settlement, AStatementThatIsChangedOrOutOfTurnDoesNotVerify) {
  for (int count = 0; count < 3; ++count) {
    rent_for(alice, stall.order(), 20h);
    wait_out_the_hold();
    must(run_payouts());
  }
  const auto all = statements();
  must(control::billing::check_succession(must(verify(all[0])), must(verify(all[1]))));
  EXPECT_FALSE(control::billing::check_succession(must(verify(all[0])), must(verify(all[2]))));
  PayoutEvidence short_of_one = all[0], forged = all[0], greedy = all[0];
  short_of_one.earnings.pop_back();
  forged.payout.text.replace(forged.payout.text.find("DE89"), 4, "DE90");
  greedy.earnings[0].text.replace(greedy.earnings[0].text.find(R"("take_rate":"15")"), 16,
                                  R"("take_rate":"25")");
  EXPECT_FALSE(verify(short_of_one));
  EXPECT_THAT(refusal(verify(forged)), HasSubstr("signature"));
  EXPECT_THAT(refusal(verify(greedy)), HasSubstr("fee"));
}

TEST_P(Settlement, ACreditComesOutOfTheResponsiblePartysSide) {
  const LeaseId lease = rent_for(alice, stall.order(), 10h);
  const std::string notes =
      fmt::format("/operator/v1/invoices/{}/credit-notes", must(cloud.invoice(alice)).id);
  must(cloud.admin.fetch("POST", notes,
                         json::print(protocol::NewCreditNote{"Goodwill", money("3")})));
  EXPECT_EQ(owed_to(sam), money("17"));
  must(cloud.admin.fetch("POST", notes,
                         json::print(protocol::NewCreditNote{"A slow disk", money("5"), lease})));
  EXPECT_EQ(owed_to(sam), money("12"));
}

TEST_P(Settlement, ASuppliersOutageIsCreditedFromItsEarningsAlone) {
  cloud.policy.market.service_level = {Percent::all(), Percent::all(), Percent::all()};
  const LeaseId lease = cloud.launch(alice, stall.order());
  cloud.run_until(cloud.clock.now() + 10h, 1h);
  stall.node.network_up = false;
  cloud.run_until(cloud.clock.now() + 2h, 1h);
  must(cloud.ask(alice, lease, "terminate"));
  cloud.run_until(cloud.clock.now() + 1h, 1h);
  EXPECT_EQ(cloud.available(alice), money("984"));
  EXPECT_EQ(owed_to(sam), money("13"));
}

TEST_P(Settlement, ASuspendedSupplierIsWithdrawnAndNotPaidUntilItIsApprovedAgain) {
  rent_for(alice, stall.order(), 20h);
  must(cloud.admin.fetch("PATCH", "/operator/v1/suppliers/sam",
                         R"({"state": "suspended", "reason": "Complaints"})"));
  const auto in_state = [&](const std::string& state) {
    return cloud.admin
        .get<protocol::Page<protocol::Supplier>>("/operator/v1/suppliers?state=" + state)
        .items;
  };
  EXPECT_THAT(in_state("suspended"), SizeIs(1));
  EXPECT_THAT(in_state("approved"), IsEmpty());
  wait_out_the_hold();
  EXPECT_THAT(search(), IsEmpty());
  EXPECT_THAT(refusal(run_payouts()), HasSubstr("nothing_to_pay"));
  must(cloud.admin.fetch("PATCH", "/operator/v1/suppliers/sam", R"({"state": "approved"})"));
  EXPECT_EQ(must(run_payouts()).total, money("34"));
}

TEST_P(Settlement, ACrashInARunPaysNobodyTwice) {
  rent_for(alice, stall.order(), 20h);
  wait_out_the_hold();
  for (const bool after_commit : {false, true}) {
    cloud.crash = {1, after_commit};
    EXPECT_FALSE(run_payouts());
    cloud.restart_server();
  }
  EXPECT_THAT(refusal(run_payouts()), HasSubstr("nothing_to_pay"));
  EXPECT_THAT(statements(), SizeIs(1));
}

}  // namespace
}  // namespace sublet
