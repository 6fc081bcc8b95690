#include "cli/demo/demo_node.hpp"

#include <algorithm>

#include "agent/agent.hpp"
#include "agent/check/gpu_check.hpp"
#include "agent/shares/classes.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "host/mounts.hpp"
#include "host/namespaces.hpp"
#include "host/process.hpp"
#include "host/settings_file.hpp"

namespace sublet::cli {
namespace {

using host::Path;

// From the range set aside for documentation. It exists only inside the node's namespace.
constexpr std::string_view kNodeAddress = "192.0.2.1";

// With this machine's C library, and the parts of it that the shim and a real driver ask for.
Result<> add_gpu_load(const Path& root) {
  const Path program = host::helper_folder() / "gpu-load";
  std::map<Path, Path> files{{"/usr/bin/gpu-load", program}};
  const std::string needs = TRY(host::run({"ldd", program}));
  for (const Path file : text::words(needs)) {
    if (file.is_absolute()) files[file] = file;
    if (!file.is_absolute() || file.filename() != "libc.so.6") continue;
    for (const char* name : {"libdl.so.2", "libm.so.6", "libpthread.so.0", "librt.so.1"})
      files[file.parent_path() / name] = file.parent_path() / name;
  }
  for (const auto& [place, file] : files) {
    Path folder = root;
    for (const Path& part : place.relative_path().parent_path())
      TRY(host::make_folder(folder /= part, 0755));
    TRY(host::write_file(folder / place.filename(), TRY(host::read_file(file)),
                         {.mode = 0755, .durable = false}));
  }
  return {};
}

Result<Path> make_busybox_archive(const Path& folder) {
  const auto busybox = host::find_program("busybox");
  if (!busybox || host::run({"ldd", *busybox}))
    return internal("the demo's image needs the package busybox-static");
  const Path root = folder / "root";
  for (const char* name : {"", "bin", "etc", "root", "usr", "usr/bin", "var", "workspace"}) {
    TRY(host::make_folder(root / name, 0755));
  }
  TRY(host::make_folder(root / "tmp", 01777));
  const host::FileOptions plain{.mode = 0644, .durable = false};
  TRY(host::write_file(root / "etc/passwd", "root:x:0:0:root:/root:/bin/sh\n", plain));
  TRY(host::write_file(root / "etc/group", "root:x:0:\n", plain));
  TRY(host::write_file(root / "bin/busybox", TRY(host::read_file(*busybox)),
                       {.mode = 0755, .durable = false}));
  const std::string applets = TRY(host::run({*busybox, "--list"}));
  for (const std::string_view applet : text::words(applets)) {
    if (applet != "busybox") TRY(host::make_symlink("busybox", root / "bin" / applet));
  }
  TRY(add_gpu_load(root));
  TRY(host::run({"tar", "-C", root, "-cf", folder / "root.tar", "."}));
  return folder / "root.tar";
}

}  // namespace

Path DemoNode::network_namespace() const {
  return "/run/sublet-demo-" + crypto::sha256_hex(plan_.folder.native()).substr(0, 12);
}

Path DemoNode::switch_namespace() const {
  return "/run/sublet-demo-" +
         crypto::sha256_hex(plan_.folder.parent_path().native()).substr(0, 12);
}

// A bridge in a namespace of its own stands in for the switch between the nodes.
Result<> DemoNode::plug_into_switch() const {
  const auto run_in = [](const Path& space, const std::string& script) -> Result<> {
    const auto scope = TRY(host::NetworkScope::enter(space));
    TRY(host::run({.arguments = {"ip", "-batch", "-"}, .input = script}));
    return {};
  };
  if (!host::is_mounted(switch_namespace())) {
    TRY(host::make_network_namespace(switch_namespace()));
    TRY(run_in(switch_namespace(), "link add switch type bridge\nlink set switch up\n"));
  }
  if (run_in(network_namespace(), "link show fabric\n")) return {};
  TRY(run_in(
      switch_namespace(),
      fmt::format(
          "link add {0} type veth peer name fabric netns {1}\nlink set {0} master switch up\n",
          plan_.name, network_namespace().native())));
  return run_in(
      network_namespace(),
      fmt::format("address add 198.51.100.{}/24 dev fabric\nlink set fabric up\n", plan_.number));
}

Result<> DemoNode::write_settings() const {
  std::string toml =
      fmt::format("# Rewritten each time the demo starts.\ndata = {}\nserver = \"{}\"\n",
                  json::quote((plan_.folder / "agent").native()), plan_.server);
  toml += "images.insecure_registries = [\"127.0.0.1\", \"localhost\"]\n";
  toml +=
      fmt::format("pods.first_uid = {}\n", agent::PodSettings().first_uid -
                                               plan_.number * agent::kIdsPerPod * agent::kMostPods);
  // The demo never reboots the machine that it runs on.
  toml += plan_.simulated ? "health = { every = \"2s\", patience = \"5s\", burn = \"1s\" }\n"
                          : "health.reboot_command = []\n";
  if (plan_.simulated)
    toml += fmt::format("gpus.driver_root = {}\n", json::quote((plan_.folder / "driver").native()));
  if (!plan_.on_host_network) {
    toml += fmt::format("network.namespace = \"{}\"\nnetwork.uplink = \"uplink\"\n",
                        network_namespace().native());
    if (plan_.has_neighbours) toml += "network.peer_link = \"fabric\"\n";
  }
  // One folder stands in for the file server that all the nodes have mounted.
  if (!plan_.more_settings.contains("shared_files")) {
    const Path shared = plan_.folder.parent_path() / "shared-files";
    TRY(host::make_folder(shared));
    TRY(host::write_file(shared / ".sublet", ""));
    toml += fmt::format("shared_files.path = {}\n", json::quote(shared.native()));
  }
  return host::write_file(settings_file(), toml + plan_.more_settings);
}

Result<> DemoNode::make_network() {
  net::Relay relay = TRY(net::Relay::listen("127.0.0.1", plan_.ports));
  const Path space = network_namespace();
  if (!host::is_mounted(space)) {
    TRY(host::make_network_namespace(space));
    const auto scope = TRY(host::NetworkScope::enter(space));
    TRY(host::write_value("/proc/sys/net/ipv4/ip_forward", "1"));
    TRY(host::run({.arguments = {"ip", "-batch", "-"},
                   .input = fmt::format(
                       "link set lo up\nlink add uplink type veth peer name nowhere\n"
                       "address add {}/32 dev uplink\nlink set nowhere up\nlink set uplink up\n",
                       kNodeAddress)}));
  }
  relay_ = std::jthread([space, relay = std::move(relay)](const std::stop_token& stop) mutable {
    const auto scope = host::NetworkScope::enter(space);
    if (log::succeeded(scope, "relay the node's ports"))
      relay.forward_to(*IpRange::parse(kNodeAddress), stop);
  });
  return {};
}

Result<> DemoNode::import_image() const {
  const auto settings = TRY(host::read_settings<agent::Settings>(settings_file()));
  const Path scratch = plan_.folder / "image";
  TRY(agent::import_image(TRY(agent::Layout::open(settings)), settings,
                          TRY(make_busybox_archive(scratch)), std::string(kDemoImage)));
  return host::remove_tree(scratch);
}

Result<> DemoNode::set_up() {
  TRY(host::make_folder(plan_.folder));
  TRY(write_settings());
  if (plan_.simulated)
    TRY(host::run({host::helper_folder() / "sim/install-driver", plan_.folder / "driver"}));
  if (!plan_.on_host_network) TRY(make_network());
  if (!plan_.on_host_network && plan_.has_neighbours) TRY(plug_into_switch());
  return import_image();
}

Result<> DemoNode::check_shares() const {
  constexpr auto kClass = protocol::Isolation::cooperative;
  const auto settings = TRY(host::read_settings<agent::Settings>(settings_file()));
  agent::Survey survey = TRY(agent::survey(settings.gpus.driver_root, settings.gpus.timeout));
  const auto status_in = [&](const std::vector<protocol::ClassStatus>& all) {
    return *std::ranges::find(all, kClass, &protocol::ClassStatus::isolation);
  };
  protocol::ClassStatus status =
      status_in(agent::Classes(settings.data, settings.gpus.driver_root).apply_to(survey));
  if (status.state != protocol::ClassState::passed)
    status = status_in(TRY(agent::check_gpus(settings, {{kClass}})).classes);
  return status.state == protocol::ClassState::passed ? Result<>() : internal("{}", status.detail);
}

Result<> DemoNode::take_down() {
  relay_ = {};
  const auto settings = TRY(host::read_settings<agent::Settings>(settings_file()));
  const bool got_far = plan_.on_host_network || host::is_mounted(network_namespace());
  if (got_far) TRY(agent::take_down(TRY(agent::Layout::open(settings)), settings));
  for (const Path& space : {network_namespace(), switch_namespace()}) {
    TRY(host::unmount_beneath(space));
    TRY(host::remove_tree(space));
  }
  return {};
}

}  // namespace sublet::cli
