// What happened to a lease, in words for its owner.
#pragma once

#include "control/leases/lease.hpp"

namespace sublet::control::leases {

struct TimelineRow {
  static constexpr std::string_view kTable = "lease_timeline";
  protocol::TimelineEntry view() const { return {number, at, state, message}; }

  int64_t number = 0;
  LeaseId lease;
  Time at;
  LeaseState state{};
  std::string message;
};
SUBLET_RECORD(TimelineRow, number, lease, at, state, message)

Result<> note(Tx& tx, const Lease& lease, std::string_view message);
Result<store::PageOf<TimelineRow>> timeline(Tx& tx, const LeaseId& lease,
                                            const store::PageRequest& page);

}  // namespace sublet::control::leases
