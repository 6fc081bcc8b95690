#include "support/fake_node.hpp"

#include <algorithm>

namespace sublet {

using protocol::Goal;
using protocol::Phase;

FakeNode::FakeNode(NodeId id, const std::string& name, int count, Link link)
    : id(std::move(id)),
      link(std::move(link)),
      host{.cuda_version = {12, 8}, .disk_bytes = 1600 * kGiB} {
  for (int index = 0; index < count; ++index) {
    gpus.push_back({.uuid = fmt::format("GPU-{}-{}", name, index),
                    .index = index,
                    .model = "NVIDIA H100 80GB HBM3",
                    .numa_node = index / 4,
                    .cpu_millis = 12'000,
                    .host_memory_bytes = 200 * kGiB,
                    .classes = {protocol::Isolation::dedicated}});
  }
  spool_.emplace(scratch_ / "spool.json", "boot-1");
}

void FakeNode::reboot() {
  spool_->save();
  spool_.emplace(scratch_ / "spool.json", fmt::format("boot-{}", ++boots_));
  uptime = 1s;
  powered = true;
}

void FakeNode::advance(const protocol::WorkloadOrder& order, protocol::Observed& pod) {
  if (order.goal != Goal::running) {
    const Phase end = order.goal == Goal::wiped ? Phase::wiped : Phase::stopped;
    if (pod.phase == end || pod.phase == stuck_at) return;
    pod = {.lease = order.lease, .run = order.run, .phase = end};
    for (const std::string& gpu : order.gpus) {
      if (busy_gpus.contains(gpu)) pod.gpus_in_use.push_back(gpu);
    }
  } else if (pod.run != order.run) {
    pod = {.lease = order.lease,
           .run = order.run,
           .phase = Phase::pulling,
           .host_key = "ssh-ed25519 AAAA"};
  } else if (fails_at && fails_at->first == pod.phase) {
    pod.phase = Phase::failed;
    pod.failure = fails_at->second;
  } else if (pod.phase < Phase::ready && pod.phase != stuck_at) {
    pod.phase = static_cast<Phase>(static_cast<int>(pod.phase) + 1);
  }
}

void FakeNode::sample() {
  for (const protocol::WorkloadOrder& order : desired.workloads) {
    protocol::Observed& pod = pods[order.lease];
    const bool serving = pod.phase == Phase::ready || pod.phase == Phase::impaired;
    const bool has_gpus = std::ranges::all_of(order.gpus, [&](auto& uuid) {
      return std::ranges::count(gpus, uuid, &protocol::GpuFacts::uuid) > 0;
    });
    const bool healthy = serving && network_up && has_gpus;
    spool_->sample(order.lease, pod.run, healthy, uptime);
    if (!serving) continue;
    pod.phase = healthy ? Phase::ready : Phase::impaired;
    pod.failure =
        healthy
            ? std::nullopt
            : std::optional(protocol::Failure{network_up ? "gpu_lost" : "network_down", "broken"});
  }
}

protocol::Report FakeNode::next_report() {
  protocol::Report report{.sent_ms = uptime.count(),
                          .host = host,
                          .gpus = gpus,
                          .busy_gpus = {busy_gpus.begin(), busy_gpus.end()},
                          .readings = readings,
                          .incidents = incidents};
  if (!network_up) report.problems = {"the link is down"};
  for (const auto& [lease, pod] : pods) report.workloads.push_back(pod);
  spool_->fill(report);
  return report;
}

bool FakeNode::sync() {
  if (!powered) return false;
  const auto before = pods;
  sample();
  if (const auto orders =
          reaches_server ? link("GET", "/agent/v1/desired", "") : internal("cut off")) {
    desired = must(json::parse<protocol::Desired>(*orders));
    for (const auto& [lease, pod] : before) {
      if (std::ranges::count(desired.workloads, lease, &protocol::WorkloadOrder::lease) > 0)
        continue;
      pods[lease].phase = Phase::fenced;
      if (pod.phase == Phase::wiped) pods.erase(lease);
    }
  }
  for (const protocol::WorkloadOrder& order : desired.workloads) advance(order, pods[order.lease]);
  sample();
  const protocol::Report report = next_report();
  if (const auto receipt = reaches_server ? link("POST", "/agent/v1/reports", json::print(report))
                                          : internal("cut off")) {
    spool_->acknowledge(report, must(json::parse<protocol::Receipt>(*receipt)));
  }
  return pods != before;
}

}  // namespace sublet
