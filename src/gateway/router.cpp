#include "gateway/router.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace sublet::gateway {
namespace {

// Of the mean load. What is promised is 1.25, and requests that end elsewhere use up the rest.
constexpr double kLoadBound = 1.2;
// How many of each replica's requests count as recent.
constexpr double kRecentRequests = 200;
constexpr size_t kLeastChunk = 256;
// A match of less than this part of a prompt is not worth a busier replica.
constexpr size_t kWorthwhilePart = 8;

}  // namespace

// Chunks grow with their place, so that a long prompt has few, and a match loses at most an eighth.
void Router::cut(uint64_t salt, std::string_view prompt) {
  prefixes_.clear();
  uint64_t hash = salt;
  for (size_t at = 0, size = kLeastChunk; at + size <= prompt.size();
       at += size, size = std::max(kLeastChunk, at / 8)) {
    hash = std::rotl(
        (hash ^ std::hash<std::string_view>()(prompt.substr(at, size))) * 0x9E3779B97F4A7C15, 29);
    prefixes_.push_back({hash, at + size});
  }
}

uint64_t Router::within_bounds(std::span<const Seat> seats) const {
  double count = 0, in_flight = 1;
  Recent all;
  for (size_t index = 0; index < seats.size(); ++index) {
    if (!seats[index].serves) continue;
    ++count;
    in_flight += static_cast<double>(seats[index].in_flight);
    all = {all.requests + recent_[index].requests, all.bytes + recent_[index].bytes};
  }
  // With few in flight, a part of a request is no room at all.
  const double most = std::max(kLoadBound * in_flight / count, std::ceil(in_flight / count) + 1);
  const double slack = 4 / std::max(all.requests, 1.0), share = (kLoadBound / count) + slack;
  uint64_t allowed = 0;
  for (size_t index = 0; index < seats.size(); ++index) {
    if (seats[index].has_room && static_cast<double>(seats[index].in_flight + 1) <= most &&
        recent_[index].requests <= share * all.requests &&
        recent_[index].bytes <= share * all.bytes)
      allowed |= uint64_t{1} << index;
  }
  return allowed;
}

size_t Router::least_loaded(uint64_t among, std::span<const Seat> seats) const {
  const auto load_of = [&](size_t index) {
    return std::pair(seats[index].in_flight, recent_[index].bytes);
  };
  auto best = static_cast<size_t>(std::countr_zero(among));
  for (; among != 0; among &= among - 1) {
    const auto index = static_cast<size_t>(std::countr_zero(among));
    if (load_of(index) < load_of(best)) best = index;
  }
  return best;
}

size_t Router::choose(uint64_t salt, std::string_view prompt, std::span<const Seat> seats) {
  if (seats.size() == 1) return 0;
  uint64_t among = 0;
  for (size_t index = 0; index < seats.size(); ++index)
    among |= seats[index].has_room ? uint64_t{1} << index : 0;
  cut(salt, prompt);
  const uint64_t allowed = within_bounds(seats);
  if (allowed != 0) among = allowed;
  for (auto prefix = prefixes_.rbegin();
       prefix != prefixes_.rend() && prefix->size * kWorthwhilePart >= prompt.size(); ++prefix) {
    const PrefixTable::Entry& entry = table_.place_of(prefix->hash);
    if (entry.prefix != prefix->hash || (entry.replicas & allowed) == 0) continue;
    among = entry.replicas & allowed;
    break;
  }
  const size_t chosen = least_loaded(among, seats);
  for (const Prefix& prefix : prefixes_) {
    PrefixTable::Entry& entry = table_.place_of(prefix.hash);
    if (entry.prefix != prefix.hash) entry = {prefix.hash};
    entry.replicas |= uint64_t{1} << chosen;
  }
  const double kept = 1 - (1 / (kRecentRequests * static_cast<double>(seats.size())));
  for (Recent& each : std::span(recent_).first(seats.size()))
    each = {each.requests * kept, each.bytes * kept};
  recent_[chosen].requests += 1;
  recent_[chosen].bytes += static_cast<double>(prompt.size());
  return chosen;
}

}  // namespace sublet::gateway
