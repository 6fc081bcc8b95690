// Process 1 of a VM's container: runs QEMU and its file servers, speaks QMP to it, and copies its
// serial console to the log and to whoever the agent connects.
#include <fcntl.h>
#include <grp.h>
#include <poll.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <ctime>

#include "programs.hpp"
#include "protocol/pod_contract.hpp"

namespace podinit {
namespace {

namespace contract = sublet::protocol::pod;

constexpr size_t kMostViewers = 8;

struct Viewer {
  int socket;
  std::string received;
};

class Guest {
 public:
  int run() {
    sigset_t handled;
    sigemptyset(&handled);
    for (const int number : {SIGCHLD, SIGTERM, SIGHUP, SIGUSR1}) sigaddset(&handled, number);
    sigprocmask(SIG_BLOCK, &handled, nullptr);
    const int signals = signalfd(-1, &handled, SFD_CLOEXEC), terminals = listen_for_terminals();
    tell_agent("ready");
    while (!status_) {
      std::vector<pollfd> waits{
          {signals, POLLIN, 0}, {terminals, POLLIN, 0}, {serial_, POLLIN, 0}, {qmp_, POLLIN, 0}};
      for (const Viewer& viewer : viewers_) waits.push_back({viewer.socket, POLLIN, 0});
      poll(waits.data(), waits.size(), deadline_ ? 500 : -1);
      for (size_t index = viewers_.size(); index-- > 0;) {
        if (waits[4 + index].revents != 0) hear_viewer(index);
      }
      if (waits[3].revents != 0) (void)read_some(qmp_);
      if (waits[2].revents != 0) show(read_some(serial_));
      if (waits[1].revents != 0) admit_viewer(terminals);
      if (signalfd_siginfo signal{};
          waits[0].revents != 0 && read(signals, &signal, sizeof signal) > 0)
        obey(signal);
      if (deadline_ && qemu_ > 0 && time(nullptr) >= *deadline_) kill(qemu_, SIGTERM);
    }
    return *status_;
  }

 private:
  // Closes the socket at its end.
  static std::string read_some(int& socket) {
    std::array<char, 16384> buffer{};
    const ssize_t size = read(socket, buffer.data(), buffer.size());
    if (size > 0) return {buffer.data(), static_cast<size_t>(size)};
    close(std::exchange(socket, -1));
    return "";
  }

  static void offer(int socket, const std::string& bytes) {
    send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
  }

  void show(const std::string& bytes) const {
    if (write(STDOUT_FILENO, bytes.data(), bytes.size()) < 0) return;
    for (const Viewer& viewer : viewers_) offer(viewer.socket, bytes);
  }

  void admit_viewer(int terminals) {
    const int socket = accept4(terminals, nullptr, nullptr, SOCK_CLOEXEC);
    if (socket < 0) return;
    if (viewers_.size() < kMostViewers && is_from_outside(socket))
      return viewers_.push_back({socket, ""});
    close(socket);
  }

  void hear_viewer(size_t index) {
    Viewer& viewer = viewers_[index];
    std::string typed;
    take_messages(viewer.received.append(read_some(viewer.socket)), typed, -1);
    offer(serial_, typed);
    if (viewer.socket < 0) viewers_.erase(viewers_.begin() + static_cast<long>(index));
  }

  static void start_file_servers() {
    for (int index = 0;; ++index) {
      const Strings command = read_list((contract::kFileServer + std::to_string(index)).c_str());
      const std::string socket = contract::kFileSocket + std::to_string(index);
      if (command.empty()) return;
      unlink(socket.c_str());
      const pid_t server = spawn([&] { execute(command[0], command); });
      while (chown(socket.c_str(), contract::kQemuUser, contract::kQemuUser) != 0 &&
             waitpid(server, nullptr, WNOHANG) == 0)
        usleep(2000);
    }
  }

  void start() {
    std::array<int, 2> serial{}, qmp{};
    socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, serial.data());
    socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, qmp.data());
    start_file_servers();
    const Strings command = read_list(contract::kCommand);
    qemu_ = spawn([&] {
      dup2(serial[1], contract::kSerialDescriptor);
      dup2(qmp[1], contract::kQmpDescriptor);
      if (setgroups(0, nullptr) == 0 && setgid(contract::kQemuUser) == 0 &&
          setuid(contract::kQemuUser) == 0)
        execute(command[0], command);
    });
    for (const int done :
         {serial[1], qmp[1], std::exchange(serial_, serial[0]), std::exchange(qmp_, qmp[0])})
      close(done);
    offer(qmp_, R"({"execute": "qmp_capabilities"})");
  }

  // The guest is asked to shut down, and is not waited for long.
  void obey(const signalfd_siginfo& signal) {
    if (signal.ssi_signo == SIGCHLD) return reap();
    // A sender outside the container has no process id in it.
    if (signal.ssi_pid != 0) return;
    if (signal.ssi_signo == SIGUSR1) {
      if (!std::exchange(has_started_, true)) start();
      return;
    }
    is_ending_ |= signal.ssi_signo == SIGTERM;
    if (qemu_ <= 0 && is_ending_) status_ = 0;
    if (qemu_ <= 0 || deadline_) return;
    deadline_ = time(nullptr) + contract::kShutdownSeconds;
    offer(qmp_, R"({"execute": "system_powerdown"})");
  }

  void reap() {
    int status = 0;
    for (pid_t ended = 0; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
      if (ended != qemu_) continue;
      qemu_ = 0;
      while (serial_ >= 0) show(read_some(serial_));
      kill(-1, SIGKILL);
      while (wait(nullptr) > 0) {
      }
      const bool was_asked = std::exchange(deadline_, std::nullopt).has_value();
      if (is_ending_ || (!was_asked && status != 0)) {
        status_ = is_ending_ ? 0 : 1;
      } else {
        was_asked ? start() : tell_agent("exited 0");
      }
    }
  }

  pid_t qemu_ = 0;
  int serial_ = -1, qmp_ = -1;
  bool has_started_ = false, is_ending_ = false;
  std::optional<time_t> deadline_;
  std::optional<int> status_;
  std::vector<Viewer> viewers_;
};

}  // namespace

int run_vm() { return Guest().run(); }

}  // namespace podinit
