// Running totals of an organisation's leases, so that admitting one does not read all the others.
#pragma once

#include "control/leases/lease.hpp"

namespace sublet::control::leases {

struct Total {
  static constexpr std::string_view kTable = "lease_totals";

  OrgId org;
  ProjectId project;
  std::string offer;
  Counted counted;
};
SUBLET_RECORD(Total, org, project, offer, counted)

Counted count_of(const Lease& lease, Time now);
// Whether both may want GPUs at one time.
bool may_overlap(const Lease& one, const Lease& other, Time now, Duration turnaround = {});
// Brings the totals up to date with a lease that is about to be written.
Result<> recount(Tx& tx, Lease& lease);

// As they would be with the members saved as they are given. A project and offer may be there
// twice.
Result<std::vector<Total>> totals_with(Tx& tx, std::span<const Lease> members);
// The organisation's live leases that have terms, likewise.
Result<std::vector<Lease>> rentals_with(Tx& tx, std::span<const Lease> members);

}  // namespace sublet::control::leases
