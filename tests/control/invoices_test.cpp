#include <future>
#include <random>

#include "control/billing/statement.hpp"
#include "control/billing/verification.hpp"
#include "control/events/chain.hpp"
#include "support/cloud.hpp"

namespace sublet {
namespace {

using control::billing::verify;
using protocol::Invoice;
using protocol::InvoiceEvidence;

class Invoices : public CloudTest {
 public:
  InvoiceEvidence evidence_of(const Invoice& invoice) {
    return cloud.admin.get<InvoiceEvidence>(
        fmt::format("/operator/v1/invoices/{}/evidence", invoice.id));
  }

  // Events: credit, opened, closed, usage.
  InvoiceEvidence ninety_seconds() {
    const LeaseId lease = cloud.launch(alice, Cloud::order(2));
    cloud.run_for(90s);
    must(cloud.ask(alice, lease, "terminate"));
    cloud.settle();
    return evidence_of(must(cloud.invoice(alice)));
  }

  std::string key() { return alice.get<protocol::SigningKey>("/v1/invoice-key").public_key; }
};
ON_BOTH_DATABASES(Invoices);

void replace(RawJson& document, std::string_view from, std::string_view to) {
  const size_t at = document.text.find(from);
  ASSERT_NE(at, std::string::npos) << from;
  document.text.replace(at, from.size(), to);
}

// What a forger who knows the format would do: mend every link, the lines and the total.
void rechain(InvoiceEvidence& evidence) {
  auto invoice = must(json::parse<Invoice>(evidence.invoice.text));
  invoice.chain.head = invoice.chain.previous_head;
  invoice.chain.last_sequence = invoice.chain.first_sequence - 1;
  for (RawJson& raw : evidence.events) {
    auto event = must(json::parse<protocol::Event>(raw.text));
    event.previous = invoice.chain.head;
    event.sequence = ++invoice.chain.last_sequence;
    raw = json::canonical_of(event);
    invoice.chain.head = control::events::hash_of(raw);
  }
  control::billing::Composer composer(invoice.period);
  if (std::ranges::all_of(evidence.events,
                          [&](auto& raw) { return composer.take(raw).has_value(); })) {
    invoice.lines = composer.statement(2).lines;
    invoice.total = invoice.subtotal = composer.statement(2).subtotal;
  }
  evidence.invoice = json::canonical_of(invoice);
}

void sign_as(InvoiceEvidence& evidence, const crypto::Signer& signer) {
  auto invoice = must(json::parse<Invoice>(evidence.invoice.text));
  invoice.public_key = signer.public_key();
  evidence.invoice = json::canonical_of(invoice);
  evidence.signature = signer.sign(control::billing::signed_bytes(evidence.invoice));
}

TEST_P(Invoices, CiteTheirEventsAndVerify) {
  const InvoiceEvidence evidence = ninety_seconds();
  const Invoice invoice = must(verify(evidence, key()));
  EXPECT_EQ(invoice.total, money("0.12"));
  EXPECT_EQ(invoice.lines.at(0).seconds, 90);
  EXPECT_THAT(invoice.lines.at(0).event_ids,
              ElementsAre(must(json::parse<protocol::Event>(evidence.events.at(3).text)).id));
  EXPECT_EQ(json::print(alice.get<Invoice>(fmt::format("/v1/invoices/{}", invoice.id))),
            json::print(invoice));
}

TEST_P(Invoices, ChangingAnyOneCharacterIsDetected) {
  const InvoiceEvidence evidence = ninety_seconds();
  for (size_t part = 0; part <= evidence.events.size(); ++part) {
    InvoiceEvidence changed = evidence;
    for (char& c : (part == 0 ? changed.invoice : changed.events[part - 1]).text) {
      const char original = std::exchange(c, c == '1' ? '2' : '1');
      ASSERT_FALSE(verify(changed, {})) << json::print(changed);
      c = original;
    }
  }
}

TEST_P(Invoices, VerificationNamesWhatDiffers) {
  const InvoiceEvidence evidence = ninety_seconds();
  const auto after = [&](const std::function<void(InvoiceEvidence&)>& change) {
    InvoiceEvidence changed = evidence;
    change(changed);
    return refusal(verify(changed, key()));
  };
  EXPECT_THAT(after([](auto& e) { replace(e.events[0], "1000.00", "9000.00"); }),
              HasSubstr("event 1 (event-"));
  EXPECT_THAT(after([](auto& e) { replace(e.events[3], "0.12", "0.01"); }),
              HasSubstr("event 4 (event-"));
  EXPECT_THAT(after([](auto& e) { e.events.erase(e.events.begin() + 1); }),
              HasSubstr("event 2 is missing"));
  EXPECT_THAT(after([](auto& e) { e.events.pop_back(); }), HasSubstr("event 4 is missing"));
  EXPECT_THAT(after([](auto& e) { std::swap(e.events[1], e.events[2]); }),
              HasSubstr("event 2 is missing"));
  EXPECT_THAT(
      after([](auto& e) { replace(e.invoice, R"("amount":"0.12")", R"("amount":"0.13")"); }),
      HasSubstr(R"(line 1: amount is "0.13", but the events give "0.12")"));
  EXPECT_THAT(after([](auto& e) { replace(e.invoice, R"("total":"0.12")", R"("total":"0.13")"); }),
              HasSubstr("the total is 0.13"));
  EXPECT_THAT(after([](auto& e) { replace(e.invoice, "alice", "carol"); }),
              HasSubstr("signature does not match"));
}

TEST_P(Invoices, RechainingFailsOnTheSignatureAndResigningOnTheKey) {
  InvoiceEvidence forged = ninety_seconds();
  forged.events.pop_back();
  rechain(forged);
  EXPECT_THAT(refusal(verify(forged, {})), HasSubstr("signature does not match"));
  sign_as(forged, crypto::Signer(std::string(32, 'f')));
  EXPECT_THAT(refusal(verify(forged, key())), HasSubstr("not the operator's"));
}

TEST_P(Invoices, EvenASignedOverchargeDoesNotVerify) {
  const InvoiceEvidence honest = ninety_seconds();
  const auto after = [&](const std::function<void(InvoiceEvidence&)>& change) {
    InvoiceEvidence changed = honest;
    change(changed);
    rechain(changed);
    sign_as(changed, crypto::Signer(std::string(32, 'f')));
    return refusal(verify(changed, {}));
  };
  EXPECT_EQ(after([](auto&) {}), "succeeded");
  EXPECT_THAT(after([](auto& e) { e.events.push_back(e.events[3]); }), HasSubstr("already billed"));
  EXPECT_THAT(after([](auto& e) { replace(e.events[3], R"("seconds":90)", R"("seconds":91)"); }),
              HasSubstr("bills 91 seconds"));
  EXPECT_THAT(after([](auto& e) { replace(e.events[3], "0.12", "0.13"); }),
              HasSubstr("its price and quantity give 0.12"));
  EXPECT_THAT(after([](auto& e) {
                replace(e.events[2], R"("to":"2027-03-10T09:01:30Z")",
                        R"("to":"2027-03-10T09:01:00Z")");
              }),
              HasSubstr("after the meter closed"));
  EXPECT_THAT(after([](auto& e) {
                replace(e.events[3], R"(hour":"2.40)", R"(hour":"999999999999999999)");
              }),
              HasSubstr("out of range"));
}

TEST_P(Invoices, FollowOnFromEachOtherWithNothingOnTwo) {
  cloud.launch(alice);
  std::vector<Invoice> issued;
  for (int i = 0; i < 3; ++i) {
    cloud.run_for(15s);
    issued.push_back(must(verify(evidence_of(must(cloud.invoice(alice))), key())));
    EXPECT_EQ(issued.back().lines.at(0).seconds, 15);
  }
  EXPECT_THAT(refusal(cloud.invoice(alice)), HasSubstr("409 nothing_to_invoice"));
  must(control::billing::check_succession(issued[0], issued[1]));
  EXPECT_FALSE(control::billing::check_succession(issued[0], issued[2]));
}

TEST_P(Invoices, IssuedTogetherHaveGaplessNumbersAndNoTwins) {
  std::vector<std::future<Result<Invoice>>> replies(12);
  const std::vector tenants{alice, bob, cloud.add_tenant("carol")};
  for (size_t i = 0; auto& reply : replies) {
    reply = std::async(std::launch::async, [&, i = i++] { return cloud.invoice(tenants[i % 3]); });
  }
  std::multiset<int64_t> numbers;
  for (auto& reply : replies) {
    if (const auto invoice = reply.get()) numbers.insert(invoice->number);
  }
  EXPECT_THAT(numbers, ElementsAre(1, 2, 3));
}

TEST_P(Invoices, MatchTheWalletToTheCentAfterARandomHistory) {
  must(cloud.admin.fetch("PATCH", "/operator/v1/offers/h100", R"({"price_per_gpu_hour":"17.77"})"));
  cloud.policy.billing.slice = 20s;
  std::seed_seq seed{2027};
  std::mt19937 random(seed);
  std::vector<LeaseId> leases;
  Money invoiced;
  const auto close_books = [&] {
    if (const auto invoice = cloud.invoice(alice))
      invoiced += must(verify(evidence_of(*invoice), key())).total;
    ASSERT_EQ(cloud.available(alice), money("1000") - invoiced);
  };
  for (int step = 0; step < 150; ++step) {
    const auto choice = random() % 9;
    if (choice < 2) {
      if (const auto lease = cloud.place(alice, Cloud::order(1 + static_cast<int>(random() % 3))))
        leases.push_back(lease->id);
    } else if (choice < 6 && !leases.empty()) {
      (void)cloud.ask(alice, leases[random() % leases.size()],
                      std::vector{"stop", "start", "terminate"}[random() % 3]);
    }
    node.network_up = random() % 8 != 0;
    node.reaches_server = random() % 5 != 0;
    cloud.run_for(Duration(random() % 9000));
    if (choice == 8) close_books();
  }
  close_books();
  EXPECT_GT(invoiced, money("5"));
}

}  // namespace
}  // namespace sublet
