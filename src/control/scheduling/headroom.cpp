#include "control/scheduling/headroom.hpp"

#include <ranges>

#include "base/text.hpp"
#include "control/capacity/rooms.hpp"
#include "control/capacity/spans.hpp"
#include "planning/gpu_models.hpp"

namespace sublet::control::scheduling {
namespace {

using leases::HoldKind;
using protocol::Pool;

struct Target {
  static constexpr std::string_view kTable = "headrooms";

  std::string id;
  std::string region;
  std::string gpu_model;
  int64_t gpus = 0;
};
SUBLET_RECORD(Target, id, region, gpu_model, gpus)

Result<std::vector<leases::Hold>> spares_of(Tx& tx, const Target& target) {
  return tx.all<leases::Hold>("WHERE kind = 'spare' AND note = ? ORDER BY id", target.id);
}

std::vector<size_t> idle_cards(const planning::Room& room, const Target& target) {
  std::vector<size_t> idle;
  if (room.off_sale || !room.windows.empty() || room.location.region != target.region) return idle;
  for (size_t index = 0; index < room.cards.size(); ++index) {
    const planning::Card& card = room.cards[index];
    if (!card.unusable && !card.spare && card.holders.empty() &&
        room.kinds[card.kind].model == target.gpu_model)
      idle.push_back(index);
  }
  return idle;
}

// As few nodes as will do, so that a whole one can stand in; and then the tightest.
Result<std::vector<NodeId>> nodes_to_take_from(Tx& tx, const Target& target) {
  int64_t lacking =
      target.gpus - TRY(tx.value<int64_t>(
                        "SELECT COUNT(*) FROM holds WHERE kind = 'spare' AND note = ?", target.id));
  std::vector<NodeId> nodes;
  if (lacking <= 0) return nodes;
  std::multimap<int64_t, NodeId> by_idle;
  for (const planning::Room& room : TRY(capacity::rooms(tx))) {
    const auto idle = std::ssize(idle_cards(room, target));
    const bool has_spares = std::ranges::any_of(room.cards, &planning::Card::spare);
    if (idle > 0 && has_spares && lacking > 0) {
      nodes.push_back(*room.node);
      lacking -= idle;
    } else if (idle > 0) {
      by_idle.emplace(idle, *room.node);
    }
  }
  while (lacking > 0 && !by_idle.empty()) {
    const auto next = by_idle.lower_bound(std::min(lacking, by_idle.rbegin()->first));
    nodes.push_back(next->second);
    lacking -= next->first;
    by_idle.erase(next);
  }
  return nodes;
}

Result<bool> set_aside(Tx& tx, const Policy& policy, const std::string& pool,
                       std::span<const NodeId> nodes) {
  TRY(tx.lock_placement());
  const Target target = TRY(tx.find<Target>("WHERE id = ?", pool)).value_or(Target());
  const int64_t had = std::ssize(TRY(spares_of(tx, target)));
  int64_t has = had;
  for (const NodeId& node : nodes) {
    const capacity::Stock stock = TRY(capacity::lock_stock(tx, node));
    for (const size_t card : idle_cards(stock.room(policy), target) | std::views::reverse) {
      if (has >= target.gpus) break;
      TRY(leases::add_hold(tx, {.kind = HoldKind::spare,
                                .node = node,
                                .begins_at = tx.now(),
                                .gpu = stock.gpus[card].uuid,
                                .note = pool}));
      ++has;
    }
    TRY(capacity::observe(tx, policy, node));
  }
  return has > had;
}

int64_t& part_for(Pool& pool, const planning::Room& room, const planning::Card& card, Time now) {
  const bool in_window = std::ranges::any_of(
      room.windows, [&](const planning::Period& window) { return window.meets({now, now + 1ms}); });
  if (!std::ranges::all_of(card.holders, &planning::Holder::is_pin)) return pool.leased;
  if (card.unusable || room.off_sale || in_window) return pool.unavailable;
  if (card.spare) return pool.spare;
  return room.kept_for || !card.holders.empty() ? pool.promised : pool.free;
}

}  // namespace

Result<std::vector<Pool>> pools(Tx& tx) {
  std::map<std::string, Pool> all;
  for (const Target& target : TRY(tx.all<Target>("")))
    all[target.id] = {
        .region = target.region, .gpu_model = target.gpu_model, .headroom = target.gpus};
  for (const planning::Room& room : TRY(capacity::rooms(tx))) {
    std::set<Pool*> counted;
    for (const planning::Card& card : room.cards) {
      const std::string& model = room.kinds[card.kind].model;
      Pool& pool = all.try_emplace(capacity::pool_of(room.location.region, model),
                                   room.location.region, model)
                       .first->second;
      pool.nodes += counted.insert(&pool).second ? 1 : 0;
      ++pool.gpus;
      ++part_for(pool, room, card, tx.now());
    }
  }
  std::vector<Pool> listed;
  listed.reserve(all.size());
  for (auto& [id, pool] : all) listed.push_back(std::move(pool));
  return listed;
}

Result<Pool> pool_named(Tx& tx, const std::string& region, const std::string& gpu_model) {
  std::vector<Pool> matching;
  std::vector<std::string> names;
  for (const Pool& pool : TRY(pools(tx))) {
    names.push_back(fmt::format("{} in {}", pool.gpu_model, pool.region));
    if (pool.region == region && planning::is_model(gpu_model, pool.gpu_model))
      matching.push_back(pool);
  }
  if (std::ranges::count(matching, gpu_model, &Pool::gpu_model) > 0)
    std::erase_if(matching, [&](const Pool& pool) { return pool.gpu_model != gpu_model; });
  if (matching.size() != 1) {
    return invalid("gpu_model: {} pool in {} is \"{}\"; {}",
                   matching.empty() ? "no" : "more than one", text::printable(region),
                   text::printable(gpu_model),
                   names.empty() ? "no node has joined" : "there is " + text::join(names, ", "));
  }
  return matching.front();
}

Result<Pool> set_headroom(Tx& tx, const Policy& policy, const protocol::Headroom& wanted) {
  TRY(tx.lock_placement());
  const Pool pool = TRY(pool_named(tx, wanted.region, wanted.gpu_model));
  if (wanted.gpus < 0 || wanted.gpus > pool.gpus)
    return invalid("gpus: the pool has {}, so use 0 to that", pool.gpus);
  const Target target{capacity::pool_of(pool.region, pool.gpu_model), pool.region, pool.gpu_model,
                      wanted.gpus};
  TRY(tx.execute("DELETE FROM headrooms WHERE id = ?", target.id));
  if (target.gpus > 0) TRY(tx.insert(target));
  const auto spares = TRY(spares_of(tx, target));
  for (const leases::Hold& spare : spares | std::views::drop(target.gpus)) {
    TRY(fleet::lock(tx, spare.node));
    TRY(leases::drop_hold(tx, spare.id));
    TRY(capacity::observe(tx, policy, spare.node));
  }
  TRY(set_aside(tx, policy, target.id, TRY(nodes_to_take_from(tx, target))));
  for (const Pool& now : TRY(pools(tx))) {
    if (now.region == pool.region && now.gpu_model == pool.gpu_model) return now;
  }
  return Pool{pool.region, pool.gpu_model};
}

Result<bool> top_up_spares(store::Database& database, const Policy& policy) {
  bool changed = false;
  for (const Target& target : TRY(database.read([](Tx& tx) { return tx.all<Target>(""); }))) {
    const auto nodes = TRY(database.read([&](Tx& tx) { return nodes_to_take_from(tx, target); }));
    if (!nodes.empty())
      changed |=
          TRY(database.write([&](Tx& tx) { return set_aside(tx, policy, target.id, nodes); }));
  }
  return changed;
}

}  // namespace sublet::control::scheduling
