#include "e2e/demo.hpp"

#include <csignal>

namespace sublet {
namespace {

host::Arguments arguments_for(const host::Path& data, const host::Arguments& options) {
  host::Arguments all{build_folder() / "bin/sublet", "demo", "--data", data};
  all.insert(all.end(), options.begin(), options.end());
  return all;
}

}  // namespace

Demo::Demo(const host::Arguments& options, std::vector<std::string> environment)
    : process(arguments_for(data(), options), std::move(environment)) {
  await_ready();
  const DemoJson ready = file();
  alice.environment = {{"SUBLET_URL", ready.url}, {"SUBLET_API_KEY", ready.tenants.at(0).key}};
  bob.environment = {{"SUBLET_URL", ready.url}, {"SUBLET_API_KEY", ready.tenants.at(1).key}};
  admin.environment = {{"SUBLET_URL", ready.operator_url}, {"SUBLET_API_KEY", ready.operator_key}};
}

Demo::~Demo() {
  for (const char* log : {"server.log", "demo-1.log"})
    show_if_failing(log, host::read_file(data() / log).value_or(""));
}

void Demo::await_ready() {
  eventually([&] { return host::exists(data() / "demo.json") || !process.is_running(); },
             "demo.json");
}

protocol::Lease Demo::launch(const std::string& name, const std::string& more) const {
  return alice.launch(fmt::format("--image {} --name {} {}", file().image, name, more));
}

int64_t Demo::free_gpus() const {
  return alice.json<protocol::Page<protocol::Offer>>("sublet offers").items.at(0).available_gpus;
}

void Demo::kill(const std::string& which) const {
  const auto pid = [&] {
    return which == "server" ? file().pids.server : file().pids.agents.at(0);
  };
  const int old = pid();
  ASSERT_EQ(::kill(old, SIGKILL), 0);
  eventually([&] { return pid() != old; }, "a new pid in demo.json");
}

std::string Demo::node_network(const std::string& node) const {
  return sh(fmt::format("grep -o '/run/sublet-demo-[0-9a-f]*' '{}'",
                        (data() / node / "agent.toml").native()));
}

std::string Demo::in_node_network(const std::string& command, const std::string& node) const {
  return sh(fmt::format("nsenter --net={} {}", node_network(node), command));
}

std::string Demo::traces_of_pods() const {
  return sh(R"(pgrep -af '^/.sublet/tools|^/usr/bin/conmon' || true
               grep -E 'lease-|overlay-containers|/merged' /proc/mounts || true
               find /run/sublet[0-9a-z]*/{data/,}pods /run/sublet[0-9a-z]*/data/containers/overlay-containers -mindepth 1 -maxdepth 1 -type d
               find /run/sublet[0-9a-z]*/{shares,mps} -mindepth 1 2>/dev/null || true
               find /sys/fs/cgroup -name 'libpod-*')") +
         in_node_network(
             "sh -c '{ ip -o link; ip route; nft list ruleset; } | grep -E \"sublet....-[0-9x]\" "
             "|| "
             "true'");
}

}  // namespace sublet
