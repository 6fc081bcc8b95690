#include <future>

#include "control/billing/statement.hpp"
#include "control/billing/verification.hpp"
#include "support/cloud.hpp"

namespace sublet {
namespace {

using protocol::Isolation;
using protocol::Lease;
using protocol::LeaseState;
using testing::UnorderedElementsAre;

// Its node has passed every check, and its last GPU is in MIG mode.
class Shares : public CloudTest {
 public:
  Shares() {
    for (protocol::GpuFacts& gpu : node.gpus) {
      gpu.classes = {Isolation::dedicated, Isolation::enforced, Isolation::cooperative,
                     Isolation::team};
      gpu.bytes_per_eighth = 10 * kGiB;
    }
    node.gpus[7].classes = {Isolation::mig};
    node.gpus[7].mig_profiles = {{1, 142, 9 * kGiB, {0, 1, 2, 3, 4, 5, 6}},
                                 {2, 285, 19 * kGiB, {0, 2, 4}},
                                 {4, 428, 39 * kGiB, {0, 4}},
                                 {8, 1000, 79 * kGiB, {0}}};
    for (const Isolation isolation :
         {Isolation::mig, Isolation::enforced, Isolation::cooperative, Isolation::team})
      must(add_offer({std::string(name_of(isolation)), "H100", money("2.40"), {}, isolation}));
    cloud.settle();
  }

  Result<protocol::Offer> add_offer(const protocol::NewOffer& offer) {
    return cloud.admin.send<protocol::Offer>("POST", "/operator/v1/offers", offer);
  }
  static protocol::LeaseOrder order(int64_t eighths, std::string offer = "cooperative") {
    protocol::LeaseOrder wanted = Cloud::order();
    wanted.offer = std::move(offer);
    wanted.gpus = {eighths};
    return wanted;
  }
  std::string gpu_for(const Party& tenant, int64_t eighths, std::string offer = "cooperative") {
    return must(cloud.place(tenant, order(eighths, std::move(offer)))).gpus.at(0).uuid;
  }
  std::vector<int64_t> available(const std::string& id) {
    const auto offers = alice.get<protocol::Page<protocol::Offer>>("/v1/offers").items;
    std::vector<int64_t> counts;
    for (const protocol::ShareSize& size :
         std::ranges::find(offers, id, &protocol::Offer::id)->sizes)
      counts.push_back(size.available);
    return counts;
  }
  void end(const Party& tenant, const LeaseId& lease) {
    must(cloud.ask(tenant, lease, "terminate"));
    cloud.settle();
  }
  protocol::InvoiceEvidence evidence_for(const Party& tenant) {
    return tenant.get<protocol::InvoiceEvidence>(
        fmt::format("/v1/invoices/{}/evidence", must(cloud.invoice(tenant)).id));
  }
};
ON_BOTH_DATABASES(Shares);

TEST_P(Shares, S23S26EachEighthGetsAndPaysForItsPart) {
  for (int64_t eighths = 1; eighths <= 8; ++eighths) {
    const Lease lease = cloud.lease(cloud.launch(alice, order(eighths)));
    EXPECT_EQ(lease.gpus.at(0).eighths, eighths);
    EXPECT_EQ(lease.share->memory_bytes, eighths * 10 * kGiB);
    EXPECT_EQ(lease.resources.cpu_millis, eighths * 1500);
    EXPECT_EQ(lease.resources.memory_bytes, eighths * 25 * kGiB);
    EXPECT_EQ(node.desired.workloads.at(eighths - 1).share.has_value(), true);
  }
  cloud.run_for(10min);
  const protocol::Invoice invoice = must(control::billing::verify(evidence_for(alice), {}));
  ASSERT_THAT(invoice.lines, SizeIs(8));
  for (const protocol::InvoiceLine& line : invoice.lines) {
    EXPECT_EQ(line.price_per_gpu_hour, money("2.40"));
    EXPECT_EQ(line.amount, money("0.05").scaled(line.gpu_eighths.value(), 1));
  }
}

TEST_P(Shares, AWrongSizeIsRefusedWithTheNearest) {
  const auto refusal_of = [&](const std::string& offer, const std::string& gpus) {
    return refusal(alice.fetch(
        "POST", "/v1/leases",
        fmt::format(R"({{"offer": "{}", "gpus": {}, "image": "x", "without_ssh_key": true}})",
                    offer, gpus)));
  };
  EXPECT_THAT(refusal_of("cooperative", "0.3"), HasSubstr("the nearest sizes are 0.25 and 0.375"));
  EXPECT_THAT(refusal_of("cooperative", "0.1"), HasSubstr("the nearest size is 0.125"));
  EXPECT_THAT(refusal_of("cooperative", "0.9"), HasSubstr("the nearest sizes are 0.875 and 1"));
  EXPECT_THAT(refusal_of("h100", "1.5"), HasSubstr("the nearest sizes are 1 and 2"));
  EXPECT_THAT(refusal_of("cooperative", "2"), HasSubstr("the nearest size to 2 is 1"));
  EXPECT_THAT(refusal_of("mig", "0.375"), HasSubstr("the nearest sizes are 0.25 and 0.5"));
  EXPECT_THAT(refusal_of("h100", "0.5"), HasSubstr("sells whole GPUs"));
  EXPECT_THAT(refusal(add_offer({"odd", "H100", money("1"), {}, Isolation::mig, {}, true})),
              HasSubstr("no time to lend"));
}

TEST_P(Shares, FillOneCardBeforeTheNextAndNeverMixClassesOrTeams) {
  const std::string first = gpu_for(alice, 5), second = gpu_for(bob, 4);
  EXPECT_NE(first, second);
  EXPECT_EQ(gpu_for(bob, 3), first);
  EXPECT_EQ(gpu_for(alice, 1), second);
  const std::string enforced = gpu_for(alice, 1, "enforced"), team = gpu_for(alice, 1, "team");
  EXPECT_EQ(gpu_for(alice, 1, "team"), team);
  EXPECT_THAT((std::set{first, second, enforced, team, gpu_for(bob, 1, "team")}), SizeIs(5));
  EXPECT_THAT(available("cooperative"), ElementsAre(19, 9, 5, 4, 2, 2, 2, 2));
  must(cloud.place(bob, Cloud::order(2)));
  EXPECT_THAT(refusal(cloud.place(bob, order(4))),
              AllOf(HasSubstr("409 insufficient_capacity"), HasSubstr("0.5 of a GPU"),
                    HasSubstr("is 0.375")));
  EXPECT_THAT(refusal(cloud.place(bob)), HasSubstr("insufficient_capacity"));
}

TEST_P(Shares, ManyOrdersAtOnceNeverPutANinthEighthOnACard) {
  cloud.launch(alice, Cloud::order(6));
  std::vector<std::future<bool>> orders(30);
  for (size_t i = 0; i < orders.size(); ++i)
    orders[i] = std::async(std::launch::async, [&, i] {
      return cloud.place(i % 2 == 0 ? alice : bob, order(1)).has_value();
    });
  EXPECT_EQ(std::ranges::count_if(orders, [](auto& placed) { return placed.get(); }), 8);
}

TEST_P(Shares, MigTakesAtMostSevenAndOnlyAtLegalPlaces) {
  EXPECT_THAT(available("mig"), ElementsAre(7, 3, 2, 1));
  const auto place_of = [&](int64_t eighths) {
    return must(cloud.place(alice, order(eighths, "mig"))).share->first_eighth;
  };
  EXPECT_EQ(place_of(1), 6);
  EXPECT_EQ(place_of(2), 4);
  EXPECT_THAT(available("mig"), ElementsAre(4, 2, 1, 0)) << "the first half is still whole";
  EXPECT_EQ(place_of(4), 0);
  EXPECT_THAT(refusal(cloud.place(bob, order(1, "mig"))), HasSubstr("insufficient_capacity"))
      << "though an eighth is unclaimed";
}

TEST_P(Shares, AreSoldOnlyWhileTheirClassHasPassedItsCheck) {
  const LeaseId running = cloud.launch(alice, order(1));
  for (protocol::GpuFacts& gpu : node.gpus) std::erase(gpu.classes, Isolation::cooperative);
  cloud.run_for(5s);
  EXPECT_THAT(available("cooperative"), IsEmpty());
  EXPECT_THAT(refusal(cloud.place(bob, order(1))), HasSubstr("insufficient_capacity"));
  EXPECT_EQ(cloud.state(running), LeaseState::active);
}

TEST_P(Shares, ACardThatAShareLeftDirtyTakesNoMoreUntilItIsClean) {
  const LeaseId leaving = cloud.launch(alice, order(1)), staying = cloud.launch(bob, order(1));
  const std::string gpu = cloud.lease(leaving).gpus.at(0).uuid;
  node.busy_gpus = {gpu};
  end(alice, leaving);
  EXPECT_NE(gpu_for(alice, 6), gpu);
  EXPECT_EQ(cloud.state(staying), LeaseState::active);
  node.busy_gpus.clear();
  cloud.run_for(5s);
  EXPECT_EQ(gpu_for(alice, 7), gpu);
}

TEST_P(Shares, CountAgainstQuotasByTheEighthAndGiveThemUpWhenStopped) {
  must(cloud.admin.fetch("PATCH", fmt::format("/operator/v1/organisations/{}/quota", alice.org),
                         R"({"gpus": 1, "leases": 10})"));
  const LeaseId first = cloud.launch(alice, order(7));
  EXPECT_THAT(refusal(cloud.place(alice, order(2))), HasSubstr("may hold 1 GPU and holds 0.875"));
  must(cloud.place(alice, order(1)));
  must(cloud.ask(alice, first, "stop"));
  cloud.settle();
  EXPECT_THAT(cloud.lease(first).gpus, IsEmpty());
  must(cloud.ask(alice, first, "start"));
  cloud.settle();
  EXPECT_EQ(cloud.lease(first).gpus.at(0).eighths, 7);
}

TEST_P(Shares, SoldByTheMinuteRoundEachRunUpOnce) {
  must(add_offer({"minutes",
                  "H100",
                  money("2.40"),
                  {},
                  Isolation::cooperative,
                  protocol::BillingUnit::minute}));
  const LeaseId lease = cloud.launch(alice, order(4, "minutes"));
  cloud.run_for(70s);
  // An invoice in the middle of a run rounds nothing.
  EXPECT_EQ(must(control::billing::verify(evidence_for(alice), {})).lines.at(0).seconds, 70);
  must(cloud.ask(alice, lease, "stop"));
  cloud.settle();
  EXPECT_EQ(cloud.lease(lease).billed_seconds, 120);
  for (const Duration run : {60s, 5s}) {
    must(cloud.ask(alice, lease, "start"));
    cloud.settle();
    cloud.run_for(run);
    must(cloud.ask(alice, lease, "stop"));
    cloud.settle();
  }
  end(alice, lease);
  EXPECT_EQ(cloud.lease(lease).billed_seconds, 240);
  EXPECT_EQ(alice.get<protocol::Usage>("/v1/usage").amount, money("0.08"));

  const protocol::InvoiceEvidence evidence = evidence_for(alice);
  EXPECT_EQ(must(control::billing::verify(evidence, {})).lines.at(0).seconds, 170);
  EXPECT_EQ(cloud.available(alice), money("999.92"));
  const auto forged = [&](const std::string& from, const std::string& to) {
    control::billing::Composer composer(std::nullopt);
    Result<> taken;
    for (RawJson event : evidence.events) {
      if (const size_t at = event.text.find(from); at != std::string::npos)
        event.text.replace(at, from.size(), to);
      if (taken) taken = composer.take(event);
    }
    return refusal(taken);
  };
  EXPECT_THAT(forged(R"("by_the_minute":true)", R"("by_the_minute":false)"),
              HasSubstr("not to be rounded up"));
  EXPECT_THAT(forged(R"("rounds_up":5)", R"("rounds_up":65)"),
              HasSubstr("do not round a run of 5"));
}

TEST_P(Shares, ShowEachOwnerItsOwnUseAndTheOperatorTheWholeCard) {
  const LeaseId busy = cloud.launch(alice, order(2)), idle = cloud.launch(bob, order(4));
  node.readings = {{cloud.lease(busy).gpus.at(0).uuid,
                    0,
                    0,
                    81 * kGiB,
                    kGiB,
                    5 * kGiB,
                    30,
                    9000,
                    {{busy, 20 * kGiB, 5 * kGiB, 30}, {idle, 40 * kGiB, 0, 0}}}};
  cloud.settle();
  cloud.run_for(81s);
  // The counter starts again, and then the node is silent for a while.
  node.readings[0].energy_mj = 500;
  cloud.settle();
  node.reaches_server = false;
  cloud.run_for(5min);
  node.reaches_server = true;
  cloud.settle();

  const protocol::GpuUse use =
      bob.get<protocol::LeaseUse>(fmt::format("/v1/leases/{}/gpu-use", idle))
          .samples.back()
          .gpus.at(0);
  EXPECT_EQ(std::tuple(use.percent, use.memory_used_bytes, use.memory_bytes),
            std::tuple(0, 0, 40 * kGiB));
  const std::string path = "/operator/v1/nodes/gpu-1/attribution";
  const auto view = cloud.admin.get<protocol::Attribution>(path + "?price_per_gpu_hour=3600&gpu=0");
  const protocol::CardAccount& card = view.gpus.at(0);
  EXPECT_EQ(std::tuple(card.observed_us, card.energy_mj, card.cost),
            std::tuple(81'000'000, 500, money("81")));
  std::vector<std::string> parts;
  parts.reserve(card.parts.size());
  for (const protocol::CardPart& part : card.parts)
    parts.push_back(fmt::format("{} {} {}", part.organisation.value_or("-"), name_of(part.kind),
                                part.cost->rounded(2)));
  EXPECT_THAT(
      parts, UnorderedElementsAre("alice used 5.00", "alice reserved_idle 15.00", "bob used 0.00",
                                  "bob reserved_idle 40.00", "- unallocated 20.00", "- driver 1.00",
                                  "- unattributed 0.00"));
  EXPECT_THAT(refusal(cloud.admin.fetch("GET", path + "?gpu=9")), HasSubstr("no GPU \"9\""));
  EXPECT_THAT(must(cloud.admin.fetch("GET", "/metrics")),
              AllOf(HasSubstr("sublet_claimed_eighths{isolation=\"cooperative\"} 6"),
                    HasSubstr("sublet_gpu_memory_bytes{part=\"used\"} 5368709120")));
}

TEST_P(Shares, ThatComeAndGoAllHourAreEachAttributedInRowsThatStaySmall) {
  constexpr int kLeases = 100;
  SystemRandom random;
  node.readings = {{node.gpus[0].uuid, 0, 0, 80 * kGiB, 0, 10 * kGiB}};
  cloud.settle();
  for (int count = 0; count < kLeases; ++count) {
    cloud.clock.advance(8s);
    node.readings[0].leases = {{LeaseId::make(cloud.clock.now(), random), 10 * kGiB, 10 * kGiB}};
    cloud.settle();
  }

  const auto view = cloud.admin.get<protocol::Attribution>("/operator/v1/nodes/gpu-1/attribution");
  std::vector<int64_t> used_us;
  for (const protocol::CardPart& part : view.gpus.at(0).parts) {
    if (part.kind == protocol::PartKind::used) used_us.push_back(part.memory_us);
  }
  EXPECT_EQ(view.gpus.at(0).observed_us, kLeases * 8'000'000);
  EXPECT_EQ(used_us, std::vector<int64_t>(kLeases, 1'000'000));
  const auto rows = must(cloud.database().read(
      [](Tx& tx) { return tx.select<int64_t>("SELECT LENGTH(cards) FROM gpu_attribution"); }));
  EXPECT_THAT(rows, AllOf(testing::SizeIs(testing::Le(5)), testing::Each(testing::Lt(12'000))));
}

TEST_P(Shares, TheirOwnerIsToldOnceWhatTheWatchdogDid) {
  cloud.add_person(alice, "owner@example.com", {protocol::Role::owner});
  const LeaseId cheat = cloud.launch(alice, order(1)), honest = cloud.launch(bob, order(1));
  node.incidents = {{cheat, 1, cloud.clock.now(), protocol::Breach::memory,
                     protocol::Sanction::ended, "It held too much."}};
  cloud.run_for(20s);
  EXPECT_EQ(cloud.lease(cheat).incident->detail, "It held too much.");
  EXPECT_THAT(cloud.timeline(alice, cheat),
              testing::EndsWith("Billing starts now.\nactive: It held too much.\n"));
  EXPECT_THAT(cloud.mail_to("owner@example.com").back().subject,
              HasSubstr("went beyond its share"));

  node.incidents.push_back({cheat, 1, cloud.clock.now(), protocol::Breach::memory,
                            protocol::Sanction::stopped, "Again."});
  cloud.run_for(5s);
  EXPECT_EQ(cloud.state(cheat), LeaseState::stopped);
  must(cloud.ask(alice, cheat, "start"));
  cloud.run_for(10s);
  EXPECT_EQ(cloud.state(cheat), LeaseState::active);
  EXPECT_FALSE(cloud.lease(cheat).incident || cloud.lease(honest).incident);
}

}  // namespace

}  // namespace sublet
