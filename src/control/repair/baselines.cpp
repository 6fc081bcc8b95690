#include "control/repair/baselines.hpp"

#include "base/text.hpp"
#include "base/wording.hpp"
#include "control/capacity/stock.hpp"
#include "control/repair/automation.hpp"
#include "control/repair/ladder.hpp"
#include "control/scheduling/headroom.hpp"

namespace sublet::control::repair {
namespace {

using protocol::Versions;

constexpr const char* kBaselineDevice = "baseline";

struct StoredBaseline {
  static constexpr std::string_view kTable = "baselines";

  std::string id;
  std::string region;
  std::string gpu_model;
  Versions versions;
  std::vector<Versions> earlier;
  std::optional<protocol::Rollout> rollout;
};
SUBLET_RECORD(StoredBaseline, id, region, gpu_model, versions, earlier, rollout)

std::optional<std::string> differences(const Versions& wanted, const protocol::HostFacts& host,
                                       std::span<const protocol::GpuFacts> gpus) {
  std::vector<std::string> found;
  const auto compare = [&](std::string_view what, const std::optional<std::string>& pattern,
                           const std::string& has) {
    if (!pattern ||
        (pattern->ends_with('*') ? has.starts_with(pattern->substr(0, pattern->size() - 1))
                                 : has == *pattern))
      return;
    std::string line = fmt::format("its {} is {}, and the baseline is {}", what,
                                   has.empty() ? "unknown" : text::printable(has, 80), *pattern);
    if (std::ranges::count(found, line) == 0) found.push_back(std::move(line));
  };
  compare("driver", wanted.driver, host.driver_version);
  for (const protocol::GpuFacts& gpu : gpus)
    compare("firmware", wanted.firmware, gpu.firmware.value_or(""));
  compare("OS", wanted.os, host.os.value_or(""));
  compare("kernel", wanted.kernel, host.kernel.value_or(""));
  return found.empty() ? std::nullopt : std::optional(text::join(found, "; "));
}

std::vector<protocol::GpuFacts> facts_of(std::span<const fleet::Gpu> gpus) {
  std::vector<protocol::GpuFacts> facts;
  for (const fleet::Gpu& gpu : gpus) {
    if (gpu.present) facts.push_back(gpu.facts);
  }
  return facts;
}

Result<> check_baseline(const protocol::NewBaseline& wanted) {
  const auto& [driver, firmware, os, kernel] = wanted.versions;
  for (const auto& [name, value] :
       {std::pair{"driver", driver}, {"firmware", firmware}, {"os", os}, {"kernel", kernel}}) {
    if (value && (value->size() > 80 || !text::is_word(*value, " .-_+~*") ||
                  value->find('*') < value->size() - 1))
      return invalid(
          "versions.{}: use up to 80 letters, digits, spaces and .-_+~, with a * only at the end",
          name);
  }
  if (!wanted.rollout) return {};
  if (wanted.versions == Versions()) return invalid("rollout: give the versions to roll out");
  if (wanted.rollout->at_once < 1 || wanted.rollout->at_once > 1000)
    return invalid("rollout.at_once: use 1 to 1000");
  if (wanted.rollout->notice > 30 * 24h) return invalid("rollout.notice: use at most 30d");
  return {};
}

Result<Repair*> raise_drift(Bay& bay, const std::string& detail, RepairReason reason) {
  return bay.add_fault(Component::node, kBaselineDevice,
                       {std::string(kServersOwn) + "drift", "drift", std::nullopt, Remedy::inspect,
                        false, detail, bay.tx.now()},
                       reason);
}

Result<> begin_upgrade(Bay& bay, const StoredBaseline& baseline, const std::string& detail) {
  Repair& repair = *TRY(raise_drift(bay, detail, RepairReason::upgrade));
  repair.reason = RepairReason::upgrade;
  repair.course.upgrade_to = baseline.versions;
  repair.course.notice = baseline.rollout->notice;
  return bay.enter(repair, RepairState::cordoned, "It is this node's turn to be upgraded.");
}

// Returns whether it began an upgrade, or ended the rollout.
Result<bool> take_turns(store::Database& database, const Policy& policy,
                        const StoredBaseline& baseline) {
  std::vector<protocol::Drift> next;
  bool is_done = false;
  TRY(database.read([&](Tx& tx) -> Result<> {
    const auto busy = TRY(tx.select<NodeId>(
        "SELECT node FROM repairs JOIN nodes ON nodes.id = node WHERE closed_at IS NULL "
        "AND reason = 'upgrade' AND region = ?",
        baseline.region));
    if (std::ssize(busy) >= baseline.rollout->at_once || TRY(automation(tx)).halted) return {};
    for (const protocol::Baseline& pool : TRY(baselines(tx))) {
      if (capacity::pool_of(pool.region, pool.gpu_model) != baseline.id) continue;
      is_done = pool.drifted.empty();
      for (const protocol::Drift& drift : pool.drifted) {
        if (std::ssize(busy) + std::ssize(next) < baseline.rollout->at_once &&
            std::ranges::count(busy, drift.node) == 0 &&
            TRY(fleet::node(tx, drift.node.text())).online)
          next.push_back(drift);
      }
    }
    return {};
  }));
  for (const protocol::Drift& drift : next) {
    TRY(database.write([&](Tx& tx) {
      return work_on(tx, policy, drift.node, [&](Bay& bay) {
        const Repair* open = bay.repair_of(Component::node, kBaselineDevice);
        return open != nullptr && open->reason == RepairReason::upgrade
                   ? Result<>()
                   : begin_upgrade(bay, baseline, drift.detail);
      });
    }));
  }
  if (is_done)
    TRY(database.write([&](Tx& tx) {
      return tx.execute(
          "UPDATE baselines SET rollout = NULL, earlier = '[]' WHERE id = ? AND versions = ?",
          baseline.id, baseline.versions);
    }));
  return is_done || !next.empty();
}

}  // namespace

Result<std::optional<Difference>> drift_of(Tx& tx, const fleet::Node& node,
                                           std::span<const protocol::GpuFacts> gpus) {
  if (gpus.empty() || node.supplier || node.has(protocol::Feature::metal)) return std::nullopt;
  const auto baseline = TRY(
      tx.find<StoredBaseline>("WHERE id = ?", capacity::pool_of(node.region, gpus.front().model)));
  const auto detail = baseline ? differences(baseline->versions, node.host, gpus) : std::nullopt;
  if (!detail) return std::nullopt;
  return Difference{*detail, std::ranges::any_of(baseline->earlier, [&](const Versions& earlier) {
                      return !differences(earlier, node.host, gpus);
                    })};
}

Result<> hold_to_baseline(Bay& bay, const std::optional<Difference>& drift) {
  Repair* repair = bay.repair_of(Component::node, kBaselineDevice);
  if (repair != nullptr &&
      (!drift || (drift->is_tolerated && repair->reason == RepairReason::drift))) {
    Bay::end_fault(*repair, "drift");
  } else if (drift && !drift->is_tolerated) {
    TRY(raise_drift(bay, drift->detail, RepairReason::drift));
  }
  return {};
}

Result<std::vector<protocol::Baseline>> baselines(Tx& tx) {
  std::map<std::string, protocol::Baseline> pools;
  for (const StoredBaseline& stored : TRY(tx.all<StoredBaseline>("")))
    pools[stored.id] = {stored.region, stored.gpu_model, stored.versions, stored.rollout};
  for (const capacity::Stock& stock : TRY(capacity::gpu_stock(tx, TRY(fleet::all_nodes(tx))))) {
    if (stock.gpus.empty()) continue;
    const fleet::Node& node = stock.node;
    const std::string& model = stock.gpus.front().facts.model;
    protocol::Baseline& pool =
        pools.try_emplace(capacity::pool_of(node.region, model), node.region, model).first->second;
    ++pool.nodes;
    if (const auto detail = differences(pool.versions, node.host, facts_of(stock.gpus)))
      pool.drifted.push_back({node.id, node.name, *detail});
  }
  std::vector<protocol::Baseline> all;
  all.reserve(pools.size());
  for (auto& [id, pool] : pools) all.push_back(std::move(pool));
  return all;
}

Result<protocol::Baseline> set_baseline(Tx& tx, const protocol::NewBaseline& wanted) {
  TRY(check_baseline(wanted));
  const protocol::Pool pool = TRY(scheduling::pool_named(tx, wanted.region, wanted.gpu_model));
  StoredBaseline baseline{capacity::pool_of(pool.region, pool.gpu_model),
                          pool.region,
                          pool.gpu_model,
                          wanted.versions,
                          {},
                          wanted.rollout};
  if (wanted.rollout) {
    const StoredBaseline before =
        TRY(tx.find<StoredBaseline>("WHERE id = ?", baseline.id)).value_or(StoredBaseline());
    baseline.earlier = before.earlier;
    if (std::ranges::count(baseline.earlier, before.versions) == 0)
      baseline.earlier.push_back(before.versions);
  }
  TRY(tx.execute("DELETE FROM baselines WHERE id = ?", baseline.id));
  if (wanted.versions != Versions()) TRY(tx.insert(baseline));
  tx.notify(std::string(kRepairTopic));
  for (protocol::Baseline& each : TRY(baselines(tx))) {
    if (each.region == pool.region && each.gpu_model == pool.gpu_model) return std::move(each);
  }
  return protocol::Baseline{pool.region, pool.gpu_model};
}

Result<bool> roll_out(store::Database& database, const Policy& policy) {
  bool changed = false;
  for (const StoredBaseline& baseline : TRY(database.read(
           [](Tx& tx) { return tx.all<StoredBaseline>("WHERE rollout IS NOT NULL"); })))
    changed |= TRY(take_turns(database, policy, baseline));
  return changed;
}

}  // namespace sublet::control::repair
