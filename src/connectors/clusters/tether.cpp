#include "connectors/clusters/tether.hpp"

#include <csignal>

#include "base/text.hpp"
#include "base/wakeup.hpp"

namespace sublet::connectors::kube {
namespace {

// A worker is its tenant's, and may say anything at any length.
Result<std::string> output_of(host::Command command, const std::stop_token& stop) {
  command.arguments.insert(command.arguments.begin(), {"prlimit", "--fsize=1048576"});
  const host::Outcome outcome = TRY(host::execute(std::move(command), 5min, stop));
  if (outcome.status == 0) return std::string(text::trim(outcome.output));
  return internal("setting it up failed: {}",
                  outcome.status == 127 ? "its image lacks Sublet's package, or sudo"
                                        : text::printable(text::trim(outcome.errors), 300));
}

}  // namespace

Tether::Tether(Plan plan, ClusterKeys keys)
    : plan_(std::move(plan)), keys_(std::move(keys)), thread_([this](const std::stop_token& stop) {
        for (Duration pause = 1s; !stop.stop_requested(); pause_for(stop, pause)) {
          const Result<> held = hold(stop);
          pause = held ? 1s : std::min<Duration>(2 * pause, 30s);
          const std::scoped_lock lock(mutex_);
          status_ = held ? internal("its SSH connection has dropped") : held;
        }
      }) {}

Tether::~Tether() {
  thread_ = {};
  (void)host::remove_tree(plan_.folder);
}

Result<> Tether::status() const {
  const std::scoped_lock lock(mutex_);
  return status_;
}

// Its files are named from its folder, since ssh gives meanings to some characters of a path.
host::Command Tether::ssh(host::Arguments options, const host::Arguments& remote) const {
  options.insert(options.begin(),
                 {"ssh", "-F", "none", "-S", "control", "-o", "BatchMode=yes", "-o",
                  "LogLevel=ERROR", "-l", plan_.ssh.user, "-p", std::to_string(plan_.ssh.port)});
  options.insert(options.end(), {"--", plan_.ssh.host});
  options.insert(options.end(), remote.begin(), remote.end());
  return {.arguments = std::move(options), .folder = plan_.folder, .orphan_signal = SIGKILL};
}

// Without its master, ssh would make a connection of its own.
host::Command Tether::on_worker(const host::Arguments& words) const {
  host::Arguments remote{"sublet", "cluster-worker"};
  if (plan_.ssh.user != "root") remote.insert(remote.begin(), {"sudo", "-n"});
  remote.insert(remote.end(), words.begin(), words.end());
  return ssh({"-o", "ProxyCommand=false"}, remote);
}

host::Command Tether::dial(const Endpoint& address) const {
  host::Command command = ssh({"-o", "ProxyCommand=false", "-W", address.text()});
  command.arguments.insert(command.arguments.begin(), {"sh", "-c", R"(exec "$@" <&1)", "sh"});
  return command;
}

Result<host::Child> Tether::connect(const std::stop_token& stop) const {
  TRY(host::remove_tree(plan_.folder));
  TRY(host::make_folder(plan_.folder));
  TRY(host::write_file(plan_.folder / "key", keys_.ssh_key, {.durable = false}));
  TRY(host::write_file(plan_.folder / "known", "worker " + plan_.ssh.host_key + "\n",
                       {.durable = false}));
  host::Arguments options{"-M", "-N", "-i", "key"};
  for (const char* option :
       {"IdentitiesOnly=yes", "IdentityAgent=none", "UserKnownHostsFile=known",
        "GlobalKnownHostsFile=none", "HostKeyAlias=worker", "StrictHostKeyChecking=yes",
        "UpdateHostKeys=no", "ConnectTimeout=15", "ServerAliveInterval=10"})
    options.insert(options.end(), {"-o", option});
  host::Command command = ssh(options);
  command.arguments.insert(command.arguments.begin(), {"prlimit", "--fsize=1048576"});
  const host::Descriptor errors = TRY(host::memory_file());
  host::Child master = TRY(host::Child::start(command, errors, errors));
  while (!host::exists(plan_.folder / "control")) {
    if (master.wait(100ms) || stop.stop_requested())
      return internal("SSH does not let Sublet in: {}",
                      text::printable(host::read_value(host::path_of(errors))));
  }
  return master;
}

Result<> Tether::set_up(const std::stop_token& stop) const {
  for (const char* program : protocol::worker::kPrograms) {
    host::Command put = on_worker({"put", program});
    put.arguments.insert(put.arguments.begin(),
                         {"sh", "-c", R"(exec "$@" <"$0")", plan_.programs / "bin" / program});
    TRY(output_of(std::move(put), stop));
  }
  const Time now = SystemClock().now();
  protocol::worker::Order order = plan_.order;
  order.authority = keys_.authority.certificate;
  order.kubelet =
      TRY(keys_.issue({.name = "system:node:" + order.name, .group = "system:nodes"}, now));
  order.serving =
      TRY(keys_.issue({order.name, net::Purpose::server, {order.name, order.address.text()}}, now));
  order.proxy = TRY(keys_.issue({"system:kube-proxy"}, now));
  order.reader = TRY(keys_.issue({"sublet:worker"}, now));
  host::Command join = on_worker({"join"});
  join.input = json::print(order);
  TRY(output_of(std::move(join), stop));
  return {};
}

// The worker picks the port, since an earlier connection that died unheard may still have its own.
Result<> Tether::hold(const std::stop_token& stop) {
  host::Child master = TRY(connect(stop));
  const auto port = text::to_integer(
      TRY(output_of(ssh({"-O", "forward", "-R", "127.0.0.1:0:" + plan_.api_server.text()}), stop)));
  if (!port) return internal("its SSH server does not forward ports");
  if (TRY(output_of(on_worker({"link", std::to_string(*port)}), stop)) != plan_.order.stamp)
    TRY(set_up(stop));
  {
    const std::scoped_lock lock(mutex_);
    status_ = {};
  }
  while (!stop.stop_requested() && !master.wait(250ms)) {
  }
  return {};
}

}  // namespace sublet::connectors::kube
