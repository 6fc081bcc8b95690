// What a pod sends to its share's socket, against a model of the agent's side. An input is a row of
// steps: a byte for the caller and the datagram's size, and then the datagram.
#include <sys/socket.h>
#include <sys/un.h>

#include "agent/shares/door.hpp"
#include "fuzz/fuzzer.hpp"
#include "fuzz/inputs.hpp"

namespace sublet::fuzz {
namespace {

namespace share = protocol::share;

struct PodProcess {
  host::Descriptor link;
  uint8_t activity = 0;
};

host::Descriptor connect_to(const host::Path& socket) {
  sockaddr_un address{.sun_family = AF_UNIX};
  socket.native().copy(address.sun_path, sizeof address.sun_path - 1);
  host::Descriptor link(::socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  require(connect(link.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) == 0,
          "a door that listens");
  return link;
}

void check_announcement(agent::Door& door, std::span<const PodProcess> processes) {
  door.announce(share::Grant::go);
  for (const PodProcess& process : processes) {
    if (!process.link) continue;
    share::Message told;
    const ssize_t size = recv(process.link.get(), &told, sizeof told, 0);
    expect(told.is_sound(size) && told.grant == share::Grant::go && told.host_pid == getpid(),
           "the shim of a sound caller reads its grant");
  }
}

const Fuzzer kShareDoor("share_door", 2000, [](std::string_view input) {
  const host::Path socket = scratch_folder() / "agent";
  auto door = agent::Door::open(socket);
  require(door.has_value(), "a socket in the temporary folder");
  std::array<PodProcess, 4> processes;
  for (int steps = 0; steps < 32 && !input.empty(); ++steps) {
    const unsigned step = take_byte(input);
    PodProcess& process = processes[step / 16 % processes.size()];
    const std::string_view datagram = input.substr(0, step % 16);
    input.remove_prefix(datagram.size());
    if (!process.link) {
      process.link = connect_to(socket);
      door->hear({});
    }
    send(process.link.get(), datagram.data(), datagram.size(), MSG_NOSIGNAL);
    door->hear({});
    if (datagram.size() == 8 && datagram.starts_with("\x01\x53")) {
      process.activity = datagram[2];
    } else {
      char byte = 0;
      expect(recv(process.link.get(), &byte, 1, 0) == 0, "the agent hangs up on nonsense");
      process = {};
    }
    const auto doing = [&](uint8_t flag) {
      return std::ranges::count_if(processes, [&](auto& p) { return (p.activity & flag) != 0; });
    };
    expect(door->running() == doing(share::kRunning) &&
               door->is_waiting() == (doing(share::kWaiting) > 0),
           "each caller counts as it last said");
  }
  check_announcement(*door, processes);
});

}  // namespace
}  // namespace sublet::fuzz
