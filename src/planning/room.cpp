#include "planning/room.hpp"

#include <set>

#include "planning/gpu_models.hpp"

namespace sublet::planning {
namespace {

using protocol::Constraint;

constexpr int64_t kMostPortsOfAPod = 17;
constexpr int64_t kDiskSteps = 16;

// Its claims as one, since only their sum matters; but a MIG instance has a place of its own.
Card outline_of(const Card& card) {
  Card plain{card.kind, card.unusable, card.spare};
  int64_t claimed = 0;
  for (Holder holder : card.holders) {
    if (!holder.is_pin) {
      claimed += holder.eighths;
      holder = {false, holder.eighths, holder.isolation, holder.first_eighth, holder.team};
    }
    if (holder.is_pin || holder.first_eighth || plain.holders.empty() ||
        plain.holders.back().is_pin) {
      plain.holders.push_back(holder);
    } else {
      plain.holders.back().eighths += holder.eighths;
    }
  }
  if (claimed >= Eighths::kPerGpu || card.unusable) return {card.kind, true};
  std::ranges::sort(plain.holders);
  return plain;
}

int64_t peak_use(const Room& room, const Period& during) {
  int64_t peak = 0;
  for (const DiskUse& each : room.disks) {
    if (!each.period.meets(during)) continue;
    const Time at = std::max(each.period.from, during.from);
    int64_t used = 0;
    for (const DiskUse& other : room.disks)
      used += other.period.meets({at, at + 1ms}) ? other.bytes : 0;
    peak = std::max(peak, used);
  }
  return peak;
}

std::optional<Constraint> card_obstacle(const Room& room, const Demand& demand) {
  const auto enough = [&](bool with_pins, bool with_spares) {
    int64_t fitting = 0;
    for (int card = 0; card < std::ssize(room.cards); ++card) {
      if (room.cards[card].spare && !with_spares) continue;
      const auto free = room_on(room, card, demand, [&](const Holder& holder) {
        return holder.is_pin ? !with_pins : demand.may_end(holder);
      });
      fitting += free && fit_share(*free, demand.eighths_of_each()) ? 1 : 0;
    }
    return fitting >= demand.cards();
  };
  if (enough(true, demand.may_use_spares)) return std::nullopt;
  return !enough(false, true)  ? Constraint::gpus
         : !enough(true, true) ? Constraint::reservations
                               : Constraint::headroom;
}

}  // namespace

Room Room::outline() const {
  Room plain{.location = {location.region},
             .cuda = cuda,
             .off_sale = off_sale,
             .kinds = kinds,
             .disk_bytes = disk_bytes,
             .free_ports = std::min(free_ports, kMostPortsOfAPod),
             .free_addresses = std::min<int64_t>(free_addresses, 1),
             .windows = windows,
             .kept_for = kept_for,
             .degraded = degraded,
             .features = features,
             .rocm = rocm,
             .unreliability = unreliability};
  plain.cards.reserve(cards.size());
  for (const Card& card : cards)
    plain.cards.push_back(off_sale ? Card{card.kind, true} : outline_of(card));
  std::ranges::sort(plain.cards);
  if (std::ranges::all_of(plain.cards, &Card::unusable)) return plain;
  std::set<Occupant> kinds_of_occupant;
  for (const Occupant& each : occupants)
    kinds_of_occupant.insert(each.period.from == Time() ? Occupant{each.sole} : each);
  plain.occupants.assign(kinds_of_occupant.begin(), kinds_of_occupant.end());
  int64_t used = 0;
  for (const DiskUse& disk : disks) used += disk.period.from == Time() ? disk.bytes : 0;
  const int64_t step = std::max<int64_t>(disk_bytes / kDiskSteps, 1);
  plain.disks = {{used / step * step}};
  return plain;
}

bool Room::sells(protocol::Product product) const {
  if (product == protocol::Product::vm) return has(protocol::Feature::vms);
  return has(protocol::Feature::metal) == (product == protocol::Product::metal);
}

bool may_share(const Room& room, const Demand& demand) {
  const auto sole = demand.one_tenant_per_host ? std::optional(demand.buyer) : std::nullopt;
  return std::ranges::none_of(room.occupants, [&](const Occupant& each) {
    return each.sole != sole && each.period.meets(demand.period);
  });
}

bool serves(const CardKind& kind, const Demand& demand) {
  return std::ranges::count(kind.classes, demand.isolation) > 0 &&
         is_model(demand.gpu_model, kind.model);
}

int64_t cards_for(const Room& room, const Demand& demand) {
  if (!room.sells(demand.product)) return 0;
  int64_t count = 0;
  for (int kind = 0; kind < std::ssize(room.kinds); ++kind)
    count +=
        serves(room.kinds[kind], demand) ? std::ranges::count(room.cards, kind, &Card::kind) : 0;
  return count;
}

int64_t disk_for(int64_t bytes_per_gpu, Eighths gpus) {
  return std::max(bytes_per_gpu * gpus.count / Eighths::kPerGpu / kMiB, int64_t{256}) * kMiB;
}

int64_t disk_for(const Room& room, const Demand& demand) {
  if (demand.product == protocol::Product::metal)
    return room.disk_bytes / std::ssize(room.cards) * demand.cards();
  // A quarter, so that stopped leases can keep their disks without taking GPUs off sale.
  const int64_t usual =
      std::max(room.disk_bytes / 4 / std::ssize(room.cards) / kMiB, int64_t{256}) * kMiB;
  return demand.disk_bytes.value_or(disk_for(usual, demand.gpus));
}

int64_t free_disk(const Room& room, const Demand& demand) {
  if (demand.product == protocol::Product::metal) return room.disk_bytes;
  int64_t free = room.disk_bytes - peak_use(room, demand.disk_period);
  int64_t buyers = 0;
  bool buyer_keeps_disks = false;
  for (const DiskUse& disk : room.disks) {
    if (disk.org != demand.buyer || !disk.period.meets(demand.disk_period)) continue;
    buyers += disk.bytes;
    buyer_keeps_disks |= disk.is_stopped;
  }
  // Kept disks are free of charge, so no one customer may fill a node with them.
  if (buyer_keeps_disks) free = std::min(free, room.disk_bytes / 2 - buyers);
  return std::max<int64_t>(free, 0);
}

bool is_in_the_way(const Holder& holder, const Demand& demand) {
  if (holder.is_pin) return holder.period.meets(demand.period);
  return !demand.is_future || (!holder.yields && holder.period.meets(demand.period));
}

// A GPU has one class at a time, since a weaker neighbour would undo a stronger one's promise.
std::optional<FreeGpu> room_on(const Room& room, int card, const Demand& demand,
                               const std::function<bool(const Holder&)>& is_gone) {
  const CardKind& kind = room.kinds[room.cards[card].kind];
  if (room.cards[card].unusable || (room.kinds.size() > 1 && !serves(kind, demand)))
    return std::nullopt;
  FreeGpu free{.index = card, .mig_profiles = kind.mig_profiles};
  for (const Holder& holder : room.cards[card].holders) {
    if (!is_in_the_way(holder, demand) || (is_gone && is_gone(holder))) continue;
    if (holder.isolation != demand.isolation || (holder.team && holder.team != demand.buyer))
      return std::nullopt;
    free.free_eighths -= holder.eighths;
    free.taken |= eighths_from(holder.first_eighth.value_or(0), holder.eighths);
  }
  return free.free_eighths > 0 ? std::optional(std::move(free)) : std::nullopt;
}

std::vector<FreeGpu> fitting_cards(const Room& room, const Demand& demand) {
  std::vector<FreeGpu> fitting;
  for (int card = 0; card < std::ssize(room.cards); ++card) {
    auto free = room.cards[card].spare && !demand.may_use_spares ? std::nullopt
                                                                 : room_on(room, card, demand, {});
    if (free && fit_share(*free, demand.eighths_of_each())) fitting.push_back(*std::move(free));
  }
  return fitting;
}

std::optional<Constraint> obstacle(const Room& room, const Demand& demand) {
  const int64_t cards = cards_for(room, demand);
  if (cards == 0) return Constraint::model;
  if (demand.region && demand.region != room.location.region) return Constraint::region;
  if ((demand.node && demand.node != room.node) ||
      std::ranges::any_of(demand.features, [&](protocol::Feature feature) {
        return std::ranges::count(room.features, feature) == 0;
      }))
    return Constraint::equipment;
  if (demand.min_cuda && room.cuda < *demand.min_cuda) return Constraint::cuda;
  if (cards < demand.cards() || disk_for(room, demand) > room.disk_bytes) return Constraint::size;
  if (room.sells_only_whole(demand.product) && demand.cards() != std::ssize(room.cards))
    return Constraint::size;
  if (room.off_sale || room.refuses(demand.cards(), demand.nodes)) return Constraint::off_sale;
  if (const auto met = card_obstacle(room, demand)) return met;
  if (!may_share(room, demand)) return Constraint::tenancy;
  if (std::ranges::any_of(room.windows,
                          [&](const Period& window) { return window.meets(demand.undisturbed); }))
    return Constraint::maintenance;
  if (room.kept_for && !(demand.overtakes && demand.overtakes(*room.kept_for)))
    return Constraint::queue;
  if (free_disk(room, demand) < disk_for(room, demand) + demand.volume_bytes)
    return Constraint::disk;
  if (!demand.is_future && (room.free_ports < demand.ports || room.free_addresses < 1))
    return Constraint::ports;
  return std::nullopt;
}

Eighths largest_order(const Room& room, Demand demand, std::optional<int64_t> disk_gib_per_gpu,
                      int64_t lot) {
  for (demand.gpus = Eighths::gpus(cards_for(room, demand) / lot * lot); demand.gpus.count > 0;
       demand.gpus.count -=
       is_share(demand.isolation) && demand.gpus.whole() <= 1 ? 1 : lot * Eighths::kPerGpu) {
    if (disk_gib_per_gpu) demand.disk_bytes = disk_for(*disk_gib_per_gpu * kGiB, demand.gpus);
    if (!obstacle(room, demand)) break;
  }
  return demand.gpus;
}

}  // namespace sublet::planning
