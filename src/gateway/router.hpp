// Sends a request where the start of its prompt has been before, unless that replica is too busy.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace sublet::gateway {

// Which replicas have seen which prefixes. It has a fixed size, and newer entries push older out.
class PrefixTable {
 public:
  struct Entry {
    uint64_t prefix = 0;
    uint64_t replicas = 0;
  };

  Entry& place_of(uint64_t prefix) {
    if (entries_.empty()) entries_.resize(kEntries);
    return entries_[prefix % kEntries];
  }

 private:
  static constexpr size_t kEntries = size_t{1} << 19;
  std::vector<Entry> entries_;
};

struct Seat {
  int64_t in_flight = 0;
  bool serves = false;
  bool has_room = false;
};

// For one model.
class Router {
 public:
  static constexpr size_t kMostSeats = 64;

  explicit Router(PrefixTable& table) : table_(table) {}

  // `salt` differs for each tenant and model. At least one seat has room.
  size_t choose(uint64_t salt, std::string_view prompt, std::span<const Seat> seats);

 private:
  // Totals that fade with each request, so that load is even when little is in flight.
  struct Recent {
    double requests = 0;
    double bytes = 0;
  };
  struct Prefix {
    uint64_t hash;
    size_t size;
  };

  void cut(uint64_t salt, std::string_view prompt);
  uint64_t within_bounds(std::span<const Seat> seats) const;
  size_t least_loaded(uint64_t among, std::span<const Seat> seats) const;

  PrefixTable& table_;
  std::array<Recent, kMostSeats> recent_{};
  std::vector<Prefix> prefixes_;
};

}  // namespace sublet::gateway
