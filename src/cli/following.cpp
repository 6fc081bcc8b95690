#include "cli/following.hpp"

#include "base/text.hpp"
#include "cli/printing.hpp"
#include "cli/ssh_access.hpp"

namespace sublet::cli {
namespace {

using protocol::Lease;
using protocol::LeaseState;

// On a terminal one line is rewritten. In a log, a line is added now and then.
class ProgressLine {
 public:
  void show(const std::string& progress) {
    if (terminal_) {
      fmt::print(stderr, "\r\033[K  {}", text::printable(progress));
    } else if (progress != last_ && monotonic_now() - shown_at_ >= 2s) {
      tell("  " + progress);
      shown_at_ = monotonic_now();
      last_ = progress;
    }
  }

  void clear() const {
    if (terminal_) fmt::print(stderr, "\r\033[K");
  }

 private:
  bool terminal_ = isatty(STDERR_FILENO) != 0;
  std::string last_;
  Duration shown_at_ = monotonic_now() - 1500ms;
};

}  // namespace

Result<Lease> follow(Lease lease, int64_t told, const std::function<bool(const Lease&)>& is_done) {
  // Patient enough to outlast a restart of the server.
  Api api = TRY(connect(Role::tenant, 60));
  const std::string path = path_to("/v1/leases", lease.id.text());
  ProgressLine progress;
  for (;;) {
    const auto news = TRY(api.get<protocol::Page<protocol::TimelineEntry>>(
        fmt::format("{}/timeline?after={}", path, told)));
    progress.clear();
    for (const protocol::TimelineEntry& entry : news.items) {
      // The error that ends a failed start says the same.
      if (!lease.failure || !entry.message.contains(lease.failure->detail))
        tell("  " + entry.message);
      told = entry.number;
    }
    if (is_done(lease)) return lease;
    if (lease.progress) progress.show(*lease.progress);
    lease = TRY(api.get<Lease>(fmt::format("{}?after_revision={}", path, lease.revision)));
  }
}

Result<> await_start(const Given& given, const Lease& lease, int64_t told) {
  if (given.has("--no-wait")) {
    return show(given, Result<Lease>(lease),
                [](const Lease& ordered) { print_line(ordered.id.text()); });
  }
  const Lease settled =
      TRY(follow(lease, told, [](const Lease& now) { return now.state >= LeaseState::active; }));
  TRY(show(given, Result<Lease>(settled), [](const Lease& started) {
    if (!started.ssh) return;
    for (const protocol::PublishedPort& port : started.ports) {
      print_line(fmt::format("Port {} is published at {}", port.port,
                             Endpoint{port.host, port.host_port}));
    }
    print_line(
        fmt::format("{} is ready. Log in with `sublet ssh {}`, or:", started.name, started.name));
    print_line(ssh_command(started));
    if (started.nodes > 1)
      print_line(fmt::format("That is rank 0 of {}; `sublet topology {}` lists them all.",
                             started.nodes, started.name));
  }));
  // A short command may already have run to its end.
  if (settled.ssh || !settled.failure) return {};
  return fail(ErrorKind::conflict, settled.failure->code, "{} did not start: {}", settled.name,
              text::printable(settled.failure->detail, 1000));
}

}  // namespace sublet::cli
