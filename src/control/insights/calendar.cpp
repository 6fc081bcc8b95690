#include "control/fleet/nodes.hpp"
#include "control/insights/schedule.hpp"
#include "control/leases/holds.hpp"

namespace sublet::control::insights {
namespace {

using protocol::EntryKind;

struct Place {
  std::string name;
  std::string region;
};
SUBLET_RECORD(Place, name, region)

}  // namespace

Result<protocol::Calendar> calendar(Tx& tx, const std::optional<identity::Tenant>& tenant,
                                    const protocol::PeriodQuery& query) {
  protocol::Calendar calendar{query.from.value_or(tx.now())};
  calendar.to = query.to.value_or(calendar.from + 30 * 24h);
  if (calendar.to <= calendar.from) return invalid("to: it must be after `from`");
  const auto add = [&](protocol::CalendarEntry entry) -> Result<> {
    if (entry.starts_at >= calendar.to || entry.ends_at.value_or(Time::max()) <= calendar.from)
      return {};
    const Place place =
        TRY(tx.value<Place>("SELECT name, region FROM nodes WHERE id = ?", entry.node));
    entry.region = place.region;
    if (!tenant) entry.node_name = place.name;
    if (entry.org) entry.organisation = TRY(identity::organisation(tx, entry.org->text())).name;
    calendar.entries.push_back(std::move(entry));
    return {};
  };
  store::Where where = tenant ? tenant->rows() : store::Where();
  where.add("ended_at IS NULL AND node IS NOT NULL");
  if (!tenant) where.add("rental IS NOT NULL");
  std::set<NodeId> nodes;
  for (const leases::Lease& lease : TRY(tx.matching<leases::Lease>(where.sql(), where.values()))) {
    nodes.insert(*lease.node);
    if (!lease.rental || !(lease.is_in_term() || (lease.rental->booked && lease.is_up()))) continue;
    const std::string name =
        lease.rank == 0 ? lease.name : lease.name.substr(0, lease.name.rfind('-'));
    TRY(add({.kind = lease.rental->started ? EntryKind::term : EntryKind::reservation,
             .id = lease.whole().text(),
             .name = name,
             .starts_at = lease.rental->periods.front().from,
             .ends_at = lease.planned_end(tx.now()),
             .node = *lease.node,
             .org = lease.org,
             .gpus = lease.eighths,
             .risk = lease.booking ? lease.booking->risk : std::nullopt}));
  }
  for (const leases::Hold& window : TRY(tx.all<leases::Hold>("WHERE kind = 'maintenance'"))) {
    if (!tenant || nodes.contains(window.node))
      TRY(add({EntryKind::maintenance, window.id.text(), window.note, window.begins_at,
               window.ends_at, window.node}));
  }
  std::ranges::sort(calendar.entries, {}, [](const auto& entry) {
    return std::tie(entry.starts_at, entry.id, entry.node);
  });
  return calendar;
}

}  // namespace sublet::control::insights
