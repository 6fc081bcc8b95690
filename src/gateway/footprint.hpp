// Counts the memory that requests and replies hold, so that no organisation takes more than its
// part.
#pragma once

#include <map>
#include <utility>

#include "base/ids.hpp"
#include "base/quantities.hpp"

namespace sublet::gateway {

struct Memory {
  static constexpr int64_t kParts = 4;

  int64_t most = 0;
  int64_t held = 0;
  std::map<OrgId, int64_t> held_by;  // Entries stay, since footprints point to them.
};

class Footprint {
 public:
  explicit Footprint(Memory& memory) : memory_(memory) {}
  Footprint(const Footprint&) = delete;
  Footprint& operator=(const Footprint&) = delete;
  ~Footprint() { set(0); }

  void charge_to(const OrgId& org) {
    const int64_t bytes = bytes_;
    set(0);
    of_org_ = &memory_.held_by[org];
    set(bytes);
  }

  void set(size_t bytes) {
    const int64_t more =
        static_cast<int64_t>(bytes) - std::exchange(bytes_, static_cast<int64_t>(bytes));
    memory_.held += more;
    if (of_org_ != nullptr) *of_org_ += more;
  }

  // A small one is let through whatever others hold.
  bool is_too_large() const {
    return bytes_ > 64 * kKiB && (memory_.held > memory_.most ||
                                  (of_org_ != nullptr && *of_org_ > memory_.most / Memory::kParts));
  }

 private:
  Memory& memory_;
  int64_t* of_org_ = nullptr;
  int64_t bytes_ = 0;
};

}  // namespace sublet::gateway
