// Calls every declared route as everyone who should be turned away. A new route is covered without
// a change here, unless it names a new kind of thing; then this fails until it is given one.
#include <set>

#include "base/text.hpp"
#include "support/cloud.hpp"

namespace sublet {
namespace {

using api::Listener;
using api::Needs;
using api::Route;

class Authorisation : public CloudTest {
 public:
  void SetUp() override {
    const std::string project =
        must(alice.send<protocol::Project>("POST", "/v1/projects", protocol::NewProject{"lab"}))
            .id.text();
    protocol::LeaseOrder order = Cloud::order();
    order.project = project;
    const LeaseId lease = cloud.launch(alice, order);
    cloud.run_for(10s);
    alices = {{"leases", lease.text()},
              {"projects", project},
              {"invoices", must(cloud.invoice(alice)).id.text()},
              {"api-keys", must(alice.send<protocol::ApiKey>("POST", "/v1/api-keys",
                                                             protocol::NewApiKey{"spare"}))
                               .id.text()},
              {"ssh-keys",
               alice.get<protocol::Page<protocol::SshKey>>("/v1/ssh-keys").items.at(0).id.text()},
              {"organisations", alice.org.text()},
              {"nodes", node.id.text()},
              {"workloads", lease.text()},
              {"offers", "h100"}};
  }

  const std::vector<Route>& routes(Listener listener) {
    return cloud.dispatcher(listener).routes().all();
  }

  // Calls the route on what is Alice's.
  net::Response call(Party caller, Listener listener, const Route& route) {
    std::string path, collection;
    for (const std::string_view part : text::split(route.path.substr(1), '/')) {
      path += "/" + (part.starts_with('{') ? alices.at(collection) : std::string(part));
      collection = part;
    }
    caller.listener = listener;
    return caller.raw(std::string(route.method), path, "{}");
  }

  std::string all_that_alice_sees() {
    std::string all;
    for (const Route& route : routes(Listener::tenant)) {
      if (route.method == "GET") all += call(alice, Listener::tenant, route).body;
    }
    return all;
  }

  // None of Alice's things may be shown to the caller, or changed by it.
  void expect_kept_from(const Party& caller,
                        const std::function<bool(const Route&)>& is_forbidden) {
    const std::string before = all_that_alice_sees();
    for (const Route& route : routes(Listener::tenant)) {
      SCOPED_TRACE(fmt::format("{} {}", route.method, route.path));
      const net::Response response = call(caller, Listener::tenant, route);
      if (is_forbidden(route)) {
        EXPECT_EQ(response.status, 403);
      } else if (route.path.contains('{')) {
        EXPECT_EQ(response.status, 404);
      } else {
        for (const char* kind : {"leases", "projects", "invoices", "api-keys", "ssh-keys"}) {
          EXPECT_THAT(response.body, Not(HasSubstr(alices.at(kind))));
        }
      }
    }
    EXPECT_EQ(all_that_alice_sees(), before);
  }

  std::map<std::string, std::string> alices;
};
ON_BOTH_DATABASES(Authorisation);

TEST_P(Authorisation, EveryRouteRefusesNoKeyAndEachWrongKindOfKey) {
  const Party nobody{&cloud}, guesser{&cloud, {}, "sublet_key_guess"},
      agent{.cloud = &cloud, .certified_as = node.id.text()};
  const std::map<Listener, std::vector<Party>> wrong{
      {Listener::tenant, {nobody, guesser, cloud.admin, agent}},
      {Listener::operator_, {nobody, guesser, alice, agent}},
      {Listener::agent, {nobody, alice, cloud.admin}}};
  std::set<std::string_view> open;
  for (const auto& [listener, callers] : wrong) {
    for (const Route& route : routes(listener)) {
      if (route.about.needs == Needs::nothing) open.insert(route.path);
      for (const Party& caller : callers) {
        if (route.about.needs == Needs::nothing) continue;
        EXPECT_EQ(call(caller, listener, route).status, 401)
            << route.method << " " << route.path << " " << caller.key;
      }
    }
  }
  EXPECT_THAT(open, ElementsAre("/agent/v1/authority", "/agent/v1/join", "/healthz",
                                "/openapi.json", "/v1/invoice-key"));
}

TEST_P(Authorisation, NoListenerServesAnothersRoutes) {
  const std::map<Listener, Party> rightful{
      {Listener::tenant, alice},
      {Listener::operator_, cloud.admin},
      {Listener::agent, {.cloud = &cloud, .certified_as = node.id.text()}}};
  for (const auto& [own, caller] : rightful) {
    for (const Route& route : routes(own)) {
      for (const auto& [other, unused] : rightful) {
        if (other == own || route.path == "/healthz" || route.path == "/openapi.json") continue;
        EXPECT_EQ(call(caller, other, route).status, 404) << route.path;
      }
    }
  }
}

TEST_P(Authorisation, AnotherOrganisationFindsNothing) {
  expect_kept_from(bob, [](const Route&) { return false; });
  EXPECT_THAT(must(bob.fetch("GET", "/v1/account")), Not(HasSubstr(alice.org.text())));
}

TEST_P(Authorisation, AnotherProjectsKeyFindsNothing) {
  Party confined = alice;
  confined.key = *must(alice.send<protocol::ApiKey>("POST", "/v1/api-keys",
                                                    protocol::NewApiKey{"confined", "default"}))
                      .secret;
  expect_kept_from(confined,
                   [](const Route& route) { return route.about.needs == Needs::organisation_key; });
  protocol::LeaseOrder order = Cloud::order();
  order.project = "lab";
  EXPECT_THAT(refusal(cloud.place(confined, order)), HasSubstr("404"));
}

// Without this, the 404s above could come from paths that lead nowhere for anyone.
TEST_P(Authorisation, TheOwnerIsLetThrough) {
  for (const bool deleting : {false, true}) {
    for (const Route& route : routes(Listener::tenant)) {
      if ((route.method == "DELETE") != deleting || !route.path.contains('{')) continue;
      EXPECT_EQ(call(alice, Listener::tenant, route).status, 200)
          << route.method << " " << route.path;
    }
  }
}

}  // namespace
}  // namespace sublet
