#include "planning/packer.hpp"

#include <cmath>

namespace sublet::planning {
namespace {

// A hole that this part of all fractions would fit has an even chance of being used.
constexpr double kEvenChance = 0.04;
// Requests can be steered to the nodes that suit them, so a host supports more than its average.
constexpr double kSteering = 1.1;
constexpr double kMultiCardWeight = 0.1;
constexpr double kShunnedWeight = 0.3;
// Other things being equal, fill the fuller node.
constexpr double kFreeWeight = 0.01;
constexpr double kRarestAppetite = 0.005;

std::array<double, 3> amounts_of(const protocol::Resources& host) {
  return {static_cast<double>(host.cpu_millis), static_cast<double>(host.memory_bytes),
          static_cast<double>(host.disk_bytes)};
}

}  // namespace

void Packer::learn(const Request& request) {
  ++counts_[request];
  ++seen_;
}

void Packer::study() {
  studied_ = seen_;
  demand_ = 0;
  for (const auto& [request, count] : counts_)
    demand_ += static_cast<double>(count * request.millis_in_all());
  multi_card_parts_.clear();
  for (const auto& [request, count] : counts_) {
    if (request.cards > 1)
      multi_card_parts_[request.cards] +=
          static_cast<double>(count * request.millis_in_all()) / demand_;
  }
  shunned_.clear();
  study_cards();
  study_appetites();
}

// What is expected to be left of a card's free space, once fractions from the mix have filled it.
void Packer::study_cards() {
  std::map<int, double> fractions;
  double all = 0;
  for (const auto& [request, count] : counts_) {
    if (request.cards != 1 || request.millis == kWholeCard) continue;
    fractions[request.millis] += static_cast<double>(count);
    all += static_cast<double>(count);
  }
  for (int free = 1; free < kWholeCard; ++free) {
    double fitting = 0, left = 0;
    for (const auto& [millis, count] : fractions) {
      if (millis > free) break;
      fitting += count;
      left += count * card_waste_[free - millis];
    }
    const double never = kEvenChance * all;
    card_waste_[free] = fitting > 0 ? (left + never * free) / (fitting + never) : free;
  }
}

void Packer::study_appetites() {
  struct Sum {
    double millis = 0;
    std::array<double, 3> amounts{};
  };
  std::map<std::array<int64_t, 3>, Sum> groups;
  for (const auto& [request, count] : counts_) {
    if (request.cards == 0) continue;
    const auto millis = static_cast<double>(request.millis_in_all());
    const auto amounts = amounts_of(request.host);
    const auto step = [&](size_t kind) {
      return std::llround(2 * std::log1p(amounts[kind] / millis * kWholeCard));
    };
    Sum& sum = groups[{step(0), step(1), step(2)}];
    sum.millis += millis * static_cast<double>(count);
    for (size_t kind = 0; kind < 3; ++kind)
      sum.amounts[kind] += amounts[kind] * static_cast<double>(count);
  }
  appetites_.clear();
  for (const auto& [steps, sum] : groups) {
    if (sum.millis < kRarestAppetite * demand_) continue;
    Appetite& appetite = appetites_.emplace_back(sum.millis / demand_);
    for (size_t kind = 0; kind < 3; ++kind)
      appetite.millis_per_unit[kind] =
          sum.amounts[kind] > 0 ? kSteering * sum.millis / sum.amounts[kind] : 0;
  }
}

// The GPU that the host's CPU, RAM or disk would leave unusable, and that large requests would.
double Packer::node_waste(double usable, int whole_cards, const protocol::Resources& host) const {
  const auto amounts = amounts_of(host);
  double waste = 0;
  for (const Appetite& appetite : appetites_) {
    double supported = usable;
    for (size_t kind = 0; kind < 3; ++kind) {
      if (appetite.millis_per_unit[kind] > 0)
        supported = std::min(supported, amounts[kind] * appetite.millis_per_unit[kind]);
    }
    waste += appetite.weight * (usable - supported);
  }
  for (const auto& [cards, part] : multi_card_parts_)
    waste += kMultiCardWeight * part * (whole_cards % cards) * kWholeCard;
  return waste;
}

bool Packer::suits(const Space& space, const Request& request) const {
  return space.cuda >= request.min_cuda &&
         (request.models.empty() ||
          std::ranges::any_of(request.models, [&](const std::string& model) {
            return matches_(model, space.model);
          }));
}

// The part of all demand that cannot use the node's model or driver. Such a node is best sold
// first.
double Packer::shunned_part(const Space& space) {
  const auto [entry, is_new] = shunned_.try_emplace({space.model, space.cuda});
  if (!is_new) return entry->second;
  for (const auto& [request, count] : counts_) {
    if (request.cards > 0 && !suits(space, request))
      entry->second += static_cast<double>(count * request.millis_in_all()) / demand_;
  }
  return entry->second;
}

std::optional<Choice> Packer::choose(const Space& space, const Request& request) {
  const protocol::Resources left{space.host.cpu_millis - request.host.cpu_millis,
                                 space.host.memory_bytes - request.host.memory_bytes,
                                 space.host.disk_bytes - request.host.disk_bytes};
  if (std::min({left.cpu_millis, left.memory_bytes, left.disk_bytes}) < 0 ||
      std::ranges::count_if(space.cards, [&](int free) { return free >= request.millis; }) <
          request.cards ||
      !suits(space, request))
    return std::nullopt;
  if (seen_ > studied_ + studied_ / 20) study();

  double free_in_all = 0, usable = 0;
  int whole_cards = 0;
  for (const int free : space.cards) {
    free_in_all += free;
    usable += free - card_waste_[free];
    whole_cards += free == kWholeCard ? 1 : 0;
  }
  const auto taken = static_cast<double>(request.millis_in_all());
  const double base = kFreeWeight * free_in_all - kShunnedWeight * shunned_part(space) * taken -
                      node_waste(usable, whole_cards, space.host);
  if (request.cards == 0 || request.millis == kWholeCard)
    return Choice{base + node_waste(usable - taken, whole_cards - request.cards, left)};

  std::optional<Choice> best;
  for (int card = 0; card < std::ssize(space.cards); ++card) {
    const int free = space.cards[card];
    if (free < request.millis || (card > 0 && free == space.cards[card - 1])) continue;
    const double lost = card_waste_[free - request.millis] - card_waste_[free];
    const double cost =
        base + lost +
        node_waste(usable - taken - lost, whole_cards - (free == kWholeCard ? 1 : 0), left);
    if (!best || cost < best->cost) best = {cost, card};
  }
  return best;
}

}  // namespace sublet::planning
