#include "control/leases/timeline.hpp"

#include "base/text.hpp"

namespace sublet::control::leases {

Result<> note(Tx& tx, const Lease& lease, std::string_view message) {
  const auto last = TRY(tx.value<int64_t>(
      "SELECT COALESCE(MAX(number), 0) FROM lease_timeline WHERE lease = ?", lease.id));
  return tx.insert(
      TimelineRow{last + 1, lease.id, tx.now(), lease.state, text::printable(message, 2000)});
}

Result<store::PageOf<TimelineRow>> timeline(Tx& tx, const LeaseId& lease,
                                            const store::PageRequest& page) {
  if (!page.after.empty() && !text::to_integer(page.after))
    return invalid("after: use the `next` of the page before");
  return store::page<TimelineRow>(tx, page, "lease = ?", lease);
}

}  // namespace sublet::control::leases
