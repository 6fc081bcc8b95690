#include "simulation/simulation.hpp"

#include "base/log.hpp"
#include "control/events/chain.hpp"
#include "control/identity/api_keys.hpp"
#include "control/identity/keyring.hpp"
#include "control/insights/capacity_accounts.hpp"
#include "control/insights/operations.hpp"
#include "control/ledger/ledger.hpp"
#include "net/certificates.hpp"
#include "planning/rating.hpp"
#include "planning/service_credit.hpp"
#include "simulation/audit.hpp"
#include "simulation/customers.hpp"
#include "simulation/mishaps.hpp"
#include "simulation/suppliers.hpp"

namespace sublet::simulation {
namespace {

using namespace control;

// After the last day, everything is mended and terminated, and must come to rest within this.
constexpr Duration kWindDown = 6h;
constexpr const char* kRegion = "simulated";

Policy policy_for(const Scenario& scenario, Policy policy) {
  policy.fleet.sell_simulated = true;
  policy.fleet.report_every = scenario.mode == Mode::stress  ? 1h
                              : scenario.mode == Mode::trace ? 7 * 24h
                                                             : 24h;
  policy.fleet.silent_after = 2 * policy.fleet.report_every;
  if (scenario.mode != Mode::stress) policy.billing.slice = 24h;
  policy.market.probe_every = scenario.mode == Mode::stress ? 5min : 1h;
  if (scenario.mode == Mode::stress) policy.market.hold = 2h;
  // A day's last evidence comes with the next report.
  policy.billing.close_after = policy.fleet.report_every + 2h;
  return policy;
}

class Simulation {
 public:
  Simulation(const Scenario& scenario, store::Connection& connection, const Policy& policy)
      : agenda_(scenario.start),
        dice_(scenario.seed),
        witness_{agenda_},
        server_(connection, agenda_, dice_, witness_, policy_for(scenario, policy),
                scenario.mode == Mode::stress),
        world_{scenario, agenda_, dice_, witness_, server_, {}, {api::Listener::operator_}, nodes_},
        customers_(world_),
        mishaps_(world_),
        suppliers_(world_),
        audit_(server_, witness_, scenario.mode == Mode::stress ? 25s : 2s) {}

  Result<Outcome> run(const identity::Keyring* keys) {
    TRY(open(keys));
    const Time end = agenda_.now() + 24h * world_.scenario.days;
    run_until(end);
    world_.is_calm = true;
    for (Time time = end; time < end + kWindDown; time += kWindDown / 12) {
      mishaps_.mend_all();
      mishaps_.make_rounds();
      customers_.terminate_all();
      run_until(time + kWindDown / 12);
    }
    for (const auto& [org, key] : witness_.ssh_keys)
      server_.send(world_.staff, "POST", "/operator/v1/invoices",
                   json::print(protocol::NewInvoice{org.text()}),
                   [this](const Result<std::string>& reply) {
                     if (!reply && reply.error().code != "nothing_to_invoice")
                       witness_.accuse(Promise::always_traceable, "no invoice could be made: {}",
                                       reply.error().detail);
                   });
    run_until(agenda_.now() + 10min);
    // A crash that was planned may have fallen only now.
    while (!server_.is_up() && !witness_.has_seen_enough()) run_until(agenda_.now() + 10min);
    if (!witness_.has_seen_enough()) audit_.check_at_the_end();
    return server_.database().read([&](Tx& tx) { return sum_up(tx, end); });
  }

  Result<> clear_away() {
    const auto as_staff = [&](const std::string& method, const std::string& path,
                              const std::string& body = {}) {
      return server_.call(world_.staff, method, "/operator/v1" + path, body);
    };
    set_spares(0);
    for (const NodeId& node : TRY(server_.database().read([](Tx& tx) {
           return tx.select<NodeId>("SELECT id FROM nodes WHERE removed = 0 ORDER BY id");
         })))
      TRY(as_staff("DELETE", fmt::format("/nodes/{}?force=true", node)));
    for (const protocol::Offer& offer :
         TRY(json::parse<protocol::Page<protocol::Offer>>(TRY(as_staff("GET", "/offers")))).items)
      TRY(as_staff("PATCH", "/offers/" + offer.id,
                   json::print(protocol::OfferChange{.on_sale = false})));
    return server_.database().write([](Tx& tx) -> Result<> {
      for (const auto& key : TRY(tx.all<identity::ApiKey>("WHERE name = 'simulator'")))
        TRY(identity::revoke_api_key(tx, key.org, key.id.text()));
      return identity::note_simulated_history(tx);
    });
  }

 private:
  Result<> add_node(int64_t number) {
    const auto token = TRY(json::parse<protocol::JoinToken>(TRY(
        server_.call(world_.staff, "POST", "/operator/v1/join-tokens",
                     json::print(protocol::NewJoinToken{fmt::format("simulated-{}", number)})))));
    const NodeId id = TRY(world_.join(token.token));
    TRY(server_.call(world_.staff, "PATCH", "/operator/v1/nodes/" + id.text(),
                     json::print(protocol::NodeChange{.region = kRegion})));
    world_.switch_on(id, {});
    return {};
  }

  void set_spares(int64_t nodes) {
    server_.send(
        world_.staff, "PUT", "/operator/v1/headroom",
        json::print(protocol::Headroom{kRegion, std::string(kGpuModel), nodes * kGpusPerNode}));
  }

  Result<> open(const identity::Keyring* keys) {
    world_.xids = TRY(planning::XidTable::with());
    TRY(server_.open(keys));
    server_.on_topic = [this](const std::string& topic) {
      if (const auto node = world_.by_id.find(topic); node != world_.by_id.end())
        node->second->hear_of_orders();
      if (!topic.empty()) return;
      for (Node& node : nodes_) node.hear_of_orders();
    };
    world_.staff.key =
        *TRY(server_.database().write([&](Tx& tx) {
           return identity::create_api_key(
               tx, std::nullopt,
               {.name = "simulator", .expires_in = 24h * (world_.scenario.days + 1)});
         })).secret;
    world_.signing_request = TRY(net::make_signing_request(TRY(net::make_key())));
    for (int64_t number = 1; number <= world_.scenario.nodes; ++number) TRY(add_node(number));
    // By then every node has got a report through.
    run_until(agenda_.now() + 1min);
    set_spares(world_.scenario.spare_nodes);
    TRY(customers_.open());
    TRY(suppliers_.open());
    mishaps_.begin();
    keep_books();
    return {};
  }

  void keep_books() {
    agenda_.after(world_.scenario.mode == Mode::stress ? 3h : 24h, [this] {
      server_.keep_books();
      audit_.check_claims();
      audit_.check_bills();
      keep_books();
    });
  }

  void run_until(Time end) {
    while (!witness_.has_seen_enough() && agenda_.step(end)) {
      if (server_.settle() && world_.scenario.mode == Mode::stress) audit_.check_claims();
    }
  }

  Result<Outcome> sum_up(Tx& tx, Time end) {
    const Time start = world_.scenario.start;
    Outcome outcome{
        .violations = witness_.violations,
        .leases = TRY(tx.value<int64_t>("SELECT COUNT(*) FROM leases WHERE rank = 0")),
        .faults = witness_.faults,
        .injected = witness_.injected,
        .invoices_verified = audit_.invoices_verified(),
        .replacements = witness_.replacements,
        .long_outages = TRY(tx.value<int64_t>(
            "SELECT COUNT(*) FROM outages WHERE counts = 1 AND ended_at - began_at > 3600000")),
        .operations = TRY(insights::operations(tx, server_.policy(), {start, end + 1min})),
        .trade = witness_.trade};
    std::string history = json::print(outcome.operations);
    for (const auto& [org, key] : witness_.ssh_keys) {
      history += TRY(events::head(tx, org)).hash;
      outcome.revenue += TRY(ledger::balance(tx, org, ledger::Account::revenue));
    }
    for (const Money credit : TRY(tx.select<Money>("SELECT credit FROM outages")))
      outcome.service_credits += credit;
    for (const std::string& entries :
         TRY(tx.select<std::string>("SELECT log FROM repairs ORDER BY id")))
      history += entries;
    for (const std::string& result : TRY(tx.select<std::string>(
             "SELECT COALESCE(outcome, state) FROM repairs WHERE reason = 'fault'")))
      ++outcome.repairs[result];
    outcome.digest = crypto::sha256_hex(history);
    outcome.revenue = outcome.revenue.rounded(2);
    outcome.service_credits = outcome.service_credits.rounded(2);
    auto uses =
        TRY(insights::capacity_accounts(tx, {.from = start, .to = end})).groups.front().whole.uses;
    const auto hours = [&](std::initializer_list<const char*> names) {
      Money sum;
      for (const char* name : names) sum += uses[name].value;
      return Decimal{sum.rounded(0)};
    };
    outcome.paid_gpu_hours = hours({"paid", "paid_standby"});
    outcome.outage_gpu_hours = hours({"impaired"});
    outcome.repair_gpu_hours = hours({"repair", "offline", "missing", "node_fault", "quarantined"});
    outcome.spare_gpu_hours = hours({"spare"});
    return outcome;
  }

  const log::Silence silence_;
  Agenda agenda_;
  Dice dice_;
  Witness witness_;
  Server server_;
  std::deque<Node> nodes_;
  World world_;
  Customers customers_;
  Mishaps mishaps_;
  Suppliers suppliers_;
  Audit audit_;
};

}  // namespace

Result<> check(const Scenario& scenario) {
  if (scenario.days < 1 || scenario.days > 700) return invalid("days: use 1 to 700");
  if (scenario.nodes < 1 || scenario.nodes > 2000) return invalid("nodes: use 1 to 2000");
  if (scenario.spare_nodes < 0 || scenario.spare_nodes >= scenario.nodes)
    return invalid("spares: use 0 to one less than the {} nodes", scenario.nodes);
  if (scenario.suppliers < 0 || scenario.suppliers > 200) return invalid("suppliers: use 0 to 200");
  if (scenario.suppliers > 0 && scenario.mode == Mode::trace)
    return invalid("suppliers: a trace has none");
  if (scenario.demand <= Percent() || scenario.demand.millionths > 2 * Percent::kWhole)
    return invalid("demand: it is a percentage above 0, and at most 200");
  if (const Money rate = scenario.faults_per_1000_node_days.value;
      rate < Money() || rate > Money::of(1000))
    return invalid("fault-rate: use 0 to 1000");
  if (scenario.price < Money::of(1, 2) || scenario.price > Money::of(100'000))
    return invalid("price: use 0.01 to 100000");
  for (const TracedFault& fault : scenario.trace) {
    if (fault.node >= scenario.nodes)
      return invalid("nodes: the trace has faults on {}, so use at least that many",
                     std::ranges::max(scenario.trace, {}, &TracedFault::node).node + 1);
  }
  return planning::check(scenario.service_level);
}

Result<Outcome> run(const Scenario& scenario, store::Connection& connection) {
  TRY(check(scenario));
  return Simulation(scenario, connection, {}).run(nullptr);
}

Result<Outcome> write_history(int64_t days, Time now, store::Connection& connection,
                              const Policy& policy, const identity::Keyring& keys) {
  // Faults come ten times as often as in a real fleet, so that so small a one has some to show.
  const Scenario scenario{
      .days = days,
      .nodes = 8,
      .mode = Mode::rehearsal,
      .spare_nodes = 1,
      .faults_per_1000_node_days = {Money::of(42)},
      .start = std::chrono::floor<std::chrono::minutes>(now - 24h * days - kWindDown - 15min),
      .suppliers = 3};
  TRY(check(scenario));
  TRY(connection.script("BEGIN"));
  Simulation simulation(scenario, connection, policy);
  Outcome outcome = TRY(simulation.run(&keys));
  TRY(simulation.clear_away());
  TRY(connection.script("COMMIT"));
  return outcome;
}

}  // namespace sublet::simulation
