#include <fcntl.h>
#include <grp.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <functional>

#include "programs.hpp"
#include "protocol/pod_contract.hpp"

namespace podinit {
namespace {

namespace contract = sublet::protocol::pod;

struct Server {
  void keep_up() {
    if (pid <= 0) pid = spawn(become);
  }

  std::function<void()> become;
  pid_t pid = 0;
};

void silence() {
  const int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
  for (int stream = 0; stream < 3; ++stream) dup2(nothing, stream);
}

void become_ssh_server() {
  silence();
  clearenv();
  setenv("HOME", contract::kFiles, 1);
  if (chdir(contract::kFiles) != 0) return;
  // A megabyte is the largest window that Ubuntu 22.04's Dropbear takes.
  execute_tool("dropbear",
               {"-F", "-E", "-s", "-m", "-p", "22", "-W", "1048576", "-K", "60", "-P", "/dev/null",
                "-r", std::string(contract::kFiles) + "/" + contract::kHostKey});
}

// Some libraries look for libcuda in the loader's cache. Running the image's ldconfig here, and
// not from a hook on the host, keeps the image's code inside the pod.
void register_driver_libraries() {
  const auto ldconfig = find_program("/sbin/ldconfig");
  if (!ldconfig || access("/etc/ld.so.conf.d", W_OK) != 0) return;
  // Named to sort before the 00-cuda-compat.conf of images that bring a driver of their own.
  put("/etc/ld.so.conf.d/00-0-sublet-nvidia.conf", std::string(contract::kDriverLibraries) + "\n",
      O_CREAT | O_TRUNC);
  waitpid(spawn([&] {
            silence();
            execute(*ldconfig, {"ldconfig"});
          }),
          nullptr, 0);
}

struct Workload {
  // Returns why it cannot be run, or nothing.
  std::string prepare() {
    command = read_list(contract::kCommand);
    const std::string user = read_list(contract::kUser).at(0);
    const std::string folder = read_list(contract::kFolder).at(0);
    const auto found = find_account(user);
    if (!found)
      return "the image runs as \"" + user + "\", which its /etc/passwd or /etc/group lacks";
    account = *found;
    load_environment(account);
    for (size_t end = 1; end <= folder.size(); ++end) {
      if (end == folder.size() || folder[end] == '/') mkdir(folder.substr(0, end).c_str(), 0755);
    }
    if (chdir(folder.c_str()) != 0)
      return "the image's working folder " + folder + " cannot be used";
    if (command.empty() || find_program(command[0])) return "";
    return "the command \"" + command[0] + "\" is not in the image, or is not executable";
  }

  void become(int input) const {
    register_driver_libraries();
    if (command.empty()) _exit(0);
    dup2(input, STDIN_FILENO);
    go_first_when_memory_is_short();
    // So that a program which is not root can open /dev/stdout.
    for (int stream = 0; stream < 3; ++stream) fchmod(stream, 0666);
    if (setgroups(account.groups.size(), account.groups.data()) != 0 || setgid(account.gid) != 0 ||
        setuid(account.uid) != 0) {
      std::perror("sublet: cannot become the image's user");
      return;
    }
    execute(command[0], command);
  }

  Strings command;
  Account account;
};

}  // namespace

// In place, so that it works on a full disk.
void tell_agent(const std::string& line) {
  put(contract::kStatus, line.substr(0, contract::kStatusBytes - 1) + "\n");
}

pid_t spawn(const std::function<void()>& become) {
  const pid_t pid = fork();
  if (pid != 0) return pid;
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  setsid();
  become();
  _exit(127);
}

int run_init() {
  sigset_t handled;
  sigemptyset(&handled);
  for (const int number : {SIGCHLD, SIGTERM, SIGUSR1}) sigaddset(&handled, number);
  sigprocmask(SIG_BLOCK, &handled, nullptr);

  Workload workload;
  const std::string obstacle = workload.prepare();
  // Nothing is ever written to this, so a command that is a shell waits for ever.
  std::array<int, 2> input{};
  if (pipe2(input.data(), O_CLOEXEC) != 0) return 1;
  const int terminals = listen_for_terminals();
  std::array servers{Server{become_ssh_server}, Server{[=] { serve_terminals(terminals); }}};
  for (Server& server : servers) server.keep_up();
  tell_agent(obstacle.empty() ? "ready" : "failed " + obstacle);

  pid_t command = 0;
  bool started = false, stopping = false;
  while (!stopping || command > 0) {
    siginfo_t signal{};
    const timespec retry{.tv_sec = 1};
    const bool all_up = servers[0].pid > 0 && servers[1].pid > 0;
    const int number = sigtimedwait(&handled, &signal, all_up ? nullptr : &retry);
    // A sender outside the pod has no process id in it.
    const bool from_agent = number > 0 && signal.si_pid == 0;
    for (Server& server : servers) {
      if (number < 0) server.keep_up();
    }
    if (number == SIGUSR1 && from_agent && !started) {
      started = true;
      command = spawn([&] {
        if (obstacle.empty()) return workload.become(input[0]);
        std::fprintf(stderr, "sublet: %s\n", obstacle.c_str());
      });
    }
    if (number == SIGTERM && from_agent) {
      stopping = true;
      kill(-1, SIGTERM);
    }
    int status = 0;
    for (pid_t ended = 0; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
      for (Server& server : servers) {
        if (ended == server.pid) server.pid = 0;
      }
      if (ended != command) continue;
      command = 0;
      if (stopping || workload.command.empty()) continue;
      tell_agent("exited " +
                 std::to_string(WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status)));
    }
  }
  return 0;
}

}  // namespace podinit
