#include "agent/networks/private_networks.hpp"

#include "agent/networks/host_network.hpp"
#include "agent/networks/private_dns.hpp"
#include "agent/networks/private_rules.hpp"
#include "agent/networks/scripts.hpp"
#include "base/text.hpp"
#include "host/mounts.hpp"
#include "host/namespaces.hpp"
#include "host/process.hpp"

namespace sublet::agent {
namespace {

constexpr const char* kBridgeFilter = "/proc/sys/net/bridge/bridge-nf-call-iptables";
constexpr const char* kEveryone = "00:00:00:00:00:00";

host::Path space_in(const host::Path& folder) { return folder / "namespace"; }

// Nothing is learnt from packets: each member's node is written down, and ARP goes to all of them.
Result<> point_trunk(const protocol::NetworkOrder& network) {
  const auto own = std::ranges::find(network.members, network.address, &protocol::Peer::ip);
  std::set<std::pair<std::string, std::string>> wanted;
  for (const protocol::Peer& member : network.members) {
    if (own != network.members.end() && member.node_address == own->node_address) continue;
    wanted.emplace(kEveryone, member.node_address.text());
    wanted.emplace(hardware_address(member.ip), member.node_address.text());
  }
  std::string script;
  const std::string listing = TRY(host::run({"bridge", "fdb", "show", "dev", kTrunk}));
  for (const std::string_view line : text::split(listing, '\n')) {
    const auto words = text::words(line);
    if (words.size() > 2 && words[1] == "dst" &&
        wanted.erase({std::string(words[0]), std::string(words[2])}) == 0)
      script += fmt::format("fdb delete {} dev {} dst {} self\n", words[0], kTrunk, words[2]);
  }
  for (const auto& [hardware, node] : wanted)
    script += fmt::format("fdb {} {} dev {} dst {} self permanent\n",
                          hardware == kEveryone ? "append" : "replace", hardware, kTrunk, node);
  return script.empty() ? Result<>() : run_bridge(script);
}

}  // namespace

std::optional<std::string> PrivateNetworks::obstacle() {
  if (!host::exists(kBridgeFilter)) return "the module br_netfilter is not loaded";
  if (!host::find_program("dnsmasq")) return "dnsmasq is not installed";
  return std::nullopt;
}

// The VXLAN link is made from the node's namespace, where its socket then stays.
Result<> PrivateNetworks::open(const protocol::NetworkOrder& network, int mtu) const {
  const host::Path folder = folder_of(network.id), space = space_in(folder);
  if (host::is_mounted(space)) {
    const auto inside = TRY(host::NetworkScope::enter(space));
    if (link_state(kTrunk).up && link_state(kBridge).up) return {};
  }
  TRY(close(folder));
  for (const host::Path& each : {folder.parent_path(), folder}) TRY(host::make_folder(each, 0711));
  TRY(host::make_network_namespace(space));
  {
    const auto node = TRY(host::NetworkScope::enter(settings_.namespace_));
    TRY(run_ip(fmt::format("link add {} netns {} mtu {} type vxlan id {} dstport {} nolearning\n",
                           kTrunk, space.native(), mtu, network.vni, kTunnelPort)));
  }
  const auto inside = TRY(host::NetworkScope::enter(space));
  TRY(host::write_value(kBridgeFilter, "1"));
  TRY(host::write_value("/proc/sys/net/ipv4/ip_forward", "0"));
  if (host::exists("/proc/sys/net/ipv6"))
    TRY(host::write_value("/proc/sys/net/ipv6/conf/all/disable_ipv6", "1"));
  TRY(run_nft(network_rules(network)));
  return run_ip(
      fmt::format("link add {0} address {2} mtu {3} type bridge mcast_snooping 0\n"
                  "address add {4}/{5} dev {0}\nlink set {0} up\nlink set {1} master {0} up\n",
                  kBridge, kTrunk, hardware_address(dns_address(network)), mtu,
                  dns_address(network), network.range.prefix_length()));
}

// The link is deleted by name, since a namespace goes some time after its last user, and until then
// its VNI would be taken.
Result<> PrivateNetworks::close(const host::Path& folder) {
  stop_serving_names(folder);
  if (host::is_mounted(space_in(folder))) {
    const auto inside = TRY(host::NetworkScope::enter(space_in(folder)));
    TRY(delete_link(kTrunk));
  }
  TRY(host::unmount_beneath(folder));
  return host::remove_tree(folder);
}

Result<> PrivateNetworks::apply(const Attachment& pod) {
  const protocol::NetworkOrder& network = *pod.links.network;
  applied_.erase(pod.address.slot);
  // A pod that was slow to start may know fewer members. The others then write theirs again.
  std::erase_if(applied_, [&](const auto& other) {
    return other.second.network->id == network.id &&
           other.second.network->members != network.members;
  });
  const auto inside = TRY(host::NetworkScope::enter(space_in(folder_of(network.id))));
  TRY(run_nft(network_rules(network) + port_rules(pod.address.slot, pod.links)));
  TRY(point_trunk(network));
  TRY(serve_names(folder_of(network.id), network));
  applied_[pod.address.slot] = pod.links;
  return {};
}

Result<> PrivateNetworks::connect(const Attachment& pod, pid_t process, int mtu) {
  if (!pod.links.network) return {};
  const protocol::NetworkOrder& network = *pod.links.network;
  const std::scoped_lock lock(mutex_);
  TRY(open(network, mtu));
  TRY(apply(pod));
  const auto inside = TRY(host::NetworkScope::enter(space_in(folder_of(network.id))));
  const std::string port = port_name(pod.address.slot);
  const auto in_pod = [&](const std::function<Result<>()>& work) -> Result<> {
    const auto scope = TRY(host::NetworkScope::enter(fmt::format("/proc/{}/ns/net", process)));
    return work();
  };
  TRY(in_pod([] { return delete_link("eth1"); }));
  TRY(delete_link(port));
  TRY(run_ip(fmt::format(
      "link add {0} mtu {1} type veth peer name eth1 address {2} mtu {1} netns {3}\nlink set {0} "
      "master {4} up\n",
      port, link_state(kTrunk).mtu, hardware_address(network.address), process, kBridge)));
  return in_pod([&] {
    return run_ip(fmt::format("{}address add {}/{} dev eth1\nlink set eth1 up\n",
                              without_ipv6("eth1"), network.address,
                              network.range.prefix_length()));
  });
}

Result<> PrivateNetworks::update(const Attachment& pod) {
  if (!pod.links.network) return {};
  const std::scoped_lock lock(mutex_);
  const auto known = applied_.find(pod.address.slot);
  if (known != applied_.end() && known->second == pod.links &&
      is_serving_names(folder_of(pod.links.network->id)))
    return {};
  return apply(pod);
}

Result<> PrivateNetworks::disconnect(const Attachment& pod) {
  if (!pod.links.network) return {};
  const host::Path folder = folder_of(pod.links.network->id);
  const std::scoped_lock lock(mutex_);
  applied_.erase(pod.address.slot);
  if (host::is_mounted(space_in(folder))) {
    const auto inside = TRY(host::NetworkScope::enter(space_in(folder)));
    TRY(delete_link(port_name(pod.address.slot)));
    TRY(run_nft(without_port_rules(pod.address.slot)));
    if (!text::trim(TRY(host::run({"ip", "-o", "link", "show", "type", "veth"}))).empty())
      return forget_flows(pod.links.network->address, {"--orig-src", "--reply-src"});
  }
  return close(folder);
}

bool PrivateNetworks::is_connected(const Attachment& pod) const {
  if (!pod.links.network) return true;
  const auto inside = host::NetworkScope::enter(space_in(folder_of(pod.links.network->id)));
  return inside && link_state(kTrunk).up && link_state(kBridge).up &&
         link_state(port_name(pod.address.slot)).up;
}

Result<> PrivateNetworks::remove_all() {
  const std::scoped_lock lock(mutex_);
  for (const host::Path& folder : host::list_folder(layout_.run() / "networks")) TRY(close(folder));
  return {};
}

}  // namespace sublet::agent
