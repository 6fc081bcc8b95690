#include <csignal>

#include "base/wakeup.hpp"
#include "e2e/registry.hpp"
#include "e2e/trio.hpp"
#include "protocol/invoices.hpp"
#include "protocol/pod_access.hpp"
#include "protocol/tokens.hpp"
#include "support/cloud.hpp"
#include "support/fake_engine.hpp"

namespace sublet {
namespace {

// With the stand-in engine, each of these is 10 tokens in and 10 out.
constexpr const char* kChat =
    R"({"model": "small", "max_tokens": 10, "messages": [{"role": "user", "content": "Hi"}]})";

Result<std::string> chat_with(protocol::ApiClient& api) {
  return api.fetch("POST", "/openai/v1/chat/completions", kChat);
}

// A customer who never lets up, through the load balancer, and notes what was acknowledged. Each
// order is for four of the seven free GPUs, so two such customers compete for them.
class SteadyCustomer {
 public:
  SteadyCustomer(const Trio& trio, const std::string& org, std::string image)
      : org(org),
        trio_(trio),
        key_(trio.key_of(org)),
        image_(std::move(image)),
        ordering_([this](const std::stop_token& stop) { keep_ordering(stop); }),
        chatting_([this](const std::stop_token& stop) { keep_chatting(stop); }) {}

  void stop() { ordering_ = {}, chatting_ = {}; }
  int64_t requests_billed() const {
    return must(trio_.client(key_).get<protocol::TokenUsage>("/v1/usage/tokens?model=small"))
        .requests;
  }

  const std::string org;
  std::vector<LeaseId> ordered;  // Read it after `stop`.
  std::atomic<int64_t> delivered = 0, answered = 0, unanswered = 0;

 private:
  // As a careful client does: the same request again, until there is an answer to it.
  Result<protocol::Lease> insist(const net::Request& request) const {
    for (const Duration deadline = monotonic_now() + 3min;; std::this_thread::sleep_for(200ms)) {
      const auto reply = trio_.client(key_, 0, 5s).fetch(request);
      if (reply) return json::parse<protocol::Lease>(*reply);
      if (reply.error().kind < ErrorKind::rate_limited || monotonic_now() > deadline)
        return std::unexpected(reply.error());
    }
  }

  void keep_ordering(const std::stop_token& stop) {
    for (int number = 0; !stop.stop_requested(); pause_for(stop, 300ms)) {
      const protocol::LeaseOrder order{
          .offer = "h100", .gpus = Eighths::gpus(4), .image = image_, .ssh_public_key = kPublicKey};
      auto lease = insist({.method = "POST",
                           .target = "/v1/leases",
                           .headers = {{"idempotency-key", std::to_string(++number)}},
                           .body = json::print(order)});
      if (!lease) {
        EXPECT_EQ(lease.error().code, "insufficient_capacity") << lease.error().detail;
        continue;
      }
      ordered.push_back(lease->id);
      const std::string path = "/v1/leases/" + lease->id.text();
      for (; lease && lease->state < protocol::LeaseState::active && !stop.stop_requested();
           pause_for(stop, 300ms))
        lease = insist({.method = "GET", .target = path});
      if (lease && lease->state == protocol::LeaseState::active) ++delivered;
      pause_for(stop, 1s);
      EXPECT_EQ(refusal(insist({.method = "DELETE", .target = path})), "succeeded");
    }
  }

  void keep_chatting(const std::stop_token& stop) {
    for (; !stop.stop_requested(); pause_for(stop, 100ms)) {
      protocol::ApiClient api = trio_.client(key_, 0, 5s);
      ++(chat_with(api) ? answered : unanswered);
    }
  }

  const Trio& trio_;
  const std::string key_, image_;
  std::jthread ordering_, chatting_;
};

void serve_model(const Trio& trio, const FakeEngine& engine, const std::string& price) {
  trio.site->admin.run(fmt::format("sublet admin models create small --price {} --upstream {}",
                                   price, engine.url()));
}

void fill_the_disk_for_a_while(Trio& trio) {
  const host::Path filler = trio.disk() / "filler";
  sh(fmt::format("cat /dev/zero > {} || true", filler.native()));
  // So that its log needs a new file now, and not in an hour.
  eventually(
      [&] {
        return !trio.postgres->run(
            "CREATE TEMPORARY TABLE scrap (id TEXT); SELECT pg_switch_wal()");
      },
      "the database run out of room");
  eventually([&] { return trio.server(2).output().contains("No space left on device"); },
             "a server run out of room");
  std::this_thread::sleep_for(3s);
  must(host::remove_tree(filler));
  trio.postgres->start();
}

TEST(SeveralServers, LoseNothingToKillsAPartitionAPauseADatabaseRestartOrAFullDisk) {
  const FakeEngine engine;
  Trio trio;
  const Site& site = *trio.site;
  const Registry registry(5000, false);
  const std::string image = registry.push("busybox");
  serve_model(trio, engine, "100,400");
  const protocol::Lease steady = site.alice.launch("--name steady --image " + image);
  Daemon session(
      {"bash", "-c", fmt::format("exec ssh {} pod sleep 9999", site.alice.ssh_options(steady))});
  SteadyCustomer alice(trio, "alice", image), bob(trio, "bob", image);
  const auto await_business = [&](const std::string& when) {
    const int64_t pods = alice.delivered + bob.delivered, chats = alice.answered + bob.answered;
    eventually(
        [&] {
          return alice.delivered + bob.delivered > pods &&
                 alice.answered + bob.answered > chats + 10;
        },
        "business go on " + when);
  };
  await_business("at first");

  std::set<int> alive{1, 2, 3};
  while (!alive.empty()) {
    const int lead = trio.await_lead(), victim = alive.size() == 3 ? lead : *alive.begin();
    trio.server(victim).stop(SIGKILL);
    trio.await_lead(victim);
    await_business(fmt::format("without server {}", victim));
    trio.server(victim).start();
    alive.erase(victim);
  }
  trio.await_all_online();

  const int cut_off = trio.await_lead();
  sh(fmt::format(
      "nft 'add table ip cut; add chain ip cut in {{ type filter hook input priority 0; }}; "
      "add rule ip cut in ip daddr 127.0.2.{0} drop; add rule ip cut in ip saddr 127.0.2.{0} drop'",
      cut_off));
  const int paused = trio.await_lead(cut_off);
  await_business("in a partition");
  sh("nft delete table ip cut");
  trio.await_all_online();

  // It is caught in a transaction that has written, so the others have its locks to get past.
  const std::string is_caught = fmt::format(
      "SELECT COUNT(*) FROM pg_stat_activity WHERE state = 'idle in transaction' AND backend_xid "
      "IS NOT NULL AND xact_start < now() - interval '200ms'");
  eventually(
      [&] {
        trio.server(paused).signal(SIGSTOP);
        std::this_thread::sleep_for(1ms);
        if (trio.count("SELECT COUNT(*) FROM pg_stat_activity WHERE state = 'idle in transaction' "
                       "AND backend_xid IS NOT NULL") > 0) {
          std::this_thread::sleep_for(250ms);
          if (trio.count(is_caught) > 0) return true;
        }
        trio.server(paused).signal(SIGCONT);
        return false;
      },
      "the lead paused in a transaction");
  const int successor = trio.await_lead(paused);
  await_business("during a pause");
  const size_t logged = trio.server(paused).output().size();
  trio.server(paused).signal(SIGCONT);
  eventually([&] { return trio.server(paused).output().substr(logged).contains("gave up a duty"); },
             "the old lead stand down");
  trio.await_all_online();
  EXPECT_EQ(trio.await_lead(), successor);

  trio.postgres->crash();
  std::this_thread::sleep_for(3s);
  trio.postgres->start();
  await_business("after a restart of the database");
  fill_the_disk_for_a_while(trio);
  await_business("after a full disk");
  alice.stop();
  bob.stop();

  EXPECT_TRUE(session.is_running());
  eventually([&] { return trio.count("SELECT COUNT(*) FROM leases WHERE ended_at IS NULL") == 1; },
             "the rest end");
  site.alice.await_state("steady", protocol::LeaseState::active);
  site.alice.run("sublet rm steady");
  EXPECT_EQ(trio.count("SELECT COUNT(*) FROM leases"),
            1 + alice.ordered.size() + bob.ordered.size());
  EXPECT_EQ(trio.count("SELECT COUNT(*) FROM leases WHERE failure IS NOT NULL AND was_active = 0"),
            0);
  EXPECT_GE(trio.count("SELECT COUNT(DISTINCT lease) FROM gpu_spans"),
            alice.delivered + bob.delivered);
  EXPECT_EQ(trio.count("SELECT COUNT(*) FROM gpu_spans a JOIN gpu_spans b ON a.gpu = b.gpu AND "
                       "a.lease < b.lease "
                       "AND a.began_at < b.ended_at AND b.began_at < a.ended_at"),
            0);
  for (const auto& [customer, user] : {std::pair{&alice, &site.alice}, {&bob, &site.bob}}) {
    for (const LeaseId& id : customer->ordered) EXPECT_EQ(user->lease(id.text()).id, id);
    eventually([&] { return customer->requests_billed() >= customer->answered; },
               "every answer billed");
    EXPECT_LE(customer->requests_billed(), customer->answered + customer->unanswered);
    const auto invoice =
        site.admin.json<protocol::Invoice>("sublet admin invoices issue " + customer->org);
    EXPECT_GT(invoice.total, Money());
    user->run(fmt::format(
        "sublet invoice evidence {} -o evidence.json; sublet invoice verify evidence.json",
        invoice.id));
  }
  EXPECT_LE(alice.requests_billed() + bob.requests_billed(), engine.count());
}

TEST(SeveralServers, EachServeAnyTunnelShareOneSpendingLimitAndLogNoSecret) {
  const FakeEngine engine;
  Trio trio(
      "log_level = 'debug'\nport_links.domain = 'pods.localhost'\nfleet.certificate_life = '15s'");
  Site& site = *trio.site;
  const std::string first_certificate = must(host::read_file(site.scratch / "agent/identity.json"));
  const Duration began = monotonic_now();
  EXPECT_EQ(site.node().ssh_address, "127.0.0.1");

  EXPECT_THAT(sh("curl -s 127.0.1.1:8471/metrics"),
              AllOf(HasSubstr("\nsublet_leads 1"), HasSubstr("\nsublet_data_disk_free_ratio 0."),
                    HasSubstr("\nsublet_servers{state=\"online\"} 3")));

  const Registry registry(5000, true);
  site.alice.environment["SUBLET_REGISTRY_PASSWORD"] = Registry::kPassword;
  site.alice.launch(
      fmt::format("--name web --secret TOKEN=hush-of-the-pod --registry-user {} --image {} -- "
                  "sh -c 'mkdir /www; echo Hello > /www/index.html; httpd -f -p 8000 -h /www'",
                  Registry::kUser, registry.push("busybox")));
  const std::string key = trio.key_of("alice");
  const std::string origin = site.alice.json<protocol::PortLink>("sublet link web 8000").origin;
  const auto page_from = [&](int number) {
    return site.alice
        .attempt(fmt::format(
            "curl -s --cacert {} --connect-to ::127.0.1.{}: -H 'Authorization: Bearer {}' {}",
            (site.scratch / "server/authority.crt").native(), number, key, origin))
        .output;
  };
  eventually([&] { return page_from(1) == "Hello\n"; }, "the page");
  // The node's connections go to each server in turn, so most must be passed on.
  for (int count = 0; count < 9; ++count) EXPECT_EQ(page_from(1 + count / 3), "Hello\n");

  // Each request costs 0.05, so 1.00 buys twenty, wherever they are sent.
  serve_model(trio, engine, "0,5000");
  site.admin.run("sublet admin orgs create carol; sublet admin credit carol 1");
  const std::string carols = trio.key_of("carol");
  std::atomic<int> answered = 0;
  eventually(
      [&] {
        std::vector<std::jthread> senders;
        senders.reserve(9);
        for (int count = 0; count < 9; ++count)
          senders.emplace_back([&, count] {
            for (protocol::ApiClient api = trio.client(carols, 1 + count % 3); chat_with(api);)
              ++answered;
          });
        senders.clear();
        return answered >= 15;
      },
      "most of the credit spent");
  EXPECT_LE(answered, 20);
  eventually(
      [&] {
        return must(trio.client(carols).get<protocol::TokenUsage>("/v1/usage/tokens")).requests ==
               answered;
      },
      "the use posted");

  // By now every certificate that there was at the start has run out.
  std::this_thread::sleep_for(began + 17s - monotonic_now());
  EXPECT_NE(must(host::read_file(site.scratch / "agent/identity.json")), first_certificate);
  for (int number = 1; number <= 3; ++number) EXPECT_EQ(page_from(number), "Hello\n");

  const std::string token = site.admin.run("sublet admin nodes revoke gpu-1");
  eventually([&] { return site.agent->output().contains("certificate is revoked"); },
             "the agent turned away");
  std::string logs = site.agent->output();
  site.agent.emplace(host::Arguments{site.admin.programs / "sublet", "agent", "--config",
                                     site.scratch / "agent.toml", "--join", token});
  site.alice.await_state("web", protocol::LeaseState::active);
  EXPECT_EQ(page_from(2), "Hello\n");

  logs += site.agent->output();
  for (int number = 1; number <= 3; ++number) logs += trio.server(number).output();
  site.admin.run(fmt::format("sublet admin database backup saved --config {}",
                             (site.scratch / "server.toml").native()));
  const std::string stored = must(host::read_file(site.admin.home / "saved/sublet.db"));
  ASSERT_THAT(stored, HasSubstr("carol"));
  for (const std::string& secret :
       {key, carols, token, must(protocol::Invitation::from_token(token)).secret,
        std::string("hush-of-the-pod"), std::string(Registry::kPassword),
        std::string(Trio::kDatabasePassword), std::string("PRIVATE KEY"),
        host::read_value(site.scratch / "server/master.key"),
        host::read_value(site.scratch / "server/operator.key")}) {
    EXPECT_FALSE(logs.contains(secret)) << secret;
    EXPECT_FALSE(stored.contains(secret)) << secret;
  }
}

}  // namespace
}  // namespace sublet
