#include "agent/settings.hpp"

#include "base/text.hpp"
#include "host/files.hpp"

namespace sublet::agent {
namespace {

bool is_link_name(const std::string& name) {
  return name.size() <= 15 && text::is_word(name, "-_.");
}

std::string named_or_first(const std::string& named, const PathSettings& path) {
  return !named.empty() || path.links.empty() ? named : path.links.front();
}

Result<> check_paths(const Settings& settings) {
  for (const auto& [name, path] : settings.paths.all()) {
    if (!std::ranges::all_of(path->links, is_link_name))
      return invalid("paths.{}.links: one of these is not the name of a link", name);
    if (name != "management" && name != "out_of_band") continue;
    for (const IpRange& resolver : settings.network.dns) {
      if (any_contains(path->ranges, resolver))
        return invalid("network.dns: {} is in paths.{}, which pods never reach", resolver, name);
    }
  }
  if (!std::ranges::all_of(settings.rdma.adapters,
                           [](const std::string& name) { return text::is_word(name, "_-"); }))
    return invalid("rdma.adapters: give names from /sys/class/infiniband, such as mlx5_0");
  if (settings.rdma.adapters.empty() != settings.rdma.partition_command.empty())
    return invalid(
        "rdma: give both `adapters` and `partition_command`, since a fabric with no partitions "
        "joins all tenants");
  const SharedFileSettings& shared = settings.shared_files;
  if (!shared.nfs.empty() && !shared.path.empty())
    return invalid("shared_files: give `nfs` or `path`, and not both");
  if (!shared.nfs.empty() && (!shared.nfs.contains(":/") || shared.nfs.starts_with('-')))
    return invalid("shared_files.nfs: write it like files.example.com:/export");
  if (!shared.path.empty() && !shared.path.starts_with('/'))
    return invalid("shared_files.path: give a whole path");
  return {};
}

}  // namespace

std::string Settings::uplink() const { return named_or_first(network.uplink, paths.tenant); }
std::string Settings::peer_link() const { return named_or_first(network.peer_link, paths.gpu); }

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
  const auto& [allow, deny, dns, uplink, space, check_firewall, peer_link, behind_nat] =
      settings.network;
  TRY(check_paths(settings));
  for (const auto* ranges : {&allow, &deny, &dns}) {
    for (const IpRange& range : *ranges) {
      if (!range.is_v4()) return invalid("network: {} is IPv6, and pods have only IPv4", range);
      if (ranges == &dns && range.size() != 1)
        return invalid("network.dns: {} is not one address", range);
    }
  }
  if (!uplink.empty() && !is_link_name(uplink)) {
    return invalid("network.uplink: this is not the name of a link");
  }
  if (!peer_link.empty() && !is_link_name(peer_link))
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
