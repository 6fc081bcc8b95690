#include "agent/shares/shares.hpp"

#include <algorithm>

#include "agent/shares/killing.hpp"
#include "base/log.hpp"
#include "host/cgroups.hpp"
#include "protocol/pod_contract.hpp"

namespace sublet::agent {
namespace {

namespace contract = protocol::share;
using host::Path;
using protocol::Isolation;

// Written before anything is made, and removed after everything has gone.
struct Held {
  std::string gpu;
  protocol::Share share;
  std::string cgroup;
};
SUBLET_RECORD(Held, gpu, share, cgroup)

Result<> write_held(const Path& folder, const Holder& holder) {
  for (const Path& each : {folder.parent_path(), folder}) TRY(host::make_folder(each, 0711));
  return host::write_file(folder / "held.json",
                          json::print(Held{holder.gpus.front(), *holder.share, holder.cgroup}),
                          {.durable = false});
}

Result<Held> read_held(const Path& folder) { return host::read_json<Held>(folder / "held.json"); }

}  // namespace

Result<host::Arguments> Shares::prepare(const Holder& holder, const Card& card, cdi::Spec devices,
                                        const Path& toolbox) {
  const protocol::Share& share = *holder.share;
  const std::string& gpu = card.facts.uuid;
  const Path folder = folder_of(holder.lease), libraries = protocol::pod::kDriverLibraries;
  TRY(write_held(folder, holder));
  if (share.isolation == Isolation::mig) {
    const mig::Instance instance =
        TRY(changes_to(gpu).create_instance(share.eighths, share.first_eighth.value_or(0)));
    for (const std::string& device :
         TRY(mig::capabilities_of(layout_.driver_root(), card.minor, instance)))
      cdi::add_device(devices.containerEdits, layout_.driver_root(), device);
    return cdi::flags_in_full(devices, holder.gpus);
  }
  TRY(arbiter_.add(holder.lease, gpu, share, folder));
  cdi::insert_shim(devices.containerEdits, toolbox / "shim");
  host::Arguments flags = cdi::flags_in_full(devices, holder.gpus);
  flags.push_back(fmt::format("--volume={}:{}:ro,nosuid,nodev",
                              (folder / contract::kFolder).native(),
                              (libraries / contract::kFolder).native()));
  flags.push_back(fmt::format("--tmpfs={}:size=64k,mode=777,notmpcopyup",
                              (libraries / contract::kLedgerFolder).native()));
  if (share.isolation == Isolation::team) {
    const std::scoped_lock lock(mps_mutex_);
    const Mps mps = mps_of(gpu);
    TRY(host::make_folder(layout_.run() / "mps", 0711));
    TRY(mps.start(gpu, card.facts.host_memory_bytes / 2, layout_.data()));
    // Where CUDA looks when the environment says nothing.
    flags.push_back(fmt::format("--volume={}:/tmp/nvidia-mps:nosuid,nodev", mps.pipes().native()));
    flags.push_back(fmt::format("--volume={}:/dev/shm:nosuid,nodev", mps.shared_memory().native()));
  }
  return flags;
}

Result<> Shares::confine(const Holder& holder) {
  TRY(write_held(folder_of(holder.lease), holder));
  const protocol::Share& share = *holder.share;
  if (share.isolation != Isolation::enforced) return {};
  return changes_to(holder.gpus.front())
      .limit_memory(holder.cgroup, share.memory_bytes, share.memory_bytes);
}

Result<> Shares::adopt(const Holder& holder) {
  // The last agent may have died between starting the container and confining it.
  log::succeeded(confine(holder), "confine a pod that was already running");
  if (!uses_shim(holder.share->isolation)) return {};
  TRY(arbiter_.add(holder.lease, holder.gpus.front(), *holder.share, folder_of(holder.lease)));
  return host::set_frozen(holder.cgroup, false);
}

Result<> Shares::restrain(const LeaseId& lease, Restraint restraint) {
  arbiter_.restrain(lease, restraint);
  const std::scoped_lock lock(freezer_mutex_);
  const auto held = read_held(folder_of(lease));
  // Under cgroup v1 a frozen process cannot be killed.
  if (!held || held->cgroup.empty() || winding_down_.contains(lease)) return {};
  return host::set_frozen(held->cgroup, restraint == Restraint::frozen);
}

void Shares::kill(const Holder& holder, std::span<const int> listed) const {
  kill_gpu_processes(holder.cgroup, listed, [&](int pid) {
    if (holder.share && holder.share->isolation == Isolation::team)
      mps_of(holder.gpus.front()).dismiss(pid);
  });
}

void Shares::wind_down(const LeaseId& lease) {
  const auto held = read_held(folder_of(lease));
  if (!held || held->cgroup.empty() || !host::exists(host::cgroup_folder(held->cgroup, "memory")))
    return;
  {
    const std::scoped_lock lock(freezer_mutex_);
    winding_down_.insert(lease);
    log::succeeded(host::set_frozen(held->cgroup, false), "thaw a pod");
  }
  // Or the cgroup's ancestors would keep its reservation.
  if (held->share.isolation == Isolation::enforced)
    log::succeeded(changes_to(held->gpu).limit_memory(held->cgroup, 0, held->share.memory_bytes),
                   "drop a memory reservation");
  if (held->share.isolation != Isolation::team) return;
  const std::set<pid_t> callers = arbiter_.attendance()[lease].callers;
  for (const int pid : callers) mps_of(held->gpu).dismiss(pid);
}

Result<> Shares::release(const LeaseId& lease) {
  const Path folder = folder_of(lease);
  arbiter_.remove(lease);
  const auto held = read_held(folder);
  if (held && held->share.first_eighth) {
    // One that will not go is a stranger on the card, and so keeps it off sale.
    for (int attempt = 1; attempt <= 6; ++attempt) {
      const Result<> removed = changes_to(held->gpu).remove_instance(*held->share.first_eighth);
      if (attempt == 6 ? log::succeeded(removed, "remove a MIG instance") : removed.has_value())
        break;
      std::this_thread::sleep_for(500ms);
    }
  }
  const std::scoped_lock lock(mps_mutex_, freezer_mutex_);
  const bool is_last =
      held && std::ranges::none_of(host::list_folder(folder.parent_path()), [&](const Path& other) {
        return other != folder && read_held(other).value_or(Held()).gpu == held->gpu;
      });
  if (is_last && held->share.isolation == Isolation::team) TRY(mps_of(held->gpu).stop());
  winding_down_.erase(lease);
  return host::remove_tree(folder);
}

}  // namespace sublet::agent
