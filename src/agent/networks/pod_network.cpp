#include "agent/networks/pod_network.hpp"

#include <net/if.h>

#include "agent/networks/host_firewall.hpp"
#include "agent/networks/host_network.hpp"
#include "agent/networks/tunnel.hpp"
#include "base/log.hpp"
#include "host/namespaces.hpp"
#include "host/process.hpp"

namespace sublet::agent {
namespace {

Result<> run_script(host::Arguments arguments, std::string script) {
  TRY(host::run({.arguments = std::move(arguments), .input = std::move(script)}));
  return {};
}

Result<> run_ip(std::string script) { return run_script({"ip", "-batch", "-"}, std::move(script)); }

// A kernel that has no IPv6 refuses the request.
std::string without_ipv6(std::string_view link) {
  return host::exists("/proc/sys/net/ipv6") ? fmt::format("link set {} addrgenmode none\n", link)
                                            : "";
}

}  // namespace

PodNetwork::PodNetwork(const Layout& layout, const NetworkSettings& settings)
    : layout_(layout), settings_(settings), resolvers_(resolvers_for_pods(settings)) {}

void PodNetwork::adopt(const LeaseId& lease, const Attachment& attachment) {
  const std::scoped_lock lock(mutex_);
  pods_[lease] = attachment;
}

Result<> PodNetwork::admit(const LeaseId& lease, const Attachment& attachment) {
  const auto scope = TRY(host::NetworkScope::enter(settings_.namespace_));
  const std::scoped_lock lock(mutex_);
  for (const auto& [other, held] : pods_) {
    if (other != lease && held.address.slot == attachment.address.slot) {
      return internal("the pod's address is still held by another");
    }
  }
  pods_[lease] = attachment;
  return apply();
}

Result<> PodNetwork::connect(const Attachment& attachment, pid_t process) {
  const protocol::PodAddress& address = attachment.address;
  const auto scope = TRY(host::NetworkScope::enter(settings_.namespace_));
  const std::string link = link_name(layout_.name(), address.slot);
  int mtu = link_state(uplink()).mtu;
  if (!attachment.members.empty()) {
    const int tunnel_mtu = link_state(peer_link()).mtu - kTunnelOverhead;
    mtu = std::min(mtu, tunnel_mtu);
    const std::scoped_lock lock(mutex_);
    TRY(lay_tunnel(layout_.name(), tunnel_mtu, attachments()));
  }
  TRY(delete_link(address.slot));
  // With an address of our own choosing, udev does not change it after the pod has learnt it.
  TRY(run_ip(fmt::format(
      "link add {0} address ee:ee:ee:ee:ee:ee mtu {1} type veth peer name eth0 mtu {1} netns {2}\n"
      "{5}address add {3}/32 dev {0}\n"
      "link set {0} up\n"
      "route add {4}/32 dev {0}\n",
      link, mtu, process, kGateway, address.ip, without_ipv6(link))));
  // Lets the node's own loopback address reach published ports. The table drops whatever a pod
  // sends to that range.
  TRY(host::write_value(fmt::format("/proc/sys/net/ipv4/conf/{}/route_localnet", link), "1"));
  const auto inside = TRY(host::NetworkScope::enter(fmt::format("/proc/{}/ns/net", process)));
  return run_ip(
      fmt::format("{}address add {}/32 dev eth0\n"
                  "link set eth0 up\n"
                  "route add default via {} dev eth0 onlink\n",
                  without_ipv6("eth0"), address.ip, kGateway));
}

Result<> PodNetwork::disconnect(const LeaseId& lease) {
  const auto scope = TRY(host::NetworkScope::enter(settings_.namespace_));
  const std::scoped_lock lock(mutex_);
  const auto pod = pods_.find(lease);
  if (pod == pods_.end()) return applied_ ? Result<>() : apply();
  const protocol::PodAddress address = pod->second.address;
  const std::vector<protocol::Peer> members = pod->second.members;
  TRY(delete_link(address.slot));
  pods_.erase(pod);
  if (!members.empty())
    TRY(lay_tunnel(layout_.name(), link_state(tunnel_name(layout_.name())).mtu, attachments(),
                   members));
  TRY(apply());
  // Or the address's next holder would get the packets of old flows. Finding none is a failure
  // to conntrack, so its status says nothing.
  for (const char* side : {"--orig-src", "--reply-src"}) {
    TRY(host::execute({.arguments = {"conntrack", "--delete", side, address.ip.text()}}));
  }
  return {};
}

Result<> PodNetwork::permit_mail(const LeaseId& lease, bool permitted) {
  const auto scope = TRY(host::NetworkScope::enter(settings_.namespace_));
  const std::scoped_lock lock(mutex_);
  const auto pod = pods_.find(lease);
  if (pod == pods_.end() || std::exchange(pod->second.may_send_mail, permitted) == permitted)
    return {};
  return apply();
}

bool PodNetwork::is_connected(const LeaseId& lease) {
  const auto scope = host::NetworkScope::enter(settings_.namespace_);
  const std::scoped_lock lock(mutex_);
  const auto pod = pods_.find(lease);
  return scope && pod != pods_.end() &&
         link_state(link_name(layout_.name(), pod->second.address.slot)).up &&
         (pod->second.members.empty() || link_state(tunnel_name(layout_.name())).up);
}

Result<> PodNetwork::check() {
  const auto scope = TRY(host::NetworkScope::enter(settings_.namespace_));
  const HostFirewall firewall = HostFirewall::read();
  {
    const std::scoped_lock lock(mutex_);
    const bool intact =
        firewall.nftables.contains(fmt::format(R"(iifname != "{}-*")", layout_.name()));
    if (applied_ && !intact) log::warning("the agent's firewall table is missing; restoring it");
    if (!applied_ || !intact) TRY(apply());
  }
  if (const auto blocker = settings_.check_firewall ? find_blocker(firewall) : std::nullopt) {
    return internal("{} drops forwarded packets, so pods have no network; run `sublet doctor`",
                    blocker->name);
  }
  if (!is_forwarding()) return internal("net.ipv4.ip_forward is off, so pods have no network");
  const std::string link = uplink();
  if (!link.empty() && !link_state(link).has_carrier) {
    return internal("the link {} is down, so pods have no network", link);
  }
  if (!settings_.peer_link.empty() && !link_state(settings_.peer_link).has_carrier)
    return internal("the link {} is down, so other nodes cannot be reached", settings_.peer_link);
  return {};
}

bool PodNetwork::answers_ssh(int host_port) const {
  const auto scope = host::NetworkScope::enter(settings_.namespace_);
  return scope && greets_with_ssh(std::string(kGateway), host_port);
}

std::optional<IpRange> PodNetwork::peer_address() {
  const auto scope = host::NetworkScope::enter(settings_.namespace_);
  return scope ? link_state(peer_link()).address : std::nullopt;
}

Result<> PodNetwork::remove_table() const {
  const auto scope = TRY(host::NetworkScope::enter(settings_.namespace_));
  TRY(lay_tunnel(layout_.name(), 0, {}));
  return run_script({"nft", "-f", "-"},
                    fmt::format("table inet {0}\ndelete table inet {0}\n", layout_.name()));
}

std::vector<Attachment> PodNetwork::attachments() const {
  std::vector<Attachment> all;
  all.reserve(pods_.size());
  for (const auto& [lease, attachment] : pods_) all.push_back(attachment);
  return all;
}

Result<> PodNetwork::apply() {
  applied_ = false;
  TRY(run_script({"nft", "-f", "-"},
                 ruleset(layout_.name(), settings_, resolvers_, attachments())));
  applied_ = true;
  return {};
}

Result<> PodNetwork::delete_link(int slot) const {
  const std::string link = link_name(layout_.name(), slot);
  if (if_nametoindex(link.c_str()) == 0) return {};
  const Result<> deleted = run_ip(fmt::format("link delete {}\n", link));
  // The kernel may be removing it at this moment, along with the pod's namespace.
  return if_nametoindex(link.c_str()) == 0 ? Result<>() : deleted;
}

std::string PodNetwork::peer_link() {
  return settings_.peer_link.empty() ? uplink() : settings_.peer_link;
}

// A link that goes down takes its default route with it, so the last one seen is remembered.
std::string PodNetwork::uplink() {
  if (!settings_.uplink.empty()) return settings_.uplink;
  const std::scoped_lock lock(mutex_);
  const host::Path memory = layout_.run() / "uplink";
  std::string known = host::read_value(memory);
  std::string current = default_route_link();
  if (current.empty() || current == known) return known;
  log::succeeded(host::write_file(memory, current, {.durable = false}), "remember the uplink");
  return current;
}

}  // namespace sublet::agent
