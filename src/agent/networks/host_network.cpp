#include "agent/networks/host_network.hpp"

#include <arpa/inet.h>
#include <net/if.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include "base/text.hpp"

namespace sublet::agent {

LinkState link_state(const std::string& name) {
  const host::Descriptor asker(socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  ifreq request{};
  name.copy(request.ifr_name, IFNAMSIZ - 1);
  if (ioctl(asker.get(), SIOCGIFFLAGS, &request) != 0) return {};
  LinkState state{(request.ifr_flags & IFF_UP) != 0, (request.ifr_flags & IFF_RUNNING) != 0};
  if (ioctl(asker.get(), SIOCGIFMTU, &request) == 0) state.mtu = request.ifr_mtu;
  if (ioctl(asker.get(), SIOCGIFADDR, &request) == 0) {
    std::array<char, INET_ADDRSTRLEN> text{};
    inet_ntop(AF_INET, &reinterpret_cast<const sockaddr_in*>(&request.ifr_addr)->sin_addr,
              text.data(), text.size());
    state.address = *IpRange::parse(text.data());
  }
  return state;
}

std::string default_route_link() {
  const std::string routes = host::read_value("/proc/thread-self/net/route");
  for (const std::string_view line : text::split(routes, '\n')) {
    const auto columns = text::words(line);
    if (columns.size() > 7 && columns[1] == "00000000" && columns[7] == "00000000" &&
        columns[0] != "*") {
      return std::string(columns[0]);
    }
  }
  return {};
}

bool is_forwarding() { return host::read_value("/proc/sys/net/ipv4/ip_forward") == "1"; }

bool greets_with_ssh(const std::string& address, int port) {
  const host::Descriptor connection(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const timeval patience{.tv_sec = 2};
  setsockopt(connection.get(), SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
  setsockopt(connection.get(), SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  sockaddr_in server{.sin_family = AF_INET, .sin_port = htons(port)};
  return inet_pton(AF_INET, address.c_str(), &server.sin_addr) == 1 &&
         connect(connection.get(), reinterpret_cast<sockaddr*>(&server), sizeof server) == 0 &&
         host::read_from(connection, 8).value_or("") == "SSH-2.0-";
}

std::vector<IpRange> resolvers_for_pods(const NetworkSettings& settings, const host::Path& root) {
  std::vector<IpRange> found = settings.dns;
  for (const char* file : {"etc/resolv.conf", "run/systemd/resolve/resolv.conf"}) {
    if (!found.empty()) break;
    const std::string content = host::read_value(root / file);
    for (const std::string_view line : text::split(content, '\n')) {
      const auto words = text::words(line);
      if (words.size() < 2 || words[0] != "nameserver" || is_loopback(words[1])) continue;
      if (const auto address = IpRange::parse(words[1]); address && address->is_v4())
        found.push_back(*address);
    }
  }
  return found;
}

}  // namespace sublet::agent
