#include "support/fake_node.hpp"
#include "planning/kernel_log.hpp"

#include <algorithm>

namespace sublet {

using protocol::Goal;
using protocol::Phase;

FakeNode::FakeNode(NodeId id, const std::string& name, int count, Link link)
    : id(std::move(id)),
      link(std::move(link)),
      host{.cuda_version = {12, 8}, .disk_bytes = 1600 * kGiB} {
  using enum protocol::Feature;
  host.features = {networks, public_addresses, protocol::Feature::volumes, shared_files};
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
  faults.restart(fmt::format("boot-{}", boots_));
  uptime = 1s;
  powered = true;
}

void FakeNode::log_xid(int gpu, int xid, Duration ago) {
  const auto finding = planning::finding_of_event(must(planning::XidTable::with()), xid, "");
  protocol::Fault fault{"xid",
                        protocol::Component::gpu,
                        gpus.at(gpu).uuid,
                        finding.action,
                        finding.action > protocol::Remedy::restart_app,
                        describe(finding),
                        xid};
  for (const protocol::WorkloadOrder& order : desired.workloads) {
    if (!fault.impairs && std::ranges::count(order.gpus, fault.device) > 0)
      fault.lease = order.lease;
  }
  faults.latch(fault, uptime - ago);
}

bool FakeNode::do_tasks() {
  bool any = false;
  for (const protocol::Task& task : desired.tasks) {
    if (results_.contains(task.id) || never_ends.contains(task.kind)) continue;
    any = true;
    protocol::TaskResult& result = results_[task.id] = {task.id, true};
    const Duration began = uptime;
    tasks_done.push_back(task.kind);
    if (on_task) on_task(task);
    if (task.kind == protocol::TaskKind::collect) result.detail = "The kernel's log";
    if (task.kind == protocol::TaskKind::reboot) reboot();
    if (task.kind == protocol::TaskKind::measure)
      result.measured = {.gpu_gb_per_s = 900, .disk_mb_per_s = 1200};
    if (task.kind != protocol::TaskKind::validate && !result.measured) continue;
    for (const std::string& gpu : task.gpus)
      result.tests.push_back(
          {.gpu = gpu,
           .steps = {{"burn", failing_gpus.contains(gpu) ? protocol::TestResult::failed
                                                         : protocol::TestResult::passed}}});
    result.done =
        result.tests.empty() || !std::ranges::all_of(result.tests, &protocol::GpuTest::failure);
    if (result.done && !result.measured) faults.validated(task.device, began);
    if (!result.done) result.detail = "burn: 3 wrong results";
  }
  return any;
}

void FakeNode::advance(const protocol::WorkloadOrder& order, protocol::Observed& pod) {
  if (order.goal != Goal::running) {
    const Phase end = order.goal == Goal::wiped ? Phase::wiped : Phase::stopped;
    if ((pod.phase == end && pod.run == order.run) || pod.phase == stuck_at) return;
    pod = {.lease = order.lease, .run = order.run, .phase = end};
    if (end == Phase::wiped) pod.erasures = {{"Its scratch disk", "Simulated"}};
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
    const auto impairment = faults.impairment_of(order.gpus);
    if (impairment && impairment->exactly_at) spool_->end_at(order.lease, *impairment->exactly_at);
    const bool healthy = serving && network_up && has_gpus && !impairment && !order.pause;
    spool_->sample(order.lease, pod.run, healthy, uptime);
    if (!serving) continue;
    pod.phase = healthy ? Phase::ready : Phase::impaired;
    pod.failure =
        healthy
            ? std::nullopt
            : std::optional(protocol::Failure{network_up ? "gpu_lost" : "network_down", "broken"});
    if (impairment) pod.failure = impairment->failure;
    if (order.pause) pod.failure = order.pause;
  }
}

protocol::Report FakeNode::next_report() {
  protocol::Report report{.sent_ms = uptime.count(),
                          .host = host,
                          .gpus = gpus,
                          .busy_gpus = {busy_gpus.begin(), busy_gpus.end()},
                          .readings = readings,
                          .incidents = incidents,
                          .faults = faults.all(),
                          .volumes = volumes.seen,
                          .egress = egress};
  report.host.boot = fmt::format("boot-{}", boots_);
  for (const protocol::Task& task : desired.tasks) {
    if (results_.contains(task.id)) report.results.push_back(results_.at(task.id));
  }
  for (const protocol::WorkloadOrder& order : desired.workloads) {
    if (!pods.contains(order.lease) || pods.at(order.lease).phase != Phase::ready ||
        receipts_.contains({order.lease, order.run}))
      continue;
    protocol::HandOver& receipt = report.hand_overs.emplace_back(order.lease, order.run);
    for (const std::string& gpu : order.gpus) receipt.gpus.push_back({gpu});
  }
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
  bool has_worked = do_tasks();
  has_worked |= volumes.obey(desired.volumes);
  const protocol::Report report = next_report();
  if (const auto receipt = reaches_server ? link("POST", "/agent/v1/reports", json::print(report))
                                          : internal("cut off")) {
    spool_->acknowledge(report, must(json::parse<protocol::Receipt>(*receipt)));
    faults.acknowledge(report.faults);
    for (const protocol::HandOver& sent : report.hand_overs)
      receipts_.emplace(sent.lease, sent.run);
  }
  return pods != before || has_worked;
}

}  // namespace sublet
