// Says of a metal node what an agent would say of its own, so that leases, billing and repairs need
// know no difference. Its clock is the server's.
#include "base/json.hpp"
#include "base/text.hpp"
#include "base/version.hpp"
#include "control/metal/shift.hpp"

namespace sublet::control::metal {
namespace {

using protocol::Phase;

constexpr const char* kServersClock = "foreman";

int64_t on_the_clock(Time time) { return time.time_since_epoch().count(); }

std::vector<protocol::GpuFacts> gpus_in(const protocol::BmcReading& reading,
                                        const protocol::SeenHardware& seen) {
  std::vector<protocol::GpuFacts> gpus;
  for (const protocol::BmcPart& part : reading.gpus) {
    const std::string own =
        crypto::sha256_hex(reading.serial + part.path + part.serial).substr(0, 32);
    gpus.push_back(
        {.uuid =
             "GPU-" + (part.uuid && text::is_word(*part.uuid, "-") ? text::lower(*part.uuid) : own),
         .index = static_cast<int>(gpus.size()),
         .model = part.model,
         .serial = part.serial,
         .memory_bytes = part.bytes,
         .numa_node = -1,
         .cpu_millis = seen.cpus * 1000 / std::ssize(reading.gpus),
         .host_memory_bytes = seen.memory_bytes / std::ssize(reading.gpus),
         .classes = {protocol::Isolation::dedicated}});
  }
  return gpus;
}

void add_hardware(const Shift& shift, protocol::Report& report) {
  const Enrolled& metal = shift.metal;
  report.host = {.agent_version = std::string(version()),
                 .hostname = shift.node.name,
                 .features = {protocol::Feature::metal}};
  if (!shift.inventory || !metal.course.hardware) return;
  const protocol::SeenHardware& seen = *metal.course.hardware;
  report.gpus = gpus_in(*shift.inventory, seen);
  report.host.simulated = shift.inventory->simulated;
  report.host.cpus = static_cast<int>(seen.cpus);
  report.host.memory_bytes = seen.memory_bytes;
  for (const protocol::SeenDrive& drive : seen.drives) report.host.disk_bytes += drive.bytes;
  const auto plugged = shift.works.policy.metal.switches.find(metal.settings.switch_);
  if (!metal.settings.private_port || plugged == shift.works.policy.metal.switches.end()) return;
  report.host.features.push_back(protocol::Feature::networks);
  report.host.peer_address = plugged->second.tunnel_address;
}

void add_troubles(const Shift& shift, protocol::Report& report) {
  const Course& course = shift.metal.course;
  const auto add = [&](const Trouble& trouble, bool impairs) {
    report.problems.push_back(trouble.detail);
    report.faults.push_back({.code = trouble.code,
                             .component = trouble.component,
                             .action = protocol::Remedy::inspect,
                             .impairs = impairs,
                             .detail = trouble.detail,
                             .boot = kServersClock,
                             .since_ms = on_the_clock(trouble.since)});
  };
  if (course.trouble) add(*course.trouble, false);
  for (const auto& [path, ailment] : course.ailments) add(ailment, true);
  if (shift.metal.use == protocol::MetalUse::host) {
    report.problems.emplace_back("it is being made a host");
  } else if (course.stage < MetalStage::ready ||
             (course.stage == MetalStage::ready && !course.has_begun) ||
             (course.stage > MetalStage::ready && !course.tenure)) {
    report.problems.emplace_back("it is being erased and checked");
  }
}

// Why a server that has been handed over is not billed now.
std::optional<protocol::Failure> impairment_in(const Shift& shift) {
  const Course& course = shift.metal.course;
  if (!course.ailments.empty()) return {{"hardware_fault", course.ailments.begin()->second.detail}};
  const Time last_good_look = course.tenure->vouched_at.value_or(Time());
  if (course.trouble ||
      (course.failures > 0 && shift.now - last_good_look > shift.works.policy.fleet.silent_after))
    return {{"node_fault", "the operator cannot see or control its server at the moment"}};
  if (course.stage == MetalStage::installing)
    return {{"requested", "it is being reinstalled at your request"}};
  if (course.stage == MetalStage::booting) return {{"requested", "it is booting at your request"}};
  return shift.impairment;
}

protocol::Observed observed_in(const Shift& shift) {
  const Course& course = shift.metal.course;
  const Tenure& tenure = *course.tenure;
  protocol::Observed seen{.lease = tenure.lease, .run = tenure.run, .host_key = tenure.host_key};
  if (tenure.is_over) {
    seen.phase = tenure.is_wiped ? Phase::wiped : Phase::impaired;
    // A receipt is not issued in parts, unless it is of a failure.
    if (tenure.is_wiped || course.trouble) seen.erasures = tenure.erasures;
  } else if (course.stage >= MetalStage::stopping) {
    seen.phase = course.stage == MetalStage::stopped ? Phase::stopped : Phase::impaired;
  } else if (tenure.is_up) {
    seen.failure = impairment_in(shift);
    seen.phase = seen.failure ? Phase::impaired : Phase::ready;
  } else if (tenure.failure || course.trouble) {
    seen.phase = Phase::failed;
    seen.failure = tenure.failure.value_or(
        protocol::Failure{"install_failed", "its server could not be set up; order again"});
  } else {
    seen.phase = Phase::starting;
    seen.progress = fmt::format("{} ({} min)", course.progress.value_or("Starting the server"),
                                (shift.now - course.since) / 1min);
  }
  return seen;
}

// Any other lease on the node has had nothing of it.
void add_workloads(const Shift& shift, protocol::Report& report) {
  const std::optional<Tenure>& tenure = shift.metal.course.tenure;
  for (const protocol::WorkloadOrder& order : shift.desired.workloads) {
    if (&order == shift.order()) {
      report.workloads.push_back(observed_in(shift));
      continue;
    }
    protocol::Observed& seen =
        report.workloads.emplace_back(order.lease, order.run, Phase::starting);
    seen.progress = "Waiting for the server to be erased";
    if (order.goal != protocol::Goal::running) {
      seen.phase = order.goal == protocol::Goal::wiped ? Phase::wiped : Phase::stopped;
    } else if (shift.metal.course.trouble || order.has_disk || (tenure && !tenure->is_over)) {
      seen.phase = Phase::failed;
      seen.failure = {"install_failed", "its server is not fit to be handed over; order again"};
    }
  }
}

// There is no driver to load the GPUs with, so a validation rests on what the BMC says.
protocol::TaskResult result_for(const Shift& shift, const protocol::Task& task) {
  const Course& course = shift.metal.course;
  if (task.kind == protocol::TaskKind::collect)
    return {task.id, true,
            json::indent(json::print(course.log)) + json::indent(json::print(shift.inventory))};
  if (task.kind != protocol::TaskKind::validate)
    return {task.id, false, "a metal node has no agent to do it"};
  protocol::TaskResult result{task.id, course.ailments.empty()};
  if (!result.done) result.detail = course.ailments.begin()->second.detail;
  for (const std::string& gpu : task.gpus)
    result.tests.push_back(
        {.gpu = gpu,
         .steps = {{"load", protocol::TestResult::not_tried, "a metal node has no driver"}}});
  return result;
}

}  // namespace

protocol::Report report_of(const Shift& shift, Time now) {
  protocol::Report report{.boot = kServersClock, .sent_ms = on_the_clock(now)};
  add_hardware(shift, report);
  add_troubles(shift, report);
  add_workloads(shift, report);
  for (const protocol::Task& task : shift.desired.tasks)
    report.results.push_back(result_for(shift, task));
  // Time is covered only between two good looks that are close together.
  const std::optional<Tenure>& tenure = shift.metal.course.tenure;
  if (shift.is_vouched_for && tenure->vouched_at && *tenure->vouched_at <= shift.now &&
      shift.now - *tenure->vouched_at <= shift.works.policy.fleet.silent_after)
    report.evidence.push_back({tenure->lease, tenure->run, kServersClock,
                               on_the_clock(*tenure->vouched_at), on_the_clock(shift.now)});
  return report;
}

}  // namespace sublet::control::metal
