#include "control/market/probing.hpp"

#include "control/capacity/spans.hpp"
#include "control/fleet/starts.hpp"
#include "control/lifecycle/node_changes.hpp"
#include "control/metering/meters.hpp"

namespace sublet::control::market {
namespace {

constexpr int64_t kMostMisses = 2;

struct Probe {
  static constexpr std::string_view kTable = "probes";
  NodeId node;
  Time due_at;
  std::optional<Time> answered_at;
  int64_t misses = 0;
  std::optional<int64_t> latency_ms;  // A moving average.
};
SUBLET_RECORD(Probe, node, due_at, answered_at, misses, latency_ms)

// A port that no lease has, so that no tenant can make its own node seem dead.
Result<ProbeTarget> target_of(Tx& tx, const Policy& policy, const fleet::Node& node) {
  if (node.host.behind_nat) return ProbeTarget{node.id};
  std::set<int> taken;
  for (const leases::Lease& lease : TRY(leases::live_on(tx, node.id))) {
    for (const protocol::PortMapping& mapping :
         lease.address.value_or(protocol::PodAddress()).ports)
      taken.insert(mapping.host_port);
  }
  const PortRange range = fleet::port_range(node, policy);
  int port = range.first;
  while (taken.contains(port) && port < range.last) ++port;
  return ProbeTarget{node.id, Endpoint{fleet::ssh_address(node, policy), port}};
}

// What was billed since its last answer is given back, but not for a time in which it was not
// asked.
Result<> turn_reach(Tx& tx, const Policy& policy, const Probe& probe) {
  lifecycle::Tenancy tenancy = TRY(lifecycle::lock_tenancy(tx, probe.node));
  const bool is_lost = probe.misses > 0;
  const Time since = std::max(probe.answered_at.value_or(Time()),
                              tx.now() - (kMostMisses + 2) * policy.market.probe_every);
  TRY(fleet::set_reachable_since(tx, tenancy.node,
                                 is_lost ? std::nullopt : std::optional(tx.now())));
  for (const leases::Lease& lease : tenancy.leases) {
    if (is_lost && lease.was_active) TRY(metering::stop_at(tx, lease, since));
  }
  TRY(lifecycle::reconsider(tx, tenancy));
  TRY(fleet::rate_by(tx, probe.node, tx.now()));
  return capacity::observe(tx, policy, probe.node, since);
}

// Returns the probe, if its node has come into reach or gone out of it.
Result<std::optional<Probe>> take_answer(Tx& tx, const Policy& policy, const NodeId& id,
                                         std::optional<Duration> answer) {
  const fleet::Node node = *TRY(tx.find<fleet::Node>("WHERE id = ?", id));
  if (node.removed) {
    TRY(tx.execute("DELETE FROM probes WHERE node = ?", id));
    return {};
  }
  Probe probe = *TRY(tx.find<Probe>("WHERE node = ?", id));
  probe.due_at = tx.now() + policy.market.probe_every;
  probe.misses = answer ? 0 : probe.misses + 1;
  if (answer) {
    probe.answered_at = tx.now();
    probe.latency_ms = (7 * probe.latency_ms.value_or(answer->count()) + answer->count()) / 8;
  }
  TRY(tx.update(probe));
  return (node.reachable_since ? probe.misses >= kMostMisses : answer.has_value())
             ? std::optional(probe)
             : std::nullopt;
}

}  // namespace

Result<> begin_probing(Tx& tx, const NodeId& node) {
  TRY(tx.execute(
      "INSERT INTO probes (node, due_at, misses) VALUES (?, ?, 0) ON CONFLICT DO NOTHING", node,
      tx.now()));
  return {};
}

Result<bool> probe_nodes(store::Database& database, const Policy& policy, const Prober& prober) {
  std::vector<ProbeTarget> targets;
  TRY(database.read([&](Tx& tx) -> Result<> {
    for (const fleet::Node& node :
         TRY(tx.all<fleet::Node>("WHERE id IN (SELECT node FROM probes WHERE due_at <= ? ORDER BY "
                                 "due_at LIMIT 512) ORDER BY id",
                                 tx.now())))
      targets.push_back(TRY(target_of(tx, policy, node)));
    return {};
  }));
  if (targets.empty()) return false;
  const auto answers = prober(targets);
  // Each turn takes its node's locks, and so has a transaction of its own.
  for (const Probe& probe : TRY(database.write([&](Tx& tx) -> Result<std::vector<Probe>> {
         std::vector<Probe> turned;
         for (size_t index = 0; index < targets.size(); ++index) {
           if (const auto probe = TRY(take_answer(tx, policy, targets[index].node, answers[index])))
             turned.push_back(*probe);
         }
         return turned;
       })))
    TRY(database.write([&](Tx& tx) { return turn_reach(tx, policy, probe); }));
  return true;
}

}  // namespace sublet::control::market
