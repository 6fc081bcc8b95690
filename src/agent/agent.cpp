#include "agent/agent.hpp"

#include <algorithm>
#include <set>

#include "agent/health/tasks.hpp"
#include "agent/link.hpp"
#include "agent/pods/container.hpp"
#include "agent/pods/pod.hpp"
#include "agent/pods/pre_puller.hpp"
#include "agent/pods/toolbox.hpp"
#include "agent/pods/tunnels.hpp"
#include "agent/shares/patrol.hpp"
#include "base/log.hpp"

namespace sublet::agent {
namespace {

// Logs a failure when it begins and ends, and not at every retry between.
class Trouble {
 public:
  explicit Trouble(std::string_view action) : action_(action) {}

  template <class T>
  bool is_over(const Result<T>& result, const std::stop_token& stop) {
    const std::string code = result ? "" : result.error().code;
    if (code != last_code_ && !stop.stop_requested() && log::succeeded(result, action_)) {
      log::info(fmt::format("can {} again", action_));
    }
    last_code_ = code;
    failures_ = result ? 0 : std::min(failures_ + 1, 6);
    return result.has_value();
  }

  // Grows to about five seconds, and varies, so that a fleet does not return all at once.
  Duration pause() const {
    return Duration((50 << failures_) + SystemRandom().below(25U << failures_));
  }

 private:
  std::string_view action_;
  std::string last_code_;
  int failures_ = 0;
};

class Agent {
 public:
  Agent(const Layout& layout, const Settings& settings, const Identity& identity,
        const Podman& podman, host::Path toolbox, planning::XidTable xids)
      : identity_(identity),
        link_(route_of(settings, identity, {})),
        images_(layout, settings, podman, clock_),
        pre_puller_(layout, images_),
        network_(layout, settings),
        private_networks_(layout, settings.network),
        faults_(layout.data() / "faults.json", host::read_value("/proc/sys/kernel/random/boot_id"),
                settings.health.ignore),
        watch_(layout, settings, network_, gpus_, faults_, gate_),
        shares_(layout, settings),
        volumes_(layout, settings, report_due_),
        disks_(layout, [&] { return connect(settings, identity, 1min); }),
        shop_{layout,  settings, podman, images_,           network_, watch_, gpus_,
              shares_, faults_,  gate_,  private_networks_, volumes_, disks_, std::move(toolbox)},
        spool_(layout.data() / "spool.json", host::read_value("/proc/sys/kernel/random/boot_id")),
        output_(layout, connect(settings, identity, protocol::kReportTimeout)),
        patrol_(layout, settings, gpus_, shares_, gate_, report_due_),
        monitor_(shop_, std::move(xids), [this] { mind_faults(); }),
        tasks_(shop_, monitor_, spool_, report_due_,
               [&] { return connect(settings, identity, 1min); }) {}

  Result<> run(const std::stop_token& stop) {
    TRY(adopt_pods());
    // No time is vouched for until the kernel's log has been read.
    const auto first = watch_.look();
    const std::vector<std::jthread> probes = monitor_.start();
    sample_pods(*first);
    log::info("agent started",
              {{"node", identity_.node}, {"name", identity_.name}, {"pods", pods_.size()}});
    const std::jthread orders([this](const std::stop_token& own) { follow_orders(own); });
    const std::jthread reports([this](const std::stop_token& own) { send_reports(own); });
    const std::jthread output([this](const std::stop_token& own) { send_output(own); });
    const std::jthread eviction([this](const std::stop_token& own) { evict_images(own); });
    const std::jthread renewal([this](const std::stop_token& own) { keep_certified(own); });
    const std::jthread patrol([this](const std::stop_token& own) { patrol_.run(own); });
    while (!stop.stop_requested()) {
      look_due_.wait(stop, spool_.report_every());
      sample_pods(*watch_.look());
    }
    return {};
  }

 private:
  std::map<LeaseId, std::shared_ptr<Pod>> pods() {
    const std::scoped_lock lock(mutex_);
    return pods_;
  }

  std::shared_ptr<Pod> add_pod(PodRecord record, bool is_new) {
    const LeaseId lease = record.lease;
    auto pod = std::make_shared<Pod>(shop_, Outlets{spool_, output_, report_due_},
                                     std::move(record), is_new);
    const std::scoped_lock lock(mutex_);
    return pods_[lease] = std::move(pod);
  }

  Result<> adopt_pods() {
    bool any_running = false;
    for (const host::Path& folder : host::list_folder(shop_.layout.data() / "pods")) {
      // With no record, the folder is from the very start of a pod or the very end.
      if (!host::exists(folder / "pod.json")) {
        TRY(host::remove_tree(folder));
        continue;
      }
      any_running |=
          add_pod(TRY(host::read_json<PodRecord>(folder / "pod.json")), false)->has_container();
    }
    return any_running ? Result<>() : remove_other_toolboxes(shop_.toolbox);
  }

  void mind_faults() {
    const auto node = watch_.latest();
    for (const auto& [lease, pod] : pods()) pod->mind_faults(*node);
    report_due_.signal();
    look_due_.signal();
  }

  void sample_pods(const Condition& node) {
    for (const auto& [lease, pod] : pods()) pod->sample(node);
    spool_.save();
    link_.expect_reports(spool_.report_every());
    report_due_.signal();
  }

  Result<int64_t> free_uid() {
    std::set<int64_t> taken;
    for (const auto& [lease, pod] : pods()) taken.insert(pod->first_uid());
    for (int64_t index = 0; index < kMostPods; ++index) {
      const int64_t uid = shop_.settings.pods.first_uid + index * kIdsPerPod;
      if (!taken.contains(uid)) return uid;
    }
    return internal("the node already has {} pods", kMostPods);
  }

  void obey(const protocol::Desired& desired) {
    pre_puller_.want(desired.pre_pull);
    volumes_.want(desired.volumes);
    auto unordered = pods();
    for (const protocol::WorkloadOrder& order : desired.workloads) {
      if (auto known = unordered.extract(order.lease)) {
        known.mapped()->tell(order);
      } else if (const auto uid = free_uid(); log::succeeded(uid, "take on a pod")) {
        add_pod({.lease = order.lease, .first_uid = *uid}, true)->tell(order);
      }
    }
    for (const auto& [lease, pod] : unordered) {
      if (const auto seen = pod->observed(); seen && seen->phase == protocol::Phase::wiped) {
        const std::scoped_lock lock(mutex_);
        pods_.erase(lease);
      } else {
        pod->tell(std::nullopt);
      }
    }
    tasks_.want(desired.tasks);
  }

  void follow_orders(const std::stop_token& stop) {
    Trouble trouble("get orders from the server");
    Tunnels tunnels(shop_.settings, identity_);
    Duration ordered_at{};
    for (int64_t generation = 0, last_dial = 0; !stop.stop_requested();) {
      // Now and then the whole state is asked for, as a safety net.
      if (monotonic_now() - ordered_at >= std::max<Duration>(19s, 4 * spool_.report_every() - 1s))
        generation = 0;
      const auto news = link_.await_news(generation, last_dial, stop);
      tunnels.forget_closed();
      if (!trouble.is_over(news, stop)) {
        // So it is after any break, since the server may have been restored.
        generation = 0;
        // A node that has been removed has no leases left.
        if (news.error().code == "unknown_node") obey({});
        pause_for(stop, trouble.pause());
        continue;
      }
      last_dial = news->last_dial;
      for (const protocol::Dial& dial : news->dials) tunnels.open(dial, pods()[dial.lease]);
      if (!news->desired) continue;
      generation = news->desired->generation;
      ordered_at = monotonic_now();
      obey(*news->desired);
    }
  }

  void keep_certified(const std::stop_token& stop) {
    Trouble trouble("renew the node's certificate");
    while (!stop.stop_requested()) {
      const auto rest = renew_if_due(shop_.settings, identity_, clock_.now(), stop);
      pause_for(stop, trouble.is_over(rest, stop) ? *rest : trouble.pause());
    }
  }

  // Results and workloads are read first: what follows is then at least as new as any of them.
  protocol::Report compose_report() {
    protocol::Report report{.results = tasks_.results()};
    std::set<std::string> busy;
    for (const auto& [lease, pod] : pods()) {
      const auto seen = pod->observed();
      if (!seen) continue;
      report.workloads.push_back(*seen);
      if (auto receipt = pod->receipt()) report.hand_overs.push_back(*std::move(receipt));
      if (seen->phase == protocol::Phase::fenced)
        busy.insert(seen->gpus_in_use.begin(), seen->gpus_in_use.end());
    }
    const auto node = watch_.latest();
    report.host = node->host;
    report.host.pre_pulled = pre_puller_.fetched();
    report.host.peer_address = shop_.network.peer_address();
    report.host.public_addresses = network_.public_addresses();
    report.problems = node->problems;
    report.volumes = volumes_.seen();
    report.egress = network_.egress();
    for (const Card& card : node->survey.cards) {
      report.gpus.push_back(card.facts);
      const std::string& gpu = card.facts.uuid;
      if (!node->driver_fault) report.readings.push_back(node->occupancy.at(gpu).reading);
      if (node->driver_fault || node->busy.contains(gpu)) busy.insert(gpu);
    }
    report.incidents = patrol_.incidents();
    report.faults = faults_.all();
    report.busy_gpus.assign(busy.begin(), busy.end());
    spool_.fill(report);
    report.sent_ms = monotonic_now().count();
    return report;
  }

  void acknowledge(const protocol::Report& report) {
    patrol_.acknowledge(report.incidents);
    faults_.acknowledge(report.faults);
    tasks_.acknowledge(report.results);
    network_.acknowledge(report.egress);
    for (const protocol::HandOver& sent : report.hand_overs) {
      if (const auto pod = pods()[sent.lease]) pod->acknowledge(sent);
    }
  }

  void send_reports(const std::stop_token& stop) {
    Trouble trouble("report to the server");
    while (!stop.stop_requested()) {
      const protocol::Report report = compose_report();
      const auto receipt = link_.report(report, stop);
      if (!trouble.is_over(receipt, stop)) {
        pause_for(stop, trouble.pause());
        continue;
      }
      const bool new_pace = receipt->report_every != spool_.report_every();
      spool_.acknowledge(report, *receipt);
      if (receipt->accepted) acknowledge(report);
      if (new_pace) look_due_.signal();
      if (receipt->accepted) report_due_.wait(stop, receipt->report_every * 3 / 2);
    }
  }

  void send_output(const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      // A failure here is the link's, which the reports already log.
      for (const auto& [lease, pod] : pods()) (void)output_.send_some(lease, stop);
      pause_for(stop, 250ms);
    }
  }

  void evict_images(const std::stop_token& stop) {
    const Duration every = std::clamp<Duration>(shop_.settings.images.keep_unused, 1s, 1min);
    for (pause_for(stop, every); !stop.stop_requested(); pause_for(stop, every)) {
      log::succeeded(images_.evict(), "evict images");
      log::succeeded(disks_.evict(shop_.settings.images.keep_unused), "evict disk images");
    }
  }

  const Identity& identity_;
  Link link_;
  SystemClock clock_;
  Images images_;
  PrePuller pre_puller_;
  PodNetwork network_;
  PrivateNetworks private_networks_;
  GpuHolders gpus_;
  FaultLog faults_;
  DriverGate gate_;
  Watch watch_;
  Shares shares_;
  Wakeup report_due_;
  Volumes volumes_;
  DiskCache disks_;
  Workshop shop_;
  Spool spool_;
  OutputSender output_;
  Wakeup look_due_;
  Patrol patrol_;
  Monitor monitor_;
  Tasks tasks_;
  std::mutex mutex_;
  std::map<LeaseId, std::shared_ptr<Pod>> pods_;
};

}  // namespace

Result<> run(const Layout& layout, const Settings& settings, const Identity& identity,
             const std::stop_token& stop) {
  const Podman podman = TRY(Podman::open(layout, settings));
  Agent agent(layout, settings, identity, podman, TRY(prepare_toolbox(layout)),
              TRY(xid_table_of(settings.health)));
  return agent.run(stop);
}

Result<> take_down(const Layout& layout, const Settings& settings) {
  const Podman podman = TRY(Podman::open(layout, settings));
  Shares shares(layout, settings);
  Wakeup unheard;
  Volumes volumes(layout, settings, unheard);
  for (const host::Path& folder : host::list_folder(layout.data() / "pods")) {
    const LeaseId lease = TRY(LeaseId::parse(folder.filename().native()));
    shares.wind_down(lease);
    halt_container(layout, lease, 0s);
    TRY(remove_container(layout, podman, lease));
    TRY(shares.release(lease));
    TRY(volumes.detach(lease));
    if (const auto record = host::read_json<PodRecord>(folder / "pod.json"); record && record->vm)
      TRY(return_to_host(Machine(layout.driver_root()), record->vm->passthrough));
  }
  TRY(podman.remove_cgroups());
  // Each link went with its container's namespace.
  TRY(PrivateNetworks(layout, settings.network).remove_all());
  TRY(PodNetwork(layout, settings).remove_table());
  return layout.close();
}

Result<> import_image(const Layout& layout, const Settings& settings, const host::Path& archive,
                      const std::string& name) {
  const Podman podman = TRY(Podman::open(layout, settings));
  if (podman.run({"image", "exists", name})) return {};
  // On standard input, because Podman takes some paths for URLs.
  host::Command command =
      podman.command({"import", "--quiet", R"(--change=CMD ["/bin/sh"])", "-", name});
  command.input = TRY(host::read_file(archive));
  TRY(host::run(command));
  return {};
}

}  // namespace sublet::agent
