#include <algorithm>

#include "agent/doctor.hpp"
#include "agent/networks/host_network.hpp"
#include "agent/pods/podman.hpp"
#include "agent/pods/toolbox.hpp"
#include "host/namespaces.hpp"

namespace sublet::agent {
namespace {

bool is_running(std::string_view name) {
  return std::ranges::any_of(host::list_folder("/proc"), [&](const host::Path& process) {
    return host::read_value(process / "comm") == name.substr(0, 15);
  });
}

std::vector<std::string> missing_packages() {
  std::vector<std::string> missing = missing_tool_packages();
  constexpr std::pair<const char*, const char*> kPrograms[] = {{"nft", "nftables"},
                                                               {"ip", "iproute2"},
                                                               {"conntrack", "conntrack"},
                                                               {"mkfs.ext4", "e2fsprogs"},
                                                               {"dropbearkey", "dropbear-bin"}};
  for (const auto& [program, package] : kPrograms) {
    if (!host::find_program(program) && std::ranges::count(missing, package) == 0)
      missing.emplace_back(package);
  }
  if (!host::find_program("runc") && !host::find_program("crun")) missing.emplace_back("runc");
  return missing;
}

}  // namespace

Symptoms examine(const Settings& settings) {
  Symptoms symptoms{
      .gpus = survey(settings.gpus.driver_root, settings.gpus.timeout),
      .has_uvm = host::exists(host::Path(settings.gpus.driver_root) / "dev/nvidia-uvm"),
      .fabric_manager_runs = is_running("nv-fabricmanager"),
      .missing_packages = missing_packages(),
      .kernel = kernel_version(),
      .has_loop_devices = host::exists("/dev/loop-control"),
      .has_resolver = !resolvers_for_pods(settings.network).empty()};
  if (const auto version = podman_version()) symptoms.podman = *version;

  const auto scope = host::NetworkScope::enter(settings.network.namespace_);
  if (!scope) return symptoms;
  symptoms.forwards = is_forwarding();
  symptoms.uplink =
      settings.network.uplink.empty() ? default_route_link() : settings.network.uplink;
  if (settings.network.check_firewall) symptoms.firewall = HostFirewall::read();
  return symptoms;
}

}  // namespace sublet::agent
