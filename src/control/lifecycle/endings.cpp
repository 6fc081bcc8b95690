#include "control/lifecycle/endings.hpp"

#include "base/wording.hpp"
#include "control/fleet/nodes.hpp"
#include "control/identity/ssh_keys.hpp"
#include "control/leases/asks.hpp"
#include "control/leases/claims.hpp"
#include "control/leases/holds.hpp"
#include "control/leases/keeping.hpp"
#include "control/leases/members.hpp"
#include "control/lifecycle/resales.hpp"
#include "control/lifecycle/track_record.hpp"
#include "control/metering/egress.hpp"
#include "control/metering/meters.hpp"
#include "control/networks/addresses.hpp"
#include "control/networks/links.hpp"

namespace sublet::control::lifecycle {
namespace {

using leases::Lease;
using protocol::Goal;
using protocol::LeaseState;

constexpr std::string_view kWhileShutOut =
    "Its disk is kept. Until it starts again, it is not billed, does not renew, and is free to "
    "terminate.";

Result<> halt_member(Tx& tx, const Policy& policy, Lease& lease, std::string_view why,
                     const std::optional<std::string>& keeps) {
  lease.interruption.reset();
  TRY(close_meter(tx, lease));
  lease.goal = Goal::stopped;
  TRY(fleet::desired_changed(tx, *lease.node));
  // An export does not put off the day on which the disk is wiped.
  const auto exported = std::exchange(lease.exporting, std::nullopt);
  const Time until = exported && exported->kept_until ? *exported->kept_until
                                                      : kept_until(policy, lease, tx.now());
  return leases::move(
      tx, lease, LeaseState::stopped,
      fmt::format("{} {}", why,
                  keeps      ? *keeps
                  : exported ? fmt::format("Its disk is kept until {}.", in_words(until))
                             : what_a_stop_keeps(policy, lease)),
      until - tx.now());
}

// A member that is up for export runs, and stops, by itself.
Result<> halt(Tx& tx, const Policy& policy, Lease& lease, std::string_view why,
              const std::optional<std::string>& keeps = std::nullopt) {
  if (lease.exporting) return halt_member(tx, policy, lease, why, keeps);
  return leases::each_member(tx, lease, [&](Lease& member) {
    member.failure = lease.failure;
    return halt_member(tx, policy, member, why, keeps);
  });
}

Result<> release_member(Tx& tx, Lease& lease, std::string_view why) {
  if (lease.state >= LeaseState::releasing) return {};
  if (lease.state == LeaseState::queued)
    TRY(leases::end_wait(tx, lease.id, leases::AskOutcome::gave_up));
  TRY(close_meter(tx, lease));
  lease.exporting.reset();
  lease.booking.reset();
  TRY(identity::remove_lease_keys(tx, lease.org, lease.id));
  lease.sealed.reset();
  TRY(networks::give_up_address(tx, lease));
  if (lease.was_active) {
    lease.failure.reset();
  } else if (!lease.failure) {
    lease.failure = {"cancelled", "it was terminated before it was ready"};
  }
  if (lease.goal) {
    lease.goal = Goal::wiped;
    TRY(fleet::desired_changed(tx, *lease.node));
  }
  return leases::move(tx, lease, LeaseState::releasing, why);
}

}  // namespace

Result<> stop(Tx& tx, const Policy& policy, Lease& lease, std::string_view why) {
  if (lease.state == LeaseState::stopped) return {};
  if (!is_delivered(lease.state)) {
    return fail(ErrorKind::conflict, "wrong_state", "{} is {}; only a running lease can be stopped",
                lease.name, name_of(lease.state));
  }
  lease.failure.reset();
  return halt(tx, policy, lease, why);
}

Result<> cut_off(Tx& tx, const Policy& policy, Lease& lease, const protocol::Failure& limit) {
  lease.failure = limit;
  return halt(tx, policy, lease, fmt::format("Stopped, because {}.", limit.detail));
}

Result<> shut_out(Tx& tx, const Policy& policy, Lease& lease, std::string_view why) {
  lease.failure.reset();
  return halt(tx, policy, lease, why, "It gives up its GPUs, and is not billed.");
}

Result<> release(Tx& tx, Lease& lease, std::string_view why) {
  if (lease.state >= LeaseState::releasing) return {};
  const auto failure = lease.failure;
  return leases::each_member(tx, lease, [&](Lease& member) {
    member.failure = failure;
    return release_member(tx, member, why);
  });
}

Result<> abandon(Tx& tx, const Policy& policy, Lease& lease, protocol::Failure failure) {
  if (lease.rank > 0) failure.detail = fmt::format("on {}, {}", lease.name, failure.detail);
  const std::string why =
      fmt::format("It could not start: {}. Nothing is charged for the attempt.", failure.detail);
  lease.failure = std::move(failure);
  TRY(note_failed_start(tx, lease));
  if (lease.terms.resold && !lease.was_active && lease.failure_is_of_its_image())
    return forfeit(tx, policy, lease);
  if (!lease.was_active) return release(tx, lease, why);
  if (!lease.is_in_term() || lease.failure_is_of_its_image()) return halt(tx, policy, lease, why);
  return halt(tx, policy, lease, why, std::string(kWhileShutOut));
}

Result<> vacate(Tx& tx, Lease& lease, std::span<const std::string> dirty) {
  TRY(metering::settle(tx, lease));
  TRY(metering::charge_egress(tx, lease));
  lease.address.reset();
  TRY(leases::give_up_claims(tx, lease.id, dirty));
  TRY(leases::drop_holds_of(tx, lease.id));
  // Others may be waiting for these GPUs, or be under notice for this lease's pins.
  if (lease.node && (lease.terms.interruptible || !lease.goal || lease.rental))
    TRY(leases::wake_all_on(tx, *lease.node));
  return {};
}

Result<> finish(Tx& tx, Lease& lease, std::string_view message) {
  if (lease.goal) TRY(fleet::desired_changed(tx, *lease.node));
  if (lease.fittings.port) TRY(networks::announce_links(tx, lease.org, lease.project));
  return leases::move(tx, lease, lease.was_active ? LeaseState::ended : LeaseState::failed,
                      message);
}

Result<> close_meter(Tx& tx, Lease& lease) {
  if (lease.rental) lease.rental->standby = false;
  return metering::close(tx, lease);
}

Time kept_until(const Policy& policy, const Lease& lease, Time now) {
  return (lease.is_in_term() ? std::max(lease.rental->ends_at(), now) : now) +
         leases::keep_stopped(policy, lease);
}

std::string what_a_stop_keeps(const Policy& policy, const Lease& lease) {
  if (lease.is_in_term() && lease.is_shut_out()) return std::string(kWhileShutOut);
  if (lease.is_metal())
    return fmt::format(
        "A server stops only within a fixed term, where it is still billed, or when its term or "
        "your credit ends. It is then off, and is erased {} later.",
        in_words(policy.metal.keep_stopped));
  if (lease.pod.machine && !lease.is_in_term())
    return fmt::format(
        "A stop shuts the VM down, and keeps its disk for {}, free of charge. It gives up the "
        "GPUs, "
        "the address and the ports. Starting again needs free GPUs on the same node.",
        in_words(policy.leases.keep_stopped));
  if (lease.rental && !lease.rental->ended) {
    return fmt::format(
        "Until its term ends, a stop keeps the disk, the GPUs, the address and the ports, and they "
        "are still billed. It gives up memory and /dev/shm. After the term, the disk is kept for "
        "{}.",
        in_words(policy.leases.keep_stopped));
  }
  return fmt::format(
      "A stop keeps the disk and the SSH host key for {}, free of charge. It gives up memory, "
      "/dev/shm, the GPUs, the address and the ports. Starting again needs free GPUs on the same "
      "node, and runs the command again. A start for export needs no GPUs and no credit.",
      in_words(policy.leases.keep_stopped));
}

}  // namespace sublet::control::lifecycle
