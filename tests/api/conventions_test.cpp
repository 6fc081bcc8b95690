#include <future>
#include <regex>
#include <set>

#include "api/idempotency.hpp"
#include "base/text.hpp"
#include "support/cloud.hpp"

namespace sublet {
namespace {

using api::Listener;
using protocol::Lease;

using Conventions = CloudTest;
ON_BOTH_DATABASES(Conventions);

TEST_P(Conventions, ErrorsAreProblemDocumentsWithTheRequestsId) {
  const net::Response response = alice.raw("PUT", "/v1/leases");
  const auto problem = must(json::parse<protocol::Problem>(response.body));
  EXPECT_EQ(response.headers.at("content-type"), "application/problem+json");
  EXPECT_EQ(response.headers.at("allow"), "GET, POST");
  EXPECT_EQ(problem.status, 405);
  EXPECT_EQ(problem.request_id, response.headers.at("x-request-id"));
  EXPECT_THAT(refusal(alice.fetch("GET", "/v1/leases?colour=red")),
              HasSubstr("400 unknown_field: colour"));
  EXPECT_THAT(refusal(alice.fetch("GET", "/v1/leases?limit=1001")),
              HasSubstr("limit: use 1 to 1000"));
  EXPECT_THAT(refusal(alice.fetch("GET", "/v1/leases/%00")), HasSubstr("400"));
}

TEST_P(Conventions, ARepeatedPostTakesEffectOnceEvenWhenSentTogether) {
  const auto order = [&](const Party& tenant, int gpus) {
    return tenant.fetch("POST", "/v1/leases", json::print(Cloud::order(gpus)),
                        {{"idempotency-key", "same"}});
  };
  std::vector<std::future<Result<std::string>>> sent(8);
  for (auto& reply : sent) reply = std::async(std::launch::async, order, alice, 1);
  std::set<std::string> replies;
  for (auto& reply : sent) replies.insert(must(reply.get()));
  EXPECT_THAT(replies, SizeIs(1));
  EXPECT_EQ(cloud.free_gpus(), 7);
  EXPECT_THAT(refusal(order(alice, 2)), HasSubstr("409 idempotency_conflict"));
  EXPECT_FALSE(replies.contains(must(order(bob, 1))));

  cloud.clock.advance(25h);
  must(cloud.database().write(api::forget_old_replies));
  EXPECT_FALSE(replies.contains(must(order(alice, 1))));
}

TEST_P(Conventions, ARefusalIsNotRememberedUnderItsKey) {
  const Party carol = cloud.add_tenant("carol", "0");
  const auto order = [&] {
    return carol.fetch("POST", "/v1/leases", json::print(Cloud::order()),
                       {{"idempotency-key", "k"}});
  };
  EXPECT_FALSE(order());
  cloud.add_credit(carol, "10");
  EXPECT_TRUE(order());
}

TEST_P(Conventions, ListsComeInPages) {
  std::vector<LeaseId> placed, listed;
  for (int i = 0; i < 5; ++i) {
    placed.push_back(must(cloud.place(alice)).id);
    cloud.clock.advance(1ms);
  }
  for (std::optional<std::string> after = ""; after;) {
    const auto page = alice.get<protocol::Page<Lease>>("/v1/leases?limit=2&after=" + *after);
    for (const Lease& lease : page.items) listed.push_back(lease.id);
    after = page.next;
  }
  EXPECT_EQ(listed, placed);
}

TEST_P(Conventions, ALongPollWaitsOnlyWhileThereIsNoNews) {
  const Lease lease = must(cloud.place(alice));
  const std::string target =
      fmt::format("/v1/leases/{}?after_revision={}", lease.id, lease.revision);
  std::set<std::string> signalled;
  cloud.database().listen([&](const std::string& topic) { signalled.insert(topic); });
  const std::optional<net::Wait> wait = alice.raw("GET", target).wait;
  ASSERT_TRUE(wait);
  cloud.reconcile();
  EXPECT_THAT(signalled, Contains(wait->topic));
  EXPECT_FALSE(alice.raw("GET", target).wait);
}

TEST_P(Conventions, UsersTextStaysText) {
  const std::string name = "O'Brien \"& Søn\" <b>日本</b>; DROP TABLE leases";
  const Party tenant = cloud.add_tenant(name);
  EXPECT_EQ(must(cloud.invoice(tenant)).customer, name);
  const std::string slashed = "A/S 100%";
  const OrgId org = cloud.add_tenant(slashed).org;
  EXPECT_EQ(
      cloud.admin
          .get<protocol::Organisation>("/operator/v1/organisations/" + net::percent_encode(slashed))
          .id,
      org);
}

TEST_P(Conventions, MetricsCountTheFleetAndAreOpenOnlyToLoopback) {
  cloud.launch(alice, Cloud::order(3));
  Party local{.cloud = &cloud, .listener = Listener::operator_, .address = "127.0.0.1"};
  const std::string metrics = must(local.fetch("GET", "/metrics"));
  EXPECT_THAT(
      metrics,
      AllOf(
          HasSubstr("sublet_gpus{state=\"leased\"} 3\n"),
          HasSubstr("sublet_leases{state=\"active\"} 1\n"),
          HasSubstr(
              R"(sublet_http_requests_total{listener="tenant",route="orderLease",status="201"} 1)")));
  const std::regex sample(R"(# (HELP|TYPE) .*|[a-z_]+(\{([a-z]+="[^"]*",?)+\})? ([0-9.e+-]+|NaN))");
  for (const std::string_view line : text::split(text::trim(metrics), '\n')) {
    EXPECT_TRUE(std::regex_match(line.begin(), line.end(), sample)) << line;
  }
  EXPECT_EQ(local.raw("GET", "/metrics", "", {{"x-forwarded-for", "198.51.100.1"}}).status, 401);
}

struct Operation {
  std::string operationId;
  std::map<std::string, RawJson> responses;
};
SUBLET_RECORD(Operation, operationId, responses)

struct Components {
  std::map<std::string, RawJson> schemas;
};
SUBLET_RECORD(Components, schemas)

struct Document {
  std::string openapi;
  std::map<std::string, std::map<std::string, Operation>> paths;
  Components components;
};
SUBLET_RECORD(Document, openapi, paths, components)

TEST_P(Conventions, TheOpenApiDocumentHasEveryRouteAndEverySchemaThatItNames) {
  for (const Listener listener : {Listener::tenant, Listener::operator_}) {
    const std::string text = must(Party{&cloud, listener}.fetch("GET", "/openapi.json"));
    const auto document = must(json::parse<Document>(text));
    EXPECT_EQ(document.openapi, "3.1.0");
    std::set<std::string> names;
    for (const api::Route& route : cloud.dispatcher(listener).routes().all()) {
      const Operation& operation =
          document.paths.at(std::string(route.path)).at(text::lower(route.method));
      EXPECT_TRUE(operation.responses.contains(std::to_string(route.about.status)));
      EXPECT_TRUE(names.insert(operation.operationId).second) << operation.operationId;
    }
    const std::regex reference("#/components/schemas/([A-Za-z]+)");
    for (std::sregex_iterator found(text.begin(), text.end(), reference);
         found != std::sregex_iterator(); ++found) {
      EXPECT_TRUE(document.components.schemas.contains((*found)[1])) << (*found)[1];
    }
    EXPECT_THAT(document.components.schemas.at("Lease").text,
                HasSubstr(R"("enum":["queued","reserved")"));
  }
}

TEST(RateLimits, HoldEachOrganisationAndEachStrangerApart) {
  Cloud cloud(store::Dialect::sqlite, {}, {.limits = {5, 1}});
  const Party alice = cloud.add_tenant("alice"), bob = cloud.add_tenant("bob");
  const auto answered = [](const Party& party) {
    int count = 0;
    while (count < 1000 && party.raw("GET", "/v1/balance").status != 429) ++count;
    return count;
  };
  EXPECT_EQ(answered({&cloud, Listener::tenant, "guess"}), 10);
  EXPECT_EQ(answered(alice), 50);
  EXPECT_EQ(alice.raw("GET", "/v1/balance").headers.at("retry-after"), "1");
  EXPECT_EQ(answered(bob), 50);
  cloud.clock.advance(1s);
  EXPECT_EQ(answered(alice), 5);
}

TEST(Proxies, AreBelievedOnlyWhenTrusted) {
  const std::vector trusted{must(IpRange::parse("10.0.0.0/8"))};
  const auto client = [&](const std::string& peer, const std::string& forwarded) {
    return api::client_address({.headers = {{"x-forwarded-for", forwarded}}, .peer_address = peer},
                               trusted);
  };
  EXPECT_EQ(client("198.51.100.1", "203.0.113.9"), "198.51.100.1");
  EXPECT_EQ(client("10.0.0.1", "192.0.2.66, 203.0.113.9, 10.0.0.2"), "203.0.113.9");
  EXPECT_EQ(client("10.0.0.1", "nonsense"), "10.0.0.1");
}

}  // namespace
}  // namespace sublet
