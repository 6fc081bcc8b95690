#include "control/lifecycle/lease_view.hpp"

#include "control/fleet/nodes.hpp"
#include "control/leases/claims.hpp"
#include "control/leases/members.hpp"
#include "control/leases/pricing.hpp"
#include "control/leases/queue.hpp"
#include "control/lifecycle/endings.hpp"
#include "control/lifecycle/rentals.hpp"
#include "control/lifecycle/resales.hpp"
#include "control/metering/egress.hpp"
#include "control/metering/meters.hpp"
#include "control/networks/links.hpp"

namespace sublet::control::lifecycle {
namespace {

void add_access(protocol::Lease& view, const leases::Lease& lease, std::string host) {
  const std::string user = lease.pod.machine ? lease.pod.machine->user : "root";
  protocol::PodAddress address =
      lease.is_metal() ? protocol::PodAddress{.ip = IpRange::parse(host).value_or(IpRange()),
                                              .ports = {{protocol::kSshPort, protocol::kSshPort}}}
                       : *lease.address;
  if (lease.is_at_a_source()) {
    host = lease.seen()->remote_host.value_or("");
    address.ports = lease.seen()->remote_ports;
  } else {
    view.private_ip = address.ip;
  }
  for (const auto& [port, host_port] : address.ports) {
    if (port != protocol::kSshPort) {
      view.ports.push_back({port, host, host_port});
      continue;
    }
    // The alias keeps ssh from mistaking the pod for one that had this port before.
    view.ssh = {host, host_port, user, lease.seen()->host_key,
                fmt::format("ssh -p {} -o HostKeyAlias={} {}@{}", host_port, lease.id, user, host)};
  }
}

Result<protocol::Rental> rental_of(Tx& tx, const Policy& policy, const leases::Lease& lease) {
  const leases::Rental& rental = *lease.rental;
  protocol::Rental view{
      .periods = rental.periods,
      .ends_at = rental.started || rental.booked ? std::optional(rental.ends_at()) : std::nullopt,
      .ended = rental.ended,
      .auto_renew = rental.auto_renew,
      .held = leases::committed(lease, tx.now()),
      .early_end_fee = leases::early_end_fee(lease, tx.now(), policy.billing.currency_decimals)};
  for (const protocol::RentalPeriod& each : TRY(terms_on_sale(tx, lease)))
    view.extensions.push_back({each.term, each.price_per_gpu_hour});
  return view;
}

Result<protocol::Lease> member_view(Tx& tx, const Policy& policy, const leases::Lease& lease) {
  protocol::Lease view{
      .id = lease.id,
      .name = lease.name,
      .org = lease.org,
      .organisation = TRY(identity::organisation(tx, lease.org.text())).name,
      .project = lease.project,
      .state = lease.state,
      .revision = lease.revision,
      .offer = lease.terms.offer,
      .product = lease.terms.product,
      .isolation = lease.terms.isolation,
      .price_per_gpu_hour = leases::period_at(lease, tx.now()).price_per_gpu_hour,
      .currency = policy.billing.currency,
      .gpu_count = lease.eighths,
      .gpu_model = lease.node ? lease.hardware.gpu_model : lease.terms.gpu_model,
      .node = lease.node,
      .simulated = lease.hardware.simulated,
      .resources = lease.hardware.resources,
      .image = lease.pod.image,
      .command = lease.pod.command,
      .env = lease.pod.env,
      .secret_names = lease.pod.secret_names,
      .on_exit = lease.pod.on_exit,
      .http_ports = lease.pod.http_ports,
      .failure = lease.failure,
      .billed_seconds = TRY(metering::billed_seconds(tx, lease.id)),
      .stop_keeps = what_a_stop_keeps(policy, lease),
      .created_at = lease.created_at,
      .ended_at = lease.ended_at,
      .billed_by =
          lease.terms.by_the_minute ? protocol::BillingUnit::minute : protocol::BillingUnit::second,
      .share = lease.hardware.share,
      .price_per_hour = leases::price_per_hour(lease, tx.now()),
      .meters = lease.terms.meters,
      .exporting = lease.exporting.has_value(),
      .term = leases::period_at(lease, tx.now()).term,
      .nodes = lease.needs.nodes,
      .rank = lease.rank,
      .member_of = lease.rank > 0 ? lease.leader : std::nullopt,
      .topology = lease.hardware.topology,
      .interruption = lease.interruption,
      .care = {lease.care.on_fault, lease.terms.service_level, lease.care.program_fault},
      .fittings = lease.fittings,
      .bandwidth = networks::bandwidth_of(policy, lease),
      .egress_bytes = lease.was_active ? TRY(metering::egress_of(tx, lease.id)) : 0,
      .machine = lease.pod.machine,
      .labels = lease.pod.labels};
  if (lease.booking)
    view.booking = {lease.booking->starts_at, lease.booking->risk,
                    lease.rental ? lease.rental->free_to_cancel_until : std::nullopt};
  for (protocol::MeterPrice& meter : view.meters) meter.price = lease.terms.discounted(meter.price);
  if (const auto& supply = lease.terms.supply)
    view.third_party = {supply->host, supply->name, supply->notice,
                        lease.state == protocol::LeaseState::impaired
                            ? lease.care.replacement_offered_at
                            : std::nullopt};
  if (lease.rental) view.relisting = TRY(relisting_of(tx, lease.id));
  if (lease.rental) view.rental = TRY(rental_of(tx, policy, lease));
  if (lease.was_policed_this_run()) view.incident = lease.incident;
  for (std::string& uuid : TRY(leases::gpus_of(tx, lease.id))) {
    view.gpus.push_back({std::move(uuid), lease.eighths_of_each_gpu().count});
  }
  if (const protocol::Observed* seen = lease.seen()) {
    view.exit_status = seen->exit_status;
    if (lease.state == protocol::LeaseState::provisioning ||
        (lease.leader && lease.state == protocol::LeaseState::verifying))
      view.progress = seen->progress;
  }
  if (lease.state == protocol::LeaseState::stopped) view.kept_until = lease.deadline;
  if (is_delivered(lease.state)) {
    add_access(view, lease, fleet::ssh_address(TRY(fleet::node(tx, lease.node->text())), policy));
  }
  return view;
}

// The leader's view becomes the whole lease's.
void add_member(protocol::Lease& whole, const protocol::Lease& member) {
  whole.members.push_back({member.id, member.name, member.rank, member.state, member.node,
                           member.gpus, member.private_ip, member.ssh, member.topology,
                           member.progress, member.failure});
  if (member.rank == 0) return;
  whole.gpus.insert(whole.gpus.end(), member.gpus.begin(), member.gpus.end());
  whole.price_per_hour += member.price_per_hour;
  whole.egress_bytes += member.egress_bytes;
  whole.simulated |= member.simulated;
  if (!whole.care.program_fault) whole.care.program_fault = member.care.program_fault;
  if (whole.rental) {
    whole.rental->held += member.rental->held;
    whole.rental->early_end_fee += member.rental->early_end_fee;
  }
  // It has started, and it has ended, when the last of them has.
  if (!member.exporting && !whole.exporting && !is_delivered(member.state))
    whole.state = std::min(whole.state, member.state);
  if (!whole.progress && member.progress)
    whole.progress = fmt::format("{}: {}", member.name, *member.progress);
  whole.revision += member.revision;
}

}  // namespace

Result<protocol::Lease> view_of(Tx& tx, const Policy& policy, const leases::Lease& lease) {
  protocol::Lease view = TRY(member_view(tx, policy, lease));
  if (lease.state == protocol::LeaseState::queued)
    view.queue = {TRY(leases::place_in_queue(tx, lease)), *lease.deadline};
  if (!lease.leader || lease.rank > 0) return view;
  for (const leases::Lease& member : TRY(leases::members_of(tx, lease)))
    add_member(view, TRY(member_view(tx, policy, member)));
  return view;
}

}  // namespace sublet::control::lifecycle
