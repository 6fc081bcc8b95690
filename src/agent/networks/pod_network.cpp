#include "agent/networks/pod_network.hpp"

#include "agent/networks/host_firewall.hpp"
#include "agent/networks/host_network.hpp"
#include "agent/networks/scripts.hpp"
#include "agent/networks/tunnel.hpp"
#include "base/log.hpp"
#include "host/namespaces.hpp"
#include "host/process.hpp"

namespace sublet::agent {

PodNetwork::PodNetwork(const Layout& layout, const Settings& settings)
    : layout_(layout),
      node_settings_(settings),
      settings_(settings.network),
      resolvers_(resolvers_for_pods(settings.network)),
      meter_(layout.name()) {}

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
    mtu = std::min(mtu, tunnel_mtu());
    const std::scoped_lock lock(mutex_);
    TRY(lay_tunnel(layout_.name(), tunnel_mtu(), attachments()));
  }
  TRY(delete_link(link));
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
  TRY(answer_for(attachment));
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
  TRY(delete_link(link_name(layout_.name(), address.slot)));
  pods_.erase(pod);
  if (!members.empty())
    TRY(lay_tunnel(layout_.name(), link_state(tunnel_name(layout_.name())).mtu, attachments(),
                   members));
  TRY(apply());
  return forget_flows(address.ip, {"--orig-src", "--reply-src"});
}

// The address lies on the pod's own link, and so goes with it. The node answers for it on any link.
Result<> PodNetwork::answer_for(const Attachment& attachment) {
  if (!attachment.links.public_address) return {};
  const std::string address = attachment.links.public_address->text(), link = uplink();
  TRY(run_ip(fmt::format("address replace {}/32 dev {}\n", address,
                         link_name(layout_.name(), attachment.address.slot))));
  // Tells the router at once that it has moved. Where it is routed, and not on the link, nobody
  // listens.
  (void)host::execute({.arguments = {"busybox", "arping", "-U", "-c", "1", "-w", "1", "-I", link,
                                     "-s", address, address},
                       .timeout = 3s});
  return {};
}

Result<> PodNetwork::update(const LeaseId& lease, const Attachment& attachment) {
  const auto scope = TRY(host::NetworkScope::enter(settings_.namespace_));
  std::unique_lock lock(mutex_);
  const auto pod = pods_.find(lease);
  if (pod == pods_.end() || (pod->second.may_send_mail == attachment.may_send_mail &&
                             pod->second.links == attachment.links))
    return {};
  const Attachment before = pod->second;
  const auto& old_address = before.links.public_address;
  const bool has_moved = old_address != attachment.links.public_address;
  if (has_moved && old_address) {
    // It is gone already if the agent ended just after this.
    TRY(host::execute({.arguments = {"ip", "address", "delete", old_address->text() + "/32", "dev",
                                     link_name(layout_.name(), before.address.slot)}}));
  }
  pod->second = attachment;
  Result<> done = apply();
  if (done && has_moved && old_address)
    done = forget_flows(*old_address, {"--orig-dst", "--reply-dst"});
  lock.unlock();
  if (done && has_moved) done = answer_for(attachment);
  if (!done) adopt(lease, before);
  return done;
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
  if (const std::string peer = node_settings_.peer_link();
      !peer.empty() && !link_state(peer).has_carrier)
    return internal("the link {} is down, so other nodes cannot be reached", peer);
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

int PodNetwork::uplink_mtu() {
  const auto scope = host::NetworkScope::enter(settings_.namespace_);
  return link_state(uplink()).mtu;
}

int PodNetwork::tunnel_mtu() {
  const auto scope = host::NetworkScope::enter(settings_.namespace_);
  return link_state(peer_link()).mtu - kTunnelOverhead;
}

std::vector<IpRange> PodNetwork::public_addresses() {
  const std::scoped_lock lock(mutex_);
  std::vector<IpRange> all;
  for (const auto& [lease, pod] : pods_) {
    if (pod.links.public_address) all.push_back(*pod.links.public_address);
  }
  return all;
}

std::vector<protocol::EgressReading> PodNetwork::egress() {
  const auto scope = host::NetworkScope::enter(settings_.namespace_);
  const std::scoped_lock lock(mutex_);
  if (!scope) return {};
  const auto readings = meter_.read();
  return log::succeeded(readings, "read the egress counters")
             ? *readings
             : std::vector<protocol::EgressReading>();
}

void PodNetwork::acknowledge(std::span<const protocol::EgressReading> sent) {
  const auto scope = host::NetworkScope::enter(settings_.namespace_);
  const std::scoped_lock lock(mutex_);
  if (scope) log::succeeded(meter_.acknowledge(sent), "remove egress counters");
}

Result<> PodNetwork::remove_table() const {
  const auto scope = TRY(host::NetworkScope::enter(settings_.namespace_));
  TRY(lay_tunnel(layout_.name(), 0, {}));
  TRY(meter_.remove());
  return run_nft(fmt::format("table inet {0}\ndelete table inet {0}\n", layout_.name()));
}

std::vector<Attachment> PodNetwork::attachments() const {
  std::vector<Attachment> all;
  all.reserve(pods_.size());
  for (const auto& [lease, attachment] : pods_) all.push_back(attachment);
  return all;
}

Result<> PodNetwork::apply() {
  applied_ = false;
  TRY(run_nft(ruleset(layout_.name(), node_settings_, uplink(), resolvers_, attachments())));
  std::map<LeaseId, std::string> links;
  for (const auto& [lease, pod] : pods_) links[lease] = link_name(layout_.name(), pod.address.slot);
  TRY(meter_.count(std::move(links)));
  applied_ = true;
  return {};
}

std::string PodNetwork::peer_link() {
  const std::string named = node_settings_.peer_link();
  return named.empty() ? uplink() : named;
}

// A link that goes down takes its default route with it, so the last one seen is remembered.
std::string PodNetwork::uplink() {
  if (std::string named = node_settings_.uplink(); !named.empty()) return named;
  const std::scoped_lock lock(uplink_mutex_);
  const host::Path memory = layout_.run() / "uplink";
  std::string known = host::read_value(memory);
  std::string current = default_route_link();
  if (current.empty() || current == known) return known;
  log::succeeded(host::write_file(memory, current, {.durable = false}), "remember the uplink");
  return current;
}

}  // namespace sublet::agent
