#include "protocol/federation.hpp"
#include "support/bazaar.hpp"

namespace sublet {
namespace {

using protocol::Term;

class Trading : public MarketTest {
 public:
  std::vector<std::string> offers(const std::string& query) {
    std::vector<std::string> found;
    for (const protocol::Listing& each : search(query)) found.push_back(each.offer);
    return found;
  }

  FakeNode& own = cloud.add_node("gpu-1", 2);
  Party sam = add_supplier("sam");
  Party alice = cloud.add_tenant("alice");
  Party bob = cloud.add_tenant("bob");
};
ON_BOTH_DATABASES(Trading);

TEST_P(Trading, ASearchIsNarrowedByEachNeed) {
  const std::string rtx = on_sale(sam, "rtx", 4, {money("0.5"), money("0.2")}).id.text();
  const Stall instinct = add_stall(
      sam, "amd", 1,
      [](FakeNode& node) {
        node.host.cuda_version = {};
        node.host.rocm_version = {6, 4};
        node.gpus[0].model = "AMD Instinct MI300X";
        node.gpus[0].memory_bytes = 192 * kGiB;
      },
      "MI300X");
  const std::string amd = must(instinct.sell({money("2")})).id.text();
  EXPECT_THAT(offers(""), ElementsAre(rtx, amd, "h100"));
  EXPECT_THAT(offers("gpu_model=rtx+4090"), ElementsAre(rtx));
  EXPECT_THAT(offers("tier=flagship"), ElementsAre(amd, "h100"));
  EXPECT_THAT(offers("min_memory_gib=100"), ElementsAre(amd));
  EXPECT_THAT(offers("min_cuda=12.8"), ElementsAre(rtx, "h100"));
  EXPECT_THAT(offers("min_rocm=6.2"), ElementsAre(amd));
  EXPECT_THAT(offers("region=home&max_price=1"), ElementsAre(rtx));
  EXPECT_THAT(offers("gpus=2"), ElementsAre(rtx, "h100"));
  EXPECT_THAT(offers("operator_only=true"), ElementsAre("h100"));
  EXPECT_THAT(offers("term=interruptible"), ElementsAre(rtx));
  for (const char* query :
       {"min_reliability=91", "isolation=team", "min_rocm=7.0", "gpu_model=%27%3B--"})
    EXPECT_THAT(offers(query), IsEmpty()) << query;
  const auto first = alice.get<protocol::Page<protocol::Listing>>("/v1/market/listings?limit=2");
  EXPECT_THAT(offers("limit=2&after=" + first.next.value()), ElementsAre("h100"));
  EXPECT_THAT(refusal(alice.fetch("GET", "/v1/market/listings?after=x")),
              HasSubstr("after: use the `next`"));
}

TEST_P(Trading, AnOrderByNeedsTakesTheBestMatchWhichReliabilityBearsOn) {
  const Stall cheap = on_sale(sam, "cheap", 1, {money("0.50")}),
              steady = on_sale(sam, "steady", 1, {money("0.55")});
  EXPECT_THAT(offers("tier=consumer"), ElementsAre(cheap.id.text(), steady.id.text()));
  cheap.node.powered = false;
  cloud.run_until(cloud.clock.now() + 6h, 30min);
  cheap.node.reboot();
  cloud.run_until(cloud.clock.now() + 2h, 30min);
  EXPECT_THAT(offers("tier=consumer&sort=price"), ElementsAre(cheap.id.text(), steady.id.text()));
  protocol::LeaseOrder order = Cloud::order();
  order.offer.reset();
  order.needs = {.operator_only = true};
  EXPECT_EQ(must(cloud.place(alice, order)).offer, "h100");
  order.needs = {.max_price = money("1")};
  EXPECT_EQ(must(cloud.place(alice, order)).offer, steady.id.text());
  EXPECT_EQ(must(cloud.place(alice, order)).offer, cheap.id.text());
  EXPECT_THAT(refusal(cloud.place(alice, order)), HasSubstr("nothing that meets those needs"));
}

TEST_P(Trading, ABestMatchGetsTheModelThatMatchedWhenAnOfferCoversSeveral) {
  FakeNode& larger = cloud.add_node("gpu-2");
  for (protocol::GpuFacts& gpu : larger.gpus) {
    gpu.model = "NVIDIA H100 NVL";
    gpu.memory_bytes = 94 * kGiB;
  }
  cloud.run_for(5s);
  protocol::LeaseOrder order = Cloud::order();
  order.offer.reset();
  order.needs = {.min_memory_gib = 90};
  EXPECT_EQ(must(cloud.place(alice, order)).gpu_model, "NVIDIA H100 NVL");
}

TEST_P(Trading, ABestMatchPassesOverRoomThatTheQueueTakes) {
  const Stall dear = on_sale(sam, "dear", 1, {money("9")});
  must(cloud.admin.fetch("PATCH", "/operator/v1/nodes/gpu-1", R"({"cordoned": true})"));
  protocol::LeaseOrder order = Cloud::order(2);
  order.wait = 1h;
  const LeaseId queued = must(cloud.place(bob, order)).id;
  must(cloud.admin.fetch("PATCH", "/operator/v1/nodes/gpu-1", R"({"cordoned": false})"));
  ASSERT_THAT(offers(""), ElementsAre("h100", dear.id.text()));
  ASSERT_EQ(cloud.state(queued), protocol::LeaseState::queued);

  order = Cloud::order();
  order.offer.reset();
  order.needs.emplace();
  EXPECT_EQ(must(cloud.place(alice, order)).offer, dear.id.text());
  EXPECT_NE(cloud.state(queued), protocol::LeaseState::queued);
}

TEST_P(Trading, AnAuctionClearsByItsRule) {
  const Stall stall = on_sale(sam, "rig", 2, {money("1"), money("0.20")});
  EXPECT_THAT(refusal(cloud.place(alice, stall.order(1, money("0.19")))),
              HasSubstr("the floor is 0.2"));
  const LeaseId high = cloud.launch(alice, stall.order(1, money("0.60"))),
                low = cloud.launch(alice, stall.order(1, money("0.40")));
  EXPECT_EQ(cloud.lease(high).price_per_gpu_hour, money("0.60"));
  EXPECT_EQ(search("term=interruptible&tier=consumer").at(0).price_per_gpu_hour, money("0.42"));
  EXPECT_THAT(refusal(cloud.place(bob, stall.order(1, money("0.41")))),
              HasSubstr("insufficient_capacity"));
  const LeaseId winner = must(cloud.place(bob, stall.order(1, money("0.42")))).id;
  cloud.run_for(3min);
  EXPECT_TRUE(is_final(cloud.state(low)));
  EXPECT_EQ(cloud.state(winner), protocol::LeaseState::active);
  // The posted price always wins, and the lowest bid goes.
  const LeaseId posted = must(cloud.place(alice, stall.order())).id;
  cloud.run_for(3min);
  EXPECT_TRUE(is_final(cloud.state(winner)));
  EXPECT_EQ(cloud.state(high), protocol::LeaseState::active);
  EXPECT_EQ(cloud.state(posted), protocol::LeaseState::active);
}

TEST_P(Trading, PricesAreSuggestedFromWhatIsPostedAndHowMuchSells) {
  const Stall stall = on_sale(sam, "a", 1, {money("0.40")});
  on_sale(sam, "b", 1, {money("0.50")});
  on_sale(sam, "c", 1, {money("0.90")});
  const auto guide = [&] {
    return sam.get<protocol::Page<protocol::PriceGuide>>("/v1/market/prices").items.at(1);
  };
  EXPECT_EQ(guide().suggested_price, money("0.50"));
  rent_for(alice, stall.order(), 10h);
  EXPECT_EQ(guide().paid, money("0.40"));
  EXPECT_EQ(guide().suggested_price, money("0.45"));
  EXPECT_EQ(guide().suggested_floor, money("0.225"));
}

TEST_P(Trading, TheRestOfATermIsResoldAndItsSellerPaysOnlyTheShortfall) {
  must(cloud.admin.fetch("PATCH", "/operator/v1/offers/h100",
                         R"({"terms": [{"term": "days_3", "price_per_gpu_hour": "2"}]})"));
  protocol::LeaseOrder order = Cloud::order(2);
  order.term = Term::days_3;
  const Time began = cloud.clock.now();
  const LeaseId sold = cloud.launch(alice, order);
  const auto relist = [&](const char* price) {
    return alice.send<protocol::Lease>("PUT", fmt::format("/v1/leases/{}/relisting", sold),
                                       protocol::NewRelisting{money(price), began + 12h});
  };
  EXPECT_THAT(refusal(relist("2.01")), HasSubstr("at most the 2"));
  must(relist("1.50"));
  cloud.settle();
  const protocol::Listing resale = search("term=reserved").at(0);
  order.offer = resale.offer;
  order.term = Term::reserved;
  const LeaseId bought = must(cloud.place(bob, order)).id;
  EXPECT_THAT(refusal(cloud.place(cloud.add_tenant("carol"), order)), Not("succeeded"));
  cloud.run_until(began + 13h, 10min);
  EXPECT_EQ(cloud.state(bought), protocol::LeaseState::active);
  EXPECT_THAT(search("term=reserved"), IsEmpty());
  cloud.run_until(began + 73h, 1h);
  // Bob has 59 h 50 min of two GPUs. Together they pay the 288 of the whole term.
  EXPECT_EQ(must(cloud.invoice(bob)).total, money("179.50"));
  EXPECT_EQ(must(cloud.invoice(alice)).total, money("108.50"));
}

TEST_P(Trading, APartnerPaysTheFloorAndGivesWayToAnyOwnCustomer) {
  const auto added = must(cloud.admin.send<protocol::Partner>(
      "POST", "/operator/v1/partners",
      protocol::NewPartner{"abroad", "h100", "default", money("1.10"), 2}));
  const Party partner{&cloud, api::Listener::tenant, *added.key, added.org};
  cloud.add_credit(partner, "100");
  EXPECT_EQ(partner.get<protocol::SpareCapacity>("/v1/federation/capacity").free_gpus, 2);
  EXPECT_THAT(refusal(alice.fetch("GET", "/v1/federation/capacity")), HasSubstr("not_a_partner"));
  protocol::LeaseOrder order = Cloud::order(2);
  EXPECT_THAT(refusal(cloud.place(partner, order)), HasSubstr("as interruptible"));
  order.term = Term::interruptible;
  const LeaseId lent = cloud.launch(partner, order);
  EXPECT_EQ(cloud.lease(lent).price_per_gpu_hour, money("1.10"));
  must(cloud.ask(partner, lent, "stop"));
  cloud.settle();
  must(cloud.admin.fetch("PATCH", "/operator/v1/partners/abroad", R"({"floor": "1.20"})"));
  EXPECT_THAT(refusal(cloud.ask(partner, lent, "start")), HasSubstr("listing_changed"));
  must(cloud.admin.fetch("PATCH", "/operator/v1/partners/abroad", R"({"floor": "1.10"})"));
  must(cloud.ask(partner, lent, "start"));
  cloud.settle();
  must(
      cloud.admin.fetch("PATCH", "/operator/v1/offers/h100",
                        R"({"terms": [{"term": "interruptible", "price_per_gpu_hour": "0.90"}]})"));
  const LeaseId ours = must(cloud.place(alice, order)).id;
  cloud.run_for(3min);
  EXPECT_TRUE(is_final(cloud.state(lent)));
  EXPECT_EQ(cloud.state(ours), protocol::LeaseState::active);
  EXPECT_THAT(refusal(cloud.place(partner, order)), HasSubstr("insufficient_capacity"));
}

}  // namespace
}  // namespace sublet
