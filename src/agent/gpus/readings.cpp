#include "agent/gpus/readings.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>

#include <array>

#include "base/text.hpp"

namespace sublet::agent {

Result<> answer_each_request(const std::function<Result<std::string>()>& read_line) {
  for (char asked = 0; read(STDOUT_FILENO, &asked, 1) == 1;) {
    fmt::print("{}\n", TRY(read_line()));
    std::fflush(stdout);
  }
  return {};
}

Result<ReadingLines> ReadingLines::open(std::string verb, const host::Path& driver_root,
                                        Duration timeout) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    return system_failure("make a pair of sockets");
  host::Descriptor ours(ends[0]);
  const host::Descriptor theirs(ends[1]);
  host::Descriptor errors = TRY(host::memory_file());
  host::Child child =
      TRY(host::Child::start(driver_command(std::move(verb), driver_root), theirs, errors));
  return ReadingLines(std::move(child), std::move(ours), std::move(errors), timeout);
}

Result<std::string> ReadingLines::next() {
  send(link_.get(), "?", 1, MSG_NOSIGNAL);
  std::string line;
  std::array<char, 16384> piece{};
  while (!line.ends_with('\n')) {
    pollfd source{.fd = link_.get(), .events = POLLIN};
    const ssize_t got = poll(&source, 1, static_cast<int>(timeout_.count())) > 0
                            ? read(link_.get(), piece.data(), piece.size())
                            : 0;
    if (got <= 0) {
      const std::string complaint = host::read_value(host::path_of(errors_));
      return internal("{}", complaint.starts_with("error: ")
                                ? text::printable(complaint.substr(7))
                                : "the NVIDIA driver has stopped answering");
    }
    line.append(piece.data(), got);
  }
  return line;
}

Result<> follow_xids(const host::Path& driver_root, Duration timeout,
                     const std::function<bool()>& goes_on,
                     const std::function<void(std::string_view gpu, int xid)>& tell) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return system_failure("make a pipe");
  const host::Descriptor ours(ends[0]);
  const host::Child child =
      TRY(host::Child::start(driver_command("gpu-events", driver_root), host::Descriptor(ends[1]),
                             TRY(host::open_file("/dev/null", O_WRONLY))));
  std::string lines;
  std::array<char, 4096> piece{};
  for (Duration heard_at = monotonic_now(); goes_on();) {
    if (monotonic_now() - heard_at > timeout + 1s) return internal("NVML stopped answering");
    if (pollfd source{.fd = ours.get(), .events = POLLIN}; poll(&source, 1, 200) <= 0) continue;
    const ssize_t got = read(ours.get(), piece.data(), piece.size());
    if (got <= 0) return internal("NVML gives no events");
    heard_at = monotonic_now();
    lines.append(piece.data(), got);
    for (size_t end = 0; (end = lines.find('\n')) != std::string::npos; lines.erase(0, end + 1)) {
      const auto words = text::words(std::string_view(lines).substr(0, end));
      if (words.size() == 2)
        tell(words[0], static_cast<int>(text::to_integer(words[1]).value_or(0)));
    }
  }
  return {};
}

}  // namespace sublet::agent
