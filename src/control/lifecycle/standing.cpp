#include "control/lifecycle/standing.hpp"

#include <algorithm>
#include "base/wording.hpp"
#include "control/leases/keeping.hpp"
#include "control/leases/timeline.hpp"
#include "control/lifecycle/endings.hpp"
#include "control/metering/holdings.hpp"
#include "control/notifications/notices.hpp"

namespace sublet::control::lifecycle {
namespace {

using leases::Lease;
using protocol::LeaseState;
using protocol::NoticeType;
using protocol::Organisation;
using protocol::Standing;

Result<> announce(Tx& tx, const Organisation& org, NoticeType type, std::string_view happened,
                  std::string message) {
  return notifications::tell_tenant(
      tx, {type, org.id, std::nullopt, org.id.text(), fmt::format("{} {}", org.name, happened),
           std::move(message), "/overview"});
}

// In the order in which nodes must be locked.
Result<std::vector<Lease>> lock_leases(Tx& tx, const OrgId& org) {
  std::vector<Lease> all = TRY(leases::live_of(tx, org));
  std::ranges::sort(all, {}, &Lease::node);
  for (Lease& lease : all) lease = TRY(leases::lock(tx, lease));
  return all;
}

Result<> hold(Tx& tx, const Policy& policy, Lease& lease) {
  if (is_delivered(lease.state)) {
    TRY(shut_out(tx, policy, lease, "Stopped, because the organisation was suspended."));
  } else if (lease.is_up()) {
    TRY(abandon(tx, policy, lease, {"organisation_suspended", "the organisation was suspended"}));
  }
  if (lease.state != LeaseState::stopped) return {};
  lease.deadline.reset();
  TRY(leases::note(tx, lease, "Its disk is kept for as long as the suspension lasts."));
  return leases::save(tx, lease);
}

}  // namespace

Result<Organisation> approve(Tx& tx, const OrgId& org) {
  return identity::change_organisation(tx, org, [&](Organisation& changed) -> Result<> {
    if (changed.standing == Standing::suspended)
      return fail(ErrorKind::conflict, "wrong_state", "{} is suspended; resume it instead",
                  changed.name);
    if (std::exchange(changed.standing, Standing::active) == Standing::active) return {};
    return announce(tx, changed, NoticeType::organisation_approved, "has been approved",
                    "You can launch leases as soon as you have credit.");
  });
}

Result<Organisation> suspend(Tx& tx, const Policy& policy, const OrgId& org,
                             std::string_view reason) {
  TRY(about("reason", check_prose(reason, 1000)));
  return identity::change_organisation(tx, org, [&](Organisation& changed) -> Result<> {
    changed.suspension_reason = text::trim(reason);
    if (std::exchange(changed.standing, Standing::suspended) == Standing::suspended) return {};
    TRY(metering::charge_holdings(tx, org));
    for (const Lease& listed : TRY(lock_leases(tx, org))) {
      // Stopping one member changes the others.
      Lease lease = TRY(leases::lock(tx, listed));
      TRY(hold(tx, policy, lease));
    }
    return announce(
        tx, changed, NoticeType::organisation_suspended, "has been suspended",
        fmt::format("Your leases are stopped and are not billed. Their disks are kept. You can "
                    "still read invoices and open a ticket.\n\nThe reason given: {}",
                    *changed.suspension_reason));
  });
}

Result<Organisation> resume(Tx& tx, const Policy& policy, const OrgId& org) {
  return identity::change_organisation(tx, org, [&](Organisation& changed) -> Result<> {
    if (changed.standing == Standing::pending)
      return fail(ErrorKind::conflict, "wrong_state",
                  "{} is waiting for approval; approve it instead", changed.name);
    if (std::exchange(changed.standing, Standing::active) == Standing::active) return {};
    changed.suspension_reason.reset();
    TRY(metering::charge_holdings(tx, org));
    Duration kept = policy.leases.keep_stopped;
    for (Lease& lease : TRY(lock_leases(tx, org))) {
      if (lease.state != LeaseState::stopped) continue;
      kept = std::min(kept, leases::keep_stopped(policy, lease));
      lease.deadline = kept_until(policy, lease, tx.now());
      TRY(leases::note(tx, lease, "The suspension is over, and it can be started again."));
      TRY(leases::save(tx, lease));
    }
    return announce(tx, changed, NoticeType::organisation_resumed, "is no longer suspended",
                    fmt::format("You can start your leases again. Their disks are kept for {}.",
                                in_words(kept)));
  });
}

}  // namespace sublet::control::lifecycle
