#include "agent/pods/tunnels.hpp"

#include <arpa/inet.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <cstring>
#include "base/log.hpp"
#include "host/namespaces.hpp"
#include "protocol/pod_contract.hpp"

namespace sublet::agent {
namespace {

constexpr int kMostForOnePod = 256;

template <class Address>
host::Descriptor connected(host::Descriptor socket, const Address& address) {
  const timeval patience{.tv_sec = 3};
  setsockopt(socket.get(), SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
  if (::connect(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
    return {};
  fcntl(socket.get(), F_SETFL, O_NONBLOCK);
  return socket;
}

// On loopback, so that a program need not listen where the pod's neighbours could reach it. A VM's
// must listen at its address.
host::Descriptor connect_to(const NetworkSettings& node, const Pod& pod, std::optional<int> port) {
  if (!port) {
    sockaddr_un terminal{.sun_family = AF_UNIX};
    std::strcpy(terminal.sun_path + 1, protocol::pod::kTerminalSocket);
    return connected(pod.socket_inside(AF_UNIX), terminal);
  }
  sockaddr_in v4{
      .sin_family = AF_INET, .sin_port = htons(*port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  if (const auto guest = pod.guest_address()) {
    const auto scope = host::NetworkScope::enter(node.namespace_);
    inet_pton(AF_INET, guest->text().c_str(), &v4.sin_addr);
    return scope ? connected(host::Descriptor(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)), v4)
                 : host::Descriptor();
  }
  if (host::Descriptor socket = connected(pod.socket_inside(AF_INET), v4)) return socket;
  return connected(pod.socket_inside(AF_INET6), sockaddr_in6{.sin6_family = AF_INET6,
                                                             .sin6_port = v4.sin_port,
                                                             .sin6_addr = in6addr_loopback});
}

}  // namespace

void Tunnels::open(const protocol::Dial& dial, std::shared_ptr<Pod> pod) {
  if (std::ranges::count(open_, dial.lease, &Open::lease) >= kMostForOnePod) return;
  Open& entry = open_.emplace_back(dial.lease);
  entry.thread =
      std::jthread([this, &entry, dial, pod = std::move(pod)](const std::stop_token& stop) mutable {
        const host::Descriptor socket =
            pod ? connect_to(settings_.network, *pod, dial.port) : host::Descriptor();
        pod.reset();
        log::succeeded(connect(settings_, identity_, net::kMeetingTime)
                           .tunnel("/agent/v1/tunnels/" + net::percent_encode(dial.tunnel),
                                   socket.get(), stop),
                       "join a tunnel");
        entry.closed = true;
      });
}

void Tunnels::forget_closed() {
  open_.remove_if([](const Open& each) { return each.closed.load(); });
}

}  // namespace sublet::agent
