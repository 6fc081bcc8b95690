// What a tenant can do with a VM or a server, and not with a pod.
#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <termios.h>

#include <thread>

#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/printing.hpp"
#include "protocol/leases.hpp"

namespace sublet::cli {
namespace {

constexpr char kLeaveKey = '\x1d';

// While it lives, each key goes to the guest as it is.
class RawKeyboard {
 public:
  RawKeyboard() : is_terminal_(tcgetattr(STDIN_FILENO, &before_) == 0) {
    termios raw = before_;
    cfmakeraw(&raw);
    if (is_terminal_) tcsetattr(STDIN_FILENO, TCSANOW, &raw);
  }
  RawKeyboard(const RawKeyboard&) = delete;
  RawKeyboard& operator=(const RawKeyboard&) = delete;
  ~RawKeyboard() {
    if (is_terminal_) tcsetattr(STDIN_FILENO, TCSANOW, &before_);
  }

 private:
  termios before_{};
  bool is_terminal_;
};

// Returns whether it was the user who left. After the end of piped input, it waits for a pause.
bool converse(const host::Descriptor& guest) {
  const RawKeyboard keyboard;
  std::array<char, 4096> buffer{};
  std::array waits{pollfd{STDIN_FILENO, POLLIN, 0}, pollfd{guest.get(), POLLIN, 0}};
  while (poll(waits.data(), waits.size(), waits[0].fd < 0 ? 3000 : -1) > 0) {
    const bool is_typed = waits[1].revents == 0;
    const ssize_t size = read(waits[is_typed ? 0 : 1].fd, buffer.data(), buffer.size());
    const std::string_view bytes(buffer.data(), std::max<ssize_t>(size, 0));
    if (!is_typed && (bytes.empty() || write(STDOUT_FILENO, bytes.data(), bytes.size()) < 0))
      return false;
    if (is_typed && bytes.contains(kLeaveKey)) break;
    if (is_typed && bytes.empty()) waits[0].fd = -1;
    const std::string message = fmt::format("b{:07}{}", bytes.size(), bytes);
    if (is_typed) send(guest.get(), message.data(), message.size(), MSG_NOSIGNAL);
  }
  return true;
}

Result<> open_console(Api& api, const Given& given) {
  const auto lease = TRY(api.get<protocol::Lease>(path_to("/v1/leases", given.text("LEASE"))));
  if (lease.product != protocol::Product::vm || !is_delivered(lease.state))
    return fail(ErrorKind::conflict, "wrong_state",
                "{} is not a running VM; `sublet logs` has its output", lease.name);
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    return system_failure("make a socket");
  const host::Descriptor ours(ends[0]), theirs(ends[1]);
  fcntl(theirs.get(), F_SETFL, O_NONBLOCK);
  tell(fmt::format("This is the serial console of {}. Ctrl-] leaves it.", lease.name));
  Result<> carried;
  std::jthread tunnel([&](const std::stop_token& stop) {
    carried = api.tunnel(path_to("/v1/leases", lease.id.text(), "/terminal"), theirs.get(), stop);
    shutdown(theirs.get(), SHUT_RDWR);
  });
  if (converse(ours)) return {};
  tunnel.join();
  TRY(carried);
  return fail(ErrorKind::conflict, "closed",
              "the console was closed; the VM stopped, or you may not run it");
}

template <class Request>
Result<> ask_of_machine(Api& api, const Given& given, std::string_view action,
                        const Request& request) {
  return show(given,
              api.send<protocol::Lease>("POST", path_to("/v1/leases", given.text("LEASE"), action),
                                        request),
              [](const protocol::Lease& lease) {
                print_line(fmt::format("It is asked for. `sublet logs -f {}` follows its console.",
                                       lease.name));
              });
}

}  // namespace

Result<std::optional<std::string>> user_data_from(const Given& given) {
  if (!given.has("--user-data")) return std::nullopt;
  std::string data = TRY(read_input(given.text("--user-data"), protocol::kMostUserDataBytes));
  if (text::to_valid_utf8(data) != data)
    return invalid("--user-data: it must be text in UTF-8, and not compressed");
  return data;
}

std::vector<Command> machine_commands() {
  const Option lease = argument("LEASE", "Its name or id");
  return {{"console",
           "Join a VM's serial console",
           {lease},
           as(Role::tenant, &open_console),
           "`sublet logs` has all that a VM's or a server's console has printed."},
          {"reboot",
           "Reboot a VM, or power-cycle a server",
           {lease, json_flag()},
           as(Role::tenant,
              [](Api& api, const Given& given) {
                return ask_of_machine(api, given, "/reboot", protocol::Nothing());
              }),
           "A VM has 30 seconds to shut down. A server's power is cut at once."},
          {"reinstall",
           "Write an image over a server's boot drive",
           {lease,
            {"--image", "IMAGE", "From `sublet images ls` (the one that it has)"},
            {"--user-data", "FILE", "For cloud-init (the order's)"},
            json_flag()},
           as(Role::tenant,
              [](Api& api, const Given& given) -> Result<> {
                return ask_of_machine(
                    api, given, "/reinstall",
                    protocol::Reinstall{TRY(given.get("--image")), TRY(user_data_from(given))});
              }),
           "Its other drives are left as they are."},
          images_command(Role::tenant)};
}

}  // namespace sublet::cli
