// A node as placement sees it, what an order asks of it, and whether the one has the other.
#pragma once

#include <expected>

#include "planning/share_fit.hpp"
#include "protocol/fittings.hpp"
#include "protocol/offers.hpp"
#include "protocol/placement.hpp"

namespace sublet::planning {

// Half-open. A missing end is no end.
struct Period {
  auto operator<=>(const Period&) const = default;

  bool meets(const Period& other) const {
    return from < other.until.value_or(Time::max()) && other.from < until.value_or(Time::max());
  }

  Time from;
  std::optional<Time> until;
};
SUBLET_RECORD(Period, from, until)

// A claim on a card, or a pin for a lease that has yet to take it.
struct Holder {
  auto operator<=>(const Holder&) const = default;

  bool is_pin = false;
  int64_t eighths = 0;
  protocol::Isolation isolation{};
  std::optional<int> first_eighth;
  std::optional<OrgId> team;
  Period period;  // A plan that includes turnaround. A claim is in the way until it is wiped.
  // Set for an interruptible claim: its lease, and the eighths that ending it would take from a
  // customer on all its nodes, which are none if it is already going.
  std::optional<LeaseId> yields;
  int64_t loss = 0;
  std::optional<int64_t> bid;  // Its price in millionths. A partner's counts as nothing.
};
SUBLET_RECORD(Holder, is_pin, eighths, isolation, first_eighth, team, period, yields, loss, bid)

struct CardKind {
  bool operator==(const CardKind&) const = default;

  std::string model;
  std::vector<protocol::Isolation> classes;
  std::vector<protocol::MigProfile> mig_profiles;
  std::optional<int64_t> memory_bytes;
};
SUBLET_RECORD(CardKind, model, classes, mig_profiles, memory_bytes)

struct Card {
  auto operator<=>(const Card&) const = default;

  int kind = 0;
  bool unusable = false;
  bool spare = false;
  std::vector<Holder> holders;
};
SUBLET_RECORD(Card, kind, unusable, spare, holders)

struct DiskUse {
  int64_t bytes = 0;
  Period period;
  std::optional<OrgId> org;
  bool is_stopped = false;
};
SUBLET_RECORD(DiskUse, bytes, period, org, is_stopped)

// A lease that runs on a node, or will, and the organisation that it keeps the node for, if any.
struct Occupant {
  auto operator<=>(const Occupant&) const = default;

  std::optional<OrgId> sole;
  Period period;
};
SUBLET_RECORD(Occupant, sole, period)

struct Room {
  // Without all that cannot matter to an order for one node, now, with nobody interrupted. So most
  // nodes of a fleet have one of a few outlines. It may promise more disk than there is.
  Room outline() const;
  bool has(protocol::Feature feature) const { return std::ranges::count(features, feature) > 0; }
  bool sells(protocol::Product product) const;
  // Whether a lease of it must have all the cards.
  bool sells_only_whole(protocol::Product product) const {
    return product != protocol::Product::pod && !has(protocol::Feature::split_vms);
  }
  // With a rail down, its GPUs are sold neither all together nor to a multi-node lease.
  bool refuses(int64_t gpus, int64_t nodes) const {
    return degraded && (nodes > 1 || (gpus > 1 && gpus == std::ssize(cards)));
  }

  std::optional<NodeId> node;
  protocol::Location location;
  Version cuda;
  bool off_sale = false;
  std::vector<CardKind> kinds;
  std::vector<Card> cards;  // In the node's own order.
  int64_t disk_bytes = 0;
  std::vector<DiskUse> disks;
  int64_t free_ports = 0;
  int64_t free_addresses = 0;
  std::vector<Period> windows;      // Of maintenance.
  std::optional<LeaseId> kept_for;  // An order in the queue.
  bool degraded = false;
  std::vector<protocol::Feature> features;
  std::vector<Occupant> occupants;  // Only where VMs are sold.
  std::optional<Version> rocm;
  std::optional<int> unreliability;  // 1 or 2, for a node with a poor record.
};
SUBLET_RECORD(Room, node, location, cuda, off_sale, kinds, cards, disk_bytes, disks, free_ports,
              free_addresses, windows, kept_for, degraded, features, occupants, rocm, unreliability)

struct Demand {
  int64_t cards() const { return std::max<int64_t>(gpus.whole(), 1); }
  int64_t eighths_of_each() const { return gpus.count / cards(); }
  bool may_end(const Holder& holder) const {
    return may_evict && holder.yields && holder.bid.value_or(1) <= outbids.value_or(INT64_MAX);
  }

  std::string gpu_model;
  protocol::Isolation isolation{};
  OrgId buyer;  // Empty for anyone.
  Eighths gpus = Eighths::gpus(1);
  int64_t nodes = 1;
  std::optional<int64_t> disk_bytes;  // The node's usual amount unless given.
  int64_t ports = 1;
  std::optional<Version> min_cuda;
  std::optional<std::string> region;
  protocol::Closeness within{};
  bool is_future = false;
  Period period;       // In which no pin may be on its GPUs.
  Period undisturbed;  // In which its node may have no maintenance.
  Period disk_period;
  bool may_evict = false;
  bool may_use_spares = false;
  // Whether it may have a node that is kept for that order.
  std::function<bool(const LeaseId&)> overtakes;
  std::vector<protocol::Feature> features;
  std::optional<NodeId> node;  // That has its volumes.
  int64_t volume_bytes = 0;    // Of those that have yet to come to it.
  protocol::Product product{};
  bool one_tenant_per_host = false;
  std::optional<int64_t> outbids;  // For an interruptible order: the highest bid that it displaces.
  bool is_supplied = false;        // `node` is a third party's, and so is not in the index.
};

bool serves(const CardKind& kind, const Demand& demand);
// How many of the node's cards are of a kind that it could use, free or not.
int64_t cards_for(const Room& room, const Demand& demand);
int64_t disk_for(int64_t bytes_per_gpu, Eighths gpus);
int64_t disk_for(const Room& room, const Demand& demand);
int64_t free_disk(const Room& room, const Demand& demand);

bool is_in_the_way(const Holder& holder, const Demand& demand);
// What is left of one card, were the holders that `is_gone` picks not there. Empty if nothing is.
// This and the next are for a node on which `cards_for` has found cards.
std::optional<FreeGpu> room_on(const Room& room, int card, const Demand& demand,
                               const std::function<bool(const Holder&)>& is_gone);
// The cards that it fits on as they are.
std::vector<FreeGpu> fitting_cards(const Room& room, const Demand& demand);

// A node that is kept for one organisation takes only those of its leases that ask for that.
bool may_share(const Room& room, const Demand& demand);
// The most that the node has free for such orders: whole cards in multiples of `lot`, or else a
// share.
Eighths largest_order(const Room& room, Demand demand, std::optional<int64_t> disk_gib_per_gpu = {},
                      int64_t lot = 1);
// The first thing that keeps it off the node, if anything does.
std::optional<protocol::Constraint> obstacle(const Room& room, const Demand& demand);

}  // namespace sublet::planning
