#include "control/fleet/inventory.hpp"

#include <algorithm>
#include <set>

#include "base/log.hpp"
#include "base/text.hpp"
#include "control/fleet/possible.hpp"

namespace sublet::control::fleet {
namespace {

// A card may move here from a node of the same owner's that no longer shows it, once nothing is
// claimed on it.
Result<bool> adopt(Tx& tx, const Node& node, const Gpu& gpu) {
  TRY(
      tx.execute("DELETE FROM gpus WHERE uuid = ? AND uuid NOT IN (SELECT gpu FROM claims) AND "
                 "EXISTS (SELECT 1 FROM nodes WHERE id = node AND COALESCE(supplier, '') = ? AND "
                 "(present = 0 OR online = 0))",
                 gpu.uuid, node.supplier.value_or(OrgId())));
  if (TRY(tx.find<Gpu>("WHERE uuid = ?", gpu.uuid))) return false;
  TRY(tx.insert(gpu));
  return true;
}

}  // namespace

Result<int64_t> memory_of_model(Tx& tx, const NodeId& node, std::string_view model) {
  for (const Gpu& gpu : TRY(gpus_of(tx, node, node))) {
    if (gpu.facts.model == model) return gpu.facts.memory_bytes;
  }
  return 0;
}

Result<std::vector<Gpu>> gpus_of(Tx& tx, const NodeId& first, const NodeId& last) {
  std::vector<Gpu> gpus = TRY(tx.all<Gpu>("WHERE node BETWEEN ? AND ?", first, last));
  std::ranges::sort(gpus, {}, [](const Gpu& gpu) { return std::tie(gpu.facts.index, gpu.uuid); });
  return gpus;
}

Result<> record_inventory(Tx& tx, Node& node, const protocol::Report& report,
                          std::string_view seen_from) {
  TRY(check_is_possible(report));
  std::vector<std::string> problems = report.problems;
  const std::vector<Gpu> known = TRY(gpus_of(tx, node.id, node.id));
  for (const protocol::GpuFacts& facts : report.gpus) {
    const Gpu gpu{.uuid = facts.uuid,
                  .node = node.id,
                  .facts = facts,
                  .busy = std::ranges::count(report.busy_gpus, facts.uuid) > 0};
    const auto before = std::ranges::find(known, gpu.uuid, &Gpu::uuid);
    if (before != known.end()) {
      if (*before != gpu) TRY(tx.update(gpu));
    } else if (!TRY(adopt(tx, node, gpu))) {
      problems.push_back(fmt::format("{} belongs to another node; remove that node", gpu.uuid));
    }
  }
  for (Gpu gpu : known) {
    if (!gpu.present || std::ranges::count(report.gpus, gpu.uuid, &protocol::GpuFacts::uuid) > 0) {
      continue;
    }
    gpu.present = false;
    TRY(tx.update(gpu));
  }
  if (!node.online || problems != node.problems) {
    tx.after_commit([id = node.id, listed = text::join(problems, "; ")] {
      log::info("node is reporting", {{"node", id}, {"problems", listed}});
    });
  }
  node.host = report.host;
  // A third party's machine is trusted with no tenant's network, volume or backup key, and has no
  // say in how it is probed.
  if (node.supplier) {
    node.host.features.clear();
    node.host.public_addresses.clear();
    node.host.behind_nat = node.relayed;
  }
  node.problems = std::move(problems);
  node.seen_from = seen_from;
  node.online = true;
  node.sequence = report.sequence;
  node.last_seen_at = tx.now();
  return tx.update(node);
}

Result<> forget_gpu(Tx& tx, const NodeId& node, const std::string& uuid) {
  TRY(tx.execute("DELETE FROM gpus WHERE node = ? AND uuid = ? AND present = 0", node, uuid));
  return {};
}

Result<> keep_only_gpus(Tx& tx, const NodeId& node, std::span<const protocol::GpuFacts> gpus) {
  for (const Gpu& gpu : TRY(gpus_of(tx, node, node))) {
    if (std::ranges::count(gpus, gpu.uuid, &protocol::GpuFacts::uuid) == 0)
      TRY(tx.execute("DELETE FROM gpus WHERE uuid = ? AND uuid NOT IN (SELECT gpu FROM claims)",
                     gpu.uuid));
  }
  return {};
}

Result<std::vector<Stray>> strays_on(Tx& tx, const NodeId& node) {
  return tx.all<Stray>("WHERE node = ? ORDER BY lease", node);
}

Result<> record_strays(Tx& tx, const NodeId& node, std::span<const LeaseId> reported) {
  const std::vector<Stray> known = TRY(strays_on(tx, node));
  for (const Stray& stray : known) {
    if (std::ranges::count(reported, stray.lease) > 0) continue;
    TRY(tx.execute("DELETE FROM strays WHERE node = ? AND lease = ?", node, stray.lease));
    if (stray.condemned) TRY(desired_changed(tx, node));
  }
  for (const LeaseId& lease : reported) {
    if (std::ranges::count(known, lease, &Stray::lease) > 0) continue;
    TRY(tx.insert(Stray{node, lease}));
    tx.after_commit([node, lease] {
      log::warning("a node has a workload that no lease accounts for",
                   {{"node", node}, {"lease", lease}});
    });
  }
  return {};
}

Result<> condemn_stray(Tx& tx, const NodeId& node, std::string_view lease) {
  if (TRY(tx.execute("UPDATE strays SET condemned = 1 WHERE node = ? AND lease = ?", node,
                     lease)) == 0) {
    return not_found("the node reports no unknown workload \"{}\"", text::printable(lease));
  }
  return desired_changed(tx, node);
}

}  // namespace sublet::control::fleet
