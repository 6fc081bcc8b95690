// Turns evidence into charges. A lease has one meter for each run, and one for each time that a
// term keeps its GPUs while it is stopped. Only its newest is unsettled.
//
// A second is billed only if evidence covers all of it, after the meter opened and before it
// closed. Covered time waits on the meter until it is cut into a slice, which is charged. Every
// change here needs the organisation's lock.
#pragma once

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
  Money cost_of(int64_t seconds) const;

  std::string id;  // LEASE/RUN, or LEASE/standby-REVISION
  LeaseId lease;
  OrgId org;
  ProjectId project;
  std::string offer;
  Eighths eighths;
  Money price_per_gpu_hour;  // At `uncut_from`.
  Money other_per_hour;
  std::optional<Time> closed_at;
  Time covered_until;
  // The same watermark on the node's own clock, so that a moved anchor cannot bill time twice.
  std::string boot;
  int64_t boot_covered_ms = 0;
  Time uncut_from;
  int64_t cut_seconds = 0;
  bool settled = false;  // No more evidence will come.
  Time opened_at;
};
SUBLET_RECORD(Meter, id, lease, org, project, offer, eighths, price_per_gpu_hour, other_per_hour,
              closed_at, covered_until, boot, boot_covered_ms, uncut_from, cut_seconds, settled,
              opened_at)

// A customer's first meter on an offer also charges its setup fee.
Result<> open(Tx& tx, const leases::Lease& lease);
// Time from now on is not billed. Evidence of earlier time is still accepted.
Result<> close(Tx& tx, const leases::Lease& lease);
// Once the node has sent its last evidence of the run. A run sold by the minute is rounded up here.
Result<> settle(Tx& tx, const leases::Lease& lease);
// Cuts a slice from whatever is covered so far, if any of that is from before `before`.
Result<> cut(Tx& tx, const leases::Lease& lease, Time before = Time::max());

// The lease has a `failure`. Cuts a slice, and opens an outage where the evidence ends.
Result<> interrupt(Tx& tx, const leases::Lease& lease);
// A fault that is still open began then. Whatever was covered since is taken back, or given back.
Result<> stop_at(Tx& tx, const leases::Lease& lease, Time fault_at);
// Evidence must come in the order of its times; repeats change nothing. None is taken of time
// before `believed_from`.
Result<> record(Tx& tx, const BillingPolicy& policy, const leases::Lease& lease,
                const protocol::Evidence& evidence, Time believed_from);
// The node has had the stopped lease's GPUs ready for it from then until now.
Result<> record_standby(Tx& tx, const BillingPolicy& policy, const leases::Lease& lease,
                        Time since);

Result<std::vector<Meter>> unsettled(Tx& tx, const OrgId& org);
Result<int64_t> billed_seconds(Tx& tx, const LeaseId& lease);
// Nothing, once the customer has paid it.
Result<Money> setup_fee_due(Tx& tx, const leases::Lease& lease);

}  // namespace sublet::control::metering
