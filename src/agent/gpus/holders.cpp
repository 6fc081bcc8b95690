#include "agent/gpus/holders.hpp"

#include <algorithm>

#include "host/cgroups.hpp"
#include "planning/share_fit.hpp"

namespace sublet::agent {
namespace {

bool may_share(const Holder& first, const Holder& second) {
  if (!first.share || !second.share || first.share->isolation != second.share->isolation)
    return false;
  if (first.share->isolation == protocol::Isolation::team) return first.org == second.org;
  const auto place_of = [](const protocol::Share& share) {
    return planning::eighths_from(share.first_eighth.value_or(Eighths::kPerGpu), share.eighths);
  };
  return (place_of(*first.share) & place_of(*second.share)).none();
}

}  // namespace

bool Holder::has(std::string_view gpu) const { return std::ranges::count(gpus, gpu) > 0; }

bool Holder::owns(const GpuProcess& process) const {
  return host::is_within(process.cgroup, cgroup);
}

bool GpuHolders::take(const Holder& holder) {
  const std::scoped_lock lock(mutex_);
  int64_t eighths = holder.share ? holder.share->eighths : 0;
  for (const auto& [lease, other] : holders_) {
    if (lease == holder.lease ||
        std::ranges::none_of(holder.gpus, [&](const std::string& gpu) { return other.has(gpu); }))
      continue;
    if (!may_share(holder, other)) return false;
    eighths += other.share->eighths;
  }
  if (eighths > Eighths::kPerGpu) return false;
  holders_[holder.lease] = holder;
  return true;
}

void GpuHolders::set_cgroup(const LeaseId& lease, std::string cgroup) {
  const std::scoped_lock lock(mutex_);
  holders_.at(lease).cgroup = std::move(cgroup);
}

void GpuHolders::give_up(const LeaseId& lease) {
  const std::scoped_lock lock(mutex_);
  holders_.erase(lease);
}

std::vector<Holder> GpuHolders::all() const {
  const std::scoped_lock lock(mutex_);
  std::vector<Holder> all;
  all.reserve(holders_.size());
  for (const auto& [lease, holder] : holders_) all.push_back(holder);
  return all;
}

}  // namespace sublet::agent
