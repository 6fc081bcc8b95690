#include "support/cloud.hpp"

#include <algorithm>

#include "control/billing/statement.hpp"
#include "control/bookkeeping/rounds.hpp"
#include "control/events/chain.hpp"
#include "control/leases/claims.hpp"
#include "control/leases/totals.hpp"
#include "control/ledger/ledger.hpp"
#include "control/lifecycle/lease_view.hpp"
#include "control/market/clerk.hpp"
#include "control/market/probing.hpp"
#include "control/repair/mechanic.hpp"
#include "control/scheduling/scheduler.hpp"
#include "store/migrations.hpp"

namespace sublet {
namespace {

using api::Listener;
using namespace control;

// Once the planned crash has happened, the server can do nothing until it is restarted.
class CrashingEngine final : public store::Engine {
 public:
  CrashingEngine(std::unique_ptr<store::Engine> real, CrashPlan& plan)
      : real_(std::move(real)), plan_(plan) {}

  Result<> read(const Work& work) override { return dead_ ? crashed() : real_->read(work); }

  Result<> write(const Work& work) override {
    if (dead_) return crashed();
    const int countdown = std::exchange(plan_.writes_left, std::max(plan_.writes_left - 1, 0));
    if (countdown != 1) return real_->write(work);
    (void)real_->write([&](store::Connection& connection) -> Result<> {
      TRY(work(connection));
      return plan_.after_commit ? Result<>() : crashed();
    });
    dead_ = plan_.happened = true;
    return crashed();
  }

 private:
  static Result<> crashed() { return fail(ErrorKind::conflict, "crashed", "the server crashed"); }

  std::unique_ptr<store::Engine> real_;
  CrashPlan& plan_;
  bool dead_ = false;
};

// No GPU is promised twice, a lease has all its nodes or none, and the running totals are right.
void check_placement(Tx& tx) {
  EXPECT_THAT(must(tx.select<std::string>("SELECT a.gpu FROM holds a JOIN holds b ON a.gpu = b.gpu "
                                          "AND a.id < b.id WHERE a.evicts = '[]' AND a.kind IN "
                                          "('pin', 'spare') AND b.kind IN ('pin', 'spare') AND "
                                          "(a.ends_at IS NULL OR b.begins_at < a.ends_at) AND "
                                          "(b.ends_at IS NULL OR a.begins_at < b.ends_at)")),
              IsEmpty());
  std::map<LeaseId, std::set<std::string>> conditions;
  std::map<LeaseId, std::set<NodeId>> nodes;
  std::map<OrgId, leases::Counted> totals;
  const auto add = [&](const OrgId& org, const leases::Counted& part, int sign) {
    totals[org] = {totals[org].leases + sign * part.leases,
                   totals[org].eighths + sign * part.eighths,
                   totals[org].hourly + part.hourly.scaled(sign, 1)};
  };
  for (const leases::Lease& lease :
       must(tx.all<leases::Lease>("WHERE ended_at IS NULL OR leader IN (SELECT leader FROM leases "
                                  "WHERE ended_at IS NULL)"))) {
    using enum protocol::LeaseState;
    add(lease.org, leases::count_of(lease, tx.now()), 1);
    const auto cards = std::max<int64_t>(lease.eighths.whole(), 1);
    const auto pins = must(
        tx.value<int64_t>("SELECT COUNT(*) FROM holds WHERE lease = ? AND kind = 'pin'", lease.id));
    if (lease.is_up() && !lease.exporting) {
      EXPECT_EQ(pins, lease.booking ? cards : 0) << lease.name;
      EXPECT_EQ(std::ssize(must(leases::gpus_of(tx, lease.id))),
                lease.node && !lease.booking ? cards : 0)
          << lease.name;
    }
    if (lease.node) EXPECT_TRUE(nodes[lease.whole()].insert(*lease.node).second) << lease.name;
    conditions[lease.whole()].insert(lease.exporting          ? "stopped"
                                     : lease.booking          ? "booked"
                                     : lease.state == queued  ? "queued"
                                     : lease.state < active   ? "starting"
                                     : lease.state < stopped  ? "running"
                                     : lease.state == stopped ? "stopped"
                                                              : "over");
  }
  for (const auto& [lease, of_members] : conditions)
    EXPECT_THAT(of_members, testing::SizeIs(1)) << lease.text();
  for (const leases::Total& total : must(tx.all<leases::Total>("")))
    add(total.org, total.counted, -1);
  for (const auto& [org, difference] : totals)
    EXPECT_EQ(json::print(difference), json::print(leases::Counted()));
}

void check_books(Tx& tx, const OrgId& org) {
  std::map<ledger::Account, Money> replayed;
  for (const auto& transfer : must(tx.all<ledger::Transfer>("WHERE org = ?", org))) {
    replayed[transfer.debit] += -transfer.amount;
    replayed[transfer.credit] += transfer.amount;
  }
  Money sum;
  for (const auto& [account, balance] : must(ledger::balances(tx, org))) {
    EXPECT_EQ(balance, replayed[account]);
    sum += balance;
  }
  EXPECT_EQ(sum, Money());
  // Composing also refuses any time that is billed twice, or outside a meter.
  billing::Composer composer(std::nullopt);
  for (const RawJson& event : must(events::range(tx, org, 1, INT64_MAX)))
    must(composer.take(event));
  Money charged;
  for (const auto& line : composer.statement(2).lines) {
    if (line.item == protocol::Item::promotion) charged -= line.unit_price;
  }
  charged += composer.statement(2).accrued;
  for (const Money credited :
       must(tx.select<Money>("SELECT subtotal FROM credit_notes WHERE org = ?", org)))
    charged -= credited;
  EXPECT_EQ(charged, replayed[ledger::Account::revenue]);
}

}  // namespace

struct Cloud::Server {
  Server(Cloud& cloud)
      : database(std::make_unique<CrashingEngine>(must(store::open_engine(cloud.location_)),
                                                  cloud.crash),
                 cloud.clock, cloud.random_),
        keys((must(store::migrate(database)), must(database.write([&](Tx& tx) {
                return identity::open_keyring(tx, std::string(32, 'k'), cloud.policy.billing);
              })))),
        service{database,   cloud.policy,
                keys,       metrics,
                dialler,    {"cloud.example.com", 8472},
                cloud.oidc, cloud.stripe,
                {},         connectors::ImageStore(cloud.images())},
        reconciler(database, cloud.policy, cloud.clock.now()),
        scheduler(database, cloud.policy, *service.placer),
        mechanic(database, cloud.policy, cloud.clock.now()),
        clerk(database, service.counter(), cloud.clock.now()) {
    for (const Listener listener : {Listener::tenant, Listener::operator_, Listener::agent}) {
      dispatchers.try_emplace(listener, listener, service, cloud.clock, cloud.gate_);
    }
  }

  store::Database database;
  identity::Keyring keys;
  api::Metrics metrics;
  api::Dialler dialler;
  api::Service service;
  lifecycle::Reconciler reconciler;
  scheduling::Scheduler scheduler;
  repair::Mechanic mechanic;
  market::Clerk clerk;
  std::map<Listener, api::Dispatcher> dispatchers;
};

net::Response Party::raw(std::string method, std::string target, std::string body,
                         net::Headers headers) const {
  if (!key.empty()) headers["authorization"] = "Bearer " + key;
  if (browser) {
    for (const auto& [name, value] : browser->cookies)
      headers["cookie"] += fmt::format("{}={}; ", name, value);
    headers.try_emplace("x-csrf-token", browser->csrf_token);
  }
  net::Response response = cloud->dispatcher(listener).handle({.id = "req-test",
                                                               .method = std::move(method),
                                                               .target = std::move(target),
                                                               .headers = std::move(headers),
                                                               .body = std::move(body),
                                                               .peer_address = address,
                                                               .client = certified_as});
  if (!browser) return response;
  for (const auto& [name, rest] : response.cookies)
    browser->cookies[name] = rest.substr(0, rest.find(';'));
  if (const auto session = json::parse<protocol::Session>(response.body);
      session && session->csrf_token)
    browser->csrf_token = *session->csrf_token;
  return response;
}

Result<std::string> Party::fetch(std::string method, std::string target, std::string body,
                                 net::Headers headers) const {
  const net::Response response =
      raw(std::move(method), std::move(target), std::move(body), std::move(headers));
  if (response.status < 300) return response.body;
  const auto problem = must(json::parse<protocol::Problem>(response.body));
  return fail(ErrorKind::conflict, fmt::format("{} {}", response.status, problem.code), "{}",
              problem.detail);
}

Cloud::Cloud(store::Dialect dialect, control::Policy policy, api::Gate gate)
    : policy(std::move(policy)),
      location_(unused_database(dialect, scratch_)),
      gate_(std::move(gate)) {
  this->policy.site = {"https://cloud.example.com", "https://ops.example.com", "pods.example.net"};
  restart_server();
  admin.key = *must(database().write([](Tx& tx) {
                 return identity::create_api_key(tx, std::nullopt,
                                                 {.name = "test", .expires_in = 700 * 24h});
               })).secret;
  must(admin.send<protocol::Offer>("POST", "/operator/v1/offers",
                                   protocol::NewOffer{"h100", "H100", money("2.40")}));
}

Cloud::~Cloud() = default;

void offer_vms(Cloud& cloud, FakeNode& node) {
  node.host.features.insert(node.host.features.end(),
                            {protocol::Feature::vms, protocol::Feature::split_vms});
  must(cloud.admin.fetch(
      "POST", "/operator/v1/offers",
      R"({"id": "vm", "product": "vm", "gpu_model": "H100", "price_per_gpu_hour": "2"})"));
}

void offer_kubernetes(Cloud& cloud, const std::vector<std::string>& versions) {
  const host::Path programs = cloud.images().parent_path() / "kubernetes";
  for (const std::string& version : versions) {
    must(host::make_folder(programs / version / "bin"));
    for (const char* name : {"etcd", "etcdctl", "kube-apiserver", "kube-scheduler",
                             "kube-controller-manager", "kubelet", "kube-proxy", "coredns"})
      must(host::write_file(programs / version / "bin" / name, "", {.durable = false}));
  }
  cloud.policy.clusters.programs = programs;
  cloud.policy.clusters.host = "cloud.example";
}

ImageId add_ready_image(const Party& owner, const std::string& name) {
  const ImageId id =
      must(owner.send<protocol::MachineImage>(
               "POST", owner.listener == Listener::tenant ? "/v1/images" : "/operator/v1/images",
               protocol::NewImage{.name = name,
                                  .url = "https://images.example.com/disk",
                                  .checksum = std::string(64, '0'),
                                  .user = "ubuntu"}))
          .id;
  must(owner.cloud->database().write([&](Tx& tx) {
    return tx.execute("UPDATE images SET state = 'ready', fetched_at = created_at WHERE id = ?",
                      id);
  }));
  return id;
}

void Cloud::restart_server() {
  server_.reset();
  const int writes_left = std::exchange(crash.writes_left, 0);
  server_ = std::make_unique<Server>(*this);
  crash.writes_left = writes_left;
}

api::Dispatcher& Cloud::dispatcher(Listener listener) { return server_->dispatchers.at(listener); }
const api::Service& Cloud::service() const { return server_->service; }
store::Database& Cloud::database() { return server_->database; }

const crypto::Sealer& Cloud::sealer() const { return server_->keys.sealer; }

Party Cloud::new_browser(Listener listener) {
  return {.cloud = this, .listener = listener, .browser = std::make_shared<BrowserState>()};
}

Party Cloud::add_person(const Party& inviter, const std::string& email,
                        const protocol::Access& access) {
  const bool staff = inviter.listener == Listener::operator_;
  must(admin.send<protocol::MemberInvitation>(
      "POST",
      staff ? "/operator/v1/invitations"
            : fmt::format("/operator/v1/organisations/{}/invitations", inviter.org),
      protocol::NewMemberInvitation{email, access}));
  Party person = new_browser(inviter.listener);
  person.org = inviter.org;
  must(person.send<protocol::Session>(
      "POST", staff ? "/operator/v1/invitations/accept" : "/v1/invitations/accept",
      protocol::Acceptance{mailed_token(email), email.substr(0, email.find('@')), kPassword}));
  return person;
}

std::vector<protocol::Mail> Cloud::mail_to(const std::string& email) {
  // Ids sort by the millisecond, so later mail must be given a later one.
  clock.advance(1ms);
  auto all = admin.get<protocol::Page<protocol::Mail>>("/operator/v1/mail?limit=1000").items;
  std::erase_if(all, [&](const protocol::Mail& mail) { return mail.to != email; });
  return all;
}

std::string Cloud::mailed_token(const std::string& email) {
  std::string token;
  for (const protocol::Mail& mail : mail_to(email)) {
    if (mail.link->contains('#')) token = mail.link->substr(mail.link->find('#') + 1);
  }
  return token;
}

Party Cloud::add_tenant(const std::string& name, std::string_view credit) {
  const auto org = must(admin.send<protocol::Organisation>(
      "POST", "/operator/v1/organisations",
      protocol::NewOrganisation{name, protocol::Quota{100, 100}}));
  const auto key = must(admin.send<protocol::ApiKey>(
      "POST", fmt::format("/operator/v1/organisations/{}/api-keys", org.id),
      protocol::NewApiKey{"test"}));
  const Party tenant{this, Listener::tenant, *key.secret, org.id};
  if (credit != "0") add_credit(tenant, credit);
  return tenant;
}

void Cloud::add_credit(const Party& tenant, std::string_view amount) {
  must(admin.send<protocol::Credit>(
      "POST", fmt::format("/operator/v1/organisations/{}/credits", tenant.org),
      protocol::NewCredit{money(amount)}));
}

FakeNode& Cloud::add_node(const std::string& name, int gpus) {
  const auto token = must(admin.send<protocol::JoinToken>("POST", "/operator/v1/join-tokens",
                                                          protocol::NewJoinToken{name}));
  return join(name, token.token, gpus);
}

FakeNode& Cloud::join(const std::string& name, const std::string& token, int gpus,
                      const std::function<void(FakeNode&)>& fit_out) {
  const protocol::JoinRequest request{must(protocol::Invitation::from_token(token)).secret, "host",
                                      must(net::make_signing_request(must(net::make_key())))};
  Party link{this, Listener::agent};
  const NodeId id = must(link.send<protocol::JoinReply>("POST", "/agent/v1/join", request)).node;
  link.certified_as = {id.text(), must(net::requested_key_digest(request.signing_request))};
  FakeNode& node = nodes_.emplace_back(id, name, gpus, [link](auto method, auto target, auto body) {
    return link.fetch(std::move(method), std::move(target), std::move(body));
  });
  node.certificate = link.certified_as;
  if (fit_out) fit_out(node);
  node.sync();
  return node;
}

protocol::LeaseOrder Cloud::order(int gpus) {
  return {.offer = "h100",
          .gpus = Eighths::gpus(gpus),
          .image = "busybox",
          .ssh_public_key = kPublicKey};
}

Result<protocol::Lease> Cloud::place(const Party& tenant, const protocol::LeaseOrder& order) {
  return tenant.send<protocol::Lease>("POST", "/v1/leases", order);
}

LeaseId Cloud::launch(const Party& tenant, const protocol::LeaseOrder& order) {
  LeaseId id = must(place(tenant, order)).id;
  settle();
  EXPECT_EQ(state(id), protocol::LeaseState::active);
  return id;
}

Result<protocol::Lease> Cloud::ask(const Party& tenant, const LeaseId& lease,
                                   const std::string& action) {
  if (action == "terminate")
    return tenant.send<protocol::Lease>("DELETE", fmt::format("/v1/leases/{}", lease));
  return tenant.send<protocol::Lease>("POST", fmt::format("/v1/leases/{}/{}", lease, action));
}

protocol::Lease Cloud::lease(const LeaseId& id) {
  return must(database().read(
      [&](Tx& tx) { return lifecycle::view_of(tx, policy, must(leases::find(tx, id)).value()); }));
}

std::string Cloud::timeline(const Party& tenant, const LeaseId& lease) {
  std::string all;
  for (const auto& entry : tenant
                               .get<protocol::Page<protocol::TimelineEntry>>(
                                   fmt::format("/v1/leases/{}/timeline", lease))
                               .items) {
    all += fmt::format("{}: {}\n", name_of(entry.state), entry.message);
  }
  return all;
}

int64_t Cloud::free_gpus() {
  return admin.get<protocol::Page<protocol::Offer>>("/operator/v1/offers")
      .items.at(0)
      .available_gpus;
}

Money Cloud::available(const Party& tenant) {
  return tenant.get<protocol::Balance>("/v1/balance").available;
}

Result<protocol::Invoice> Cloud::invoice(const Party& tenant) {
  return admin.send<protocol::Invoice>("POST", "/operator/v1/invoices",
                                       protocol::NewInvoice{tenant.org.text()});
}

bool Cloud::reconcile() {
  (void)server_->reconciler.notice_silent_nodes();
  if (tends_market) {
    (void)market::probe_nodes(
        database(), policy, [&](std::span<const market::ProbeTarget> targets) {
          std::vector<std::optional<Duration>> answers;
          for (const market::ProbeTarget& target : targets) {
            const FakeNode& node = *std::ranges::find(nodes_, target.node, &FakeNode::id);
            answers.push_back(node.powered ? node.answers_probes_in : std::nullopt);
          }
          return answers;
        });
    server_->clerk.make_round();
  }
  bool any = false;
  while (server_->reconciler.step_due_leases().value_or(0) > 0) any = true;
  any |= server_->mechanic.make_round();
  return server_->scheduler.make_round() || any;
}

void Cloud::settle() {
  const auto generations = [&] {
    return database()
        .read([](Tx& tx) {
          return tx.value<std::optional<int64_t>>("SELECT SUM(generation) FROM nodes");
        })
        .value_or(0);
  };
  for (bool moved = true; moved;) {
    reconcile();
    moved = false;
    const auto before = generations();
    for (FakeNode& node : nodes_) moved |= node.sync();
    moved |= reconcile();
    moved |= generations() != before;
  }
}

void Cloud::run_for(Duration span) {
  while (span > 0s) {
    const Duration tick = std::min(span, policy.fleet.report_every);
    clock.advance(tick);
    for (FakeNode& node : nodes_) node.uptime += tick;
    span -= tick;
    settle();
  }
}

void Cloud::run_until(Time time, Duration tick) {
  policy.fleet.report_every = tick;
  policy.fleet.silent_after = 2 * tick;
  settle();
  while (clock.now() < time) {
    run_for(std::min(tick, time - clock.now()));
    keep_books();
  }
}

void Cloud::keep_books() { bookkeeping::make_round(database(), policy, server_->keys); }

void Cloud::check_promises() {
  must(database().read([](Tx& tx) -> Result<> {
    EXPECT_THAT(
        must(tx.select<std::string>("SELECT gpu FROM claims GROUP BY gpu HAVING SUM(eighths) > 8")),
        IsEmpty());
    EXPECT_THAT(must(tx.select<std::string>("SELECT gpu FROM claims JOIN leases ON lease = id "
                                            "WHERE ended_at IS NOT NULL AND quarantined = 0")),
                IsEmpty());
    EXPECT_THAT(
        must(tx.select<std::string>(
            "SELECT id FROM leases WHERE ended_at IS NOT NULL AND (address IS NOT NULL "
            "OR sealed IS NOT NULL OR id IN (SELECT lease FROM meters WHERE settled = 0))")),
        IsEmpty());
    check_placement(tx);
    for (const OrgId& org : must(tx.select<OrgId>("SELECT id FROM organisations")))
      check_books(tx, org);
    return {};
  }));
}

}  // namespace sublet
