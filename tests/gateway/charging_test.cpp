// What tokens cost, and that no more is spent than there is.
#include "control/billing/verification.hpp"
#include "gateway/counter.hpp"

namespace sublet {
namespace {

using Charging = Counter;
ON_BOTH_DATABASES(Charging);
using Traces = Counter;
ON_SQLITE(Traces);

template <class Work>
void on_threads(int count, Work work) {
  std::vector<std::jthread> threads;
  threads.reserve(count);
  for (int index = 0; index < count; ++index) threads.emplace_back(work);
}

TEST_P(Charging, EachClassAndTierHasItsPriceOnAnInvoiceThatVerifies) {
  const FakeEngine engine;
  serve(
      {engine.url()},
      R"("priority_surcharge":"100","context_tokens":10000000,"cost_per_replica_hour":"3",)"
      R"("competitors":[{"name":"Other","price_per_million":{"input":"2","cached_input":"2","output":"2"}}])");
  must(cloud.admin.fetch("PATCH", "/operator/v1/organisations/bob/contract",
                         R"({"discount":"10"})"));
  for (const std::string_view tier : {"auto", "flex", "priority"}) {
    const std::string body = chat(fmt::format(
        R"("service_tier":"{}","x_input":3000000,"x_cached":2000000,"max_tokens":500000)", tier));
    for (const Party& party : {alice, bob}) ASSERT_EQ(call(party, body).status, 200);
  }
  eventually([&] { return alice.get<protocol::TokenUsage>("/v1/usage/tokens").requests == 3; },
             "the usage posted");
  EXPECT_EQ(cloud.available(alice), money("987.75"));
  EXPECT_EQ(alice.get<protocol::Usage>("/v1/usage").subtotal, money("12.25"));
  EXPECT_EQ(used(bob).amount, money("11.025"));

  cloud.clock.advance(1h);
  cloud.keep_books();
  EXPECT_EQ(cloud.available(alice), money("987.75"));
  const protocol::Invoice invoice = must(cloud.invoice(alice));
  EXPECT_EQ(invoice.total, money("12.25"));
  EXPECT_THAT(
      invoice.lines,
      AllOf(SizeIs(9), Contains(testing::Field(&protocol::InvoiceLine::description,
                                               "model small (flex): cached input tokens"))));
  must(control::billing::verify(
      alice.get<protocol::InvoiceEvidence>(fmt::format("/v1/invoices/{}/evidence", invoice.id)),
      std::nullopt));
  EXPECT_THAT(must(alice.fetch("GET", fmt::format("/v1/invoices/{}/focus.csv", invoice.id))),
              HasSubstr("Output tokens"));

  protocol::ModelFigures figures;
  eventually(
      [&] {
        return (figures =
                    cloud.admin.get<protocol::ModelFigures>("/operator/v1/models/small/figures"))
                   .cost > Money();
      },
      "the cost counted");
  EXPECT_EQ(figures.revenue, money("23.275"));
  EXPECT_EQ(figures.output_revenue, money("13.3"));
  EXPECT_EQ(figures.margin, money("20.275"));
  EXPECT_EQ(figures.cost_per_request, money("0.5"));
  EXPECT_EQ(figures.prices.at(1).would_cost, money("42"));
  EXPECT_EQ(figures.by_concurrency.at(0).requests, 6);
}

TEST_P(Charging, ConcurrentRequestsCannotOverspendCreditOrABudget) {
  const FakeEngine engine([](Talk& talk) {
    std::this_thread::sleep_for(5ms);
    talk.answer_as_usual();
  });
  serve({engine.url()});
  // Each has had an allowance drawn on its whole 1000 before it is cut down.
  for (const Party& party : {alice, bob}) call(party, chat(R"("max_tokens":1,"x_input":0)"));
  cloud.add_credit(alice, "-999.50");
  must(bob.fetch("PUT", "/v1/projects/default/budget", R"({"amount":"0.50"})"));
  for (const auto& [party, remedy] : {std::pair{alice, "add some"}, {bob, "have it raised"}}) {
    const std::string body = chat(R"("max_tokens":10000)");
    on_threads(24, [&] {
      net::HttpClient http = client();
      while (at(call(http, party, body).body, "error.code") != "insufficient_quota")
        std::this_thread::sleep_for(10ms);
    });
    net::Response refused = call(party, body);
    EXPECT_EQ(refused.headers["x-should-retry"], "false");
    EXPECT_THAT(refused.body, HasSubstr(remedy));
  }
  // Twelve of 0.04001 fit in 0.50.
  EXPECT_EQ(used(alice).amount, money("0.480124"));
  EXPECT_EQ(used(bob).amount, money("0.480124"));
  cloud.add_credit(alice, "1");
  EXPECT_EQ(call(alice, chat(R"("max_tokens":10000)")).status, 200);
}

TEST_P(Charging, AnOrderCannotCountOnWhatIsHeldForTokens) {
  const FakeEngine engine(&Talk::await_hang_up);
  serve({engine.url()}, R"("context_tokens":10000000)");
  cloud.add_node("gpu-1");
  const Party poor = cloud.add_tenant("poor", "1");
  {
    const Line line = begin(poor, chat(R"("max_tokens":200000)"));
    eventually([&] { return engine.count() == 1; }, "the request arrive");
    EXPECT_THAT(refusal(cloud.place(poor)), HasSubstr("insufficient_credit"));
  }
  close();
  must(cloud.place(poor));
}

TEST_P(Charging, ASpoolIsPostedOnceHoweverOftenItIsFound) {
  const FakeEngine engine;
  serve({engine.url()});
  const std::string spool = scratch / "spool", copy = scratch / "copy";
  // A copy is what a server that was killed at that instant would have left.
  int64_t sent = 0;
  eventually(
      [&] {
        EXPECT_EQ(call(alice, chat()).status, 200);
        ++sent;
        (void)host::remove_tree(copy);
        return host::run({"cp", "-r", spool, copy}) && host::list_folder(copy).size() > 1;
      },
      "a spool that is not yet posted");
  close();
  const host::Path file = host::list_folder(copy).front();
  const std::string lines = must(host::read_file(file));
  must(host::write_file(host::Path(spool) / file.filename(), lines));
  must(host::write_file(host::Path(spool) / "0000000000999999.log",
                        lines.substr(0, lines.find('\n') + 1) + "0 10 0 5 0\n0 99"));
  open();
  EXPECT_EQ(used(alice).output_tokens, 5 * (sent + 1));
  call(alice, chat());
  EXPECT_EQ(used(alice).output_tokens, 5 * (sent + 2));
  EXPECT_THAT(host::list_folder(spool), SizeIs(1));
}

TEST_P(Traces, AzuresIsBilledToTheToken) {
  const char* datasets = std::getenv("SUBLET_DATASETS");
  if (datasets == nullptr) GTEST_SKIP() << "SUBLET_DATASETS is not set";
  const std::string file =
      must(host::read_file(host::Path(datasets) / "inference/AzureLLMInferenceTrace_conv.csv"));
  const auto rows = text::split(file, '\n');
  const FakeEngine one, other;
  serve({one.url(), other.url()});
  std::atomic<size_t> next = 1;
  on_threads(8, [&] {
    net::HttpClient http = client();
    for (size_t row = 0; (row = next++) < rows.size();) {
      const auto cells = text::split(text::trim(rows[row]), ',');
      EXPECT_EQ(call(http, alice,
                     chat(fmt::format(R"("x_input":{},"max_tokens":{},"stream":{})", cells[1],
                                      cells[2], row % 2 == 0)))
                    .status,
                200);
    }
  });
  EXPECT_EQ(used(alice).requests, 19'366);
  const protocol::Invoice invoice = must(cloud.invoice(alice));
  EXPECT_EQ(invoice.lines.at(0).quantity, 22'361'870);
  EXPECT_EQ(invoice.lines.at(1).quantity, 4'088'665);
  EXPECT_EQ(invoice.total, money("38.71"));
}

}  // namespace
}  // namespace sublet
