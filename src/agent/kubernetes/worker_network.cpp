#include "agent/kubernetes/worker.hpp"
#include "agent/networks/host_network.hpp"
#include "agent/networks/scripts.hpp"
#include "base/text.hpp"
#include "host/process.hpp"

namespace sublet::agent::kubernetes {
namespace {

constexpr const char* kOverlay = "sublet-pods";
constexpr int kOverlayPort = 8473;

std::string overlay_address(int64_t worker) { return fmt::format("02:53:00:00:00:{:02x}", worker); }

Result<std::string> link_with(const IpRange& address) {
  const std::string line =
      TRY(host::run({"ip", "-oneline", "address", "show", "to", address.text()}));
  const auto words = text::words(line);
  if (words.size() < 2) return internal("no link has the cluster's address {}", address);
  return std::string(words[1]);
}

}  // namespace

// There is a route for every address that a worker could have, so none has to be learnt.
Result<> set_up_pod_network(const IpRange& address) {
  namespace worker = protocol::worker;
  const std::string link = TRY(link_with(address)), whole = address.text();
  const std::string network = whole.substr(0, whole.rfind('.') + 1);
  const int64_t own = text::to_integer(whole.substr(network.size())).value_or(0);
  std::string script, peers;
  if (!host::exists(host::Path("/sys/class/net") / kOverlay))
    script = fmt::format(
        "link add {} address {} type vxlan id 1 local {} dev {} dstport {} nolearning\n", kOverlay,
        overlay_address(own), address, link, kOverlayPort);
  script += fmt::format(
      "address replace 198.18.{1}.0/32 dev {0}\nlink set {0} up\nroute replace {2} dev {0}\n"
      "address replace {3}/32 dev lo\naddress replace {4}/32 dev lo\n",
      kOverlay, own, worker::kServices, worker::kApiAddress, worker::kDnsAddress);
  for (int64_t other = 2; other < 255; ++other) {
    if (other == own) continue;
    script += fmt::format(
        "neighbour replace 198.18.{1}.0 lladdr {2} dev {0} nud permanent\n"
        "route replace 198.18.{1}.0/24 via 198.18.{1}.0 dev {0} onlink\n",
        kOverlay, other, overlay_address(other));
    peers += fmt::format("fdb replace {} dev {} dst {}{} self permanent\n", overlay_address(other),
                         kOverlay, network, other);
  }
  TRY(run_ip(script));
  TRY(run_bridge(peers));
  TRY(run_nft(fmt::format(R"(table ip sublet-worker
delete table ip sublet-worker
table ip sublet-worker {{
  chain arriving {{ type filter hook prerouting priority raw;
    udp dport {0} ip daddr != {2} iifname != "{1}" fib daddr type local drop
    ip daddr 198.18.0.0/15 iifname != {{ "lo", "cni0", "{3}" }} iifname != "veth*" drop
  }}
  chain leaving {{ type nat hook postrouting priority srcnat; ip saddr {2} ip daddr != {2} masquerade; }}
}}
)",
                          kOverlayPort, link, worker::kPods, kOverlay)));
  // A service's reply to a pod on the same bridge must pass the node's NAT.
  if (!host::exists("/proc/sys/net/bridge")) TRY(host::run({"modprobe", "br_netfilter"}));
  for (const char* setting :
       {"/proc/sys/net/bridge/bridge-nf-call-iptables", "/proc/sys/net/ipv4/ip_forward"})
    TRY(host::write_value(setting, "1"));
  TRY(host::make_folder("/etc/cni/net.d", 0755));
  return host::write_file("/etc/cni/net.d/10-sublet.conflist",
                          fmt::format(R"({{"cniVersion": "1.0.0", "name": "sublet", "plugins": [
  {{"type": "bridge", "bridge": "cni0", "isDefaultGateway": true, "hairpinMode": true, "mtu": {},
   "ipam": {{"type": "host-local", "subnet": "198.18.{}.0/24", "dataDir": "/run/sublet-pod-addresses"}}}},
  {{"type": "portmap", "capabilities": {{"portMappings": true}}}}]}}
)",
                                      link_state(kOverlay).mtu, own),
                          {.mode = 0644});
}

}  // namespace sublet::agent::kubernetes
