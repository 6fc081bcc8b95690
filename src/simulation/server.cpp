#include "simulation/server.hpp"

#include "api/idempotency.hpp"
#include "control/bookkeeping/rounds.hpp"
#include "control/market/clerk.hpp"
#include "control/repair/automation.hpp"
#include "control/scheduling/waiting.hpp"
#include "protocol/envelope.hpp"
#include "store/migrations.hpp"

namespace sublet::simulation {
namespace {

using namespace control;

constexpr Duration kSilentAfter = 30s;

std::unexpected<Error> server_is_down() {
  return fail(ErrorKind::unavailable, "down", "the server is down");
}

}  // namespace

class Server::Disk final : public store::Engine {
 public:
  Disk(Server& server, store::Connection& connection) : server_(server), connection_(connection) {}

  Result<> read(const Work& work) override {
    return server_.is_up_ ? judged(work(connection_)) : server_is_down();
  }

  Result<> write(const Work& work) override {
    if (!server_.is_up_) return server_is_down();
    const bool crashes = --server_.writes_to_crash_ == 0;
    TRY(connection_.query("SAVEPOINT work", {}));
    Result<> done = judged(work(connection_));
    if (!done || (crashes && server_.dice_.percent(50)))
      TRY(connection_.query("ROLLBACK TO work", {}));
    TRY(connection_.query("RELEASE work", {}));
    if (!crashes) return done;
    server_.crash();
    return server_is_down();
  }

 private:
  // The real server would log this and try again, for ever.
  Result<> judged(Result<> done) {
    if (!done && done.error().kind == ErrorKind::internal)
      server_.witness_.accuse(Promise::never_lost_or_doubled, "the server failed: {}",
                              done.error().detail);
    return done;
  }

  Server& server_;
  store::Connection& connection_;
};

// All that a crash forgets.
struct Server::Process {
  explicit Process(Server& server)
      : sweep_policy(server.policy_),
        service{server.database_, server.policy_, *server.keys_,
                metrics,          dialler,        {"simulated.invalid", 8472}},
        reconciler(server.database_, server.policy_, server.now()),
        sweeper(server.database_, sweep_policy, server.now()),
        scheduler(server.database_, server.policy_, *service.placer),
        mechanic(server.database_, server.policy_, server.now()),
        clerk(server.database_, service.counter(), server.now()) {
    sweep_policy.fleet.silent_after = kSilentAfter;
    for (const auto listener :
         {api::Listener::tenant, api::Listener::operator_, api::Listener::agent})
      dispatchers.try_emplace(listener, listener, service, static_cast<const Clock&>(server),
                              api::Gate{{1'000'000, 1'000'000, 1024, 1'000'000}});
  }

  Policy sweep_policy;
  api::Metrics metrics;
  api::Dialler dialler;
  api::Service service;
  lifecycle::Reconciler reconciler, sweeper;
  scheduling::Scheduler scheduler;
  repair::Mechanic mechanic;
  market::Clerk clerk;
  std::map<api::Listener, api::Dispatcher> dispatchers;
};

Server::Server(store::Connection& connection, Agenda& agenda, Dice& dice, Witness& witness,
               Policy policy, bool is_unreliable)
    : agenda_(agenda),
      dice_(dice),
      witness_(witness),
      policy_(std::move(policy)),
      is_unreliable_(is_unreliable),
      database_(std::make_unique<Disk>(*this, connection), *this, dice) {
  database_.listen([this](const std::string& topic) {
    leases_are_due_ |= topic == leases::kReconcileTopic;
    schedule_is_due_ |= topic == scheduling::kScheduleTopic;
    repairs_are_due_ |= topic == repair::kRepairTopic;
    if (on_topic) on_topic(topic);
  });
}

Server::~Server() = default;

Result<> Server::open(const identity::Keyring* keys) {
  if (keys == nullptr) TRY(store::migrate(database_));
  keys_.emplace(keys != nullptr ? *keys : TRY(database_.write([&](Tx& tx) {
    return identity::open_keyring(tx, dice_.bytes(crypto::kKeyBytes), policy_.billing);
  })));
  process_ = std::make_unique<Process>(*this);
  return {};
}

void Server::plan_crash() {
  if (is_up_) writes_to_crash_ = 1 + dice_.roll(12);
}

// It comes back with its clock a little off, as on another machine.
void Server::crash() {
  is_up_ = false;
  ++witness_.injected.server_crashes;
  agenda_.after(dice_.between(5s, 90s), [this] {
    offset_ = dice_.between(-2s, 2s);
    ++witness_.injected.skewed_clocks;
    is_up_ = true;
    process_ = std::make_unique<Process>(*this);
    next_round_ = {};
    on_topic("");
  });
}

void Server::wake_at(std::optional<Time> time) {
  if (!time || (next_wake_ > agenda_.now() && next_wake_ <= *time - offset_)) return;
  next_wake_ = std::max(*time - offset_, agenda_.now() + 1ms);
  agenda_.at(next_wake_, [this] { leases_are_due_ = true; });
}

// The real threads look every second. Here they look when they are woken, and every so often.
bool Server::settle() {
  constexpr int kMostRounds = 10'000;
  if (agenda_.now() >= next_round_) {
    next_round_ = agenda_.now() + std::min<Duration>(policy_.fleet.report_every, 1h);
    leases_are_due_ = true;
  }
  if (!leases_are_due_ && !schedule_is_due_ && !repairs_are_due_) return false;
  for (int rounds = 0; is_up_; ++rounds) {
    leases_are_due_ = schedule_is_due_ = repairs_are_due_ = false;
    if (process_->reconciler.step_due_leases().value_or(0) == 0 &&
        !process_->mechanic.make_round() && !process_->scheduler.make_round() && !leases_are_due_)
      break;
    if (rounds < kMostRounds) continue;
    witness_.accuse(Promise::never_lost_or_doubled, "the server's work never comes to an end");
    break;
  }
  wake_at(database_
              .read([](Tx& tx) {
                return tx.value<std::optional<Time>>(
                    "SELECT MIN(due) FROM (SELECT MIN(due_at) AS due FROM leases WHERE due_at IS "
                    "NOT NULL UNION ALL "
                    "SELECT MIN(due_at) FROM repairs WHERE due_at IS NOT NULL) AS soonest");
              })
              .value_or(std::nullopt));
  return true;
}

void Server::keep_books() {
  if (!is_up_) return;
  bookkeeping::make_round(database_, policy_, *keys_);
  (void)database_.write(&api::forget_old_replies);
}

void Server::keep_market(const market::Prober& prober) {
  if (!is_up_) return;
  (void)market::probe_nodes(database_, policy_, prober);
  process_->clerk.make_round();
}

void Server::notice_silence_of(const NodeId& node) {
  if (is_up_) (void)process_->sweeper.notice_silence_of(node);
  agenda_.after(policy_.repair.move_after, [this] { repairs_are_due_ = true; });
}

Result<std::string> Server::call(const Client& client, const std::string& method,
                                 const std::string& target, const std::string& body,
                                 const std::string& idempotency_key) {
  if (!is_up_) return server_is_down();
  net::Request request{.id = "simulated",
                       .method = method,
                       .target = target,
                       .body = body,
                       .peer_address = "192.0.2.1"};
  if (!client.key.empty()) request.headers["authorization"] = "Bearer " + client.key;
  if (!idempotency_key.empty()) request.headers["idempotency-key"] = idempotency_key;
  net::Response response = process_->dispatchers.at(client.listener).handle(request);
  if (!is_up_) return server_is_down();
  if (response.status < 300) return std::move(response.body);
  const auto problem = TRY(json::parse<protocol::Problem>(response.body));
  return fail(response.status == 404 ? ErrorKind::not_found : ErrorKind::conflict, problem.code,
              "{} {}: {}", method, target, problem.detail);
}

void Server::attempt(const std::function<Result<std::string>()>& request, const Reply& reply) {
  const Result<std::string> answer = request();
  const bool is_lost = is_up_ && is_unreliable_ && dice_.percent(5);
  witness_.injected.lost_messages += is_lost ? 1 : 0;
  if (!is_up_ || is_lost)
    return agenda_.after(dice_.between(1s, 20s),
                         [this, request, reply] { attempt(request, reply); });
  if (reply) reply(answer);
}

void Server::send(const Client& client, const std::string& method, const std::string& target,
                  const std::string& body, const Reply& reply) {
  const std::string key = method == "POST" ? fmt::format("simulated-{}", ++requests_) : "";
  attempt(
      [this, client, method, target, body, key] { return call(client, method, target, body, key); },
      reply);
}

}  // namespace sublet::simulation
