#include "control/scheduling/maintenance.hpp"

#include "base/text.hpp"
#include "base/wording.hpp"
#include "control/capacity/spans.hpp"
#include "control/leases/holds.hpp"

namespace sublet::control::scheduling {
namespace {

using leases::Hold;

constexpr Duration kFurthest = 400 * 24h;

Result<protocol::Maintenance> view_of(Tx& tx, const Hold& window) {
  protocol::Maintenance view{
      window.id,
      window.node,
      TRY(tx.value<std::string>("SELECT name FROM nodes WHERE id = ?", window.node)),
      window.begins_at,
      window.ends_at,
      window.note};
  for (const leases::Lease& lease : TRY(leases::live_on(tx, window.node))) {
    const bool starts_after =
        lease.booking && window.ends_at && lease.booking->starts_at >= *window.ends_at;
    view.leases += lease.is_up() && !lease.exporting && !starts_after &&
                           lease.planned_end(tx.now()).value_or(Time::max()) > window.begins_at
                       ? 1
                       : 0;
  }
  return view;
}

Result<protocol::Maintenance> open(Tx& tx, const Policy& policy, const NodeId& node, Time from,
                                   std::optional<Time> to, const std::string& reason) {
  TRY(about("reason", check_label(reason)));
  const Hold window = TRY(leases::add_hold(tx, {.kind = leases::HoldKind::maintenance,
                                                .node = node,
                                                .begins_at = from,
                                                .ends_at = to,
                                                .note = reason}));
  TRY(leases::wake_all_on(tx, node));
  TRY(capacity::observe(tx, policy, node));
  return view_of(tx, window);
}

}  // namespace

Result<protocol::Maintenance> plan_maintenance(Tx& tx, const Policy& policy, const NodeId& node,
                                               const protocol::NewMaintenance& window) {
  const Time now = tx.now();
  if (window.starts_at < now - 1min)
    return invalid("starts_at: {} has passed", in_words(window.starts_at));
  if (window.ends_at <= std::max(window.starts_at, now))
    return invalid("ends_at: it must be after `starts_at`, and still to come");
  if (window.ends_at > now + kFurthest)
    return invalid("ends_at: it can be up to {} ahead", in_words(kFurthest));
  TRY(fleet::lock(tx, node));
  return open(tx, policy, node, window.starts_at, window.ends_at, window.reason);
}

Result<protocol::Maintenance> drain(Tx& tx, const Policy& policy, const NodeId& node,
                                    const protocol::Drain& how) {
  if (how.notice > kFurthest) return invalid("notice: use at most {}", in_words(kFurthest));
  fleet::Node locked = TRY(fleet::lock(tx, node));
  TRY(fleet::set_cordoned(tx, locked, true));
  TRY(end_drain(tx, node));
  return open(tx, policy, node, tx.now() + how.notice.value_or(1h), std::nullopt,
              how.reason.value_or("The node is being taken out of service"));
}

Result<> cancel_maintenance(Tx& tx, const Policy& policy, std::string_view id) {
  const auto window = TRY(tx.find<Hold>("WHERE id = ? AND kind = 'maintenance'", id));
  if (!window) return not_found("there is no maintenance window \"{}\"", text::printable(id));
  TRY(fleet::lock(tx, window->node));
  TRY(leases::drop_hold(tx, window->id));
  TRY(leases::wake_all_on(tx, window->node));
  return capacity::observe(tx, policy, window->node);
}

Result<> end_drain(Tx& tx, const NodeId& node) {
  return TRY(leases::drop_drains(tx, node)) ? leases::wake_all_on(tx, node) : Result<>();
}

Result<store::PageOf<protocol::Maintenance>> maintenance(Tx& tx, const store::PageRequest& page) {
  const auto windows = TRY(store::page<Hold>(
      tx, page, "kind = 'maintenance' AND (ends_at IS NULL OR ends_at > ?) AND note <> ?", tx.now(),
      leases::kListingEnds));
  store::PageOf<protocol::Maintenance> views{.next = windows.next};
  for (const Hold& window : windows.rows) views.rows.push_back(TRY(view_of(tx, window)));
  return views;
}

}  // namespace sublet::control::scheduling
