#include "connectors/probes.hpp"

#include <netdb.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <cerrno>

#include "host/descriptor.hpp"

namespace sublet::connectors {
namespace {

// Returns errno's value for the attempt.
int begin_connecting(const Endpoint& target, host::Descriptor& connection) {
  const addrinfo hints{.ai_flags = AI_NUMERICHOST, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (getaddrinfo(target.host.c_str(), std::to_string(target.port).c_str(), &hints, &found) != 0)
    return EINVAL;
  connection =
      host::Descriptor(socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  const int error = connect(connection.get(), found->ai_addr, found->ai_addrlen) == 0 ? 0 : errno;
  freeaddrinfo(found);
  return error;
}

bool is_an_answer(int error) { return error == 0 || error == ECONNREFUSED; }

}  // namespace

std::vector<std::optional<Duration>> probe(std::span<const Endpoint> targets, Duration patience) {
  const Duration began = monotonic_now();
  std::vector<std::optional<Duration>> answers(targets.size());
  std::vector<host::Descriptor> connections(targets.size());
  std::vector<pollfd> pending(targets.size(), {.fd = -1, .events = POLLOUT});
  for (size_t index = 0; index < targets.size(); ++index) {
    const int error = begin_connecting(targets[index], connections[index]);
    if (error == EINPROGRESS) pending[index].fd = connections[index].get();
    if (is_an_answer(error)) answers[index] = 0ms;
  }
  while (std::ranges::any_of(pending, [](const pollfd& each) { return each.fd >= 0; })) {
    const Duration left = began + patience - monotonic_now();
    if (left <= 0ms || poll(pending.data(), pending.size(), static_cast<int>(left.count())) == 0)
      break;
    for (size_t index = 0; index < targets.size(); ++index) {
      if (pending[index].fd < 0 || pending[index].revents == 0) continue;
      int error = 0;
      socklen_t size = sizeof error;
      getsockopt(std::exchange(pending[index].fd, -1), SOL_SOCKET, SO_ERROR, &error, &size);
      if (is_an_answer(error)) answers[index] = monotonic_now() - began;
    }
  }
  return answers;
}

}  // namespace sublet::connectors
