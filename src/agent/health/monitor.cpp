#include "agent/health/monitor.hpp"

#include "agent/health/host_parts.hpp"
#include "base/text.hpp"
#include "base/wakeup.hpp"
#include "host/cgroups.hpp"

namespace sublet::agent {
namespace {

using protocol::Component;
using protocol::Remedy;

constexpr size_t kMostRecentLines = 300;

bool is_of_hardware(std::string_view line) {
  return std::ranges::any_of(
      std::array{"NVRM", "nvidia", "pcieport", "mlx5", "nvme", "Hardware Error"},
      [&](const char* word) { return line.contains(word); });
}

FaultLog::Condition service_fault(const char* code, std::string name, std::string detail,
                                  Duration patience = {}) {
  return {{code, Component::service, std::move(name), Remedy::inspect, false, std::move(detail)},
          patience};
}

}  // namespace

// On a shared card, only the process says whose program it was.
std::optional<LeaseId> Monitor::author_of(const std::string& gpu, std::optional<int> pid) const {
  std::vector<Holder> holders = shop_.gpus.all();
  std::erase_if(holders, [&](const Holder& holder) { return !holder.has(gpu); });
  if (holders.size() == 1) return holders.front().lease;
  const auto node = shop_.watch.latest();
  const Card* card = node->survey.find(gpu);
  if (!pid || card == nullptr) return std::nullopt;
  GpuProcess process{.cgroup = host::cgroup_of(*pid)};
  for (const GpuProcess& seen : card->activity.processes) {
    if (seen.pid == *pid && process.cgroup.empty()) process = seen;
  }
  const auto owner =
      std::ranges::find_if(holders, [&](const Holder& holder) { return holder.owns(process); });
  return owner == holders.end() ? std::nullopt : std::optional(owner->lease);
}

bool Monitor::take(const planning::LogFinding& finding, Duration at, int64_t count) {
  if (finding.action == Remedy::none) return false;
  protocol::Fault fault{"sxid",
                        Component::nvswitch,
                        finding.pci,
                        finding.action,
                        finding.action > Remedy::restart_app,
                        describe(finding),
                        finding.xid ? finding.xid : finding.sxid};
  fault.count = count;
  if (finding.xid) {
    const auto node = shop_.watch.latest();
    const auto slot = node->slots.find(finding.pci);
    // A card that the agent has never seen has never been on sale.
    if (slot == node->slots.end()) return false;
    fault.code = "xid";
    fault.component = Component::gpu;
    fault.device = slot->second;
  }
  if (fault.action == Remedy::restart_app) {
    fault.lease = author_of(fault.device, finding.pid);
    if (fault.lease) shop_.faults.latch(fault, at);
    // A program can cause one after another, so its own wait for the next report.
    return false;
  }
  if (!shop_.faults.latch(fault, at)) return false;
  log::warning("a fault", {{"device", fault.device}, {"fault", fault.detail}});
  return true;
}

bool Monitor::read_kernel_log(planning::KernelLog& reader) {
  const std::vector<KernelTail::Record> records = tail_->next();
  bool has_news = false, has_findings = false;
  for (const auto& [line, at] : records) {
    if (const auto finding = reader.read(line)) {
      has_findings = true;
      has_news |= take(*finding, at, 1);
    }
    if (!is_of_hardware(line)) continue;
    const std::scoped_lock lock(mutex_);
    recent_.push_back(text::printable(line, 300));
    if (recent_.size() > kMostRecentLines) recent_.pop_front();
  }
  if (has_news) on_news_();
  if (has_findings) tail_->remember();
  return !records.empty();
}

// It ends when a reset needs the driver, and when the cards change, so that it is started afresh.
Result<> Monitor::read_events(const std::stop_token& stop) {
  const DriverGate::Pass pass = shop_.gate.enter();
  const auto cards = [&] {
    const auto node = shop_.watch.latest();
    return std::pair(node->survey.cards.size(), node->survey.driver_version);
  };
  const auto watched = cards();
  return follow_xids(
      shop_.layout.driver_root(), shop_.settings.gpus.timeout,
      [&] { return !stop.stop_requested() && !shop_.gate.is_closing() && cards() == watched; },
      [&](std::string_view gpu, int xid) {
        const auto node = shop_.watch.latest();
        for (const auto& [pci, uuid] : node->slots) {
          if (gpu != uuid) continue;
          const auto finding = planning::finding_of_event(table_, xid, pci);
          // The kernel's log has the same Xid with its process, and is what counts them.
          if ((!tail_ || finding.action > Remedy::restart_app) &&
              take(finding, monotonic_now(), tail_ ? 0 : 1))
            on_news_();
        }
      });
}

// The survey says what is wrong with a driver that gives no events.
void Monitor::follow_events(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    if (shop_.watch.latest()->survey.rocm_version || !read_events(stop))
      pause_for(stop, shop_.settings.health.every);
  }
}

void Monitor::probe_host(const std::stop_token& stop) {
  const Duration timeout = shop_.settings.gpus.timeout;
  Bests bests(shop_.layout.data() / "best-parts.json");
  for (; !stop.stop_requested(); pause_for(stop, shop_.settings.health.every)) {
    const Duration began = monotonic_now();
    const auto outcome =
        host::execute(driver_command("host-probe", shop_.watch.machine().root()), timeout, stop);
    if (stop.stop_requested()) return;
    const auto parts = json::parse<std::vector<HostPart>>(outcome ? outcome->output : "");
    std::vector<FaultLog::Condition> own;
    if (!parts)
      own.push_back(service_fault(
          "probe_hung", "host-probe",
          "the probe of its NICs and drives did not answer within " + format_duration(timeout)));
    const bool has_news = shop_.faults.set_conditions("host-probe", own, began);
    if ((parts &&
         shop_.faults.set_conditions(
             "host", conditions_of(*parts, bests, shop_.settings.health.patience), began)) ||
        has_news)
      on_news_();
  }
}

void Monitor::probe_services(const std::stop_token& stop) {
  const HealthSettings& settings = shop_.settings.health;
  // Podman takes its locks to answer, and a pull can hold those for a while.
  constexpr Duration kPodmanTime = 2min, kPodmanEvery = 1min;
  for (Duration podman_due = monotonic_now() + settings.every; !stop.stop_requested();
       pause_for(stop, settings.every)) {
    const Duration began = monotonic_now();
    std::vector<FaultLog::Condition> units, podman;
    const host::Path systemctl = shop_.watch.machine().program("systemctl").value_or("systemctl");
    for (const std::string& unit : settings.services) {
      const auto outcome = host::execute({.arguments = {systemctl, "is-active", "--quiet", unit}},
                                         shop_.settings.gpus.timeout, stop);
      if (!outcome || outcome->status != 0)
        units.push_back(
            service_fault("service_down", unit, unit + " is not running", settings.patience));
    }
    const bool asks_podman = began >= podman_due;
    if (asks_podman) {
      const auto outcome =
          host::execute(shop_.podman.command({"images", "--quiet"}), kPodmanTime, stop);
      if (!outcome || outcome->status != 0)
        podman.push_back(
            service_fault("service_down", "podman",
                          "Podman does not work: " +
                              text::printable(outcome ? outcome->errors : outcome.error().detail),
                          settings.patience));
      podman_due = began + (podman.empty() ? kPodmanEvery : 0s);
    }
    if (stop.stop_requested()) return;
    const bool has_news = shop_.faults.set_conditions("units", units, began);
    if ((asks_podman && shop_.faults.set_conditions("podman", podman, began)) || has_news)
      on_news_();
  }
}

std::vector<std::jthread> Monitor::start() {
  std::vector<std::jthread> threads;
  auto tail = KernelTail::open(shop_.watch.machine().root() / "dev/kmsg",
                               shop_.layout.data() / "kernel-log.json",
                               host::read_value("/proc/sys/kernel/random/boot_id"));
  if (log::succeeded(tail, "follow the kernel's log, so Xids come only from NVML")) {
    tail_.emplace(*std::move(tail));
    planning::KernelLog reader(table_);
    for (int batch = 0; batch < 1000 && read_kernel_log(reader); ++batch) {
    }
    threads.emplace_back([this, reader](const std::stop_token& stop) mutable {
      while (!stop.stop_requested()) read_kernel_log(reader);
    });
  }
  for (auto follow : {&Monitor::follow_events, &Monitor::probe_host, &Monitor::probe_services})
    threads.emplace_back([this, follow](const std::stop_token& stop) { (this->*follow)(stop); });
  return threads;
}

std::string Monitor::recent_lines() const {
  const std::scoped_lock lock(mutex_);
  return text::join(std::vector(recent_.begin(), recent_.end()), "\n");
}

}  // namespace sublet::agent
