#include "agent/pods/pod.hpp"

#include <algorithm>
#include <csignal>

#include <sys/socket.h>
#include "agent/networks/fabric.hpp"
#include "agent/pods/container.hpp"
#include "agent/pods/erasures.hpp"
#include "agent/pods/launch.hpp"
#include "agent/pods/pod_files.hpp"
#include "agent/vms/vm.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "host/cgroups.hpp"
#include "host/namespaces.hpp"
#include "protocol/pod_contract.hpp"

namespace sublet::agent {
namespace {

using protocol::Failure;
using protocol::Goal;
using protocol::Observed;
using protocol::Phase;
using protocol::WorkloadOrder;

constexpr Duration kLongestGrace = 10s;
constexpr Duration kSteadyTime = 10min;
// The driver frees a process's memory a little after the process is gone.
constexpr int kEmptyChecks = 6;

// The node's own troubles are for its operator's log, not for the tenant.
Failure failure_for_tenant(const Error& error) {
  if (error.kind != ErrorKind::internal) return {error.code, error.detail};
  return {"node_fault",
          "the node failed to start it; order again, and tell the operator if it goes on"};
}

Failure container_down() { return {"pod_down", "its container ended, and is being started again"}; }

}  // namespace

Pod::Pod(const Workshop& shop, Outlets outlets, PodRecord record, bool is_new)
    : shop_(shop),
      outlets_(outlets),
      first_uid_(record.first_uid),
      record_(std::move(record)),
      may_have_container_(!is_new) {
  if (record_.image) shop_.images.hold(record_.lease, record_.image->Id);
  auto init = find_container(shop_.layout, record_.lease);
  if (init && record_.address) {
    shop_.network.adopt(record_.lease, record_.attachment());
    const Holder holder = record_.holder(host::cgroup_of(init->pid()));
    shop_.gpus.take(holder);
    if (holder.share) log::succeeded(shop_.shares.adopt(holder), "take over a share");
  }
  if (init && record_.handed_over) serve(*std::move(init), kLongAgo);
  thread_ = std::jthread([this](const std::stop_token& stop) { work(stop); });
}

void Pod::tell(std::optional<WorkloadOrder> order) {
  const std::scoped_lock lock(mutex_);
  told_ = true;
  order_ = std::move(order);
  wakeup_.signal();
}

std::optional<Observed> Pod::observed() const {
  const std::scoped_lock lock(mutex_);
  return observed_;
}

bool Pod::has_container() const {
  const std::scoped_lock lock(mutex_);
  return service_ != nullptr;
}

host::Descriptor Pod::socket_inside(int family) const {
  const std::scoped_lock lock(mutex_);
  if (!service_ || service_->fenced) return {};
  const auto inside =
      host::NetworkScope::enter(fmt::format("/proc/{}/ns/net", service_->init.pid()));
  // Checked afterwards, since the id of a process that has ended may be another's.
  if (!inside || !service_->init.is_running()) return {};
  return host::Descriptor(socket(family, SOCK_STREAM | SOCK_CLOEXEC, 0));
}

std::optional<IpRange> Pod::guest_address() const {
  const std::scoped_lock lock(mutex_);
  if (!service_ || service_->fenced || !service_->record.vm) return std::nullopt;
  return service_->record.address->ip;
}

std::optional<protocol::HandOver> Pod::receipt() const {
  const std::scoped_lock lock(mutex_);
  return receipt_;
}

void Pod::acknowledge(const protocol::HandOver& sent) {
  const std::scoped_lock lock(mutex_);
  if (receipt_ && receipt_->run == sent.run) receipt_.reset();
}

void Pod::mind_faults(const Condition& node) {
  std::unique_lock lock(mutex_);
  if (!service_ || !shop_.faults.impairment_of(service_->record.gpus)) return;
  lock.unlock();
  sample(node);
}

bool Pod::is_connected(const PodRecord& record) const {
  return shop_.network.is_connected(record.lease) &&
         shop_.private_networks.is_connected(record.attachment());
}

void Pod::sample(const Condition& node) {
  const std::scoped_lock lock(mutex_);
  if (!service_ || service_->fenced) return;
  const PodRecord& record = service_->record;
  // Only what the tenant cannot tamper with decides whether time is billed.
  std::optional<Failure> fault = node.fault_for(record.gpus);
  if (const auto impairment = shop_.faults.impairment_of(record.gpus)) {
    if (impairment->exactly_at) outlets_.spool.end_at(record.lease, *impairment->exactly_at);
    fault = impairment->failure;
  } else if (!fault && !service_->init.is_running()) {
    fault = container_down();
  } else if (!fault && !is_connected(record)) {
    fault = {"network_down", "its link is down"};
  }
  outlets_.spool.sample(record.lease, record.run, !fault, node.at, node.took);
  Observed seen{.lease = record.lease,
                .run = record.run,
                .phase = fault ? Phase::impaired : Phase::ready,
                .failure = fault,
                .host_key = record.host_key,
                .exit_status = service_->exit_status};
  if (std::exchange(observed_, seen) != seen) outlets_.report.signal();
}

void Pod::work(const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    std::unique_lock lock(mutex_);
    const bool told = told_;
    const std::optional<WorkloadOrder> order = order_;
    lock.unlock();
    const Result<> done = !told                           ? Result<>()
                          : order && !is_ahead_of(*order) ? converge(*order, stop)
                                                          : fence();
    if (!done && done.error().code == "superseded") continue;
    if (!done)
      log::error("a pod could not be moved on",
                 {{"lease", record_.lease}, {"error", done.error().detail}});
    failures_ = done ? 0 : std::min(failures_ + 1, 6);
    wakeup_.wait(stop, 1s * (1 << failures_));
  }
}

// The server has been restored from before this run. The operator's order to wipe names no run.
bool Pod::is_ahead_of(const WorkloadOrder& order) const {
  const auto last = observed();
  return order.run != 0 && order.run < record_.run && !(last && last->phase == Phase::wiped);
}

Result<> Pod::converge(const WorkloadOrder& order, const std::stop_token& stop) {
  if (order.goal != Goal::running) return end_run(order, stop);
  if (order.run != record_.run) TRY(begin_run(order, stop));
  if (order.has_disk && !record_.image && !record_.vm)
    record_.failure = {"disk_lost", "its node no longer has its disk; terminate it"};
  if (record_.failure) {
    Observed failed = in_phase(Phase::failed);
    failed.failure = record_.failure;
    announce(failed);
    return {};
  }
  if (order.pause) return pause(*order.pause, stop);
  if (service_ && service_->init.is_running()) return tend(*order.pod);
  if (service_) note_death();
  return monotonic_now() < restart_at_ ? Result<>() : start(order, stop);
}

Result<> Pod::begin_run(const WorkloadOrder& order, const std::stop_token& stop) {
  TRY(tear_down(0s, stop));
  PodRecord next{record_.lease,      order.org,           record_.first_uid, record_.image,
                 record_.host_key,   record_.ever_served, order.run,         order.gpus,
                 order.pod->address, order.share};
  next.members = order.pod->members;
  next.links = order.pod->links;
  next.vm = record_.vm;
  TRY(save(shop_.layout, next));
  record_ = std::move(next);
  restart_at_ = kLongAgo;
  log_step(record_.lease, "recorded");
  return {};
}

// It is not billed, so a pod earns it by running: stopping often must gain nothing. A VM always has
// the time to shut down, which costs it a boot.
Duration Pod::grace() const {
  if (!service_) return 0s;
  if (record_.vm) return std::chrono::seconds(protocol::pod::kShutdownSeconds + 5);
  return std::min((monotonic_now() - service_->since) / 10, kLongestGrace);
}

// It keeps its disk and its run, and is started again when the order no longer says so.
Result<> Pod::pause(const Failure& why, const std::stop_token& stop) {
  TRY(tear_down(grace(), stop));
  restart_at_ = kLongAgo;
  Observed paused = in_phase(Phase::impaired);
  paused.failure = why;
  if (record_.handed_over) announce(paused);
  return {};
}

// The moments before a death are not billed, so a pod must gain nothing by dying often.
void Pod::note_death() {
  const Duration now = monotonic_now();
  restart_delay_ = now - restart_at_ > kSteadyTime
                       ? 0s
                       : std::clamp<Duration>(2 * restart_delay_, 10s, kSteadyTime / 2);
  restart_at_ = now + restart_delay_;
  outlets_.spool.sample(record_.lease, record_.run, false, now);
  std::unique_lock lock(mutex_);
  service_.reset();
  lock.unlock();
  announce_down();
}

void Pod::announce_down() {
  // A pause, or a fault that took the container with it, says more.
  if (const auto last = observed();
      last && last->run == record_.run && last->phase == Phase::impaired)
    return;
  Observed down = in_phase(Phase::impaired);
  down.failure = container_down();
  announce(down);
}

Result<> Pod::start(const WorkloadOrder& order, const std::stop_token& stop) {
  if (record_.handed_over) announce_down();
  TRY(tear_down(0s, stop));
  may_have_container_ = true;
  record_.links = order.pod->links;
  Duration announced_at{};
  auto init = (order.pod->machine ? launch_vm : launch)(
      shop_, record_, *order.pod, [&](Phase phase, const std::string& progress) -> Result<> {
        std::unique_lock lock(mutex_);
        if (stop.stop_requested() || !order_ || order_->goal != order.goal || order_->pause ||
            order_->run != order.run) {
          return fail(ErrorKind::conflict, "superseded", "the order changed");
        }
        lock.unlock();
        if (record_.handed_over || (phase == Phase::pulling && monotonic_now() - announced_at < 1s))
          return {};
        announced_at = monotonic_now();
        Observed seen = in_phase(phase);
        seen.progress = progress;
        announce(seen);
        return {};
      });
  if (!init) {
    log::succeeded(tear_down(0s, stop), "clear up after a failed start");
    // A pod that has been sold is tried again; one that has not is given up.
    if (record_.handed_over || init.error().code == "superseded")
      return std::unexpected(init.error());
    log::warning("a pod could not start",
                 {{"lease", record_.lease}, {"error", init.error().detail}});
    record_.failure = failure_for_tenant(init.error());
    log::succeeded(save(shop_.layout, record_), "record the failure");
    return converge(order, stop);
  }
  record_.handed_over = record_.ever_served = true;
  TRY(save(shop_.layout, record_));
  TRY(write_authorized_keys(shop_.layout, record_, *order.pod));
  log_step(record_.lease, "handed_over");
  serve(*std::move(init), monotonic_now());
  Condition node = *shop_.watch.latest();
  node.at = monotonic_now();
  sample(node);
  return tend(*order.pod);
}

Result<> Pod::tend(const protocol::PodOrder& order) {
  TRY(write_authorized_keys(shop_.layout, record_, order));
  TRY(write_interruption(shop_.layout, record_, order));
  const bool has_news = std::exchange(record_.links, order.links) != order.links;
  const Attachment attachment = record_.attachment(order.may_send_mail);
  if (!is_connected(record_)) {
    outlets_.spool.sample(record_.lease, record_.run, false, monotonic_now());
    TRY(shop_.network.admit(record_.lease, attachment));
    TRY(connect_pod(shop_, record_, service_->init));
  }
  TRY(shop_.network.update(record_.lease, attachment));
  // So that the next agent starts from these rules, whether or not the server is there.
  if (has_news) TRY(save(shop_.layout, record_));
  TRY(shop_.private_networks.update(attachment));
  if (record_.vm && record_.vm->reboots != order.machine->spec.reboots) {
    record_.vm->reboots = order.machine->spec.reboots;
    TRY(save(shop_.layout, record_));
    service_->init.signal(SIGHUP);
  }
  // The first status stands, so a tenant cannot flood its timeline by rewriting the file.
  const auto exit_status = service_->exit_status ? service_->exit_status : read_exit_status();
  const std::scoped_lock lock(mutex_);
  if (std::exchange(service_->exit_status, exit_status) != exit_status && observed_) {
    observed_->exit_status = exit_status;
    outlets_.report.signal();
  }
  service_->fenced = false;
  // Lets the init run the pod's command. It heeds only the first of these.
  service_->init.signal(SIGUSR1);
  return {};
}

Result<> Pod::disconnect() {
  if (record_.address) TRY(shop_.private_networks.disconnect(record_.attachment()));
  return shop_.network.disconnect(record_.lease);
}

Result<> Pod::tear_down(Duration grace, const std::stop_token& stop) {
  if (!may_have_container_) return {};
  // The last evidence must reach past the moment at which the customer asked.
  if (service_) sample(*shop_.watch.look());
  std::unique_lock lock(mutex_);
  service_.reset();
  lock.unlock();
  outlets_.spool.sample(record_.lease, record_.run, false, monotonic_now());
  outlets_.spool.save();
  shop_.shares.wind_down(record_.lease);
  halt_container(shop_.layout, record_.lease, grace);
  TRY(disconnect());
  log_step(record_.lease, "disconnected");
  TRY(remove_container(shop_.layout, shop_.podman, record_.lease));
  TRY(shop_.shares.release(record_.lease));
  TRY(shop_.volumes.detach(record_.lease));
  TRY(return_devices(shop_, record_));
  if (record_.in_partition) {
    TRY(change_partition(shop_.settings.rdma, false, *record_.org, record_.lease));
    record_.in_partition = false;
    TRY(save(shop_.layout, record_));
  }
  may_have_container_ = false;
  shop_.gpus.give_up(record_.lease);
  log_step(record_.lease, "removed");
  while (outlets_.output.send_some(record_.lease, stop).value_or(false)) {
  }
  return {};
}

Result<> Pod::end_run(const WorkloadOrder& order, const std::stop_token& stop) {
  const bool wipe = order.goal == Goal::wiped;
  Observed seen = in_phase(wipe ? Phase::wiped : Phase::stopped);
  seen.run = order.run;
  if (const auto last = observed()) {
    if (last->phase == seen.phase && last->run == seen.run) return {};
    seen.exit_status = last->exit_status;
  }
  const Result<> torn_down = tear_down(wipe ? 0s : grace(), stop);
  const Result<> done = wipe ? erase_pod(shop_, record_, torn_down, seen.erasures) : torn_down;
  if (!done && wipe) {
    seen.phase = Phase::impaired;
    announce(seen);
  }
  TRY(done);
  if (wipe) shop_.images.let_go(record_.lease);
  for (int check = 1; !order.gpus.empty(); ++check) {
    seen.gpus_in_use = shop_.watch.look()->in_use(order.gpus);
    if (seen.gpus_in_use.empty() || check == kEmptyChecks) break;
    pause_for(stop, 500ms);
  }
  for (const std::string& gpu : order.gpus) {
    if (wipe)
      seen.erasures.push_back(
          gpu_erasure(record_, gpu, std::ranges::count(seen.gpus_in_use, gpu) == 0));
  }
  log_step(record_.lease, name_of(seen.phase));
  announce(seen);
  return {};
}

Result<> Pod::fence() {
  if (const auto last = observed();
      last && (last->phase == Phase::fenced || last->phase == Phase::wiped))
    return {};
  Observed seen = in_phase(Phase::fenced);
  if (service_) {
    const std::scoped_lock lock(mutex_);
    service_->fenced = true;
    seen.gpus_in_use = record_.gpus;
  }
  outlets_.spool.sample(record_.lease, record_.run, false, monotonic_now());
  TRY(disconnect());
  log::warning("the server does not know this pod, so it is fenced", {{"lease", record_.lease}});
  announce(seen);
  return {};
}

// The file is on the tenant's disk, so only the pod's own thread may be kept waiting for it.
std::optional<int> Pod::read_exit_status() const {
  const std::string status = read_status(disk_of(shop_.layout, record_));
  const auto number =
      status.starts_with("exited ") ? text::to_integer(status.substr(7)) : std::nullopt;
  return number ? std::optional(static_cast<int>(*number & 0xFF)) : std::nullopt;
}

void Pod::serve(host::Process init, Duration since) {
  auto service = std::make_unique<Service>(std::move(init), record_, since, read_exit_status());
  const std::scoped_lock lock(mutex_);
  service_ = std::move(service);
  receipt_ = record_.receipt;
}

void Pod::announce(const Observed& seen) {
  const std::scoped_lock lock(mutex_);
  if (std::exchange(observed_, seen) != seen) outlets_.report.signal();
}

Observed Pod::in_phase(Phase phase) const {
  return {.lease = record_.lease, .run = record_.run, .phase = phase, .host_key = record_.host_key};
}

}  // namespace sublet::agent
