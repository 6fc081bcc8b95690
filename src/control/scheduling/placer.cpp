#include "control/scheduling/placer.hpp"

#include "control/capacity/rooms.hpp"
#include "control/leases/asks.hpp"
#include "planning/gpu_models.hpp"
#include "planning/shortage.hpp"

namespace sublet::control::scheduling {
namespace {

constexpr int64_t kRemembered = 2000;
constexpr size_t kMostOutlines = 4096;
constexpr int kMostProposals = 32;

}  // namespace

planning::Packer fresh_packer() {
  planning::Packer packer(&planning::is_model);
  for (int eighths = 1; eighths <= Eighths::kPerGpu; ++eighths)
    packer.learn({.millis = eighths * planning::kWholeCard / static_cast<int>(Eighths::kPerGpu)});
  return packer;
}

// Reading the latest orders again forgets old ones, and takes in those of other servers.
Result<> Placer::recall_orders(Tx& tx) {
  if (learnt_ && *learnt_ < kRemembered) return {};
  const auto asks = TRY(tx.all<leases::Ask>("ORDER BY id DESC LIMIT ?", kRemembered));
  packer_ = fresh_packer();
  for (const leases::Ask& ask : asks)
    packer_.learn(planning::request_of({.gpu_model = ask.gpu_model,
                                        .gpus = ask.eighths,
                                        .disk_bytes = ask.disk_bytes,
                                        .min_cuda = ask.min_cuda}));
  learnt_ = 0;
  return {};
}

Result<> Placer::learn(Tx& tx, const planning::Demand& demand) {
  const std::scoped_lock lock(mutex_);
  TRY(recall_orders(tx));
  packer_.learn(planning::request_of(demand));
  ++*learnt_;
  return {};
}

Result<std::vector<const Placer::Outline*>> Placer::current_outlines(Tx& tx) {
  const std::vector<std::string> names = TRY(capacity::outlines(tx));
  if (outlines_.size() > names.size() + kMostOutlines) outlines_.clear();
  std::vector<const Outline*> current;
  for (const std::string& name : names) {
    auto known = outlines_.find(name);
    if (known == outlines_.end()) {
      auto outline = TRY(capacity::outline_named(tx, name));
      if (!outline) continue;
      known = outlines_.emplace(name, *std::move(outline)).first;
    }
    current.push_back(&*known);
  }
  return current;
}

// An order for one node, now, needs only the outlines. Any other reads the rooms.
Result<std::vector<NodeId>> Placer::propose(Tx& tx, planning::Demand demand, bool exactly) {
  if (!exactly) {
    const bool may_evict = std::exchange(demand.may_evict, false);
    std::optional<std::pair<double, std::string>> best;
    for (const Outline* outline : TRY(current_outlines(tx))) {
      const auto opening = planning::opening_on(outline->second, demand, packer_);
      if (opening && (!best || opening->cost < best->first)) best = {opening->cost, outline->first};
    }
    if (best) {
      const auto node = TRY(capacity::first_node_with(tx, best->second));
      return node ? std::vector{*node} : TRY(propose(tx, demand, true));
    }
    if (!may_evict) return {};
    demand.may_evict = true;
  }
  const auto rooms =
      TRY(capacity::rooms(tx, exactly ? capacity::Rooms::all : capacity::Rooms::evictable));
  std::vector<NodeId> nodes;
  for (const planning::Opening& opening : planning::place(rooms, demand, packer_))
    nodes.push_back(*opening.room->node);
  return nodes;
}

// The commit point: locks the nodes, and plans again on what they really have.
Result<std::vector<Site>> Placer::confirm(Tx& tx, const Policy& policy,
                                          const planning::Demand& demand,
                                          std::span<const NodeId> nodes, bool& was_stale) {
  for (const NodeId& node : std::set(nodes.begin(), nodes.end()))
    TRY(tx.lock(fleet::Node::kTable, node.text()));
  std::vector<Site> sites;
  planning::Victims victims;
  for (const NodeId& node : nodes) {
    capacity::Stock stock = TRY(capacity::lock_stock(tx, node));
    const planning::Room room = stock.room(policy);
    auto opening = planning::opening_on(room, demand, packer_, victims);
    if (!opening) {
      was_stale = TRY(capacity::file_room(tx, policy, stock));
      return {};
    }
    opening->room = nullptr;
    victims.insert(opening->victims.begin(), opening->victims.end());
    sites.push_back({std::move(stock), *std::move(opening)});
  }
  return sites;
}

Result<protocol::Shortage> Placer::explain(Tx& tx, const planning::Demand& demand, bool exactly) {
  std::vector<planning::Room> rooms;
  if (exactly) rooms = TRY(capacity::rooms(tx));
  for (const Outline* outline : exactly ? std::vector<const Outline*>() : TRY(current_outlines(tx)))
    rooms.push_back(outline->second);
  if (const auto shortage = planning::shortage_of(rooms, demand)) return *shortage;
  return fail(ErrorKind::contention, "contention", "the fleet changed meanwhile; try again");
}

Result<std::variant<std::vector<Site>, protocol::Shortage>> Placer::find(
    Tx& tx, const Policy& policy, const planning::Demand& demand) {
  const std::scoped_lock lock(mutex_);
  TRY(recall_orders(tx));
  if (demand.is_supplied) {
    bool was_stale = false;
    std::vector<Site> sites = TRY(confirm(tx, policy, demand, {&*demand.node, 1}, was_stale));
    if (!sites.empty()) return sites;
    return *planning::shortage_of(TRY(capacity::rooms_for(tx, policy, demand)), demand);
  }
  bool exactly = demand.nodes > 1 || demand.is_future || demand.node;
  for (int count = 0; count < kMostProposals; ++count) {
    const std::vector<NodeId> nodes = TRY(propose(tx, demand, exactly));
    if (nodes.empty()) break;
    bool was_stale = false;
    std::vector<Site> sites = TRY(confirm(tx, policy, demand, nodes, was_stale));
    if (!sites.empty()) return sites;
    exactly |= !was_stale;
  }
  return TRY(explain(tx, demand, exactly));
}

}  // namespace sublet::control::scheduling
