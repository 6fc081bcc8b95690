#include "planning/eviction.hpp"
#include <set>

namespace sublet::planning {
namespace {

// The least harmful set of the card's own holders, of which there are at most eight.
std::optional<Victims> clear_card(const Room& room, int card, const Demand& demand,
                                  const Victims& already) {
  if (room.cards[card].spare && !demand.may_use_spares) return std::nullopt;
  std::vector<const Holder*> yielding;
  for (const Holder& holder : room.cards[card].holders) {
    if (demand.may_end(holder) && is_in_the_way(holder, demand)) yielding.push_back(&holder);
  }
  std::optional<Victims> best;
  const unsigned all = (1U << yielding.size()) - 1;
  for (unsigned picked = demand.eighths_of_each() == Eighths::kPerGpu ? all : 0; picked <= all;
       ++picked) {
    Victims victims;
    for (size_t index = 0; index < yielding.size(); ++index) {
      if ((picked >> index & 1U) != 0) victims[*yielding[index]->yields] = yielding[index]->loss;
    }
    const auto free = room_on(room, card, demand, [&](const Holder& holder) {
      return holder.yields && victims.contains(*holder.yields);
    });
    if (free && fit_share(*free, demand.eighths_of_each()) &&
        (!best || harm_of(victims, already) < harm_of(*best, already)))
      best = std::move(victims);
  }
  return best;
}

}  // namespace

std::pair<int64_t, int64_t> harm_of(const Victims& victims, const Victims& already) {
  std::pair<int64_t, int64_t> harm;
  for (const auto& [lease, loss] : victims) {
    if (loss > 0 && !already.contains(lease)) harm = {harm.first + 1, harm.second + loss};
  }
  return harm;
}

// A lease has either whole cards or part of one, so the sets that clear cards do not overlap, and
// choosing among them is a knapsack.
Victims fewest_victims(const Room& room, const Demand& demand, const Victims& already) {
  std::map<Victims, int64_t> cards_gained;
  for (int card = 0; card < std::ssize(room.cards); ++card) {
    if (const auto victims = clear_card(room, card, demand, already)) ++cards_gained[*victims];
  }
  std::vector<std::optional<Victims>> best(demand.cards() + 1);
  best[0].emplace();
  for (const auto& [victims, gained] : cards_gained) {
    for (int64_t had = demand.cards() - 1; had >= 0; --had) {
      if (!best[had]) continue;
      Victims both = *best[had];
      both.insert(victims.begin(), victims.end());
      std::optional<Victims>& known = best[std::min(had + gained, demand.cards())];
      if (!known || harm_of(both, already) < harm_of(*known, already)) known = std::move(both);
    }
  }
  return best.back().value();
}

std::pair<Victims, int64_t> cheapest_victims(const Room& room, const Demand& demand,
                                             const Victims& already) {
  // One that is going anyway costs nothing, whatever it had bid.
  const auto bid_of = [&](const Holder& holder) {
    return holder.loss == 0 || already.contains(*holder.yields) ? 0 : holder.bid.value_or(1);
  };
  std::set<int64_t> bids;
  for (const Card& card : room.cards) {
    for (const Holder& holder : card.holders) {
      if (demand.may_end(holder)) bids.insert(bid_of(holder));
    }
  }
  for (; bids.size() > 1; bids.erase(bids.begin())) {
    Room spared = room;
    for (Card& card : spared.cards) {
      for (Holder& holder : card.holders) {
        if (holder.yields && bid_of(holder) > *bids.begin()) holder.yields.reset();
      }
    }
    if (!obstacle(spared, demand)) return {fewest_victims(spared, demand, already), *bids.begin()};
  }
  return {fewest_victims(room, demand, already), bids.empty() ? 0 : *bids.begin()};
}

Room without(Room room, const Victims& victims) {
  for (Card& card : room.cards)
    std::erase_if(card.holders, [&](const Holder& holder) {
      return holder.yields && victims.contains(*holder.yields);
    });
  return room;
}

}  // namespace sublet::planning
