#include "control/lifecycle/steps.hpp"

#include "base/wording.hpp"
#include "control/capacity/spans.hpp"
#include "control/fleet/nodes.hpp"
#include "control/leases/asks.hpp"
#include "control/leases/claims.hpp"
#include "control/leases/holds.hpp"
#include "control/leases/members.hpp"
#include "control/leases/output.hpp"
#include "control/leases/timeline.hpp"
#include "control/lifecycle/bookings.hpp"
#include "control/lifecycle/endings.hpp"
#include "control/lifecycle/interruptions.hpp"
#include "control/lifecycle/rentals.hpp"
#include "control/lifecycle/track_record.hpp"
#include "control/lifecycle/volume_waits.hpp"
#include "control/metering/meters.hpp"
#include "control/networks/addresses.hpp"
#include "control/networks/links.hpp"

namespace sublet::control::lifecycle {
namespace {

using leases::Lease;
using leases::move;
using protocol::Failure;
using protocol::LeaseState;
using protocol::Phase;

Result<> wait(Tx& tx, const Lease& lease) {
  std::optional<Time> until = lease.deadline;
  if (lease.exporting) until = std::min(until.value_or(Time::max()), lease.exporting->until);
  if (lease.is_in_term() && lease.rank == 0)
    until = std::min(until.value_or(Time::max()), lease.rental->next_at);
  return leases::rest_until(tx, lease.id, until);
}

bool is_overdue(Tx& tx, const Lease& lease) {
  return lease.deadline && *lease.deadline <= tx.now();
}

Failure reported_failure(const Lease& lease) {
  return lease.seen()->failure.value_or(Failure{"node_fault", "the node gave no reason"});
}

Result<> wait_for_start(Tx& tx, const Policy& policy, Lease& lease) {
  if (!is_overdue(tx, lease)) return wait(tx, lease);
  return abandon(tx, policy, lease,
                 {"start_timed_out", fmt::format("the node made no progress for {}",
                                                 in_words(policy.leases.start_timeout))});
}

Result<> queued(Tx& tx, const Policy& policy, Lease& lease) {
  if (!is_overdue(tx, lease)) return wait(tx, lease);
  return abandon(tx, policy, lease,
                 {"wait_expired", fmt::format("no room came free in {}",
                                              in_words(*lease.deadline - lease.created_at))});
}

// A lease that is started again waits here until its last run is gone.
Result<> reserved(Tx& tx, const Policy& policy, Lease& lease) {
  if (lease.booking) return keep_booking(tx, policy, lease);
  if (lease.goal && !lease.is_seen(Phase::stopped)) return wait_for_start(tx, policy, lease);
  if (!TRY(has_its_volumes(tx, policy, lease))) return {};
  if (lease.fittings.port) TRY(networks::announce_links(tx, lease.org, lease.project));
  TRY(metering::settle(tx, lease));
  ++lease.run;
  lease.goal = protocol::Goal::running;
  TRY(fleet::desired_changed(tx, *lease.node));
  return move(tx, lease, LeaseState::provisioning,
              fmt::format("The node is preparing the {}.", lease.noun()),
              policy.leases.start_timeout);
}

Result<> provisioning(Tx& tx, const Policy& policy, Lease& lease) {
  if (lease.is_seen(Phase::failed)) return abandon(tx, policy, lease, reported_failure(lease));
  // An impaired pod was handed over by its node, and has had a fault since.
  if (!lease.is_seen(Phase::impaired) && !lease.is_seen(Phase::checking) &&
      !lease.is_seen(Phase::ready)) {
    return wait_for_start(tx, policy, lease);
  }
  return move(tx, lease, LeaseState::verifying,
              lease.leader && !lease.exporting
                  ? "Checking the GPUs, SSH and the links between the members."
                  : "Checking the GPUs, the network and SSH.",
              policy.leases.start_timeout);
}

// Members that are still being prepared have deadlines of their own.
Result<> wait_for_members(Tx& tx, const Policy& policy, Lease& lease,
                          std::span<const Lease> members) {
  if (!is_overdue(tx, lease)) return wait(tx, lease);
  for (const Lease& member : members) {
    if (member.state < LeaseState::verifying || !is_overdue(tx, member))
      return leases::rest_until(tx, lease.id, std::max(*member.deadline, tx.now() + 5s));
  }
  return abandon(
      tx, policy, lease,
      {"members_unreachable", fmt::format("its members could not reach each other for {}",
                                          in_words(policy.leases.start_timeout))});
}

// What has come to light since the lease was placed.
Result<std::optional<Failure>> bar_to_hand_over(Tx& tx, const Lease& lease) {
  if (lease.exporting) return std::nullopt;
  if (TRY(leases::awaits_repair(tx, lease)))
    return Failure{"gpu_fault", "one of its GPUs has a fault; order again"};
  const auto holds = TRY(leases::holds_on(tx, *lease.node));
  if (std::ranges::count(holds, leases::HoldKind::drift, &leases::Hold::kind) == 0)
    return std::nullopt;
  return Failure{"baseline_drift",
                 "its node does not run the software that it should; order again"};
}

// The meter opens here, so a customer never pays for a pod that they could not log in to.
Result<> verifying(Tx& tx, const Policy& policy, Lease& lease) {
  if (lease.is_seen(Phase::failed)) return abandon(tx, policy, lease, reported_failure(lease));
  if (auto bar = TRY(bar_to_hand_over(tx, lease)))
    return abandon(tx, policy, lease, *std::move(bar));
  const auto members = lease.exporting ? std::vector{lease} : TRY(leases::members_of(tx, lease));
  if (!std::ranges::all_of(members, [](const Lease& member) {
        return member.state == LeaseState::verifying && member.is_seen(Phase::ready);
      }))
    return members.size() == 1 ? wait_for_start(tx, policy, lease)
                               : wait_for_members(tx, policy, lease, members);
  if (lease.exporting) {
    return move(tx, lease, LeaseState::active,
                fmt::format("It is up for export until {}. Nothing is billed.",
                            in_words(lease.exporting->until)));
  }
  TRY(leases::record_fulfilment(tx, lease));
  const std::optional<Time> latest_end =
      lease.rental ? TRY(next_reservation(tx, policy, members)) : std::nullopt;
  const Time now = tx.now();
  return leases::each_member(tx, lease, [&](Lease& member) -> Result<> {
    start_term(policy, member, now, latest_end);
    TRY(metering::open(tx, member));
    TRY(note_hand_over(tx, member));
    TRY(networks::deliver_address(tx, member));
    return move(tx, member, LeaseState::active, "The checks passed. Billing starts now.");
  });
}

Result<std::optional<Failure>> fault_of(Tx& tx, const Lease& lease) {
  const fleet::Node node = TRY(fleet::lock(tx, *lease.node));
  if (!node.online) return Failure{"node_silent", "its node has stopped reporting"};
  if (node.is_out_of_reach()) return Failure{"node_unreachable", "its node cannot be reached"};
  if (!lease.is_seen(Phase::ready)) return reported_failure(lease);
  if (!lease.leader || lease.exporting) return std::nullopt;
  // Part of a cluster is of no use. A dead container does not count, since its tenant can cause
  // that.
  for (const Lease& member : TRY(leases::members_of(tx, lease))) {
    if (member.id != lease.id && member.failure && !member.waits_for_a_member() &&
        member.failure->code != "pod_down")
      return Failure{"member_down", fmt::format("its member {} has a fault", member.name)};
  }
  return std::nullopt;
}

Result<> running(Tx& tx, const Policy& policy, Lease& lease) {
  if (lease.pod.machine && lease.seen()->exit_status)
    return lease.pod.on_exit == protocol::OnExit::terminate
               ? release(tx, lease, "Terminating, because it powered itself off.")
               : stop(tx, policy, lease, "Stopped, because it powered itself off.");
  if (lease.rank == 0 && lease.seen()->exit_status && lease.pod.on_exit != protocol::OnExit::keep) {
    return lease.pod.on_exit == protocol::OnExit::stop
               ? stop(tx, policy, lease, "Stopped, because its command ended.")
               : release(tx, lease, "Terminating, because its command ended.");
  }
  const std::optional<Failure> fault = TRY(fault_of(tx, lease));
  if (fault == lease.failure) return wait(tx, lease);
  const bool was_own = lease.failure && !lease.waits_for_a_member();
  lease.failure = fault;
  if (lease.leader && (was_own || (fault && !lease.waits_for_a_member())))
    TRY(leases::each_member(
        tx, lease, [&](Lease& member) { return leases::look_by(tx, member.id, tx.now()); }));
  if (!fault) return move(tx, lease, LeaseState::active, "It has recovered.");
  TRY(metering::interrupt(tx, lease));
  TRY(note_fault(tx, lease));
  if (lease.state == LeaseState::impaired) return leases::save(tx, lease);
  if (lease.rental) lease.rental->impaired_at = tx.now();
  return move(tx, lease, LeaseState::impaired,
              fmt::format("It is impaired: {}. Time that the node cannot vouch for is not billed.",
                          fault->detail));
}

// A term keeps the GPUs, and they are paid for unless the node failed to start the lease.
Result<> stand_by(Tx& tx, Lease& lease) {
  if (lease.rental->standby || lease.is_shut_out()) return wait(tx, lease);
  TRY(metering::settle(tx, lease));
  lease.rental->standby = true;
  TRY(metering::open(tx, lease));
  TRY(leases::note(tx, lease,
                   "The node confirmed the stop. The GPUs are kept for the rest of the term."));
  return leases::save(tx, lease);
}

Result<> stopped(Tx& tx, Lease& lease) {
  if (is_overdue(tx, lease)) {
    return release(tx, lease, "Terminating, because it was stopped for as long as disks are kept.");
  }
  if (!lease.address || !lease.is_seen(Phase::stopped)) return wait(tx, lease);
  if (lease.is_in_term() && !TRY(leases::gpus_of(tx, lease.id)).empty() &&
      TRY(identity::organisation(tx, lease.org.text())).standing == protocol::Standing::active) {
    return stand_by(tx, lease);
  }
  TRY(close_meter(tx, lease));
  TRY(vacate(tx, lease, lease.seen()->gpus_in_use));
  TRY(fleet::desired_changed(tx, *lease.node));
  TRY(leases::note(tx, lease, "The node confirmed the stop, and the GPUs were given up."));
  return leases::save(tx, lease);
}

// There is no deadline here: only the node's word, or the operator's, ends a lease.
Result<> releasing(Tx& tx, const Policy& policy, Lease& lease) {
  if (!lease.goal) {
    for (const NodeId& node : TRY(leases::drop_holds_of(tx, lease.id)))
      TRY(capacity::observe(tx, policy, node));
    TRY(vacate(tx, lease, {}));
    return finish(tx, lease, "Nothing had been started.");
  }
  if (!lease.is_seen(Phase::wiped)) return wait(tx, lease);
  TRY(vacate(tx, lease, lease.seen()->gpus_in_use));
  return finish(tx, lease, "Access is revoked, and the node confirmed that the disk is wiped.");
}

Result<> over(Tx& tx, const Policy& policy, const Lease& lease) {
  const Time expiry = *lease.ended_at + policy.leases.keep_logs;
  if (tx.now() < expiry) return leases::rest_until(tx, lease.id, expiry);
  TRY(leases::erase_output(tx, lease.id));
  return wait(tx, lease);
}

Result<> step_by_state(Tx& tx, const Policy& policy, Lease& lease) {
  if (lease.rank == 0 && lease.is_in_term() && lease.rental->next_at <= tx.now())
    return keep_term(tx, policy, lease);
  if (lease.exporting && lease.exporting->until <= tx.now()) {
    return is_delivered(lease.state)
               ? stop(tx, policy, lease, "Stopped, because the time for an export is up.")
               : abandon(tx, policy, lease, {"start_timed_out", "the time for an export is up"});
  }
  switch (lease.state) {
    case LeaseState::queued:
      return queued(tx, policy, lease);
    case LeaseState::reserved:
      return reserved(tx, policy, lease);
    case LeaseState::provisioning:
      return provisioning(tx, policy, lease);
    case LeaseState::verifying:
      return verifying(tx, policy, lease);
    case LeaseState::active:
    case LeaseState::impaired:
      return running(tx, policy, lease);
    case LeaseState::stopped:
      return stopped(tx, lease);
    case LeaseState::releasing:
      return releasing(tx, policy, lease);
    case LeaseState::ended:
    case LeaseState::failed:
      return over(tx, policy, lease);
  }
  return {};
}

}  // namespace

Result<> step(Tx& tx, const Policy& policy, Lease& lease) {
  const std::optional<Time> next_notice = TRY(review_interruption(tx, policy, lease));
  TRY(step_by_state(tx, policy, lease));
  return next_notice ? leases::look_by(tx, lease.id, *next_notice) : Result<>();
}

}  // namespace sublet::control::lifecycle
