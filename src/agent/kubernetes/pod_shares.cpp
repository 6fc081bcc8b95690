#include "agent/kubernetes/pod_shares.hpp"

#include "agent/shares/killing.hpp"
#include "base/log.hpp"
#include "base/wakeup.hpp"
#include "planning/pod_cgroups.hpp"

namespace sublet::agent::kubernetes {
namespace {

// For a share that the kubelet does not list: it may be an init container's, or be just now given.
constexpr Duration kUnlistedFor = 1min;
constexpr int64_t kMostLedgerBytes = 64 * kKiB;

host::Path ledger_in(const host::Path& folder) {
  return folder / protocol::share::kLedgerFolder / "rows";
}

}  // namespace

// A folder outlives its share, since the kubelet mounts it again when a container restarts. A card
// can have no more than 255 of them.
host::Path PodShares::folder_of(const EighthsOfCard& eighths) const {
  return host::Path(settings_.data) / "shares" / eighths.name();
}

Result<> PodShares::admit(const EighthsOfCard& eighths, const protocol::Share& share) {
  if (!open_.contains(eighths.name())) {
    SystemRandom random;
    const LeaseId id = LeaseId::make(SystemClock().now(), random);
    TRY(arbiter_.add(id, eighths.gpu, share, folder_of(eighths)));
    open_[eighths.name()] = {eighths, id, share};
  }
  open_.at(eighths.name()).wanted_at = monotonic_now();
  return {};
}

void PodShares::adopt() {
  const Roster& roster = registrar_.update({});
  const std::scoped_lock lock(mutex_);
  reconcile(roster);
}

Result<host::Path> PodShares::open(const EighthsOfCard& eighths, int64_t bytes_per_eighth) {
  const auto count = static_cast<int64_t>(eighths.taken.count());
  const protocol::Share share{protocol::Isolation::cooperative, count, count * bytes_per_eighth,
                              true};
  host::Path folder = folder_of(eighths);
  const std::scoped_lock lock(mutex_);
  TRY(host::make_folder(folder));
  TRY(host::write_file(folder / "share.json", json::print(share)));
  TRY(admit(eighths, share));
  if (!host::exists(ledger_in(folder)))
    TRY(host::write_file(ledger_in(folder), "", {.mode = 0666}));
  return folder;
}

bool PodShares::is_held(const std::string& gpu) const {
  const std::scoped_lock lock(mutex_);
  return !held_ || held_->contains(gpu);
}

void PodShares::reconcile(const Roster& roster) {
  held_.reset();
  if (!roster.grants) return;
  held_.emplace();
  std::map<std::pair<std::string, std::string>, kube::DeviceIds> containers;
  std::map<std::string, std::bitset<Eighths::kPerGpu>> taken;
  for (const Grant& grant : *roster.grants) {
    held_->insert(grant.device.substr(0, grant.device.find("::")));
    const auto eighth = EighthsOfCard::of({grant.device});
    if (!grant.is_eighth || !eighth) continue;
    taken[eighth->gpu] |= eighth->taken;
    containers[{grant.holder, grant.container}].push_back(grant.device);
  }
  for (auto& [name, each] : open_) each.pod.clear();
  for (const auto& [holder, ids] : containers) {
    const auto eighths = EighthsOfCard::of(ids);
    if (!eighths) continue;
    if (!open_.contains(eighths->name())) {
      const auto share = host::read_json<protocol::Share>(folder_of(*eighths) / "share.json");
      if (!share || !log::succeeded(admit(*eighths, *share), "take up a share")) continue;
    }
    Open& share = open_.at(eighths->name());
    share.title = holder.first + "/" + holder.second;
    for (const auto& [uid, pod] : roster.pods) {
      if (pod.namespace_ + "/" + pod.name != holder.first) continue;
      const auto container =
          std::ranges::find(pod.containers, holder.second, &RosterContainer::name);
      share.pod = uid;
      share.container_id = container == pod.containers.end() ? "" : container->id;
    }
  }
  std::erase_if(open_, [&](const auto& entry) {
    const Open& share = entry.second;
    // A pod can write to that file, and nothing else bounds it.
    const host::Path ledger = ledger_in(folder_of(share.eighths));
    std::error_code missing;
    if (std::filesystem::file_size(ledger, missing) > kMostLedgerBytes && !missing)
      std::filesystem::resize_file(ledger, kMostLedgerBytes, missing);
    const bool is_over = (taken[share.eighths.gpu] & share.eighths.taken).none() &&
                         monotonic_now() - share.wanted_at > kUnlistedFor;
    if (is_over) arbiter_.remove(share.id);
    return is_over;
  });
}

void PodShares::follow_kubelet(const std::stop_token& stop) {
  for (std::set<std::string> seen; !stop.stop_requested(); pause_for(stop, 2s)) {
    const Roster& roster = registrar_.update(seen);
    const std::scoped_lock lock(mutex_);
    reconcile(roster);
    seen = std::exchange(seen_, {});
  }
}

void PodShares::judge(std::span<const Activity> cards) {
  std::map<std::string, std::string> cgroups;
  for (const Activity& card : cards) {
    for (const GpuProcess& process : card.processes) {
      if (auto id = planning::owner_of_cgroup(process.cgroup).container_id)
        cgroups.emplace(*std::move(id), planning::container_cgroup(process.cgroup));
    }
  }
  const std::scoped_lock lock(mutex_);
  seen_.clear();
  for (const auto& [id, cgroup] : cgroups) seen_.insert(cgroup);
  std::vector<Holder> holders;
  for (const auto& [name, share] : open_) {
    if (share.pod.empty()) continue;
    holders.push_back(
        {share.id, 0, {}, {share.eighths.gpu}, share.share, cgroups[share.container_id]});
  }
  for (const Ruling& ruling :
       watchdog_.judge(monotonic_now(), cards, holders, arbiter_.attendance())) {
    const LeaseId& id = ruling.incident.lease;
    kill_gpu_processes(std::ranges::find(holders, id, &Holder::lease)->cgroup, ruling.to_kill);
    const auto share =
        std::ranges::find(open_, id, [](const auto& each) { return each.second.id; });
    log::warning("a container went beyond its share",
                 {{"container", share->second.title},
                  {"breach", name_of(ruling.incident.breach)},
                  {"sanction", ruling.to_kill.empty() ? "throttled" : "killed"}});
  }
  for (const auto& [name, share] : open_)
    arbiter_.restrain(share.id, watchdog_.restraint_of(share.id));
}

void PodShares::patrol(const std::stop_token& stop) {
  const auto has_shares = [&] {
    const std::scoped_lock lock(mutex_);
    return !open_.empty();
  };
  const auto follow_cards = [&]() -> Result<> {
    auto stream = TRY(ActivityStream::open(settings_.gpus.driver_root, settings_.gpus.timeout));
    for (; !stop.stop_requested() && has_shares(); pause_for(stop, 250ms))
      judge(TRY(stream.next()));
    return {};
  };
  for (; !stop.stop_requested(); pause_for(stop, 1s)) {
    if (!has_shares() || log::succeeded(follow_cards(), "watch the shared GPUs")) continue;
    // With no readings to end it, a restraint must not last.
    const std::scoped_lock lock(mutex_);
    for (const auto& [name, share] : open_) arbiter_.restrain(share.id, Restraint::none);
  }
}

}  // namespace sublet::agent::kubernetes
