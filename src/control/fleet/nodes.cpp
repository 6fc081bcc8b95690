#include "control/fleet/nodes.hpp"

#include "base/log.hpp"
#include "base/text.hpp"

namespace sublet::control::fleet {
namespace {

NodePolicy policy_for(const Node& node, const Policy& policy) {
  const auto found = policy.nodes.find(node.name);
  return found == policy.nodes.end() ? NodePolicy() : found->second;
}

}  // namespace

Result<Node> node(Tx& tx, std::string_view reference) {
  auto found = TRY(tx.find<Node>(
      NodeId::parse(reference) ? "WHERE id = ? AND removed = 0" : "WHERE name = ? AND removed = 0",
      reference));
  if (!found) return not_found("there is no node \"{}\"", text::printable(reference));
  return *std::move(found);
}

Result<Node> lock(Tx& tx, const NodeId& id) {
  TRY(tx.lock(Node::kTable, id.text()));
  auto found = TRY(tx.find<Node>("WHERE id = ?", id));
  if (!found) return not_found("there is no node {}", id);
  return *std::move(found);
}

Result<std::vector<Node>> all_nodes(Tx& tx) {
  return tx.all<Node>("WHERE removed = 0 AND supplier IS NULL ORDER BY id");
}

Result<store::PageOf<Node>> nodes(Tx& tx, const std::optional<std::string>& search,
                                  const store::PageRequest& page) {
  return store::page<Node>(tx, page,
                           store::Where().add("removed = 0").search("id", "name", search));
}

Result<std::vector<NodeId>> nodes_silent_since(Tx& tx, Time since) {
  return tx.select<NodeId>("SELECT id FROM nodes WHERE online = 1 AND last_seen_at < ?", since);
}

Result<> set_cordoned(Tx& tx, Node& node, bool cordoned) {
  node.cordoned = cordoned;
  return tx.update(node);
}

Result<> set_reliability(Tx& tx, Node& node, int64_t millionths) {
  node.reliability = millionths;
  return tx.update(node);
}

Result<> set_reachable_since(Tx& tx, Node& node, std::optional<Time> since) {
  node.reachable_since = since;
  return tx.update(node);
}

Result<> set_site(Tx& tx, Node& node, const std::string& region, bool relayed) {
  node.relayed = relayed;
  return set_region(tx, node, region);
}

Result<> set_region(Tx& tx, Node& node, const std::string& region) {
  TRY(about("region", check_slug(region)));
  node.region = region;
  if (!node.supplier)
    TRY(tx.execute("UPDATE inventory SET region = ? WHERE name = ?", region, node.name));
  return tx.update(node);
}

Result<> locate(Tx& tx, Node& node, const protocol::NodeChange& change) {
  const auto take = [](const std::optional<std::string>& given, std::optional<std::string>& name) {
    if (given) name = given->empty() ? std::nullopt : given;
    return name ? check_slug(*name) : Result<>();
  };
  TRY(about("block", take(change.block, node.block)));
  TRY(about("nvlink_domain", take(change.nvlink_domain, node.nvlink_domain)));
  node.switches = change.switches.value_or(node.switches);
  if (node.switches.size() > 8) return invalid("switches: a path has at most 8");
  for (const std::string& name : node.switches) TRY(about("switches", check_slug(name)));
  return set_region(tx, node, change.region.value_or(node.region));
}

Result<> mark_silent(Tx& tx, const NodeId& id) {
  TRY(tx.execute("UPDATE nodes SET online = 0 WHERE id = ?", id));
  tx.after_commit([id] { log::warning("node went silent", {{"node", id}}); });
  return {};
}

Result<> remove(Tx& tx, const NodeId& id) {
  TRY(tx.execute("UPDATE nodes SET removed = 1, online = 0 WHERE id = ?", id));
  TRY(tx.execute("DELETE FROM gpus WHERE node = ?", id));
  TRY(tx.execute("DELETE FROM strays WHERE node = ?", id));
  return desired_changed(tx, id);
}

Result<> disown_agent(Tx& tx, const NodeId& id) {
  TRY(tx.execute("UPDATE nodes SET key_digest = '', online = 0, host = ? WHERE id = ?",
                 protocol::HostFacts(), id));
  TRY(tx.execute("DELETE FROM gpus WHERE node = ? AND uuid NOT IN (SELECT gpu FROM claims)", id));
  return desired_changed(tx, id);
}

Result<> desired_changed(Tx& tx, const NodeId& id) {
  TRY(tx.execute("UPDATE nodes SET generation = generation + 1 WHERE id = ?", id));
  tx.notify(topic_of(id));
  return {};
}

Result<> all_desired_changed(Tx& tx) {
  for (const NodeId& id :
       TRY(tx.select<NodeId>("SELECT id FROM nodes WHERE removed = 0 ORDER BY id")))
    TRY(desired_changed(tx, id));
  return {};
}

std::string topic_of(const NodeId& id) { return id.text(); }

Result<std::string> region_for(Tx& tx, const std::optional<std::string>& asked) {
  auto regions = TRY(tx.select<std::string>(
      "SELECT DISTINCT region FROM nodes WHERE removed = 0 AND supplier IS NULL ORDER BY 1"));
  if (regions.empty()) regions.push_back(Node().region);
  if (asked ? std::ranges::count(regions, *asked) > 0 : regions.size() == 1)
    return asked.value_or(regions.front());
  return invalid("region: choose from {}", text::join(regions, ", "));
}

std::vector<std::string> off_sale_reasons(const Node& node, const Policy& policy) {
  std::vector<std::string> reasons = node.problems;
  if (node.is_revoked()) {
    reasons.emplace_back("its certificate is revoked");
  } else if (!node.online) {
    reasons.emplace_back("its agent is not reporting");
  }
  if (node.online && node.is_out_of_reach())
    reasons.push_back(node.host.behind_nat
                          ? "it does not answer the server's relay"
                          : fmt::format("the server cannot reach {} on ports {}; open them, or add "
                                        "the node as behind NAT",
                                        ssh_address(node, policy), port_range(node, policy)));
  if (node.cordoned) reasons.emplace_back("it is cordoned");
  if (node.host.simulated && !policy.fleet.sell_simulated) {
    reasons.emplace_back("its GPUs are simulated, and fleet.sell_simulated is not set");
  }
  if (node.host.behind_nat && !policy.relay.ports)
    reasons.emplace_back("it is behind NAT, and relay.ports is not set");
  if ((node.ordinal + 1) * kAddressesPerNode > policy.fleet.pod_network.size()) {
    reasons.emplace_back("fleet.pod_network has no block of addresses left for it; widen it");
  }
  return reasons;
}

std::string ssh_address(const Node& node, const Policy& policy) {
  if (node.has(protocol::Feature::metal)) return node.seen_from;
  if (node.host.behind_nat) return policy.relay.host;
  return policy_for(node, policy).ssh_address.value_or(node.seen_from);
}

PortRange port_range(const Node& node, const Policy& policy) {
  if (node.host.behind_nat && policy.relay.ports) return *policy.relay.ports;
  return policy_for(node, policy).ports.value_or(policy.fleet.ports);
}

}  // namespace sublet::control::fleet
