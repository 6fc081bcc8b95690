// Requests that wait for a replica. Within a tier, organisations take turns.
#pragma once

#include <array>
#include <deque>
#include <map>

#include "protocol/tokens.hpp"

namespace sublet::gateway {

template <class T>
class FairQueue {
 public:
  // Batches are not counted.
  size_t size() const { return size_; }
  bool has_batches() const { return !tiers_.back().lines.empty(); }

  void push(protocol::Tier tier, const OrgId& org, T* item) {
    tiers_[index_of(tier)].lines[org].push_back(item);
    size_ += tier == protocol::Tier::batch ? 0 : 1;
  }

  void remove(protocol::Tier tier, const OrgId& org, T* item) {
    auto& lines = tiers_[index_of(tier)].lines;
    const auto line = lines.find(org);
    line->second.erase(std::ranges::find(line->second, item));
    if (line->second.empty()) lines.erase(line);
    size_ -= tier == protocol::Tier::batch ? 0 : 1;
  }

  // Of every eleven, priority has eight, standard two and flex one. A batch has only what is left.
  T* pop() {
    constexpr std::array<size_t, 11> kTurns{0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 2};
    size_t index = size_ == 0 ? index_of(protocol::Tier::batch) : kTurns[turn_++ % kTurns.size()];
    while (tiers_[index].lines.empty()) index = kTurns[turn_++ % kTurns.size()];
    Tier& tier = tiers_[index];
    auto line = tier.lines.upper_bound(tier.last);
    if (line == tier.lines.end()) line = tier.lines.begin();
    tier.last = line->first;
    T* item = line->second.front();
    remove(static_cast<protocol::Tier>(index), tier.last, item);
    return item;
  }

  // Who is to give way to a newcomer when the queue is full: the newest of the organisation with
  // the most waiting, if that has at least two more than the newcomer's.
  T* to_make_room_for(const OrgId& org) const {
    std::map<OrgId, std::pair<size_t, T*>> waiting;
    for (const Tier& tier : std::span(tiers_).first(index_of(protocol::Tier::batch))) {
      for (const auto& [each, line] : tier.lines)
        waiting[each] = {waiting[each].first + line.size(), line.back()};
    }
    std::pair<size_t, T*> longest{waiting[org].first + 1, nullptr};
    for (const auto& [each, line] : waiting) {
      if (line.first > longest.first) longest = line;
    }
    return longest.second;
  }

 private:
  struct Tier {
    std::map<OrgId, std::deque<T*>> lines;
    OrgId last;
  };

  static size_t index_of(protocol::Tier tier) { return static_cast<size_t>(tier); }

  std::array<Tier, 4> tiers_;
  size_t size_ = 0, turn_ = 0;
};

}  // namespace sublet::gateway
