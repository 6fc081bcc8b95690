#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>

#include <list>

#include "base/text.hpp"
#include "connectors/clusters/tether.hpp"
#include "host/sockets.hpp"

namespace sublet::connectors::kube {
namespace {

constexpr size_t kMostDials = 64;  // Each is a process.

// From "CONNECT HOST:PORT HTTP/1.1". It is read a byte at a time, since what follows is ssh's.
Result<Endpoint> address_asked_on(const host::Descriptor& link) {
  std::string head;
  for (const Duration deadline = monotonic_now() + 2s; !head.ends_with("\r\n\r\n");) {
    pollfd source{.fd = link.get(), .events = POLLIN};
    char next = 0;
    if (head.size() > 4096 || monotonic_now() > deadline || poll(&source, 1, 1000) <= 0 ||
        read(link.get(), &next, 1) != 1)
      return invalid("no request came");
    head += next;
  }
  const auto words = text::words(head);
  if (words.size() < 3 || words[0] != "CONNECT") return invalid("it is not a CONNECT");
  Endpoint address = TRY(Endpoint::parse(words[1]));
  TRY(check_host(address.host));
  return address;
}

}  // namespace

Result<std::jthread> serve_egress(
    const host::Path& socket, std::function<std::optional<host::Command>(const Endpoint&)> dial) {
  host::Descriptor listener = TRY(host::listen_at(socket)),
                   nowhere = TRY(host::open_file("/dev/null", O_WRONLY));
  return std::jthread([listener = std::move(listener), nowhere = std::move(nowhere),
                       dial = std::move(dial)](const std::stop_token& stop) {
    std::list<host::Child> dials;
    while (!stop.stop_requested()) {
      std::erase_if(dials, [](host::Child& each) { return each.wait(0ms).has_value(); });
      if (pollfd source{.fd = listener.get(), .events = POLLIN}; poll(&source, 1, 250) <= 0)
        continue;
      const host::Descriptor link(accept4(listener.get(), nullptr, nullptr, SOCK_CLOEXEC));
      const Result<Endpoint> address = address_asked_on(link);
      const auto command = address && dials.size() < kMostDials ? dial(*address) : std::nullopt;
      const std::string_view answer =
          command ? "HTTP/1.1 200 OK\r\n\r\n"
                  : "HTTP/1.1 503 No worker can take it\r\ncontent-length: 0\r\n\r\n";
      if (send(link.get(), answer.data(), answer.size(), MSG_NOSIGNAL) < 0 || !command) continue;
      if (auto child = host::Child::start(*command, link, nowhere))
        dials.push_back(*std::move(child));
    }
  });
}

}  // namespace sublet::connectors::kube
