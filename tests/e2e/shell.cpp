#include "e2e/shell.hpp"

#include <fcntl.h>

#include <algorithm>
#include <csignal>

#include "base/text.hpp"

namespace sublet {
namespace {

// These tests change links, tables and sysctls, and so must never run on a machine's own network.
class OnlyInTheSandbox : public testing::Environment {
  void SetUp() override {
    require(host::exists("/run/sublet-sandbox"),
            "to be run by ./dev test, or under scripts/sandbox");
  }
  void TearDown() override { EXPECT_EQ(sh("cat /dev/shm/race.* 2>/dev/null | head -n 200"), ""); }
};
const testing::Environment* const kGuard = testing::AddGlobalTestEnvironment(new OnlyInTheSandbox);

struct Shown {
  protocol::Lease lease;
};
SUBLET_RECORD(Shown, lease)

std::string checked(const std::string& command, const host::Outcome& outcome,
                    std::source_location where) {
  if (outcome.status == 0) return std::string(text::trim(outcome.output));
  return must<std::string>(
      internal("`{}` gave {}:\n{}{}", command, outcome.status, outcome.output, outcome.errors),
      where);
}

}  // namespace

std::string sh(const std::string& command, std::source_location where) {
  return checked(command,
                 must(host::execute({.arguments = {"bash", "-ec", command}, .timeout = 15min})),
                 where);
}

host::Outcome User::attempt(const std::string& command) const {
  host::Command shell{
      .arguments = {"bash", "-o", "pipefail", "-ec", "cd; " + command},
      .environment = {"HOME=" + home.path().native(),
                      "PATH=" + programs.native() + ":/usr/sbin:/usr/bin:/sbin:/bin"},
      .timeout = 3min};
  for (const auto& [name, value] : environment)
    shell.environment.push_back(fmt::format("{}={}", name, value));
  return must(about(command, host::execute(shell)));
}

std::string User::run(const std::string& command, std::source_location where) const {
  return checked(command, attempt(command), where);
}

std::string User::fail(const std::string& command) const {
  const host::Outcome outcome = attempt(command);
  EXPECT_NE(outcome.status, 0) << command << "\n" << outcome.output;
  return fmt::format("{}: {}{}", outcome.status, outcome.output, outcome.errors);
}

protocol::Lease User::launch(const std::string& arguments) const {
  return must(json::parse<protocol::Lease>(run("sublet launch --json " + arguments)));
}

protocol::Lease User::lease(const std::string& name) const {
  return json<Shown>("sublet show " + name).lease;
}

void User::await_state(const std::string& name, protocol::LeaseState state) const {
  eventually([&] { return lease(name).state == state; },
             fmt::format("{} become {}", name, name_of(state)));
}

std::string User::inside(const std::string& name, const std::string& script,
                         std::source_location where) const {
  return run(fmt::format("sublet ssh {} sh -e <<'END_OF_SCRIPT'\n{}\nEND_OF_SCRIPT", name, script),
             where);
}

std::string User::ssh_options(const protocol::Lease& lease, const std::string& key) const {
  home.write("known_hosts", "pod " + lease.ssh->host_key + "\n");
  return fmt::format(
      "-F none -oHostName={} -oPort={} -oUser={} -oHostKeyAlias=pod -oUserKnownHostsFile={} "
      "-oConnectTimeout=20 -oServerAliveInterval=5 -oServerAliveCountMax=4 "
      "-oBatchMode=yes -oIdentitiesOnly=yes -oIdentityFile={}",
      lease.ssh->host, lease.ssh->port, lease.ssh->user, (home / "known_hosts").native(),
      (home / key).native());
}

Daemon::Daemon(host::Arguments arguments, std::vector<std::string> environment)
    : command_{.arguments = std::move(arguments), .environment = std::move(environment)} {
  const char* other = std::getenv("SUBLET_DAEMON");
  if (other != nullptr && command_.arguments.front().ends_with("/bin/sublet"))
    command_.arguments.front() = other;
  start();
}

Daemon::~Daemon() {
  child_->signal(SIGTERM);
  child_->wait(1min);
  show_if_failing(text::join(command_.arguments, " ").substr(0, 100), output());
}

void Daemon::start() {
  const auto log = must(host::open_file(scratch_ / "output", O_WRONLY | O_CREAT | O_APPEND));
  child_.emplace(must(host::Child::start(command_, log, log)));
}

int Daemon::stop(int signal) {
  child_->signal(signal);
  return child_->wait(90s).value_or(-1);
}

bool is_listening(int port) { return !sh(fmt::format("ss -Hltn sport = :{}", port)).empty(); }

void show_if_failing(const std::string& title, const std::string& log) {
  if (!testing::Test::HasFailure() && std::uncaught_exceptions() == 0) return;
  std::vector<std::string> lines;
  for (const std::string_view line : text::split(log, '\n')) {
    if (!line.contains(R"("status":20)") && !line.starts_with("ok ") &&
        !line.contains("blob unknown"))
      lines.push_back(text::printable(line, 400));
  }
  fmt::print("--- {}\n{}\n", title,
             text::join(std::span(lines).last(std::min<size_t>(lines.size(), 30)), "\n"));
}

}  // namespace sublet
