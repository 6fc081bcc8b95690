// Each request's counts, written to a file before its last byte goes out, so that they outlive the
// process. The file is not synced: a power cut loses the last second or two, which nobody is billed
// for.
#pragma once

#include "control/inference/postings.hpp"
#include "host/files.hpp"

namespace sublet::gateway {

// Whose tokens they are, and their prices.
struct Tab {
  control::metering::TokenUse use;
  int64_t parcel = 0;  // The latest that has it, and its place there.
  size_t place = 0;
};

class Spool {
 public:
  // What an earlier run left is sealed, and waits to be posted.
  static Result<Spool> open(const host::Path& folder, const Clock& clock, Random& random);

  const std::string& gateway() const { return gateway_; }
  void number_after(int64_t posted) { open_.number = std::max(open_.number, posted + 1); }

  // If it cannot be written, it is still kept in memory.
  void append(Tab& tab, const protocol::TokenCounts& counts);
  bool is_broken() const { return broken_; }
  bool has_any() const { return !sealed_.empty() || !open_.uses.empty(); }

  // Begins a new parcel, and returns all that wait to be posted.
  std::vector<control::inference::Parcel> seal();
  // They have been posted.
  void forget(size_t count);

 private:
  Spool(host::Path folder, const Clock& clock) : folder_(std::move(folder)), clock_(clock) {}
  host::Path file_of(int64_t number) const { return folder_ / fmt::format("{:016}.log", number); }
  Result<> write(std::string_view lines);

  host::Path folder_;
  const Clock& clock_;
  std::string gateway_;
  std::vector<control::inference::Parcel> sealed_;
  control::inference::Parcel open_{1};
  host::Descriptor file_;
  std::string line_;
  bool broken_ = false;
};

}  // namespace sublet::gateway
