#include "agent/settings.hpp"

#include "base/text.hpp"
#include "host/files.hpp"

namespace sublet::agent {

Result<planning::XidTable> xid_table_of(const HealthSettings& settings) {
  if (settings.xid_table.empty()) return planning::XidTable::with();
  const auto rows = host::read_file(settings.xid_table, kMiB);
  if (!rows) return invalid("{}", rows.error().detail);
  if (rows->empty()) return invalid("{} is empty", settings.xid_table);
  return about(settings.xid_table, planning::XidTable::with(*rows));
}

Result<> check(const Settings& settings) {
  const HealthSettings& health = settings.health;
  TRY(about("health.xid_table", xid_table_of(health)));
  if (health.every < 100ms) return invalid("health.every: use at least 100ms");
  if (health.burn > 20min) return invalid("health.burn: use at most 20m");
  if (health.least_bandwidth_percent < 0 || health.least_bandwidth_percent > 100)
    return invalid("health.least_bandwidth_percent: use 0 to 100");
  for (const std::string& unit : health.services) {
    if (unit.size() > 90 || !text::is_word(unit, "-_.@:") || unit.starts_with('-'))
      return invalid("health.services: \"{}\" is not the name of a unit", text::printable(unit));
  }
  const auto& [allow, deny, dns, uplink, space, check_firewall, peer_link] = settings.network;
  for (const auto* ranges : {&allow, &deny, &dns}) {
    for (const IpRange& range : *ranges) {
      if (!range.is_v4()) return invalid("network: {} is IPv6, and pods have only IPv4", range);
      if (ranges == &dns && range.size() != 1)
        return invalid("network.dns: {} is not one address", range);
    }
  }
  if (!uplink.empty() && (uplink.size() > 15 || !text::is_word(uplink, "-_."))) {
    return invalid("network.uplink: this is not the name of a link");
  }
  if (!peer_link.empty() && (peer_link.size() > 15 || !text::is_word(peer_link, "-_.")))
    return invalid("network.peer_link: this is not the name of a link");
  if (settings.gpus.patience < 1s) return invalid("gpus.patience: use at least 1s");
  const PodSettings& pods = settings.pods;
  if (pods.memory_percent < 1 || pods.memory_percent > 100)
    return invalid("pods.memory_percent: use 1 to 100");
  if (pods.processes_per_gpu < 16 || pods.iops_per_gpu < 1 || pods.io_per_gpu.count < kKiB) {
    return invalid(
        "pods: processes_per_gpu, iops_per_gpu and io_per_gpu are at least 16, 1 and 1KiB");
  }
  if (constexpr int64_t kHighest = INT32_MAX - kIdsPerPod * kMostPods;
      pods.first_uid < kIdsPerPod || pods.first_uid > kHighest) {
    return invalid("pods.first_uid: use {} to {}", kIdsPerPod, kHighest);
  }
  return {};
}

}  // namespace sublet::agent
