#include "agent/networks/pod_network.hpp"

#include <arpa/inet.h>
#include <net/if.h>
#include <sys/socket.h>

#include "agent/networks/host_firewall.hpp"
#include "agent/networks/host_network.hpp"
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

Result<> PodNetwork::connect(const protocol::PodAddress& address, pid_t process) {
  const auto scope = TRY(host::NetworkScope::enter(settings_.namespace_));
  const std::string link = link_name(layout_.name(), address.slot);
  const int mtu = link_state(uplink()).mtu;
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
  TRY(delete_link(address.slot));
  pods_.erase(pod);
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
         link_state(link_name(layout_.name(), pod->second.address.slot)).up;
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
  return {};
}

bool PodNetwork::answers_ssh(int host_port) const {
  const auto scope = host::NetworkScope::enter(settings_.namespace_);
  const host::Descriptor connection(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const timeval patience{.tv_sec = 2};
  setsockopt(connection.get(), SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
  setsockopt(connection.get(), SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  sockaddr_in node{.sin_family = AF_INET, .sin_port = htons(host_port)};
  inet_pton(AF_INET, std::string(kGateway).c_str(), &node.sin_addr);
  return scope &&
         ::connect(connection.get(), reinterpret_cast<sockaddr*>(&node), sizeof node) == 0 &&
         host::read_from(connection, 8).value_or("") == "SSH-2.0-";
}

Result<> PodNetwork::remove_table() const {
  const auto scope = TRY(host::NetworkScope::enter(settings_.namespace_));
  return run_script({"nft", "-f", "-"},
                    fmt::format("table inet {0}\ndelete table inet {0}\n", layout_.name()));
}

Result<> PodNetwork::apply() {
  std::vector<Attachment> attachments;
  attachments.reserve(pods_.size());
  for (const auto& [lease, attachment] : pods_) attachments.push_back(attachment);
  applied_ = false;
  TRY(run_script({"nft", "-f", "-"}, ruleset(layout_.name(), settings_, resolvers_, attachments)));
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
