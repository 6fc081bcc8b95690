// The browser terminal: a login shell on a pseudo-terminal for each connection from the agent.
#include <fcntl.h>
#include <poll.h>
#include <pty.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <cstring>

#include "programs.hpp"
#include "protocol/pod_contract.hpp"

namespace podinit {
namespace {

namespace contract = sublet::protocol::pod;

// A message is `t` or `b`, seven digits of length, and its bytes.
constexpr size_t kHeadBytes = 8;

unsigned short number_after(const std::string& json, const char* name) {
  const size_t colon = json.find(':', json.find(name));
  return colon == std::string::npos ? 0 : std::strtoul(&json[colon + 1], nullptr, 10);
}

void converse(int agent) {
  int terminal = -1;
  winsize window{24, 80, 0, 0};
  const pid_t shell = forkpty(&terminal, nullptr, nullptr, &window);
  if (shell < 0) return;
  if (shell == 0) {
    setenv("TERM", "xterm-256color", 1);
    execute(contract::kLogin, {"login"});
    return;
  }
  fcntl(terminal, F_SETFL, O_NONBLOCK);
  std::string received, typed;
  std::array<char, 16384> buffer{};
  for (;;) {
    std::array waits{
        pollfd{agent, static_cast<short>(typed.empty() ? POLLIN : 0), 0},
        pollfd{terminal, static_cast<short>(POLLIN | (typed.empty() ? 0 : POLLOUT)), 0}};
    if (poll(waits.data(), waits.size(), -1) < 0) continue;
    if (waits[0].revents != 0) {
      const ssize_t size = read(agent, buffer.data(), buffer.size());
      if (size <= 0) return;
      take_messages(received.append(buffer.data(), size), typed, terminal);
    }
    if (const ssize_t size = typed.empty() ? 0 : write(terminal, typed.data(), typed.size());
        size > 0)
      typed.erase(0, size);
    if ((waits[1].revents & ~POLLOUT) != 0) {
      const ssize_t size = read(terminal, buffer.data(), buffer.size());
      if (size <= 0 || send(agent, buffer.data(), size, MSG_NOSIGNAL) != size) return;
    }
  }
}

}  // namespace

void take_messages(std::string& received, std::string& typed, int terminal) {
  while (received.size() >= kHeadBytes) {
    const size_t size = std::strtoul(received.substr(1, kHeadBytes - 1).c_str(), nullptr, 10);
    if (received.size() < kHeadBytes + size) return;
    const std::string message = received.substr(kHeadBytes, size);
    if (received[0] == 'b') {
      typed += message;
    } else if (const winsize window{number_after(message, "\"rows\""),
                                    number_after(message, "\"columns\""), 0, 0};
               window.ws_row > 0 && window.ws_col > 0) {
      ioctl(terminal, TIOCSWINSZ, &window);
    }
    received.erase(0, kHeadBytes + size);
  }
}

// A peer outside the pod has no process id in it.
bool is_from_outside(int socket) {
  ucred peer{};
  socklen_t size = sizeof peer;
  return getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.pid == 0;
}

int listen_for_terminals() {
  const int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  sockaddr_un address{};
  address.sun_family = AF_UNIX;
  std::strcpy(address.sun_path + 1, contract::kTerminalSocket);
  if (bind(listener, reinterpret_cast<sockaddr*>(&address), sizeof address) == 0)
    listen(listener, 64);
  return listener;
}

void serve_terminals(int listener) {
  std::signal(SIGCHLD, SIG_IGN);
  for (int agent = -1; (agent = accept4(listener, nullptr, nullptr, SOCK_CLOEXEC)) >= 0;
       close(agent)) {
    // One inside must not get a root shell.
    if (!is_from_outside(agent) || fork() != 0) continue;
    std::signal(SIGCHLD, SIG_DFL);
    converse(agent);
    _exit(0);
  }
}

}  // namespace podinit
