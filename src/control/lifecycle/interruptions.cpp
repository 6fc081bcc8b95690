#include "control/lifecycle/interruptions.hpp"

#include "base/wording.hpp"
#include "control/fleet/nodes.hpp"
#include "control/leases/holds.hpp"
#include "control/leases/members.hpp"
#include "control/leases/timeline.hpp"
#include "control/lifecycle/endings.hpp"
#include "control/notifications/notices.hpp"

namespace sublet::control::lifecycle {
namespace {

using leases::Lease;
using protocol::Interruption;
using protocol::InterruptionCause;

// The first of each kind, over all the members.
struct Causes {
  std::optional<Time> wanted_at;
  std::optional<leases::Hold> window;
  std::optional<leases::Hold> reboot;
};

Result<Causes> causes_for(Tx& tx, const Policy& policy, Lease& lease) {
  Causes causes;
  const Time end = lease.planned_end(tx.now()).value_or(Time::max());
  // A term that has started was fitted before the next reservation.
  const bool yields = lease.terms.interruptible || !is_delivered(lease.state);
  TRY(leases::each_member(tx, lease, [&](const Lease& member) -> Result<> {
    const auto holds = TRY(leases::holds_on(tx, *member.node));
    for (const leases::Hold& hold : holds) {
      if (hold.kind == leases::HoldKind::maintenance && hold.begins_at < end &&
          (!causes.window || hold.begins_at < causes.window->begins_at))
        causes.window = hold;
      if (hold.kind == leases::HoldKind::reboot && hold.begins_at < end && !causes.reboot)
        causes.reboot = hold;
    }
    if (holds.empty() || !yields) return {};
    for (const leases::Hold& pin : TRY(leases::pins_over(tx, member))) {
      if (pin.evicts.empty() || std::ranges::count(pin.evicts, member.id) > 0)
        causes.wanted_at = std::min(causes.wanted_at.value_or(Time::max()),
                                    pin.begins_at - policy.placement.turnaround);
    }
    return {};
  }));
  return causes;
}

Result<> give_notice(Tx& tx, Lease& lease, const std::optional<Interruption>& notice) {
  const bool has_come = lease.interruption && lease.interruption->at <= tx.now();
  TRY(leases::each_member(tx, lease, [&](Lease& member) -> Result<> {
    member.interruption = notice;
    TRY(fleet::desired_changed(tx, *member.node));
    return leases::save(tx, member);
  }));
  const bool is_reclaimed = notice && notice->cause == InterruptionCause::reclaimed;
  if (!notice && has_come) return {};
  const std::string message = notice ? notice->detail : "The notice is withdrawn, and it runs on.";
  TRY(leases::note(tx, lease, message));
  return notifications::tell_tenant(
      tx, {protocol::NoticeType::lease_interruption, lease.org, lease.project, lease.id.text(),
           fmt::format("Lease {} {}", lease.name,
                       !notice        ? "will not be interrupted"
                       : is_reclaimed ? "is being interrupted"
                       : notice->cause == InterruptionCause::reboot
                           ? "will be restarted"
                           : "will be stopped for maintenance"),
           message, "/leases/" + lease.id.text()});
}

Result<> interrupt(Tx& tx, const Policy& policy, Lease& lease, InterruptionCause cause) {
  const protocol::Failure why =
      cause == InterruptionCause::maintenance
          ? protocol::Failure{"maintenance", "its node is in maintenance"}
          : protocol::Failure{"interrupted", "its GPUs are needed for another lease"};
  if (!is_delivered(lease.state)) return abandon(tx, policy, lease, why);
  if (cause == InterruptionCause::maintenance) return cut_off(tx, policy, lease, why);
  return release(tx, lease, "Interrupted, because its GPUs are needed. Nothing more is billed.");
}

}  // namespace

Result<std::optional<Time>> review_interruption(Tx& tx, const Policy& policy, Lease& lease) {
  if (lease.rank > 0 || !lease.is_up() || !lease.address || lease.exporting) return std::nullopt;
  const Time now = tx.now();
  const auto [wanted_at, window, reboot] = TRY(causes_for(tx, policy, lease));
  std::optional<Interruption> notice;
  if (window) {
    notice = {
        window->begins_at, InterruptionCause::maintenance,
        fmt::format("It will be stopped at {} for maintenance of its node{}, and will keep its "
                    "disk. The reason given: {}",
                    in_words(window->begins_at),
                    window->ends_at ? " until " + in_words(*window->ends_at) : "", window->note)};
  }
  std::optional<Time> next;
  if (wanted_at) next = *wanted_at - (lease.terms.interruptible ? policy.placement.notice : 0s);
  if (next && *next <= now) {
    next.reset();
    const bool is_told =
        lease.interruption && lease.interruption->cause == InterruptionCause::reclaimed;
    const Time at = is_told                     ? lease.interruption->at
                    : is_delivered(lease.state) ? now + policy.placement.notice
                                                : now;
    if (!notice || at <= notice->at)
      notice = {
          at, InterruptionCause::reclaimed,
          fmt::format("Its GPUs are needed, so it will be terminated at {} and its disk wiped.",
                      in_words(at))};
  }
  if (notice && notice->at <= now) {
    TRY(interrupt(tx, policy, lease, notice->cause));
    return std::nullopt;
  }
  if (notice) next = std::min(next.value_or(Time::max()), notice->at);
  // A reboot ends no run, so its time needs no watching here.
  if (reboot && (!notice || reboot->begins_at < notice->at)) {
    notice = {
        reboot->begins_at, InterruptionCause::reboot,
        fmt::format(
            "Its node will be rebooted at {}, because {}. The pod then starts again with its disk, "
            "its "
            "address and its GPUs, and runs its command again. The time between is not billed.",
            in_words(reboot->begins_at), reboot->note)};
  }
  if (notice != lease.interruption) TRY(give_notice(tx, lease, notice));
  return next;
}

}  // namespace sublet::control::lifecycle
