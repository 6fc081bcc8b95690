#include "agent/settings.hpp"

#include "base/text.hpp"

namespace sublet::agent {

Result<> check(const Settings& settings) {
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
