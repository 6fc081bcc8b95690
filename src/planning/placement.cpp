#include "planning/placement.hpp"

#include "planning/topology.hpp"

namespace sublet::planning {
namespace {

constexpr int kMillisPerEighth = kWholeCard / Eighths::kPerGpu;
// More than any difference in waste.
constexpr double kFreshCardCost = 100'000;
constexpr double kUnreliabilityCost = 150'000;
constexpr double kSpareCardCost = 1'000'000;

// A card with a pin or a planned end can be sold only for a while, so it goes first to a lease that
// will end, and the others stay free for those that will not.
bool is_gap(const Card& card) {
  return std::ranges::any_of(card.holders, [](const Holder& holder) {
    return holder.is_pin || (holder.eighths == Eighths::kPerGpu && !holder.yields);
  });
}

// Keeps only the cards that pass, if there are enough of those. Returns how many were lacking.
template <class Test>
double prefer(std::vector<FreeGpu>& cards, const Room& room, int64_t wanted, Test test) {
  const auto fails = [&](const FreeGpu& card) { return !test(room.cards[card.index]); };
  const int64_t lacking = wanted - (std::ssize(cards) - std::ranges::count_if(cards, fails));
  if (lacking <= 0) std::erase_if(cards, fails);
  return static_cast<double>(std::max<int64_t>(lacking, 0));
}

Opening lay_out(const Room& room, const Demand& demand, Packer& packer) {
  Opening opening{.disk_bytes = disk_for(room, demand)};
  std::vector<FreeGpu> fitting = fitting_cards(room, demand);
  Space space{.host = {.disk_bytes = free_disk(room, demand)},
              .model = room.kinds[room.cards[fitting.front().index].kind].model,
              .cuda = room.cuda};

  opening.cost = kSpareCardCost * prefer(fitting, room, demand.cards(),
                                         [](const Card& card) { return !card.spare; });
  opening.cost += kFreshCardCost * prefer(fitting, room, demand.cards(), is_gap);
  space.cards.reserve(fitting.size());
  for (const FreeGpu& card : fitting)
    space.cards.push_back(static_cast<int>(card.free_eighths) * kMillisPerEighth);
  Request request = request_of(demand);
  request.host.disk_bytes = opening.disk_bytes;
  const Choice choice = packer.choose(space, request).value();
  opening.cost += choice.cost + kUnreliabilityCost * room.unreliability.value_or(0);
  if (demand.isolation != protocol::Isolation::dedicated) fitting = {fitting[choice.card]};
  opening.first_eighth = fit_share(fitting.front(), demand.eighths_of_each())->first_eighth;
  opening.cards.reserve(fitting.size());
  for (const FreeGpu& card : fitting) opening.cards.push_back(card.index);
  return opening;
}

// Nodes on the leaf switches that have the most to give come first, so that few switches are used.
std::vector<Opening> take_from(std::vector<const Opening*> domain, const Demand& demand,
                               Packer& packer) {
  std::map<std::vector<std::string>, int64_t> on_leaf;
  for (const Opening* each : domain) ++on_leaf[each->room->location.switches];
  const auto rank = [&](const Opening* each) {
    const auto& leaf = each->room->location.switches;
    return std::tuple(each->cost >= kSpareCardCost / 2, -on_leaf[leaf], leaf, each->cost, each);
  };
  std::ranges::sort(domain, {}, rank);
  std::vector<Opening> taken;
  Victims victims;
  while (std::ssize(taken) < demand.nodes) {
    const auto next = std::ranges::min_element(
        domain, {}, [&](const Opening* each) { return harm_of(each->victims, victims); });
    taken.push_back(victims.empty() ? **next
                                    : *opening_on(*(*next)->room, demand, packer, victims));
    victims.insert(taken.back().victims.begin(), taken.back().victims.end());
    domain.erase(next);
  }
  return taken;
}

std::vector<Opening> choose_nodes(std::span<const Opening> openings, const Demand& demand,
                                  Packer& packer) {
  std::map<std::pair<int, std::string>, std::vector<const Opening*>> domains;
  for (const Opening& opening : openings) {
    for (auto& key : domains_of(opening.room->location, demand.within))
      domains[std::move(key)].push_back(&opening);
  }
  std::vector<Opening> best;
  std::tuple<std::pair<int64_t, int64_t>, int, size_t> least;
  for (const auto& [key, domain] : domains) {
    if (std::ssize(domain) < demand.nodes) continue;
    // The smallest domain that is enough, which keeps the large ones whole.
    std::tuple score(std::pair<int64_t, int64_t>(), key.first, domain.size());
    if (!best.empty() && score >= least) continue;
    std::vector<Opening> taken = take_from(domain, demand, packer);
    Victims victims;
    for (const Opening& each : taken) victims.insert(each.victims.begin(), each.victims.end());
    std::get<0>(score) = harm_of(victims);
    if (!best.empty() && score >= least) continue;
    best = std::move(taken);
    least = score;
  }
  std::ranges::sort(best, {}, [](const Opening& each) {
    return std::tie(each.room->location.block, each.room->location.switches, each.room);
  });
  return best;
}

}  // namespace

Request request_of(const Demand& demand) {
  return {static_cast<int>(demand.cards()),
          static_cast<int>(demand.eighths_of_each()) * kMillisPerEighth,
          {.disk_bytes = demand.disk_bytes.value_or(0)},
          {demand.gpu_model},
          demand.min_cuda.value_or(Version())};
}

std::optional<Opening> opening_on(const Room& room, const Demand& demand, Packer& packer,
                                  const Victims& already) {
  if (obstacle(room, demand)) return std::nullopt;
  const bool evicts = demand.may_evict && std::ssize(fitting_cards(room, demand)) < demand.cards();
  auto [victims, bid] =
      evicts ? cheapest_victims(room, demand, already) : std::pair<Victims, int64_t>();
  Opening opening =
      evicts ? lay_out(without(room, victims), demand, packer) : lay_out(room, demand, packer);
  opening.room = &room;
  opening.victims = std::move(victims);
  opening.displaced_bid = bid;
  return opening;
}

std::vector<Opening> place(std::span<const Room> rooms, const Demand& demand, Packer& packer) {
  std::vector<Opening> openings;
  for (const Room& room : rooms) {
    auto opening = opening_on(room, demand, packer);
    if (opening && domain_of(room.location, demand.within)) openings.push_back(*std::move(opening));
  }
  if (demand.nodes > 1 || openings.empty()) return choose_nodes(openings, demand, packer);
  return {*std::ranges::min_element(openings, {}, [](const Opening& each) {
    return std::tuple(each.displaced_bid, harm_of(each.victims), !each.victims.empty(), each.cost);
  })};
}

}  // namespace sublet::planning
