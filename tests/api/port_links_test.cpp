// Who gets a tunnel to a pod's port, and what passes through it. tests/e2e carries real bytes.
#include "support/cloud.hpp"

namespace sublet {
namespace {

using protocol::Role;

class PortLinks : public CloudTest {
 public:
  protocol::PortLink link(int port) const {
    return must(person.send<protocol::PortLink>("POST", fmt::format("/v1/leases/{}/links", lease),
                                                protocol::NewPortLink{port, "/lab"}));
  }
  static net::Response open(const Party& caller, const std::string& url, net::Headers headers = {},
                            std::string method = "GET") {
    const size_t path = url.find('/', 8);
    headers["host"] = url.substr(8, path - 8);
    return caller.raw(std::move(method), url.substr(path), "", std::move(headers));
  }

  Party person = cloud.add_person(alice, "person@example.com", {Role::member});
  Party visitor = cloud.new_browser();
  LeaseId lease = cloud.launch(alice);
  std::string origin = link(80).origin;
};
ON_BOTH_DATABASES(PortLinks);

TEST_P(PortLinks, ALinkWorksOnceAndItsCookieOpensOnlyThatPort) {
  EXPECT_EQ(origin, fmt::format("https://80-{}.pods.example.net", lease));
  EXPECT_EQ(open(visitor, origin + "/").status, 401);
  EXPECT_THAT(open(visitor, origin + "/", {{"accept", "text/html"}}).headers.at("location"),
              testing::StartsWith("https://cloud.example.com/open-port?"));
  const std::string url = link(80).url;
  EXPECT_EQ(open(visitor, url).headers.at("location"), origin + "/lab");
  EXPECT_TRUE(open(visitor, origin + "/v1/leases").tunnel);
  EXPECT_EQ(open(cloud.new_browser(), url).status, 400);
  EXPECT_EQ(open(visitor, link(81).origin + "/").status, 401);
  const std::string late = link(80).url;
  cloud.clock.advance(1min);
  EXPECT_EQ(open(visitor, late).status, 400);
}

TEST_P(PortLinks, KeysNeedTheRightToRunTheLease) {
  Party viewer = alice;
  viewer.key =
      *must(alice.send<protocol::ApiKey>("POST", "/v1/api-keys",
                                         protocol::NewApiKey{.name = "v", .role = Role::viewer}))
           .secret;
  EXPECT_EQ(open(viewer, origin + "/").status, 403);
  EXPECT_EQ(open(bob, origin + "/").status, 404);
  EXPECT_FALSE(
      open(alice, origin + "/").tunnel.value().forwarded.headers.contains("authorization"));
}

TEST_P(PortLinks, AnotherPodsPagesCannotUseTheCookie) {
  open(visitor, link(80).url);
  EXPECT_EQ(
      open(visitor, origin + "/", {{"origin", link(81).origin}, {"upgrade", "websocket"}}).status,
      403);
  EXPECT_EQ(
      open(visitor, origin + "/", {{"sec-fetch-site", "same-site"}, {"sec-fetch-dest", "iframe"}})
          .status,
      403);
  EXPECT_TRUE(
      open(visitor, origin + "/", {{"sec-fetch-site", "same-site"}, {"sec-fetch-dest", "document"}})
          .tunnel);
  EXPECT_TRUE(open(visitor, origin + "/", {{"origin", origin}}, "POST").tunnel);
}

TEST_P(PortLinks, ThePodSeesNoneOfOurCredentialsAndSetsNothingForItsNeighbours) {
  open(visitor, link(80).url);
  visitor.browser->cookies["own"] = "1";
  const net::Tunnel tunnel =
      open(visitor, origin + "/", {{"authorization", "Bearer the-pods-own"}}).tunnel.value();
  EXPECT_THAT(std::string(tunnel.forwarded.header("cookie")),
              AllOf(HasSubstr("own=1"), Not(HasSubstr("sublet"))));
  EXPECT_EQ(tunnel.forwarded.header("authorization"), "Bearer the-pods-own");
  EXPECT_TRUE(tunnel.keeps_header("set-cookie", "domain=1; Path=/"));
  EXPECT_FALSE(tunnel.keeps_header("set-cookie", "a=1; DOMAIN =example.net"));
  EXPECT_FALSE(tunnel.keeps_header("clear-site-data", "*"));
}

TEST_P(PortLinks, OpenTunnelsEndWithTheRightToThem) {
  open(visitor, link(80).url);
  const net::Tunnel by_cookie = open(visitor, origin + "/").tunnel.value(),
                    by_key = open(alice, origin + "/").tunnel.value();
  must(person.fetch("POST", "/v1/organisations", R"({"name": "Now acting in another"})"));
  EXPECT_TRUE(by_cookie.is_still_allowed());
  must(person.fetch("DELETE", "/v1/session"));
  EXPECT_FALSE(by_cookie.is_still_allowed());
  EXPECT_EQ(open(visitor, origin + "/").status, 401);
  EXPECT_TRUE(by_key.is_still_allowed());
  must(cloud.ask(alice, lease, "stop"));
  EXPECT_FALSE(by_key.is_still_allowed());
}

TEST_P(PortLinks, ANodeThatAsksForItsOrdersTooOftenIsRefusedThemButNotItsDials) {
  const auto news = [&](int64_t generation) {
    return node.link("GET", fmt::format("/agent/v1/news?generation={}", generation), "");
  };
  // Ten seconds' worth can be saved up.
  for (int count = 0; count < 2000; ++count) must(news(0));
  EXPECT_THAT(refusal(news(0)), HasSubstr("429 rate_limited"));
  ASSERT_TRUE(open(alice, origin + "/").tunnel);
  EXPECT_THAT(must(json::parse<protocol::News>(must(news(node.desired.generation)))).dials,
              SizeIs(1));
}

TEST_P(PortLinks, OnlyThePodsOwnNodeCanAnswerAndOnlyOnce) {
  const std::string path = "/agent/v1/tunnels/" + open(alice, origin + "/").tunnel.value().id;
  const auto agent_of = [&](const FakeNode& each) {
    return Party{
        .cloud = &cloud, .listener = api::Listener::agent, .certified_as = each.certificate};
  };
  const Party other = agent_of(cloud.add_node("gpu-2"));
  EXPECT_THAT(other.get<protocol::News>("/agent/v1/news").dials, IsEmpty());
  EXPECT_EQ(other.raw("GET", path).status, 404);
  EXPECT_EQ(agent_of(node).get<protocol::News>("/agent/v1/news").dials.at(0).port, 80);
  EXPECT_TRUE(agent_of(node).raw("GET", path).tunnel);
  EXPECT_EQ(agent_of(node).raw("GET", path).status, 404);
}

}  // namespace

}  // namespace sublet
