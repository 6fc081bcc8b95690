#include "connectors/switches.hpp"

#include <set>

#include "base/json.hpp"
#include "base/text.hpp"
#include "host/process.hpp"

namespace sublet::connectors {
namespace {

// As `ip -json link` and `bridge -json fdb` print them.
struct SwitchLink {
  std::string ifname;
  std::string master;
  std::vector<std::string> flags;
};
SUBLET_RECORD(SwitchLink, ifname, master, flags)

struct SwitchEntry {
  std::string mac;
  std::string dst;
};
SUBLET_RECORD(SwitchEntry, mac, dst)

class SwitchShell {
 public:
  SwitchShell(const SwitchSettings& settings, std::stop_token stop)
      : settings_(settings), stop_(std::move(stop)) {}

  Result<std::string> run(const host::Arguments& words, std::string input = {}) const {
    host::Command command{.arguments = settings_.command, .input = std::move(input)};
    command.arguments.insert(command.arguments.end(), words.begin(), words.end());
    auto outcome = host::execute(std::move(command), 1min, stop_);
    if (outcome && outcome->status == 0) return std::move(outcome->output);
    return fail(ErrorKind::unavailable, "switch_failed", "the switch did not do as it was told: {}",
                text::printable(outcome ? text::trim(outcome->errors) : outcome.error().detail));
  }

  template <class T>
  Result<std::vector<T>> list(const host::Arguments& words) const {
    return json::parse<std::vector<T>>(TRY(run(words)), json::Reading::foreign);
  }
  Result<std::vector<SwitchLink>> links() const {
    return list<SwitchLink>({"ip", "-json", "link", "show"});
  }
  Result<> batch(const char* tool, const std::string& script) const {
    if (!script.empty()) TRY(run({tool, "-batch", "-"}, script));
    return {};
  }

 private:
  const SwitchSettings& settings_;
  std::stop_token stop_;
};

constexpr std::string_view kNetworkBridge = "sublet-b", kNetworkTunnel = "sublet-x";

// A port is down until it is isolated, so that it never sees another server.
Result<> move_port(const SwitchShell& shell, const SwitchLink& port, const std::string& bridge,
                   bool is_isolated) {
  if (bridge.empty())
    return shell.batch("ip", fmt::format("link set {} down nomaster\n", port.ifname));
  if (port.master != bridge)
    TRY(shell.batch(
        "ip", fmt::format("link set {0} down\nlink set {0} master {1}\n", port.ifname, bridge)));
  TRY(shell.batch("bridge", fmt::format("link set dev {} isolated {}\n", port.ifname,
                                        is_isolated ? "on" : "off")));
  return shell.batch("ip", fmt::format("link set {} up\n", port.ifname));
}

// Every frame goes to each other node of the network, and nothing is learnt from packets.
Result<> open_network(const SwitchShell& shell, const SwitchSettings& settings,
                      std::span<const SwitchLink> links, const protocol::NetworkOrder& network) {
  const std::string bridge = fmt::format("{}{:x}", kNetworkBridge, network.vni),
                    tunnel = fmt::format("{}{:x}", kNetworkTunnel, network.vni);
  std::string script;
  if (std::ranges::count(links, bridge, &SwitchLink::ifname) == 0)
    script +=
        fmt::format("link add {0} type bridge\nlink set {0} addrgenmode none arp off\n", bridge);
  if (std::ranges::count(links, tunnel, &SwitchLink::ifname) == 0)
    script += fmt::format("link add {} type vxlan id {} local {} dstport {} nolearning\n", tunnel,
                          network.vni, *settings.tunnel_address, protocol::kTunnelPort);
  TRY(shell.batch("ip", script + fmt::format("link set {} master {} up\nlink set {} up\n", tunnel,
                                             bridge, bridge)));
  std::set<std::string> wanted;
  for (const protocol::Peer& member : network.members) {
    if (member.node_address != settings.tunnel_address) wanted.insert(member.node_address.text());
  }
  script.clear();
  for (const SwitchEntry& entry :
       TRY(shell.list<SwitchEntry>({"bridge", "-json", "fdb", "show", "dev", tunnel}))) {
    if (!entry.dst.empty() && wanted.erase(entry.dst) == 0)
      script += fmt::format("fdb delete {} dev {} dst {} self\n", entry.mac, tunnel, entry.dst);
  }
  for (const std::string& node : wanted)
    script += fmt::format("fdb append 00:00:00:00:00:00 dev {} dst {} self\n", tunnel, node);
  return shell.batch("bridge", script);
}

Result<> close_unused_networks(const SwitchShell& shell) {
  const std::vector<SwitchLink> links = TRY(shell.links());
  std::string script;
  for (const SwitchLink& tunnel : links) {
    if (tunnel.ifname.starts_with(kNetworkTunnel) && tunnel.master.starts_with(kNetworkBridge) &&
        std::ranges::count(links, tunnel.master, &SwitchLink::master) == 1)
      script += fmt::format("link delete {}\nlink delete {}\n", tunnel.ifname, tunnel.master);
  }
  return shell.batch("ip", script);
}

Result<SwitchLink> port_among(std::span<const SwitchLink> links, const std::string& name) {
  const auto port = std::ranges::find(links, name, &SwitchLink::ifname);
  if (port != links.end()) return *port;
  return fail(ErrorKind::unavailable, "switch_failed", "the switch has no port {}", name);
}

Result<> attach_on_linux(const SwitchShell& shell, const SwitchSettings& settings,
                         const PortOrder& order) {
  // Two nodes may share a network's bridge.
  static std::mutex one_at_a_time;
  const std::scoped_lock lock(one_at_a_time);
  const std::vector<SwitchLink> links = TRY(shell.links());
  const std::array bridges{
      std::string(), settings.provisioning_bridge, settings.tenant_bridge,
      settings.host_bridge.empty() ? settings.tenant_bridge : settings.host_bridge};
  TRY(move_port(shell, TRY(port_among(links, order.port)),
                bridges.at(static_cast<size_t>(order.segment)), order.segment != Segment::host));
  if (!order.private_port) return {};
  if (order.network) TRY(open_network(shell, settings, links, *order.network));
  TRY(move_port(shell, TRY(port_among(links, *order.private_port)),
                order.network ? fmt::format("{}{:x}", kNetworkBridge, order.network->vni) : "",
                false));
  return close_unused_networks(shell);
}

}  // namespace

Result<> check(const SwitchSettings& settings) {
  if (settings.driver == SwitchDriver::program)
    return settings.command.empty() ? invalid("command: name your program") : Result<>();
  for (const std::string& bridge : {settings.provisioning_bridge, settings.tenant_bridge}) {
    if (!text::is_word(bridge + settings.host_bridge, "._-") || bridge.empty())
      return invalid("name the switch's provisioning_bridge and tenant_bridge");
  }
  if (settings.provisioning_bridge == settings.tenant_bridge)
    return invalid("tenants must not be on the provisioning_bridge");
  return {};
}

Result<> attach(const SwitchSettings& settings, const PortOrder& order,
                const std::stop_token& stop) {
  const SwitchShell shell(settings, stop);
  if (settings.driver == SwitchDriver::linux_) return attach_on_linux(shell, settings, order);
  TRY(shell.run({"attach"}, json::print(order)));
  return {};
}

Result<bool> has_link(const SwitchSettings& settings, const PortOrder& order,
                      const std::stop_token& stop) {
  const SwitchShell shell(settings, stop);
  if (settings.driver == SwitchDriver::program)
    return text::trim(TRY(shell.run({"link"}, json::print(order)))) == "up";
  return std::ranges::count(TRY(port_among(TRY(shell.links()), order.port)).flags, "LOWER_UP") > 0;
}

}  // namespace sublet::connectors
