// The brand, templates, usage reports and the limits on abuse.
#include "protocol/storefront.hpp"
#include "support/cloud.hpp"

namespace sublet {
namespace {

using protocol::LeaseState;

class Storefront : public CloudTest {
 public:
  Party visitor = cloud.new_browser();
};
ON_BOTH_DATABASES(Storefront);

TEST_P(Storefront, ShowsStrangersWhatIsFreeAndWhatIsShared) {
  const auto offer = [&] {
    return visitor.get<protocol::Page<protocol::Offer>>("/v1/offers").items.at(0);
  };
  EXPECT_EQ(offer().available_gpus, 8);
  EXPECT_THAT(offer().isolation_terms.shared, testing::Contains(HasSubstr("kernel")));
  cloud.launch(alice, Cloud::order(3));
  cloud.run_for(2s);
  EXPECT_EQ(offer().available_gpus, 5);
  must(cloud.admin.fetch("PATCH", "/operator/v1/offers/h100", R"({"price_per_gpu_hour": "3"})"));
  EXPECT_EQ(offer().price_per_gpu_hour, money("3"));
}

TEST_P(Storefront, TheBrandIsFrozenIntoEachInvoice) {
  protocol::Brand brand{.name = "Cloud",
                        .colour = "#AABBCC",
                        .legal_name = "Cloud Ltd",
                        .invoice_terms = "Prepaid.\r\rNo tax.\r\nThanks.\n"};
  must(cloud.admin.send<protocol::Brand>("PUT", "/operator/v1/brand", brand));
  EXPECT_EQ(visitor.get<protocol::Storefront>("/v1/storefront").brand.colour, "#aabbcc");
  cloud.launch(alice);
  cloud.run_for(1min);
  const InvoiceId id = must(cloud.invoice(alice)).id;
  brand.legal_name = "Renamed";
  must(cloud.admin.send<protocol::Brand>("PUT", "/operator/v1/brand", brand));
  const auto invoice = alice.get<protocol::Invoice>("/v1/invoices/" + id.text());
  EXPECT_EQ(invoice.issuer, "Cloud Ltd");
  EXPECT_EQ(invoice.terms, "Prepaid.\n\nNo tax.\nThanks.");
  brand.colour = "red;}";
  EXPECT_THAT(refusal(cloud.admin.send<protocol::Brand>("PUT", "/operator/v1/brand", brand)),
              HasSubstr("colour: "));
}

TEST_P(Storefront, ALogoIsAnImageThatCannotRunScripts) {
  const auto put = [&](const std::string& bytes) {
    return refusal(cloud.admin.send<protocol::Nothing>("PUT", "/operator/v1/logo",
                                                       protocol::Logo{crypto::to_base64(bytes)}));
  };
  EXPECT_THAT(put("<html><svg/></html>"), HasSubstr("not a PNG"));
  EXPECT_THAT(put("<svg>" + std::string(256 * kKiB, ' ')), HasSubstr("is over"));
  EXPECT_EQ(put("<svg><script/></svg>"), "succeeded");
  const net::Response logo =
      visitor.raw("GET", visitor.get<protocol::Storefront>("/v1/storefront").logo_url.value());
  EXPECT_EQ(logo.headers.at("content-type"), "image/svg+xml");
  EXPECT_THAT(logo.headers.at("content-security-policy"), HasSubstr("sandbox"));
}

TEST_P(Storefront, ATemplateFillsInWhatAnOrderLeavesOutAndIsPrePulled) {
  must(cloud.admin.fetch(
      "POST", "/operator/v1/templates",
      R"({"id": "own", "name": "Own", "image": "team/app", "command": ["serve"], "env": {"A": "1", "B": "1"}, "http_ports": [80], "pre_pull": true})"));
  const protocol::Lease lease = cloud.lease(cloud.launch(alice, {.offer = "h100",
                                                                 .gpus = Eighths::gpus(1),
                                                                 .env = {{"B", "2"}},
                                                                 .template_ = "own",
                                                                 .without_ssh_key = true}));
  EXPECT_EQ(lease.image, "docker.io/team/app:latest");
  EXPECT_THAT(lease.command, ElementsAre("serve"));
  EXPECT_EQ(lease.env, (protocol::Environment{{"A", "1"}, {"B", "2"}}));
  EXPECT_THAT(lease.http_ports, ElementsAre(80));
  EXPECT_THAT(node.desired.pre_pull, ElementsAre(lease.image));
}

TEST_P(Storefront, UsageAddsUpByDayByProjectAndByLease) {
  const Time midnight = std::chrono::ceil<std::chrono::days>(cloud.clock.now() + 1h);
  cloud.clock.advance(midnight - 10min - cloud.clock.now());
  node.reboot();
  cloud.settle();
  must(alice.fetch("POST", "/v1/projects", R"({"name": "lab"})"));
  protocol::LeaseOrder order = Cloud::order(2);
  order.project = "lab";
  cloud.launch(alice, order);
  cloud.launch(alice);
  cloud.run_for(30min);
  const std::string period = "?from=" + format_time(midnight - 24h);
  const auto usage = alice.get<protocol::Usage>("/v1/usage" + period);
  EXPECT_EQ(usage.amount, money("3.60"));
  ASSERT_EQ(usage.days.size(), 2U);
  EXPECT_EQ(usage.days[0].amount, money("1.20"));
  EXPECT_EQ(usage.days[1].amount, money("2.40"));
  EXPECT_EQ(std::ranges::find(usage.projects, "lab", &protocol::ProjectUsage::name)->amount,
            money("2.40"));
  EXPECT_EQ(std::ranges::count(must(alice.fetch("GET", "/v1/usage.csv" + period)), '\n'), 5);
}

TEST_P(Storefront, TheMapShowsEachGpusHolder) {
  const LeaseId lease = cloud.launch(bob, Cloud::order(2));
  const auto gpus =
      cloud.admin.get<protocol::Page<protocol::MapNode>>("/operator/v1/fleet-map").items.at(0).gpus;
  EXPECT_EQ(std::ranges::count_if(gpus,
                                  [&](const protocol::MapGpu& gpu) {
                                    return gpu.holders.size() == 1 &&
                                           gpu.holders[0].lease == lease &&
                                           gpu.holders[0].organisation == "bob" &&
                                           gpu.holders[0].eighths == 8;
                                  }),
            2);
  EXPECT_EQ(std::ranges::count(gpus, protocol::GpuState::free, &protocol::MapGpu::state), 6);
}

TEST_P(Storefront, SearchTakesWhatIsTypedAsText) {
  cloud.add_tenant("Über 100% Lab", "0");
  for (const std::string typed : {"Über", "lab", "0%", "%"}) {
    EXPECT_EQ(cloud.admin
                  .get<protocol::Page<protocol::Organisation>>(
                      "/operator/v1/organisations?search=" + net::percent_encode(typed))
                  .items.size(),
              1U)
        << typed;
  }
}

using Abuse = CloudTest;
ON_BOTH_DATABASES(Abuse);

TEST_P(Abuse, TheCapOnSpendHoldsForOrdersAndRestarts) {
  must(cloud.admin.fetch("PATCH", "/operator/v1/organisations/alice/quota",
                         R"({"spend_per_hour": "4.80"})"));
  const LeaseId first = cloud.launch(alice, Cloud::order(2));
  EXPECT_THAT(refusal(cloud.place(alice)), HasSubstr("4.80"));
  must(cloud.ask(alice, first, "stop"));
  cloud.settle();
  cloud.launch(alice);
  EXPECT_THAT(refusal(cloud.ask(alice, first, "start")), HasSubstr("4.80"));
}

TEST_P(Abuse, ASuspensionStopsEverythingAndKeepsTheDisksForAsLongAsItLasts) {
  const LeaseId running = cloud.launch(alice), others = cloud.launch(bob);
  cloud.run_for(1min);
  const LeaseId starting = must(cloud.place(alice)).id;
  must(cloud.admin.fetch("POST", "/operator/v1/organisations/alice/suspend",
                         R"({"reason": "Spam"})"));
  cloud.run_for(1min);
  EXPECT_EQ(cloud.state(starting), LeaseState::failed);
  EXPECT_EQ(cloud.state(others), LeaseState::active);
  for (const std::string action : {"start", "terminate"})
    EXPECT_THAT(refusal(cloud.ask(alice, running, action)), HasSubstr("suspended (Spam)"));
  EXPECT_THAT(refusal(cloud.place(alice)), HasSubstr("403 organisation_suspended"));
  EXPECT_THAT(refusal(alice.fetch("POST", "/v1/invitations",
                                  R"({"email": "a@example.com", "access": {"role": "viewer"}})")),
              HasSubstr("403 organisation_suspended"));
  must(alice.fetch("POST", "/v1/tickets", R"({"subject": "Why?", "text": "It was not us."})"));

  cloud.clock.advance(30 * 24h);
  node.reboot();
  cloud.settle();
  EXPECT_EQ(cloud.state(running), LeaseState::stopped);
  EXPECT_EQ(cloud.lease(running).billed_seconds, 60);
  must(cloud.admin.fetch("POST", "/operator/v1/organisations/alice/resume"));
  must(cloud.ask(alice, running, "start"));
  cloud.settle();
  EXPECT_EQ(cloud.state(running), LeaseState::active);
}

}  // namespace

}  // namespace sublet
