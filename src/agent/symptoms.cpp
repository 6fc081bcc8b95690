#include <net/if.h>

#include <algorithm>

#include "agent/doctor.hpp"
#include "agent/networks/host_network.hpp"
#include "agent/networks/private_networks.hpp"
#include "agent/pods/podman.hpp"
#include "agent/pods/toolbox.hpp"
#include "agent/volumes/volumes.hpp"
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

// A VLAN or a bond is only as separate as the links beneath it.
void add_wires(const std::string& link, std::set<std::string>& wires) {
  bool has_lower = false;
  for (const host::Path& entry : host::list_folder("/sys/class/net" / host::Path(link))) {
    const std::string name = entry.filename();
    if (!name.starts_with("lower_")) continue;
    has_lower = true;
    add_wires(name.substr(6), wires);
  }
  if (!has_lower) wires.insert(link);
}

void examine_paths(const Settings& settings, Symptoms& symptoms) {
  symptoms.paths = settings.paths;
  const auto use = [](PathSettings& path, const std::string& link) {
    if (!link.empty() && std::ranges::count(path.links, link) == 0) path.links.push_back(link);
  };
  use(symptoms.paths.tenant, symptoms.uplink);
  use(symptoms.paths.gpu, settings.peer_link().empty() ? symptoms.uplink : settings.peer_link());
  for (const auto& [name, path] : symptoms.paths.all()) {
    for (const std::string& link : path->links) {
      if (if_nametoindex(link.c_str()) != 0) add_wires(link, symptoms.wires[link]);
    }
  }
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
      .has_resolver = !resolvers_for_pods(settings.network).empty(),
      .network_obstacle = PrivateNetworks::obstacle(),
      .volume_obstacle = Volumes::obstacle()};
  if (!settings.rdma.adapters.empty())
    symptoms.has_peer_memory = host::exists("/sys/module/nvidia_peermem");
  if (const auto version = podman_version()) symptoms.podman = *version;

  const auto scope = host::NetworkScope::enter(settings.network.namespace_);
  if (!scope) return symptoms;
  symptoms.forwards = is_forwarding();
  symptoms.uplink = settings.uplink().empty() ? default_route_link() : settings.uplink();
  examine_paths(settings, symptoms);
  if (settings.network.check_firewall) symptoms.firewall = HostFirewall::read();
  return symptoms;
}

}  // namespace sublet::agent
