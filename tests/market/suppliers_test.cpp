#include "base/crypto.hpp"
#include "protocol/capacity.hpp"
#include "protocol/imports.hpp"
#include "support/bazaar.hpp"

namespace sublet {
namespace {

using protocol::LeaseState;
using protocol::VerificationState;

class Suppliers : public MarketTest {
 public:
  Party sam = add_supplier("sam");
  Party alice = cloud.add_tenant("alice");
};
ON_BOTH_DATABASES(Suppliers);

TEST_P(Suppliers, NeedASoundAccountAndApproval) {
  const auto apply = [&](const std::string& account) {
    return refusal(alice.send<protocol::Supplier>(
        "PUT", "/v1/supplier", protocol::SupplierApplication{"Alice", {"Alice", account}}));
  };
  EXPECT_THAT(apply("DE89370400440532013001"), HasSubstr("check digits"));
  EXPECT_THAT(apply("12345678"), HasSubstr("payee.bank_code"));
  EXPECT_EQ(apply("de89 3704 0044 0532 0130 00"), "succeeded");
  EXPECT_THAT(
      refusal(alice.fetch(
          "POST", "/v1/supplied-nodes",
          R"({"name": "a", "region": "home", "claimed": {"gpu_model": "4090", "gpus": 1}})")),
      HasSubstr("approv"));
}

TEST_P(Suppliers, AreSoldOnceVerifiedWithMeasuredFiguresBesideTheClaims) {
  const Stall stall = add_stall(sam, "rig", 2);
  EXPECT_EQ(stall.view().verification.state, VerificationState::passed);
  EXPECT_THAT(search(), IsEmpty());
  EXPECT_THAT(refusal(stall.sell({money("0.5"), money("0.5")})),
              HasSubstr("floor: it must be below the price"));
  must(stall.sell({money("0.5")}));
  const protocol::Listing listing = search().at(0);
  EXPECT_EQ(listing.host, protocol::HostKind::supplier);
  EXPECT_EQ(listing.claimed->disk_mb_per_s, 3000);
  EXPECT_EQ(listing.measured->disk_mb_per_s, 1200);
  EXPECT_EQ(cloud.lease(cloud.launch(alice, stall.order())).third_party->name, "sam");
  EXPECT_EQ(search().at(0).room, Eighths::gpus(1));
}

TEST_P(Suppliers, FailVerificationWithOtherOrBrokenGpus) {
  const Stall liar = add_stall(sam, "liar", 1, {}, "H100");
  EXPECT_THAT(liar.view().verification.detail,
              HasSubstr("GPU 0 is NVIDIA GeForce RTX 4090, and H100 was claimed"));
  EXPECT_THAT(refusal(liar.sell({money("2")})), HasSubstr("not_verified"));
  const Stall broken =
      add_stall(sam, "broken", 2, [](FakeNode& node) { node.failing_gpus = {node.gpus[1].uuid}; });
  EXPECT_THAT(broken.view().verification.detail, HasSubstr("GPU 1 failed the burn test"));
  broken.node.failing_gpus.clear();
  must(sam.fetch("POST", broken.path("/verify"), "{}"));
  cloud.run_for(10s);
  EXPECT_EQ(broken.view().verification.state, VerificationState::passed);
}

TEST_P(Suppliers, GoOffSaleWhenACardIsSwappedUntilItIsVerified) {
  const Stall stall = on_sale(sam, "rig", 1, {money("0.5")});
  stall.node.gpus[0].model = "NVIDIA GeForce RTX 3060";
  cloud.run_for(10s);
  EXPECT_EQ(stall.view().verification.state, VerificationState::failed);
  EXPECT_THAT(search(), IsEmpty());
}

TEST_P(Suppliers, CannotListOneGpuTwiceEvenWhileItsFirstNodeIsOff) {
  const Stall first = on_sale(sam, "rig", 1, {money("0.5")});
  const auto same_card = [&](FakeNode& node) { node.gpus = first.node.gpus; };
  const Stall twin = add_stall(sam, "twin", 1, same_card);
  EXPECT_THAT(refusal(twin.sell({money("0.4")})),
              AllOf(HasSubstr("not_verified"), HasSubstr("GPU-rig-0")));
  twin.node.powered = first.node.powered = false;
  cloud.run_for(2min);
  EXPECT_THAT(refusal(add_stall(add_supplier("tom"), "taken", 1, same_card).sell({money("0.4")})),
              HasSubstr("not_verified"));
}

TEST_P(Suppliers, AreToldOfARepairAndNotRebootedWhileUnlisted) {
  cloud.add_person(sam, "sam@example.com", {protocol::Role::owner});
  const Stall stall = add_stall(sam, "rig", 2);
  stall.node.gpus.pop_back();
  cloud.run_until(cloud.clock.now() + 2h, 5min);
  EXPECT_THAT(stall.node.tasks_done, Not(Contains(protocol::TaskKind::reboot)));
  EXPECT_THAT(json::print(cloud.mail_to("sam@example.com")), HasSubstr("left to its supplier"));
}

TEST_P(Suppliers, ReplaceALeaseOnlyInItsRegionAndWithAsMuchMemory) {
  const Stall stall = on_sale(sam, "rig", 1, {money("1")}),
              away = on_sale(sam, "away", 1, {money("1")}),
              same = on_sale(sam, "same", 1, {money("2")});
  must(cloud.admin.fetch("PATCH", fmt::format("/operator/v1/nodes/{}", away.node.id),
                         R"({"region": "away"})"));
  must(add_stall(sam, "small", 1, [](FakeNode& node) {
         node.gpus[0].memory_bytes = 16 * kGiB;
       }).sell({money("1")}));
  protocol::LeaseOrder order = stall.order();
  order.region = "home";
  const auto others = alice
                          .get<protocol::Page<protocol::Listing>>(
                              fmt::format("/v1/leases/{}/replacements", cloud.launch(alice, order)))
                          .items;
  ASSERT_THAT(others, SizeIs(1));
  EXPECT_EQ(others[0].offer, same.id.text());
}

TEST_P(Suppliers, LeaveADeliveryOfTheSameNameAlone) {
  const std::string path = fmt::format("/operator/v1/nodes/{}", add_stall(sam, "rig", 1).node.id);
  must(cloud.admin.fetch("POST", "/operator/v1/imports/inventory",
                         json::print(protocol::Import{crypto::to_base64(
                             fmt::format("name,gpu_model,gpus,region\n{},A100,4,north\n",
                                         cloud.admin.get<protocol::Node>(path).name))})));
  EXPECT_EQ(cloud.admin.get<protocol::Node>(path).region, "home");
  must(cloud.admin.fetch("PATCH", path, R"({"region": "away"})"));
  EXPECT_THAT(
      cloud.admin.get<protocol::Page<protocol::InventoryEntry>>("/operator/v1/inventory").items,
      ElementsAre(testing::Field(&protocol::InventoryEntry::region, "north")));
}

TEST_P(Suppliers, NeverServeTheOperatorsOwnOffers) {
  must(add_stall(
           sam, "rig", 1, [](FakeNode& node) { node.gpus[0].model = "NVIDIA H100 80GB HBM3"; },
           "H100")
           .sell({money("1")}));
  EXPECT_THAT(refusal(cloud.place(alice)), HasSubstr("insufficient_capacity"));
}

TEST_P(Suppliers, GiveLeasesTheNoticeThatTheyWereSoldWith) {
  const Stall stall = on_sale(sam, "rig", 1, {.price_per_gpu_hour = money("1"), .notice = 3h});
  const LeaseId lease = cloud.launch(alice, stall.order());
  EXPECT_THAT(refusal(stall.sell(
                  {.price_per_gpu_hour = money("1"), .available_until = cloud.clock.now() + 2h})),
              HasSubstr("notice_too_short"));
  must(sam.fetch("DELETE", stall.path("/listing")));
  EXPECT_THAT(refusal(sam.fetch("DELETE", stall.path())), HasSubstr("node_in_use"));
  cloud.run_until(cloud.clock.now() + 170min, 10min);
  EXPECT_EQ(cloud.state(lease), LeaseState::active);
  cloud.run_until(cloud.clock.now() + 20min, 5min);
  EXPECT_EQ(cloud.state(lease), LeaseState::stopped);
}

TEST_P(Suppliers, AreOnSaleOnlyInTheirWindow) {
  const Time now = cloud.clock.now();
  const Stall stall = on_sale(
      sam, "rig", 1,
      {.price_per_gpu_hour = money("1"), .available_from = now + 2h, .available_until = now + 8h});
  EXPECT_THAT(search(), IsEmpty());
  EXPECT_THAT(refusal(cloud.place(alice, stall.order())), HasSubstr("listing_changed"));
  cloud.run_until(now + 3h, 30min);
  EXPECT_EQ(search().at(0).ends_at, now + 8h);
  cloud.run_until(now + 9h, 30min);
  EXPECT_THAT(search(), IsEmpty());
}

TEST_P(Suppliers, ThatVanishStopEarningAndTheirBuyersAreOfferedAReplacement) {
  const Stall stall = on_sale(sam, "rig", 1, {money("36")});
  const Stall other = on_sale(add_supplier("tom"), "other", 1, {money("40")});
  const LeaseId lease = cloud.launch(alice, stall.order());
  cloud.run_for(100s);
  stall.node.powered = false;
  cloud.run_for(3min);
  EXPECT_EQ(cloud.state(lease), LeaseState::impaired);
  EXPECT_TRUE(cloud.lease(lease).third_party->replacement_offered_at);
  EXPECT_THAT(cloud.timeline(alice, lease),
              HasSubstr("starts it again on another RTX 4090, from 40"));
  const auto heir =
      must(alice.send<protocol::Lease>("POST", fmt::format("/v1/leases/{}/reorder", lease)));
  EXPECT_EQ(heir.offer, other.id.text());
  must(cloud.ask(alice, heir.id, "terminate"));
  cloud.run_until(cloud.clock.now() + 8 * 24h, 24h);
  // The last probe that it answered was at 90 s.
  EXPECT_TRUE(is_final(cloud.state(lease)));
  EXPECT_EQ(cloud.available(alice), money("999.10"));
  EXPECT_EQ(owed_to(sam), money("0.765"));
}

TEST_P(Suppliers, ThatVanishAreReplacedForThoseWhoAskedButNeverAtAHigherPrice) {
  const Stall stall = on_sale(sam, "rig", 1, {money("1")});
  const Stall other = on_sale(add_supplier("tom"), "other", 1, {money("1.01")});
  protocol::LeaseOrder order = stall.order();
  order.on_fault = protocol::OnFault::replace;
  cloud.launch(alice, order);
  stall.node.powered = false;
  cloud.run_until(cloud.clock.now() + 20min, 1min);
  EXPECT_EQ(other.view().leased, 0);
  must(other.sell({money("1")}));
  cloud.run_for(2min);
  EXPECT_EQ(other.view().leased, 1);
}

TEST_P(Suppliers, AreNotPaidForTimeInWhichTheServerCouldNotReachThem) {
  const Stall stall = on_sale(sam, "rig", 1, {money("36")});
  const LeaseId lease = cloud.launch(alice, stall.order());
  cloud.run_for(60s);
  stall.node.host.behind_nat = true;
  stall.node.answers_probes_in.reset();
  cloud.run_for(5min);
  EXPECT_EQ(cloud.state(lease), LeaseState::impaired);
  EXPECT_FALSE(stall.view().behind_nat);
  stall.node.answers_probes_in = 20ms;
  cloud.run_for(90s);
  EXPECT_EQ(cloud.state(lease), LeaseState::active);
  must(cloud.ask(alice, lease, "terminate"));
  cloud.settle();
  // A minute before, and a minute after the first probe that got through.
  EXPECT_EQ(cloud.available(alice), money("998.80"));
}

TEST_P(Suppliers, HaveEvidenceForTheFutureOrForAnothersLeaseRefused) {
  const Stall stall = on_sale(sam, "rig", 1, {money("36")});
  const Stall other = on_sale(add_supplier("tom"), "other", 1, {money("36")});
  const LeaseId own = cloud.launch(alice, stall.order()),
                theirs = cloud.launch(alice, other.order());
  cloud.run_for(10s);
  protocol::Report report = stall.node.next_report();
  const int64_t now = report.sent_ms;
  report.evidence = {{own, 1, report.boot, now, now + 3'600'000},
                     {theirs, 1, report.boot, now - 5000, now}};
  report.workloads.push_back({.lease = theirs, .run = 1, .phase = protocol::Phase::failed});
  EXPECT_THAT(must(json::parse<protocol::Receipt>(
                       must(stall.node.link("POST", "/agent/v1/reports", json::print(report)))))
                  .refused,
              ElementsAre(HasSubstr("time that has not come"), HasSubstr("not this node's")));
  cloud.settle();
  EXPECT_EQ(cloud.state(theirs), LeaseState::active);
  EXPECT_EQ(cloud.lease(own).billed_seconds, 10);
  EXPECT_EQ(cloud.lease(theirs).billed_seconds, 10);
}

TEST_P(Suppliers, AreScoredByThePublishedFormula) {
  const Stall stall = on_sale(sam, "rig", 2, {money("1")});
  EXPECT_EQ(stall.view().reliability.score.text(), "90.25");
  rent_for(alice, stall.order(), 24h);
  stall.node.fails_at = {protocol::Phase::starting, {"start_failed", "it would not start"}};
  must(cloud.place(alice, stall.order()));
  cloud.settle();
  // (24 + 22.8) / 48, and (1 + 19) / (2 + 20).
  EXPECT_EQ(stall.view().reliability.uptime.text(), "97.5");
  EXPECT_EQ(stall.view().reliability.starts.millionths / 100, 9090);
  stall.node.fails_at.reset();
  cloud.launch(cloud.add_tenant("bob"), stall.order(2));
  stall.node.log_xid(0, 79);
  stall.node.answers_probes_in = 60s;
  cloud.run_for(30s);
  // (2 + 20) / (2 + 20 + 3).
  EXPECT_EQ(stall.view().reliability.hardware.text(), "88");
  EXPECT_EQ(stall.view().reliability.latency.text(), "90");
}

TEST_P(Suppliers, GainNeitherReliabilityNorVolumeByRentingFromThemselves) {
  cloud.add_credit(sam, "100");
  const Stall used = on_sale(sam, "used", 1, {money("1")}),
              idle = on_sale(sam, "idle", 1, {money("1")});
  rent_for(sam, used.order(), 10h);
  EXPECT_EQ(json::print(used.view().reliability), json::print(idle.view().reliability));
  EXPECT_THAT(must(cloud.admin.fetch("GET", "/operator/v1/market/analytics.csv?page=revenue")),
              HasSubstr("\"whole\",,\"gpu_hours\",\"gpu_hours\",0\r\n"));
  EXPECT_THAT(must(cloud.admin.fetch("GET", "/operator/v1/market/analytics.csv?page=health")),
              HasSubstr("\"whole\",,\"utilisation\",\"percent\",0\r\n"));
  EXPECT_EQ(owed_to(sam), money("8.5"));
}

}  // namespace
}  // namespace sublet
