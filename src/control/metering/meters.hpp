// Turns evidence into charges. Each run of a lease has one meter.
//
// A second is billed only if evidence covers all of it, after the meter opened and before it
// closed. Covered time waits on the meter until it is cut into a slice: an event with its ledger
// transfer. Every change here needs the organisation's lock.
#pragma once

#include <algorithm>

#include "control/leases/lease.hpp"
#include "control/policy/policy.hpp"

namespace sublet::control::metering {

struct Meter {
  static constexpr std::string_view kTable = "meters";
  // Covered and not yet cut: from `uncut_from` to here.
  Time uncut_to() const {
    return std::max<Time>(uncut_from, std::chrono::floor<std::chrono::seconds>(covered_until));
  }
  int64_t uncut_seconds() const { return (uncut_to() - uncut_from) / 1s; }

  std::string id;  // LEASE/RUN
  LeaseId lease;
  OrgId org;
  Eighths eighths;
  Money price_per_gpu_hour;
  std::optional<Time> closed_at;
  Time covered_until;
  // The same watermark on the node's own clock, so that a moved anchor cannot bill time twice.
  std::string boot;
  int64_t boot_covered_ms = 0;
  Time uncut_from;
  int64_t cut_seconds = 0;
  bool settled = false;  // No more evidence will come.
};
SUBLET_RECORD(Meter, id, lease, org, eighths, price_per_gpu_hour, closed_at, covered_until, boot,
              boot_covered_ms, uncut_from, cut_seconds, settled)

Result<> open(Tx& tx, const leases::Lease& lease);
// Time from now on is not billed. Evidence of earlier time is still accepted.
Result<> close(Tx& tx, const leases::Lease& lease);
// Once the node has sent its last evidence of the run. A run sold by the minute is rounded up here.
Result<> settle(Tx& tx, const leases::Lease& lease);
// Cuts a slice from whatever is covered so far.
Result<> cut(Tx& tx, const leases::Lease& lease);

// Evidence must come in the order of its times; repeats change nothing.
Result<> record(Tx& tx, const BillingPolicy& policy, const leases::Lease& lease,
                const protocol::Evidence& evidence);

Result<std::vector<Meter>> unsettled(Tx& tx, const OrgId& org);
Result<int64_t> billed_seconds(Tx& tx, const LeaseId& lease);

}  // namespace sublet::control::metering
