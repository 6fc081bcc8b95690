#include "agent/shares/door.hpp"

#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <algorithm>
#include <array>

namespace sublet::agent {
namespace {

namespace contract = protocol::share;

constexpr Nanoseconds kPeriod = 50ms;
constexpr int kMostInPeriod = 500;

}  // namespace

Result<Door> Door::open(const host::Path& socket) {
  sockaddr_un address{.sun_family = AF_UNIX};
  if (socket.native().size() >= sizeof address.sun_path)
    return internal("{} is too long for a socket", socket.native());
  socket.native().copy(address.sun_path, sizeof address.sun_path);
  unlink(address.sun_path);
  Door door;
  door.listener_ =
      host::Descriptor(::socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  door.events_ = host::Descriptor(epoll_create1(EPOLL_CLOEXEC));
  if (bind(door.listener_.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) != 0 ||
      chmod(address.sun_path, 0666) != 0 ||
      listen(door.listener_.get(), contract::kMostProcesses) != 0 || !door.follow(door.listener_)) {
    return system_failure("listen on", socket.native());
  }
  return door;
}

bool Door::follow(const host::Descriptor& source) const {
  epoll_event event{.events = EPOLLIN, .data = {.fd = source.get()}};
  return epoll_ctl(events_.get(), EPOLL_CTL_ADD, source.get(), &event) == 0;
}

int Door::source(Nanoseconds now) const {
  return heard_ >= kMostInPeriod && now - period_began_ < kPeriod ? -1 : events_.get();
}

void Door::admit() {
  host::Descriptor link(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK));
  ucred peer{};
  socklen_t size = sizeof peer;
  if (!link || callers_.size() >= contract::kMostProcesses ||
      getsockopt(link.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 || !follow(link))
    return;
  const int number = link.get();
  callers_[number] = {std::move(link), peer.pid};
}

void Door::hear(Nanoseconds now) {
  if (now - period_began_ >= kPeriod) {
    period_began_ = now;
    heard_ = 0;
  }
  std::array<epoll_event, 16> ready{};
  const int count = std::max(epoll_wait(events_.get(), ready.data(), ready.size(), 0), 0);
  heard_ += count;
  for (const epoll_event& event : std::span(ready).first(count)) {
    const int source = event.data.fd;
    if (source == listener_.get()) {
      admit();
      continue;
    }
    contract::Message message;
    const ssize_t size = recv(source, &message, sizeof message, MSG_TRUNC);
    if (message.is_sound(size)) {
      callers_.at(source).activity = message.activity;
    } else if (size >= 0 || errno != EAGAIN) {
      // Closing would not be enough while a child that is being started has a copy.
      epoll_ctl(events_.get(), EPOLL_CTL_DEL, source, nullptr);
      callers_.erase(source);
    }
  }
}

void Door::announce(contract::Grant grant) {
  for (auto& [number, caller] : callers_) {
    const contract::Message message{.grant = grant, .host_pid = caller.pid};
    if (caller.told != grant && send(number, &message, sizeof message, MSG_NOSIGNAL) > 0)
      caller.told = grant;
  }
}

int Door::running() const {
  return static_cast<int>(std::ranges::count_if(callers_, [](const auto& caller) {
    return (caller.second.activity & contract::kRunning) != 0;
  }));
}

bool Door::is_waiting() const {
  return std::ranges::any_of(callers_, [](const auto& caller) {
    return (caller.second.activity & contract::kWaiting) != 0;
  });
}

std::set<pid_t> Door::callers() const {
  std::set<pid_t> pids;
  for (const auto& [number, caller] : callers_) pids.insert(caller.pid);
  return pids;
}

}  // namespace sublet::agent
