#include "agent/gpus/occupancy.hpp"

#include <algorithm>

namespace sublet::agent {

Occupancy occupancy_of(const Card& card, std::span<const Holder> holders) {
  const Activity& activity = card.activity;
  Occupancy found{{card.facts.uuid, card.facts.index, card.minor, activity.total_bytes,
                   activity.reserved_bytes, activity.used_bytes, activity.percent,
                   activity.energy_mj}};
  protocol::CardReading& reading = found.reading;
  std::vector<GpuProcess> processes = activity.processes;
  std::vector<mig::Instance> instances = card.instances;
  bool has_mps = false;
  for (const Holder& holder : holders) {
    if (!holder.has(card.facts.uuid)) continue;
    protocol::LeaseReading& lease = reading.leases.emplace_back(
        holder.lease,
        holder.share ? holder.share->memory_bytes : activity.total_bytes - activity.reserved_bytes);
    if (activity.percent) lease.percent = 0;
    std::erase_if(processes, [&](const GpuProcess& process) {
      if (!holder.owns(process)) return false;
      lease.used_bytes += process.bytes;
      if (lease.percent) *lease.percent += process.percent;
      return true;
    });
    if (!holder.share) continue;
    found.has_shares = true;
    has_mps |= holder.share->isolation == protocol::Isolation::team;
    std::erase_if(instances, [&](const mig::Instance& instance) {
      if (instance.first_eighth == holder.share->first_eighth) lease.instance = instance.uuid;
      return instance.first_eighth == holder.share->first_eighth;
    });
  }
  for (const GpuProcess& process : processes) {
    if (has_mps && process.is_mps_server) {
      reading.driver_bytes += process.bytes;
      reading.used_bytes -= process.bytes;
    } else {
      found.strangers.insert(fmt::format("process {}", process.pid));
    }
  }
  for (const mig::Instance& instance : instances)
    found.strangers.insert(fmt::format("instance {}", instance.id));
  return found;
}

}  // namespace sublet::agent
