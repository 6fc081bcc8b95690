#include "simulation/pods.hpp"

namespace sublet::simulation {
namespace {

using protocol::Failure;
using protocol::Phase;
using protocol::WorkloadOrder;

int64_t eighths_of(const WorkloadOrder& order) {
  return order.share ? order.share->eighths : Eighths::kPerGpu;
}

bool may_share_a_gpu(const WorkloadOrder& one, const WorkloadOrder& other) {
  return one.share && other.share && one.share->isolation == other.share->isolation &&
         (one.share->isolation != protocol::Isolation::team || one.org == other.org);
}

bool share_an_address(const protocol::PodAddress& one, const protocol::PodAddress& other) {
  return one.ip == other.ip ||
         std::ranges::any_of(one.ports, [&](const protocol::PortMapping& port) {
           return std::ranges::count(other.ports, port.host_port,
                                     &protocol::PortMapping::host_port) > 0;
         });
}

}  // namespace

std::optional<Failure> Pods::fault_of(const Pod& pod) const {
  if (const auto impairment = host_.faults.impairment_of(pod.order.gpus))
    return impairment->failure;
  if (host_.hardware.has(Injury::Kind::driver))
    return Failure{"driver_fault", "its node's GPU driver is not answering"};
  for (const std::string& gpu : pod.order.gpus) {
    if (!host_.hardware.is_shown(gpu)) return Failure{"gpu_lost", gpu + " is not answering"};
  }
  return std::nullopt;
}

bool Pods::sample() {
  bool has_news = false;
  for (auto& [lease, pod] : pods_) {
    if (!pod.is_up || pod.seen.phase == Phase::fenced) continue;
    const bool is_served = std::ranges::all_of(
        pod.order.gpus, [&](const std::string& gpu) { return host_.hardware.serves(gpu); });
    const std::optional<Failure> fault = fault_of(pod);
    host_.witness.mark(host_.witness.runs[lease][pod.order.run].served, is_served && !fault);
    host_.spool.sample(lease, pod.order.run, !fault, host_.uptime());
    const Phase phase = fault ? Phase::impaired : Phase::ready;
    has_news |= pod.seen.phase != phase || pod.seen.failure != fault;
    pod.seen.phase = phase;
    pod.seen.failure = fault;
  }
  return has_news;
}

void Pods::take_down(Pod& pod) {
  pod.ready_at.reset();
  if (!std::exchange(pod.is_up, false)) return;
  host_.spool.sample(pod.order.lease, pod.order.run, false, host_.uptime());
  host_.witness.mark(host_.witness.runs[pod.order.lease][pod.order.run].served, false);
}

void Pods::lose_power(bool loses_evidence) {
  for (auto& [lease, pod] : pods_) {
    if (pod.is_up && pod.seen.phase != Phase::fenced) {
      pod.seen.phase = Phase::impaired;
      pod.seen.failure = {"pod_down", "its container ended, and is being started again"};
    }
    take_down(pod);
    host_.witness.mark(host_.witness.runs[lease][pod.order.run].kept, false);
    host_.witness.runs[lease][pod.order.run].has_lost_evidence |= loses_evidence;
  }
}

void Pods::check_neighbours(const WorkloadOrder& order) {
  Witness& witness = host_.witness;
  for (const std::string& key : order.pod->authorized_keys) {
    if (!key.starts_with(witness.ssh_keys[*order.org]))
      witness.accuse(Promise::never_visible_to_a_neighbour,
                     "{} opens to another customer's SSH key", order.lease);
  }
  std::map<std::string, int64_t> taken;
  for (const auto& [lease, other] : pods_) {
    if (!other.is_up || lease == order.lease) continue;
    if (other.seen.phase != Phase::fenced &&
        share_an_address(order.pod->address, other.order.pod->address))
      witness.accuse(Promise::never_visible_to_a_neighbour, "{} has an address or a port of {}",
                     order.lease, lease);
    for (const std::string& gpu : other.order.gpus) {
      if (std::ranges::count(order.gpus, gpu) == 0) continue;
      taken[gpu] += eighths_of(other.order);
      if (taken[gpu] + eighths_of(order) > Eighths::kPerGpu) {
        witness.accuse(Promise::never_sold_twice, "{} was given {}, which {} still has",
                       order.lease, gpu, lease);
      } else if (!may_share_a_gpu(order, other.order)) {
        witness.accuse(Promise::never_visible_to_a_neighbour,
                       "{} shares {} with {}, against its isolation class", order.lease, gpu,
                       lease);
      }
    }
  }
  for (const std::string& gpu : order.gpus) {
    if (host_.hardware.has(Injury::Kind::leftover, gpu))
      witness.accuse(Promise::never_resold_dirty,
                     "{} was given {}, on which its last tenant's process still runs", order.lease,
                     gpu);
  }
}

// As with the agent, a share's card is not put under load.
bool Pods::hand_over(Pod& pod) {
  protocol::HandOver receipt{pod.order.lease, pod.order.run, {}, "590.48.01", true};
  for (const std::string& gpu : pod.order.gpus) {
    if (!pod.order.share && host_.hardware.has(Injury::Kind::latent, gpu)) {
      host_.faults.latch(
          {"failed_hand_over", protocol::Component::gpu, gpu, protocol::Remedy::reset_gpu, true,
           "it failed a hand-over check: memory: 3 wrong words"},
          host_.uptime());
      return false;
    }
    const protocol::GpuFacts& card = host_.hardware.cards()[host_.hardware.index_of(gpu)];
    receipt.gpus.push_back(
        {gpu,
         card.serial,
         *card.firmware,
         {{"simulated", protocol::TestResult::passed, "the simulator's card is sound"}}});
  }
  pod.receipt = std::move(receipt);
  return true;
}

void Pods::start(Pod& pod) {
  std::optional<Failure> fault = fault_of(pod);
  if (fault && pod.is_handed_over) return;
  check_neighbours(pod.order);
  if (!fault && !pod.is_handed_over && !hand_over(pod))
    fault = {"gpu_fault", "one of its GPUs failed the memory check; order again"};
  pod.ready_at.reset();
  if (fault) {
    pod.seen.phase = Phase::failed;
    pod.seen.failure = fault;
    return;
  }
  pod.is_up = pod.is_handed_over = pod.has_disk = true;
  pod.seen.phase = Phase::ready;
  pod.seen.failure.reset();
}

void Pods::run(Pod& pod, const WorkloadOrder& order) {
  if (order.run != pod.order.run) {
    take_down(pod);
    if (order.has_disk && !pod.has_disk)
      host_.witness.accuse(Promise::never_lost_or_doubled,
                           "{} is to start with a disk that its node does not have", order.lease);
    pod.order = order;
    pod.is_handed_over = false;
    pod.seen = {.lease = order.lease,
                .run = order.run,
                .phase = Phase::starting,
                .host_key = "ssh-ed25519 simulated"};
  }
  if (pod.seen.phase == Phase::failed) return;
  if (order.pause) {
    take_down(pod);
    if (!pod.is_handed_over) return;
    pod.seen.phase = Phase::impaired;
    pod.seen.failure = order.pause;
  } else if (!pod.is_up && !pod.ready_at) {
    pod.ready_at = host_.agenda.now() + host_.dice.between(8s, 70s);
    host_.wake_at(*pod.ready_at);
  } else if (!pod.is_up && *pod.ready_at <= host_.agenda.now()) {
    start(pod);
  }
}

void Pods::end_run(Pod& pod, const WorkloadOrder& order) {
  const Phase end = order.goal == protocol::Goal::wiped ? Phase::wiped : Phase::stopped;
  if (pod.seen.phase == end && pod.seen.run == order.run) return;
  const bool had_it_alone = pod.is_up && !pod.order.share && !order.gpus.empty();
  take_down(pod);
  pod.has_disk &= end == Phase::stopped;
  if (end == Phase::wiped && had_it_alone) host_.on_wipe(order.gpus.front());
  pod.seen = {.lease = order.lease, .run = order.run, .phase = end};
  for (const std::string& gpu : order.gpus) {
    if (!host_.hardware.is_shown(gpu) || host_.hardware.has(Injury::Kind::leftover, gpu) ||
        host_.hardware.has(Injury::Kind::driver))
      pod.seen.gpus_in_use.push_back(gpu);
  }
}

bool Pods::converge(const std::vector<WorkloadOrder>& orders) {
  bool has_news = false;
  std::erase_if(pods_, [&](const auto& each) {
    return each.second.seen.phase == Phase::wiped &&
           std::ranges::count(orders, each.first, &WorkloadOrder::lease) == 0;
  });
  for (const WorkloadOrder& order : orders) pods_.try_emplace(order.lease);
  for (auto& [lease, pod] : pods_) {
    const protocol::Observed before = pod.seen;
    const auto order = std::ranges::find(orders, lease, &WorkloadOrder::lease);
    if (order == orders.end()) {
      host_.spool.sample(lease, pod.order.run, false, host_.uptime());
      host_.witness.mark(host_.witness.runs[lease][pod.order.run].served, false);
      pod.seen = {.lease = lease,
                  .run = pod.order.run,
                  .phase = Phase::fenced,
                  .gpus_in_use = pod.is_up ? pod.order.gpus : std::vector<std::string>()};
    } else {
      order->goal == protocol::Goal::running ? run(pod, *order) : end_run(pod, *order);
      host_.witness.mark(host_.witness.runs[lease][pod.order.run].kept,
                         pod.seen.phase == Phase::stopped && !order->gpus.empty());
    }
    has_news |= pod.seen != before;
  }
  return has_news;
}

void Pods::fill(protocol::Report& report) const {
  for (const auto& [lease, pod] : pods_) {
    report.workloads.push_back(pod.seen);
    if (pod.receipt) report.hand_overs.push_back(*pod.receipt);
    if (pod.is_up && (!pod.order.share || pod.seen.phase == Phase::fenced))
      report.busy_gpus.insert(report.busy_gpus.end(), pod.order.gpus.begin(), pod.order.gpus.end());
  }
}

void Pods::acknowledge(const protocol::Report& report) {
  for (const protocol::HandOver& sent : report.hand_overs) {
    const auto pod = pods_.find(sent.lease);
    if (pod != pods_.end() && pod->second.receipt && pod->second.receipt->run == sent.run)
      pod->second.receipt.reset();
  }
}

std::optional<LeaseId> Pods::holder_of(const std::optional<std::string>& gpu) const {
  for (const auto& [lease, pod] : pods_) {
    if (pod.is_up && (!gpu || std::ranges::count(pod.order.gpus, *gpu) > 0)) return lease;
  }
  return std::nullopt;
}

}  // namespace sublet::simulation
