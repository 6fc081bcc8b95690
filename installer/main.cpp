// Takes one job from the server, does it, and says how it went. The server then turns the power
// off.
#include <future>
#include <mutex>

#include "host/process.hpp"
#include "installer/erasing.hpp"
#include "installer/hardware.hpp"
#include "installer/writing.hpp"

namespace sublet::installer {
namespace {

class Server {
 public:
  explicit Server(std::string job_url) : url_(std::move(job_url)) {}

  // It goes on for some minutes, so that a restart of the server costs nothing.
  Result<std::string> ask(const std::string& path, const std::optional<std::string>& body = {},
                          int tries = 150) const {
    host::Arguments arguments{"wget", "-q", "-O-", url_ + path};
    if (body) arguments.push_back("--post-data=" + *body);
    for (;; std::this_thread::sleep_for(2s)) {
      auto reply = host::run(arguments);
      if (reply || --tries == 0) return reply;
    }
  }

  void tell(const std::string& progress) {
    const std::scoped_lock lock(mutex_);
    if (monotonic_now() < next_at_) return;
    fmt::print("{}\n", progress);
    (void)ask("/progress", json::print(protocol::InstallerProgress{progress}), 1);
    next_at_ = monotonic_now() + 5s;
  }

 private:
  std::string url_;
  std::mutex mutex_;
  Duration next_at_{};
};

Result<> do_job(Server& server, protocol::InstallerResult& result) {
  const auto job = TRY(json::parse<protocol::InstallerJob>(TRY(server.ask(""))));
  // Some BMCs give the board's or the chassis's as the system's.
  const auto is_its = [&](const char* which) {
    return host::read_value(fmt::format("/sys/class/dmi/id/{}_serial", which)) == job.serial;
  };
  if (!is_its("product") && !is_its("board") && !is_its("chassis") &&
      !host::read_value("/sys/class/dmi/id/board_serial").contains(fmt::format(".{}.", job.serial)))
    return internal("the machine that booted is not {}, so it was left alone", job.serial);
  const std::vector<Drive> drives = find_drives("/");
  result.hardware = find_hardware("/", drives);
  const Progress progress = [&](const std::string& text) { server.tell(text); };
  if (job.kind == protocol::JobKind::install)
    return install(
        job, drives, [&](int64_t offset) { return server.ask(fmt::format("/{}", offset)); },
        progress);
  std::vector<std::future<protocol::Erasure>> erasures;
  erasures.reserve(drives.size());
  for (const Drive& drive : drives)
    erasures.push_back(
        std::async(std::launch::async, [&] { return erase(drive, "/usr/sbin", progress); }));
  for (auto& erasure : erasures) result.erasures.push_back(erasure.get());
  return {};
}

}  // namespace
}  // namespace sublet::installer

int main(int count, char** values) {
  using namespace sublet;
  // It erases whatever it runs on, so it runs nowhere but in its own initrd.
  if (count != 2 || !host::exists("/sublet-installer")) {
    std::fputs("This runs only on a metal node that Sublet has booted.\n", stderr);
    return 2;
  }
  installer::Server server(values[1]);
  protocol::InstallerResult result;
  if (const Result<> done = installer::do_job(server, result); !done) {
    result.failure = done.error().detail;
    result.is_of_the_image = done.error().kind == ErrorKind::invalid;
  }
  fmt::print("{}\n", result.failure.value_or("The job is done."));
  return server.ask("/result", json::print(result), 1800) ? 0 : 1;
}
