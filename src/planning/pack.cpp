#include "planning/pack.hpp"

namespace sublet::planning {

Pack::Pack(std::vector<Space> nodes)
    : packer_([](std::string_view wanted, std::string_view model) { return wanted == model; }),
      nodes_(std::move(nodes)) {
  for (size_t node = 0; node < nodes_.size(); ++node) file(node);
}

void Pack::file(size_t node) {
  Space sorted = nodes_[node];
  std::ranges::sort(sorted.cards);
  alike_[std::move(sorted)].insert(node);
}

std::optional<Packed> Pack::place(const Request& request) {
  packer_.learn(request);
  auto group = alike_.end();
  Choice best;
  for (auto each = alike_.begin(); each != alike_.end(); ++each) {
    const auto choice = packer_.choose(each->first, request);
    if (!choice) continue;
    // So that rounding does not decide between equals.
    const double gain = group == alike_.end() ? 1 : best.cost - choice->cost;
    if (gain < -1e-6 || (gain < 1e-6 && *each->second.begin() > *group->second.begin())) continue;
    group = each;
    best = *choice;
  }
  if (group == alike_.end()) return std::nullopt;

  Packed packed{*group->second.begin()};
  const int level =
      request.cards > 0 && request.millis < kWholeCard ? group->first.cards[best.card] : kWholeCard;
  Space& space = nodes_[packed.node];
  for (int card = 0; std::ssize(packed.cards) < request.cards; ++card) {
    if (space.cards[card] != level) continue;
    space.cards[card] -= request.millis;
    packed.cards.push_back(card);
  }
  space.host.cpu_millis -= request.host.cpu_millis;
  space.host.memory_bytes -= request.host.memory_bytes;
  space.host.disk_bytes -= request.host.disk_bytes;
  group->second.erase(packed.node);
  if (group->second.empty()) alike_.erase(group);
  file(packed.node);
  return packed;
}

}  // namespace sublet::planning
