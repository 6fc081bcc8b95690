// The lease record and its legal changes of state.
#pragma once

#include "control/identity/organisations.hpp"

#include <algorithm>
#include "protocol/contracts.hpp"
#include "protocol/node_link.hpp"
#include "store/paging.hpp"

namespace sublet::control::leases {

using protocol::LeaseState;

// Who supplies a third party's host, and how each charge is split.
struct Supply {
  ListingId listing;
  NodeId node;
  OrgId org;
  protocol::HostKind host{};
  std::string name;
  Percent take_rate;
  Duration notice{};
  bool is_own = false;  // The buyer is the supplier, or has a person in common with it.
  std::optional<Money>
      cost;  // For a GPU-hour at a source, which invoices for it in place of a split.
};
SUBLET_RECORD(Supply, listing, node, org, host, name, take_rate, notice, is_own, cost)

// Copied from the offer when the lease is ordered.
struct Terms {
  std::string offer;
  protocol::Product product{};
  protocol::Isolation isolation{};
  std::string gpu_model;
  Money price_per_gpu_hour;
  bool by_the_minute = false;
  bool lends_idle_time = false;
  std::optional<Percent>
      discount;  // Already taken off `price_per_gpu_hour`, but off nothing below.
  std::optional<Money> list_price;
  std::vector<protocol::MeterPrice> meters;
  std::optional<protocol::Fee> setup_fee;
  std::optional<Percent> early_end;
  std::optional<protocol::AccountUse> use;
  bool interruptible = false;
  std::optional<protocol::ServiceLevel> service_level;
  bool one_tenant_per_host = false;
  std::optional<Supply> supply;
  bool is_bid = false;       // Its price is what the buyer offered, and may displace lower ones.
  bool is_partners = false;  // It gives way to any order of the operator's own customers.
  std::optional<ListingId> resold;

  Money discounted(Money list) const { return discount.value_or(Percent()).rest().of(list); }
};
SUBLET_RECORD(Terms, offer, product, isolation, gpu_model, price_per_gpu_hour, by_the_minute,
              lends_idle_time, discount, list_price, meters, setup_fee, early_end, use,
              interruptible, service_level, one_tenant_per_host, supply, is_bid, is_partners,
              resold)

// The fixed terms that were bought for a lease.
struct Rental {
  bool is_running() const { return started && !ended; }
  Time ends_at() const { return periods.back().to; }

  std::vector<protocol::RentalPeriod> periods;
  bool started = false;  // Until hand-over, the last period has its length but not its place.
  bool ended = false;
  bool auto_renew = false;
  bool standby = false;  // It is stopped, and is paying for the GPUs that are kept for it.
  bool renewal_refused = false;
  int anchor_day = 1;  // Of the month. A monthly term comes back to it after a short month.
  Time next_at;        // Of a reminder, a renewal or the end.
  std::optional<Time> impaired_at;           // The latest time that the lease became impaired.
  bool booked = false;                       // The last period had its place before hand-over.
  std::optional<Time> free_to_cancel_until;  // Of a reservation.
};
SUBLET_RECORD(Rental, periods, started, ended, auto_renew, standby, renewal_refused, anchor_day,
              next_at, impaired_at, booked, free_to_cancel_until)

// A run with no GPUs, for copying data out.
struct Export {
  Time until;
  std::optional<Time> kept_until;  // The deadline that the lease goes back to.
};
SUBLET_RECORD(Export, until, kept_until)

// What the customer asked to run, without the secret parts.
struct PodSpec {
  std::string image;
  std::optional<std::vector<std::string>> entrypoint;
  std::vector<std::string> command;
  protocol::Environment env;
  std::vector<std::string> secret_names;
  std::vector<int> ports;
  std::optional<Version> min_cuda;
  protocol::OnExit on_exit{};
  std::vector<int> http_ports;
  std::optional<protocol::MachineSpec> machine;  // For a VM or a server.
  protocol::Labels labels;
  bool without_saved_keys = false;
};
SUBLET_RECORD(PodSpec, image, entrypoint, command, env, secret_names, ports, min_cuda, on_exit,
              http_ports, machine, labels, without_saved_keys)

struct Hardware {
  std::string gpu_model;
  bool simulated = false;
  protocol::Resources resources;
  std::optional<protocol::Share> share;
  std::optional<protocol::Topology> topology;
};
SUBLET_RECORD(Hardware, gpu_model, simulated, resources, share, topology)

// What placement must find, kept because it may have to look again.
struct Needs {
  int64_t nodes = 1;
  protocol::Closeness within{};
  std::optional<std::string> region;
  std::optional<int64_t> disk_bytes;
  std::vector<protocol::Feature> features;
  // Until its volumes are bound to its node: where they are, and the size of those that are not
  // there.
  std::optional<NodeId> node;
  std::optional<int64_t> volume_bytes;
};
SUBLET_RECORD(Needs, nodes, within, region, disk_bytes, features, node, volume_bytes)

// It has pins, and takes their GPUs once they are clean and this time has come.
struct Booking {
  Time starts_at;
  std::optional<std::string> risk;
};
SUBLET_RECORD(Booking, starts_at, risk)

// What is to be done about its faults, and what has been.
struct Care {
  protocol::OnFault on_fault{};
  bool is_moving = false;     // To other GPUs, until it is handed over on them.
  bool needs_a_disk = false;  // It has run before, but never on this node.
  std::optional<protocol::ProgramFault> program_fault;
  std::vector<Time> requests;                  // The last day's, for a reset or a replacement.
  std::optional<Time> replacement_offered_at;  // While its supplier's node is away.
};
SUBLET_RECORD(Care, on_fault, is_moving, needs_a_disk, program_fault, requests,
              replacement_offered_at)

// What leases add to their organisation's totals. The GPUs and the price are of those with no term.
struct Counted {
  bool operator==(const Counted&) const = default;

  int64_t leases = 0;
  int64_t eighths = 0;
  Money hourly;
};
SUBLET_RECORD(Counted, leases, eighths, hourly)

struct Lease {
  static constexpr std::string_view kTable = "leases";
  // What the node says of the current run, if it has spoken of it.
  const protocol::Observed* seen() const {
    return observed && observed->run == run ? &*observed : nullptr;
  }
  bool is_seen(protocol::Phase phase) const { return seen() != nullptr && seen()->phase == phase; }
  bool is_metal() const { return terms.product == protocol::Product::metal; }
  bool is_at_a_source() const {
    return terms.supply && terms.supply->host == protocol::HostKind::source;
  }
  bool is_self_rented() const { return terms.supply && terms.supply->is_own; }
  // "pod", "VM" or "server".
  std::string_view noun() const { return is_metal() ? "server" : pod.machine ? "VM" : "pod"; }
  bool is_up() const { return state < LeaseState::stopped; }
  bool is_in_term() const {
    return rental && rental->is_running() && state < LeaseState::releasing;
  }
  // Whether it counts against quotas and credit.
  bool wants_gpus() const { return is_up() ? !exporting : is_in_term() && address; }
  // It is stopped through no choice of its owner's: by a suspension, or by a start that the node
  // failed.
  bool is_shut_out() const {
    return state == LeaseState::stopped && (!address || (failure && !failure_is_of_its_image()));
  }
  bool failure_is_of_its_image() const;
  // The id by which its owner knows it, whichever member this is.
  const LeaseId& whole() const { return leader ? *leader : id; }
  // Another member has a fault, so this one is not billed either.
  bool waits_for_a_member() const { return failure && failure->code == "member_down"; }
  // When it will want its GPUs no more, if that is known.
  std::optional<Time> planned_end(Time now) const;
  Eighths eighths_of_each_gpu() const { return std::min(eighths, Eighths::gpus(1)); }
  bool has_block_volumes() const {
    return std::ranges::count(fittings.volumes, protocol::VolumeClass::block,
                              &protocol::Mount::class_) > 0;
  }
  bool was_policed_this_run() const { return incident && incident->run == run; }

  LeaseId id;
  OrgId org;
  ProjectId project;
  std::string name;
  LeaseState state = LeaseState::queued;
  int64_t revision = 0;
  Terms terms;
  Eighths eighths;
  PodSpec pod;
  std::optional<std::string> sealed;  // The secrets, until the lease is released.
  std::optional<NodeId> node;         // Empty until it is placed.
  Hardware hardware;
  std::optional<protocol::PodAddress> address;
  int64_t run = 0;
  std::optional<protocol::Goal> goal;  // What the node is told; empty until it is told anything.
  std::optional<protocol::Observed> observed;
  std::optional<protocol::Failure> failure;
  bool was_active = false;
  std::optional<Time> deadline;  // Of the current state.
  std::optional<Time> due_at;    // When the reconciler next looks at it.
  Time created_at;
  std::optional<Time> ended_at;
  std::optional<protocol::Incident> incident;  // The latest.
  std::optional<Rental> rental;
  std::optional<Export> exporting;
  std::optional<LeaseId> leader;  // Set on each member of a multi-node lease, rank 0 included.
  int64_t rank = 0;
  Needs needs;
  std::optional<Booking> booking;
  std::optional<protocol::Interruption> interruption;
  std::optional<Counted> counted;  // As it was last saved.
  Care care;
  protocol::Fittings fittings;
};
SUBLET_RECORD(Lease, id, org, project, name, state, revision, terms, eighths, pod, sealed, node,
              hardware, address, run, goal, observed, failure, was_active, deadline, due_at,
              created_at, ended_at, incident, rental, exporting, leader, rank, needs, booking,
              interruption, counted, care, fittings)

constexpr std::string_view kReconcileTopic = "reconcile";
std::string topic_of(const LeaseId& id);

Result<std::optional<Lease>> find(Tx& tx, const LeaseId& id);
// By id, or else the newest with that name. Another tenant's lease is not found.
Result<Lease> visible_to(Tx& tx, const identity::Tenant& tenant, std::string_view reference);
// Locks the lease's organisation and all its members' nodes, and reads it afresh. Hold this before
// any change.
Result<Lease> lock(Tx& tx, const Lease& lease);
Result<std::vector<Lease>> live_of(Tx& tx, const OrgId& org);
Result<std::vector<Lease>> live_on(Tx& tx, const NodeId& node);
Result<std::vector<Lease>> due(Tx& tx, int most);
// With no tenant, everybody's.
Result<store::PageOf<Lease>> list(Tx& tx, const std::optional<identity::Tenant>& tenant,
                                  const protocol::LeaseListQuery& query,
                                  const store::PageRequest& page);

Result<> create(Tx& tx, Lease& lease);
// Saves a change, and has the reconciler look at it at once.
Result<> save(Tx& tx, Lease& lease);
// Leaves the lease alone until `when`, or until it next changes.
Result<> rest_until(Tx& tx, const LeaseId& id, std::optional<Time> when);

// Has the reconciler look at it no later than that.
Result<> look_by(Tx& tx, const LeaseId& id, Time when);
// Has it look now at the node's leases, by their leaders. Needs the node's lock.
Result<> wake_all_on(Tx& tx, const NodeId& node);

bool may_move(LeaseState from, LeaseState to);
// Saves the lease in a new state, with a line on its timeline.
Result<> move(Tx& tx, Lease& lease, LeaseState to, std::string_view message,
              std::optional<Duration> time_allowed = std::nullopt);

}  // namespace sublet::control::leases
