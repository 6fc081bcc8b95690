// Calls every declared route as every role, and as everyone else who should be turned away. A new
// route fails here until the tables say who may call it.
#include <set>
#include "api/who_may_call.hpp"
#include "base/text.hpp"
#include "control/inference/files.hpp"
#include "protocol/support.hpp"
#include "support/bazaar.hpp"

namespace sublet {
namespace {

using api::Listener;
using api::Route;
using protocol::Role;

bool has_word(std::string_view list, std::string_view word) {
  return std::ranges::count(text::words(list), word) > 0;
}

std::string_view callers_of(Listener listener, const Route& route) {
  if (listener == Listener::agent)
    return has_word("getHealth getAuthority join", route.about.name) ? "anybody" : "nodes";
  for (const auto& [callers, names] :
       listener == Listener::tenant ? kTenantRoutes : kOperatorRoutes) {
    if (has_word(names, route.about.name)) return callers;
  }
  ADD_FAILURE() << "the table does not say who may call " << route.about.name;
  return "";
}

struct Made {
  std::string id;
};
SUBLET_RECORD(Made, id)

class Authorisation : public CloudTest {
 public:
  void SetUp() override {
    const auto make = [&](const std::string& collection, const std::string& body) {
      alices[collection] =
          must(json::parse<Made>(must(alice.fetch("POST", "/v1/" + collection, body)))).id;
    };
    make("projects", R"({"name": "lab"})");
    make("api-keys", R"({"name": "spare"})");
    make("webhooks", R"({"url": "https://hooks.example.com"})");
    make("invitations", R"({"email": "new@example.com", "access": {"role": "viewer"}})");
    protocol::LeaseOrder order = Cloud::order();
    order.project = "lab";
    order.term = protocol::Term::days_3;
    must(cloud.admin.fetch(
        "PATCH", "/operator/v1/offers/h100",
        R"({"terms": [{"term": "days_3", "price_per_gpu_hour": "2"}], "early_end": "0"})"));
    const LeaseId lease = cloud.launch(alice, order);
    cloud.run_for(10s);
    const Party spare = cloud.add_person(alice, "spare@example.com", {Role::viewer});
    const auto first_of = [](const Party& party, const std::string& path) {
      return party.get<protocol::Page<Made>>(path).items.at(0).id;
    };
    alices.insert({{"leases", lease.text()},
                   {"invoices", must(cloud.invoice(alice)).id.text()},
                   {"lines", "1"},
                   {"tickets", must(alice.send<protocol::TicketThread>(
                                        "POST", "/v1/tickets",
                                        protocol::NewTicket{"Help", "Please", {}, lease.text()}))
                                   .ticket.id.text()},
                   {"ssh-keys", first_of(alice, "/v1/ssh-keys")},
                   {"members", first_of(alice, "/v1/members")},
                   {"sessions", first_of(spare, "/v1/me/sessions")},
                   {"organisations", alice.org.text()},
                   {"nodes", node.id.text()},
                   {"workloads", lease.text()},
                   {"tunnels", "any"},
                   {"offers", "h100"},
                   {"templates", "vllm"},
                   {"tax-rates", "DE"},
                   {"inventory", "spare"},
                   {"maintenance", "none"},
                   {"servers", "none"},
                   {"repairs", "none"},
                   {"support-tiers", "standard"}});
    const auto post = [&](const std::string& path, const std::string& body) {
      return must(json::parse<Made>(must(cloud.admin.fetch("POST", "/operator/v1/" + path, body))))
          .id;
    };
    alices["credit-notes"] =
        post("invoices/" + alices["invoices"] + "/credit-notes", R"({"reason": "Goodwill"})");
    alices["payments"] =
        post("organisations/alice/payments", R"({"amount": "5", "reference": "Wire 1"})");

    cloud.policy.storage.backups.emplace();
    cloud.policy.storage.objects.emplace();
    alices["address-pools"] = post("address-pools", R"({"range": "203.0.113.0/28"})");
    make("networks", R"({"name": "net", "range": "10.1.0.0/24", "project": "lab"})");
    make("security-groups", R"({"name": "web", "project": "lab"})");
    make("addresses", R"({"project": "lab"})");
    make("buckets", R"({"name": "models", "quota_bytes": 10000000, "project": "lab"})");
    make("object-keys", R"({"name": "s3", "project": "lab"})");
    make("volumes", R"({"name": "data", "size_bytes": 100000000, "project": "lab"})");
    order = Cloud::order();
    order.project = "lab";
    order.volumes = {{"data"}};
    must(cloud.ask(alice, cloud.launch(alice, order), "terminate"));
    alices["copies"] =
        must(json::parse<Made>(must(alice.fetch("POST", "/v1/volumes/data/snapshots", "{}")))).id;
    make_inference();
    make_machines();
    make_market();
    cloud.settle();
  }

  void make_market() {
    cloud.tends_market = true;
    cloud.policy.market.hold = 0s;
    make_supplier(alice, "Alice");
    const Stall stall = add_stall(alice, "rig", 1);
    must(stall.sell({money("9000")}));
    const Party buyer = cloud.add_tenant("buyer", "100000");
    const LeaseId lease = cloud.launch(buyer, stall.order());
    cloud.run_for(20s);
    must(cloud.ask(buyer, lease, "terminate"));
    cloud.settle();
    cloud.tends_market = false;
    alices["payout-runs"] = must(cloud.admin.send<Made>("POST", "/operator/v1/payout-runs")).id;
    alices["payouts"] = alice.get<protocol::Page<Made>>("/v1/payouts").items.at(0).id;
    alices["supplied-nodes"] = stall.id.text();
    alices["suppliers"] = alices["partners"] = alices["sources"] = alice.org.text();
  }

  void make_machines() {
    alices["images"] = add_ready_image(alice, "spare").text();
    alices["metal"] = node.id.text();
    add_ready_image(alice, "own");
    offer_vms(cloud, node);
    cloud.settle();
    alices["instances"] = cloud
                              .launch(alice, {.offer = "vm",
                                              .gpus = Eighths::gpus(1),
                                              .image = "own",
                                              .ssh_public_key = kPublicKey,
                                              .project = "lab"})
                              .text();
    const auto made = [&](const std::string& path, const std::string& body) {
      return must(json::parse<Made>(must(alice.fetch("POST", path, body)))).id;
    };
    offer_kubernetes(cloud, {"1.34"});
    alices["clusters"] = made("/v1/clusters", R"({"name": "lab", "project": "lab", "pools": [
        {"name": "main", "offer": "vm", "gpus": 1, "image": "own", "size": 1}]})");
    alices["filesystems"] =
        made("/v1/volumes",
             R"({"name": "files", "class": "shared", "size_bytes": 100000000, "project": "lab"})");
    alices["firewall-rulesets"] =
        made("/v1/security-groups", R"({"name": "theirs", "project": "lab"})");
  }

  void make_inference() {
    alices["models"] = alices["endpoints"] =
        must(
            json::parse<Made>(must(alice.fetch(
                "POST", "/v1/endpoints",
                R"({"name": "own", "engine": "vllm", "project": "lab", "deployment": {"offer": "h100", "gpus": 1, "weights": "a"}})"))))
            .id;
    const auto upload = [&] {
      control::inference::FileWriter writer(
          cloud.database(), {cloud.policy, cloud.sealer()},
          {.org = alice.org, .project = *ProjectId::parse(alices["projects"]), .purpose = "batch"});
      must(writer.add("{}"));
      must(writer.flush());
      return must(cloud.database().write([&](Tx& tx) { return writer.finish(tx, "in.jsonl", 1h); }))
          .id.text();
    };
    alices["files"] = upload();
    alices["batches"] =
        must(alice.send<Made>("POST", "/openai/v1/batches",
                              protocol::NewBatch{upload(), "/v1/embeddings", "24h"}))
            .id;
  }

  // Those that destroy come last, and signing out is left out.
  std::vector<Route> routes(Listener listener) {
    std::vector<Route> ordered;
    for (const int turn : {0, 1, 2}) {
      for (const Route& route : cloud.dispatcher(listener).routes().all()) {
        const int own =
            has_word("terminateLease removeSuppliedNode", route.about.name)                  ? 2
            : route.method == "DELETE" || has_word("stopLease startLease", route.about.name) ? 1
                                                                                             : 0;
        if (own == turn && route.about.name != "signOut") ordered.push_back(route);
      }
    }
    return ordered;
  }

  // Calls the route on what is Alice's.
  net::Response call(Party caller, Listener listener, const Route& route) {
    const std::map<std::string_view, std::string> bodies{
        {"Access", R"({"role": "billing"})"},
        {"FaultChoice", R"({"on_fault": "wait"})"},
        {"NewDispute", R"({"reason": "Wrong"})"},
        {"Renewal", R"({"auto_renew": false})"},
        {"Drain", R"({"notice": "30d"})"},
        {"NewPortLink", R"({"port": 80})"},
        {"TicketReply", R"({"text": "More"})"},
        {"NewAddress", R"({"project": "lab"})"},
        {"ListingTerms", R"({"price_per_gpu_hour": "1"})"},
        {"NewRelisting", R"({"price_per_gpu_hour": "1"})"},
        {"PoolSize", R"({"pool": "main", "size": 1})"},
        {"WorkerDrop", R"({"worker": "none"})"},
        {"ClusterVersion", R"({"version": "1.35"})"},
        {"NewWorkerPool",
         R"({"name": "more", "offer": "vm", "gpus": 1, "image": "own", "size": 0})"}};
    std::string path, collection;
    for (const std::string_view part : text::split(std::string_view(route.path).substr(1), '/')) {
      if (route.about.name == "rebootLease") collection = "instances";
      path += "/" + (part.starts_with('{') ? alices.at(collection) : std::string(part));
      collection = part;
    }
    caller.listener = listener;
    if (route.input->name == "PoolChoice") path += "?pool=more";
    return caller.raw(std::string(route.method), path,
                      bodies.contains(route.input->name) ? bodies.at(route.input->name) : "{}",
                      {{"upgrade", "websocket"}});
  }

  std::string all_that_alice_sees() {
    std::string all;
    for (const Route& route : routes(Listener::tenant)) {
      if (route.method == "GET" && !route.path.contains("audit") && !route.path.ends_with("pdf"))
        all += call(alice, Listener::tenant, route).body;
    }
    return all;
  }

  // The refusals come first, since they must change nothing.
  void expect_as_the_table_says(const Party& caller, std::string_view role) {
    const std::string before = all_that_alice_sees();
    for (const bool allowed : {false, true}) {
      for (const Route& route : routes(caller.listener)) {
        const std::string_view callers = callers_of(caller.listener, route);
        if (allowed != (callers == "anybody" || (callers == "people" && caller.browser) ||
                        has_word(callers, role)))
          continue;
        const net::Response response = call(caller, caller.listener, route);
        SCOPED_TRACE(
            fmt::format("{} as {}: {}", route.about.name, role, response.body.substr(0, 300)));
        EXPECT_EQ(response.status == 403 && response.body.contains("not_permitted"), !allowed);
        EXPECT_THAT(response.status, AllOf(testing::Ne(401), testing::Lt(500)));
      }
      if (!allowed) EXPECT_EQ(all_that_alice_sees(), before);
    }
  }

  // None of Alice's things may be shown to the caller, or changed by it.
  void expect_kept_from(const Party& caller, std::string_view role, std::string_view kinds) {
    // This makes a group in the caller's own project, which Alice may see.
    caller.raw("PATCH", "/lambda/api/v1/firewall-rulesets/global", "{}");
    const std::string before = all_that_alice_sees();
    for (const Route& route : routes(Listener::tenant)) {
      SCOPED_TRACE(route.about.name);
      const std::string_view callers = callers_of(Listener::tenant, route);
      const net::Response response = call(caller, Listener::tenant, route);
      if (callers != "anybody" && !has_word(callers, role) &&
          !(callers == "people" && caller.browser)) {
        EXPECT_EQ(response.status, 403);
      } else if (route.path.contains('{') &&
                 !(route.path.contains("/images/") && caller.org == alice.org)) {
        // Lambda has no 404 for a key.
        EXPECT_EQ(response.status, route.about.name == "lambdaRemoveKey" ? 400 : 404);
      }
      // These repeat the ids that the caller itself has sent.
      if (route.path.contains('{') || route.path.contains("audit")) continue;
      for (const std::string_view kind : text::words(kinds))
        EXPECT_THAT(response.body, Not(HasSubstr(alices.at(std::string(kind)))));
    }
    if (caller.org != alice.org || !caller.browser) EXPECT_EQ(all_that_alice_sees(), before);
  }

  Party key_of(Party party, const protocol::NewApiKey& request) {
    party.key =
        *must(party.send<protocol::ApiKey>(
                  "POST",
                  party.listener == Listener::tenant ? "/v1/api-keys" : "/operator/v1/api-keys",
                  request))
             .secret;
    return party;
  }

  std::map<std::string, std::string> alices;
};
ON_BOTH_DATABASES(Authorisation);

TEST_P(Authorisation, EveryTenantRoleHasItsRoutesAndNoOthers) {
  for (const Role role : {Role::viewer, Role::billing, Role::member, Role::admin, Role::owner}) {
    const std::string name(name_of(role));
    expect_as_the_table_says(cloud.add_person(alice, name + "@example.com", {role}), name);
    if (role != Role::owner)
      expect_as_the_table_says(key_of(alice, {.name = name, .role = role}), name);
  }
}

TEST_P(Authorisation, EveryStaffRoleHasItsRoutesAndNoOthers) {
  for (const Role role : {Role::finance, Role::support, Role::admin}) {
    const std::string name(name_of(role));
    expect_as_the_table_says(cloud.add_person(cloud.admin, name + "@example.com", {role}), name);
    expect_as_the_table_says(key_of(cloud.admin, {.name = name, .role = role}), name);
  }
}

TEST_P(Authorisation, ARoleInOneProjectHasTheSameRoutesThere) {
  for (const Role role : {Role::viewer, Role::member}) {
    const std::string name(name_of(role));
    const Party person =
        cloud.add_person(alice, name + "@example.com", {.projects = {{"lab", role}}});
    must(person.fetch("GET", "/v1/leases/" + alices["leases"]));
    expect_as_the_table_says(person, name);
  }
}

TEST_P(Authorisation, EveryRouteRefusesStrangersAndEachWrongKindOfCredential) {
  const Party nobody{&cloud}, guesser{&cloud, {}, "sublet_key_guess"},
      agent{.cloud = &cloud, .certified_as = node.certificate};
  const Party owner = cloud.add_person(alice, "same@example.com", {Role::owner});
  const Party staff = cloud.add_person(cloud.admin, "same@example.com", {Role::admin});
  // Each offers its session under the other listener's name too.
  owner.browser->cookies["__Host-sublet_staff_session"] =
      owner.browser->cookies.at("__Host-sublet_session");
  staff.browser->cookies["__Host-sublet_session"] =
      staff.browser->cookies.at("__Host-sublet_staff_session");
  const std::map<Listener, std::vector<Party>> wrong{
      {Listener::tenant, {nobody, guesser, cloud.admin, staff, agent}},
      {Listener::operator_, {nobody, guesser, alice, owner, agent}},
      {Listener::agent, {nobody, alice, owner, cloud.admin}}};
  for (const auto& [listener, callers] : wrong) {
    for (const Route& route : routes(listener)) {
      if (callers_of(listener, route) == "anybody") continue;
      for (const Party& caller : callers)
        EXPECT_EQ(call(caller, listener, route).status, 401)
            << route.about.name << " " << caller.key;
    }
  }
}

TEST_P(Authorisation, NoListenerServesAnothersRoutes) {
  const std::map<Listener, Party> rightful{
      {Listener::tenant, alice},
      {Listener::operator_, cloud.admin},
      {Listener::agent, {.cloud = &cloud, .certified_as = node.certificate}}};
  for (const auto& [own, caller] : rightful) {
    for (const Route& route : routes(own)) {
      for (const auto& [other, unused] : rightful) {
        if (other == own || route.path == "/healthz" || route.path == "/openapi.json") continue;
        const net::Response response = call(caller, other, route);
        EXPECT_EQ(response.status, route.about.name == "lambdaRemoveKey" ? 400 : 404) << route.path;
        EXPECT_THAT(response.body, HasSubstr("no_such_route"));
      }
    }
  }
}

TEST_P(Authorisation, AnotherOrganisationFindsNothing) {
  constexpr std::string_view kAll =
      "organisations leases projects invoices api-keys ssh-keys tickets webhooks members "
      "invitations sessions payments credit-notes networks security-groups addresses volumes "
      "copies buckets object-keys endpoints files batches images instances filesystems "
      "firewall-rulesets clusters payouts";
  expect_kept_from(bob, "admin", kAll);
  expect_kept_from(cloud.add_person(bob, "bob@example.com", {Role::owner}), "owner", kAll);
  for (const std::string list : {"leases", "invoices", "tickets", "audit", "payments",
                                 "credit-notes", "ledger.csv", "invoices.csv"})
    EXPECT_THAT(must(bob.fetch("GET", fmt::format("/v1/{}?org={}", list, alice.org))),
                Not(HasSubstr(alice.org.text())));
}

TEST_P(Authorisation, AnotherProjectFindsNothing) {
  const Party key = key_of(alice, {"confined", "default"});
  const Party person =
      cloud.add_person(alice, "confined@example.com", {.projects = {{"default", Role::member}}});
  protocol::LeaseOrder order = Cloud::order();
  order.project = "lab";
  for (const Party& confined : {key, person}) {
    expect_kept_from(confined, "member",
                     "leases projects invoices api-keys ssh-keys tickets networks security-groups "
                     "addresses volumes copies buckets object-keys endpoints files batches "
                     "instances filesystems firewall-rulesets clusters");
    EXPECT_THAT(refusal(cloud.place(confined, order)), HasSubstr("404"));
  }
}

// Without this, the 404s above could come from paths that lead nowhere for anyone.
TEST_P(Authorisation, TheOwnerIsLetThrough) {
  for (const Route& route : routes(Listener::tenant)) {
    // The machines' and the market's own tests show all but the first at work.
    if (!route.path.contains('{') ||
        has_word("closeSession reinstallLease lambdaRemoveKey dropWorker backUpCluster "
                 "upgradeCluster restoreCluster renewJoinCommand reorderLease listSuppliedNode",
                 route.about.name))
      continue;
    cloud.settle();
    EXPECT_EQ(call(alice, Listener::tenant, route).status, route.about.status) << route.about.name;
  }
}

}  // namespace

}  // namespace sublet
