#include "planning/shortage.hpp"

#include <map>
#include <numeric>
#include <set>

#include "base/text.hpp"
#include "planning/topology.hpp"

namespace sublet::planning {
namespace {

using protocol::Closeness;
using protocol::Constraint;

// What the nodes have in common, up to the constraint that too few of them pass.
struct Survey {
  Survey(std::span<const Room> rooms, const Demand& demand) : rooms(rooms), demand(demand) {
    obstacles.reserve(rooms.size());
    for (const Room& room : rooms)
      obstacles.push_back(obstacle(room, demand).value_or(Constraint::spread));
  }

  // The nodes that nothing before `constraint` stops.
  std::vector<const Room*> reaching(Constraint constraint) const {
    std::vector<const Room*> found;
    for (size_t index = 0; index < rooms.size(); ++index) {
      if (obstacles[index] >= constraint) found.push_back(&rooms[index]);
    }
    return found;
  }

  int64_t most_together(Constraint constraint) const {
    std::map<std::string, int64_t> counts;
    int64_t most = 0;
    for (const Room* room : reaching(constraint)) {
      if (const auto domain = domain_of(room->location, demand.within))
        most = std::max(most, ++counts[*domain]);
    }
    return most;
  }

  std::optional<Constraint> failed() const {
    const Constraint furthest = obstacles.empty() ? Constraint::model : std::ranges::max(obstacles);
    if (furthest <= Constraint::size) return furthest;
    if (std::ssize(reaching(Constraint::off_sale)) < demand.nodes) return Constraint::nodes;
    if (most_together(Constraint::off_sale) < demand.nodes) return Constraint::topology;
    std::vector<Constraint> sorted = obstacles;
    std::ranges::sort(sorted, std::greater());
    const Constraint last = sorted[demand.nodes - 1];
    if (last == Constraint::spread && most_together(last) >= demand.nodes) return std::nullopt;
    return last;
  }

  std::span<const Room> rooms;
  const Demand& demand;
  std::vector<Constraint> obstacles;
};

// The largest request up to the one made that the node's GPUs could take.
Eighths most_free_on(const Room& room, Demand demand) {
  if (demand.gpus.whole() > 1) {
    demand.gpus = Eighths::gpus(1);
    return Eighths::gpus(std::ssize(fitting_cards(room, demand)));
  }
  while (demand.gpus.count > 0 && fitting_cards(room, demand).empty()) --demand.gpus.count;
  return demand.gpus;
}

std::string_view in_words(Closeness level) {
  constexpr std::array<std::string_view, 4> kWords{"region", "fabric block", "leaf switch",
                                                   "NVLink domain"};
  return kWords[static_cast<size_t>(level)];
}

std::string describe_lasting(const Survey& survey, Constraint constraint,
                             const std::string& asked) {
  const Demand& demand = survey.demand;
  std::set<std::string> regions;
  Version newest;
  int64_t largest = 0;
  for (const Room* room : survey.reaching(constraint)) {
    regions.insert(room->location.region);
    newest = std::max(newest, room->cuda);
    largest = std::max(largest, cards_for(*room, demand));
  }
  switch (constraint) {
    case Constraint::region:
      return fmt::format("region {} has no node with these GPUs; they are in {}", *demand.region,
                         text::join(std::vector(regions.begin(), regions.end()), ", "));
    case Constraint::equipment: {
      if (demand.node)
        return "the node that has its volumes does not have these GPUs, or lacks something else "
               "that it asks for";
      std::vector<std::string> features;
      features.reserve(demand.features.size());
      for (const protocol::Feature feature : demand.features)
        features.emplace_back(name_of(feature));
      return "no node with these GPUs is set up for " + text::join(features, " and ");
    }
    case Constraint::cuda:
      return fmt::format(
          "CUDA {} is needed, and the newest driver on offer supports {}; use an image built for "
          "that",
          *demand.min_cuda, newest);
    case Constraint::size:
      if (largest > demand.cards() &&
          std::ranges::all_of(survey.reaching(constraint), [&](const Room* room) {
            return room->sells_only_whole(demand.product);
          }))
        return fmt::format("you asked for {}, and {}; ask for {}", asked,
                           demand.product == protocol::Product::metal
                               ? "a server is sold whole"
                               : "these boards cannot keep a VM's GPUs apart from the rest",
                           largest);
      if (largest >= demand.cards())
        return fmt::format("you asked for {}, and no node has all the disk that comes with that",
                           asked);
      return fmt::format("you asked for {}, and the largest node has {}", asked, largest);
    case Constraint::nodes:
      return fmt::format("you asked for {}, and the fleet has {} like that", asked,
                         survey.reaching(Constraint::off_sale).size());
    case Constraint::topology:
      return fmt::format("you asked for {} in one {}, and the most that any has is {}", asked,
                         in_words(demand.within), survey.most_together(Constraint::off_sale));
    default:
      if (demand.product == protocol::Product::pod) return "no node has these GPUs";
      return fmt::format("no node with these GPUs is set up for {}",
                         demand.product == protocol::Product::vm ? "VMs" : "metal");
  }
}

std::string describe(const Survey& survey, Constraint constraint) {
  const Demand& demand = survey.demand;
  std::string asked = demand.gpus.whole() == 0 ? fmt::format("{} of a GPU", demand.gpus)
                                               : text::count_of(demand.gpus.whole(), "GPU");
  if (demand.nodes > 1) asked = fmt::format("{} nodes with {}", demand.nodes, asked);
  if (is_lasting(constraint)) return describe_lasting(survey, constraint, asked);
  const std::string_view when = demand.is_future ? " for that period" : "";
  switch (constraint) {
    case Constraint::off_sale:
      if (std::ranges::any_of(survey.reaching(constraint),
                              [](const Room* room) { return room->degraded && !room->off_sale; }))
        return "a network link is down on a node with these GPUs, so it is sold only in part";
      return demand.nodes > 1 ? "too few nodes with these GPUs are on sale now"
                              : "no node with these GPUs is on sale now";
    case Constraint::gpus: {
      if (demand.nodes > 1)
        return fmt::format("you asked for {}, and the number with that many free{} is {}", asked,
                           when, survey.reaching(Constraint::reservations).size());
      Eighths most;
      for (const Room* room : survey.reaching(constraint))
        most = std::max(most, most_free_on(*room, demand));
      return fmt::format("you asked for {}, and the most free on one node{} is {}", asked, when,
                         most);
    }
    case Constraint::reservations:
      return demand.is_future ? "the GPUs are reserved for part of that period"
                              : "the free GPUs are reserved from a later time, so they go only to "
                                "a lease that ends before then or can be interrupted";
    case Constraint::headroom:
      return "the free GPUs are kept as spares";
    case Constraint::maintenance:
      return "the nodes with free GPUs are in maintenance, or due for it";
    case Constraint::tenancy:
      return demand.one_tenant_per_host ? "the nodes with free GPUs have other leases, and this "
                                          "offer has one tenant to a host"
                                        : "the nodes with free GPUs are each kept for one customer";
    case Constraint::queue:
      return "the free GPUs are kept for an order that is ahead in the queue";
    case Constraint::disk:
      return "the nodes with free GPUs have too little free disk; terminate any stopped leases "
             "that you no longer need";
    case Constraint::ports:
      return "the nodes with free GPUs are out of ports or addresses; publish fewer ports";
    default:
      return fmt::format("you asked for {} in one {}, and the most that any has free{} is {}",
                         asked, in_words(demand.within), when,
                         survey.most_together(Constraint::spread));
  }
}

std::optional<Time> next_start_on(const Room& room, const Demand& demand, Time from) {
  std::set<Time> starts{from};
  const auto add = [&](const Period& period) {
    if (period.until > from) starts.insert(std::chrono::ceil<std::chrono::minutes>(*period.until));
  };
  for (const Card& card : room.cards) {
    for (const Holder& holder : card.holders) add(holder.period);
  }
  for (const Period& window : room.windows) add(window);
  for (const DiskUse& disk : room.disks) add(disk.period);
  for (const Time start : starts) {
    if (!obstacle(room, moved_to(demand, start))) return start;
  }
  return std::nullopt;
}

// The eighths that other leases must give up. Empty if that would not be enough.
std::optional<int64_t> eighths_in_the_way(const Room& room, const Demand& demand) {
  Room emptied = room;
  emptied.disks.clear();
  emptied.free_ports = emptied.free_addresses = demand.ports;
  for (Card& card : emptied.cards)
    std::erase_if(card.holders, [](const Holder& holder) { return !holder.is_pin; });
  if (obstacle(emptied, demand)) return std::nullopt;
  std::vector<int64_t> held;
  for (const FreeGpu& card : fitting_cards(emptied, demand)) {
    int64_t& eighths = held.emplace_back();
    for (const Holder& holder : room.cards[card.index].holders)
      eighths += holder.is_pin || holder.yields ? 0 : holder.eighths;
  }
  std::ranges::sort(held);
  return std::accumulate(held.begin(), held.begin() + demand.cards(), int64_t{0});
}

}  // namespace

std::optional<protocol::Shortage> shortage_of(std::span<const Room> rooms, const Demand& demand) {
  const Survey survey(rooms, demand);
  const auto failed = survey.failed();
  if (!failed) return std::nullopt;
  return protocol::Shortage{*failed, describe(survey, *failed), !is_lasting(*failed)};
}

Demand moved_to(Demand demand, Time start) {
  const Duration shift = start - demand.period.from;
  for (Period* period : {&demand.period, &demand.undisturbed, &demand.disk_period}) {
    period->from += shift;
    if (period->until) *period->until += shift;
  }
  demand.is_future = true;
  return demand;
}

// Each pass moves on to the first time at which some domain could have enough nodes.
std::optional<Time> earliest_start(std::span<const Room> rooms, const Demand& demand,
                                   Time soonest) {
  Time at = std::chrono::ceil<std::chrono::minutes>(soonest);
  std::vector<std::optional<Time>> starts(rooms.size(), Time::min());
  for (;;) {
    std::map<std::string, std::vector<Time>> domains;
    for (size_t index = 0; index < rooms.size(); ++index) {
      std::optional<Time>& start = starts[index];
      if (start && *start < at) start = next_start_on(rooms[index], demand, at);
      if (const auto domain = domain_of(rooms[index].location, demand.within); domain && start)
        domains[*domain].push_back(*start);
    }
    std::optional<Time> next;
    for (auto& [key, times] : domains) {
      std::ranges::sort(times);
      if (std::ssize(times) >= demand.nodes)
        next = std::min(next.value_or(Time::max()), times[demand.nodes - 1]);
    }
    if (!next || next == at) return next;
    at = *next;
  }
}

std::vector<NodeId> nodes_to_keep(std::span<const Room> rooms, const Demand& demand,
                                  const LeaseId& order, int64_t count) {
  // A node that is kept already wins a tie, so that what it has gathered is not given away.
  using Candidate = std::tuple<int64_t, bool, NodeId>;
  std::map<std::string, std::vector<Candidate>> domains;
  for (const Room& room : rooms) {
    const auto domain = domain_of(room.location, demand.within);
    if (const auto eighths = domain ? eighths_in_the_way(room, demand) : std::nullopt)
      domains[*domain].emplace_back(*eighths, room.kept_for != order, *room.node);
  }
  std::multimap<std::pair<int64_t, int64_t>, const std::vector<Candidate>*> nearest;
  for (auto& [key, candidates] : domains) {
    if (std::ssize(candidates) < demand.nodes) continue;
    std::ranges::sort(candidates);
    std::pair<int64_t, int64_t> sum;
    for (const auto& [eighths, is_new, node] : std::span(candidates).first(demand.nodes))
      sum = {sum.first + eighths, sum.second + (is_new ? 1 : 0)};
    nearest.emplace(sum, &candidates);
  }
  std::vector<NodeId> kept;
  for (const auto& [sum, candidates] : nearest) {
    for (const Candidate& candidate : *candidates) {
      if (std::ssize(kept) < count) kept.push_back(std::get<NodeId>(candidate));
    }
  }
  return kept;
}

}  // namespace sublet::planning
