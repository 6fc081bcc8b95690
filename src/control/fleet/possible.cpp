#include "control/fleet/possible.hpp"

#include <set>

#include "base/text.hpp"

namespace sublet::control::fleet {
namespace {

constexpr size_t kMostGpus = 64;

bool is_size(int64_t size) { return size >= 0 && size <= int64_t{1} << 52; }

bool is_possible(const protocol::MigProfile& profile) {
  return profile.eighths >= 1 && profile.eighths <= Eighths::kPerGpu &&
         is_size(profile.memory_bytes) && std::ranges::all_of(profile.starts, [&](int start) {
           return start >= 0 && start + profile.eighths <= Eighths::kPerGpu;
         });
}

bool is_possible(const protocol::CardReading& card) {
  return is_size(card.total_bytes) && is_size(card.energy_mj.value_or(0)) &&
         std::ssize(card.leases) <= Eighths::kPerGpu &&
         std::ranges::all_of(card.leases, [](const protocol::LeaseReading& lease) {
           return is_size(lease.reserved_bytes) && is_size(lease.used_bytes);
         });
}

}  // namespace

Result<> check_is_possible(const protocol::Report& report) {
  const auto are_possible = [](const auto& all) {
    return all.size() <= kMostGpus &&
           std::ranges::all_of(all, [](const auto& each) { return is_possible(each); });
  };
  if (!are_possible(report.readings)) return invalid("readings: a size is impossible");
  std::set<std::string_view> uuids;
  for (const protocol::GpuFacts& gpu : report.gpus) {
    if (gpu.uuid.size() > 96 || !text::is_word(gpu.uuid, "-") || !uuids.insert(gpu.uuid).second ||
        gpu.model.size() > 200 || !is_size(gpu.memory_bytes) || !is_size(gpu.cpu_millis) ||
        !is_size(gpu.host_memory_bytes) || !is_size(gpu.bytes_per_eighth.value_or(0)) ||
        !are_possible(gpu.mig_profiles)) {
      return invalid("gpus: a GPU is repeated, or has an impossible id or size");
    }
  }
  if (uuids.size() > kMostGpus) return invalid("gpus: a node has at most {}", kMostGpus);
  if (!is_size(report.host.disk_bytes)) return invalid("host.disk_bytes: this is not a size");
  return {};
}

}  // namespace sublet::control::fleet
