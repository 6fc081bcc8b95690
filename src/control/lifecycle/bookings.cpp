#include "control/lifecycle/bookings.hpp"

#include "base/wording.hpp"
#include "control/capacity/spans.hpp"
#include "control/capacity/stock.hpp"
#include "control/leases/members.hpp"
#include "control/leases/timeline.hpp"
#include "control/lifecycle/endings.hpp"
#include "control/notifications/notices.hpp"
#include "control/products/pod.hpp"

namespace sublet::control::lifecycle {
namespace {

using leases::Lease;

struct Outlook {
  bool is_sure = true;
  bool is_ready = true;
};

Result<Outlook> outlook_for(Tx& tx, const Policy& policy, const Lease& leader) {
  Outlook outlook;
  for (const Lease& member : TRY(leases::members_of(tx, leader))) {
    const capacity::Stock stock = TRY(capacity::lock_stock(tx, *member.node));
    for (const leases::Hold& pin : stock.holds) {
      if (pin.lease != member.id) continue;
      outlook.is_sure &= !stock.doubt_about(policy, pin);
      outlook.is_ready &=
          stock.is_clear_for(pin) && !stock.doubt_about(policy, pin, stock.now + 1s);
    }
  }
  return outlook;
}

Result<> take_up(Tx& tx, const Policy& policy, Lease& member) {
  const capacity::Stock stock = TRY(capacity::lock_stock(tx, *member.node));
  std::vector<std::string> gpus;
  for (const leases::Hold& pin : stock.holds) {
    if (pin.lease == member.id) gpus.push_back(*pin.gpu);
  }
  TRY(leases::drop_holds_of(tx, member.id));
  TRY(leases::claim(tx, member, gpus));
  member.address = TRY(products::pick_address(tx, policy, stock.node, stock.leases, member));
  if (member.rental && member.rental->booked &&
      member.rental->periods.back().from + 1min < tx.now())
    member.rental->free_to_cancel_until = member.rental->ends_at();
  member.booking.reset();
  member.deadline = tx.now() + policy.leases.start_timeout;
  TRY(leases::save(tx, member));
  return capacity::observe(tx, policy, *member.node);
}

}  // namespace

Result<> keep_booking(Tx& tx, const Policy& policy, Lease& lease) {
  if (lease.rank > 0) return leases::rest_until(tx, lease.id, std::nullopt);
  const Time now = tx.now(), start = lease.booking->starts_at;
  if (now < start && !lease.booking->risk) return leases::rest_until(tx, lease.id, start);
  if (now >= *lease.deadline)
    return abandon(
        tx, policy, lease,
        {"not_delivered", lease.booking->risk.value_or("its GPUs did not come free in time")});
  const Outlook outlook = TRY(outlook_for(tx, policy, lease));
  if (outlook.is_sure && lease.booking->risk) return set_risk(tx, lease, std::nullopt);
  if (now < start || !outlook.is_ready)
    return leases::rest_until(tx, lease.id, now < start ? std::min(start, now + 1min) : now + 5s);
  return leases::each_member(tx, lease, [&](Lease& member) { return take_up(tx, policy, member); });
}

Result<> set_risk(Tx& tx, Lease& leader, const std::optional<std::string>& risk) {
  if (leader.booking->risk.has_value() == risk.has_value()) return {};
  TRY(leases::each_member(tx, leader, [&](Lease& member) {
    member.booking->risk = risk;
    return leases::save(tx, member);
  }));
  const std::string start = in_words(leader.booking->starts_at);
  const notifications::News news{
      risk ? protocol::NoticeType::reservation_at_risk : protocol::NoticeType::lease_placed,
      leader.org,
      leader.project,
      leader.id.text(),
      fmt::format("Reservation {} is {}", leader.name, risk ? "at risk" : "no longer at risk"),
      risk ? fmt::format("It may not start at {}: {}, and no other GPUs are free for its period. "
                         "It will be moved if any come free, and is free to cancel meanwhile.",
                         start, *risk)
           : fmt::format("It has sound GPUs again, and starts at {}.", start),
      "/leases/" + leader.id.text()};
  TRY(leases::note(tx, leader, news.message));
  TRY(notifications::tell_tenant(tx, news));
  return notifications::tell_staff(tx, news);
}

Result<std::optional<Time>> next_reservation(Tx& tx, const Policy& policy,
                                             std::span<const Lease> members) {
  std::optional<Time> earliest;
  for (const Lease& member : members) {
    for (const leases::Hold& pin : TRY(leases::pins_over(tx, member))) {
      // A share that is pinned beside it takes nothing of its own.
      if (pin.evicts.empty())
        earliest =
            std::min(earliest.value_or(Time::max()), pin.begins_at - policy.placement.turnaround);
    }
  }
  return earliest;
}

}  // namespace sublet::control::lifecycle
