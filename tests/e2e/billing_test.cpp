// Billing through the command line, against the demo.
#include "e2e/demo.hpp"
#include "protocol/invoices.hpp"

namespace sublet {
namespace {

using protocol::LeaseState;

TEST(Billing, ACustomerWithNoCreditCanStillCopyItsDataOut) {
  Demo demo;
  demo.launch("job", "-- sh -c 'echo run >>/workspace/runs; sleep 1000'");
  demo.admin.run("sublet admin credit first-tenant -1000");
  demo.alice.await_state("job", LeaseState::stopped);
  eventually([&] { return demo.free_gpus() == 8; }, "its GPU go back on sale");
  EXPECT_THAT(demo.alice.fail("sublet start job"), HasSubstr("add credit"));
  const int64_t billed = demo.alice.lease("job").billed_seconds;
  demo.bob.launch("--gpus 8 --image " + demo.file().image);

  demo.alice.run("sublet start job --for-export");
  EXPECT_EQ(demo.alice.inside("job", "cat /workspace/runs; ls /dev | grep -c nvidia || true"),
            "run\n0");
  demo.alice.run("sublet stop job");
  EXPECT_EQ(demo.alice.lease("job").billed_seconds, billed);
}

TEST(Billing, AnOperatorSellsATermAndTheCustomerChecksTheInvoice) {
  Demo demo;
  demo.admin.run(R"(cd; printf 'Offer;Item;Price\nh100;3 days;$2,00\n' >prices.csv
      sublet admin import prices prices.csv
      sublet admin seller --name Example --country DE
      sublet admin taxes set DE 19%
      sublet admin payments record first-tenant 200 --reference 'Wire 1')");
  EXPECT_THAT(demo.admin.fail("echo 'offer,price\nh100,1,5' | sublet admin import prices -"),
              AllOf(HasSubstr("2: error"), HasSubstr("row 2")));
  demo.admin.run("sublet admin offers set h100 --price 3 --effective 2099-01-01");
  EXPECT_THAT(
      demo.admin.run("printf 'offer,price\\nh100,2.5' | sublet admin import prices - --dry-run"),
      HasSubstr("cancels the prices set for 2099-01-01"));
  EXPECT_THAT(demo.admin.run("sublet admin offers set h100 --price 2.50 2>&1"),
              HasSubstr("cancels the prices that were to begin at 2099-01-01"));
  demo.launch("job", "--offer h100 --term 3d");
  demo.alice.run("sublet extend job");
  EXPECT_THAT(demo.alice.run("sublet balance"), HasSubstr("Held for fixed terms"));
  EXPECT_THAT(demo.alice.fail("sublet rm job"),
              AllOf(HasSubstr("ending it now costs"), HasSubstr("add --end-term")));
  demo.alice.run("sublet rm job --end-term");

  const auto invoice =
      demo.admin.json<protocol::Invoice>("sublet admin invoices issue first-tenant");
  EXPECT_GT(invoice.total, money("342.60"));
  EXPECT_LT(invoice.total, money("342.80"));
  EXPECT_THAT(demo.alice.run(
                  fmt::format("sublet invoice evidence {} | sublet invoice verify -", invoice.id)),
              HasSubstr("verifies"));
  EXPECT_THAT(demo.alice.run(fmt::format("sublet invoice download {} | pdftotext - -", invoice.id)),
              HasSubstr(invoice.total.text()));
  EXPECT_THAT(demo.admin.run("sublet admin capacity --by org"), HasSubstr("first-tenant"));
  EXPECT_THAT(demo.admin.run("sublet admin export ledger"),
              HasSubstr("\"payment\",\"cash\",\"wallet\",200.00"));
}

TEST(Billing, APlanNeedsNoServer) {
  const User anyone;
  const std::string plan =
      "sublet plan capacity --gpus 64 --hours 720 --health 0.97 --billable 95% --occupancy ";
  EXPECT_EQ(anyone.run(plan + "70% --json | jq -c '[.installed_gpu_hours, .billable_gpu_hours]'"),
            "[46080,29724]");
  EXPECT_THAT(anyone.fail(plan + "70"), HasSubstr("2: error: --occupancy"));
}

}  // namespace

}  // namespace sublet
