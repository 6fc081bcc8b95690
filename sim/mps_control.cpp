// A stand-in for nvidia-cuda-mps-control. With -d it is the daemon, whose clients' kernels run side
// by side; otherwise it sends the daemon the commands on its standard input.
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <string>

namespace {

int serve(int listener, const sockaddr_un& address) {
  unlink(address.sun_path);
  if (bind(listener, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
      chmod(address.sun_path, 0666) != 0 || listen(listener, 64) != 0 || daemon(0, 0) != 0) {
    std::perror(address.sun_path);
    return 1;
  }
  for (std::string command; command != "quit";) {
    const int link = accept(listener, nullptr, nullptr);
    const timeval patience{.tv_sec = 1};
    setsockopt(link, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    std::array<char, 256> text{};
    command = recv(link, text.data(), text.size() - 1, 0) > 0 ? text.data() : "";
    if (command == "quit") unlink(address.sun_path);
    close(link);
  }
  return 0;
}

}  // namespace

int main(int count, char** values) {
  const char* folder = std::getenv("CUDA_MPS_PIPE_DIRECTORY");
  sockaddr_un address{.sun_family = AF_UNIX};
  (std::string(folder == nullptr ? "/tmp/nvidia-mps" : folder) + "/control")
      .copy(address.sun_path, sizeof address.sun_path - 1);
  const int link = socket(AF_UNIX, SOCK_SEQPACKET, 0);
  const bool answers =
      connect(link, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
  const bool as_daemon = count > 1 && std::string(values[1]) == "-d";
  if (as_daemon == answers) {
    std::fputs(
        answers ? "An MPS control daemon is already running\n" : "There is no MPS control daemon\n",
        stderr);
    return 1;
  }
  if (as_daemon) return serve(link, address);
  std::string command;
  std::getline(std::cin, command);
  char reply = 0;
  return send(link, command.data(), command.size(), MSG_NOSIGNAL) < 0 ||
                 recv(link, &reply, 1, 0) < 0
             ? 1
             : 0;
}
