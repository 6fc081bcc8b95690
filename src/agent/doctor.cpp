#include "agent/doctor.hpp"

#include <algorithm>

#include "agent/pods/podman.hpp"
#include "base/text.hpp"

namespace sublet::agent {
namespace {

// The first driver with the NVML calls that the agent makes.
constexpr Version kOldestDriver{510, 0};
constexpr Version kOldestPodman{3, 4};

class Findings {
 public:
  void add(std::string check, bool holds, std::string good, Verdict otherwise, std::string bad,
           std::string remedy) {
    all.push_back(holds ? Finding{std::move(check), Verdict::ok, std::move(good)}
                        : Finding{std::move(check), otherwise, std::move(bad), std::move(remedy)});
  }

  std::vector<Finding> all;
};

void check_driver(const Result<Survey>& gpus, Findings& findings) {
  const std::string install =
      "Install a data-centre driver and reboot: `ubuntu-drivers install --gpgpu` and the matching "
      "nvidia-utils package on Ubuntu, or `apt install nvidia-driver` on Debian.";
  if (!gpus) {
    const bool mismatch = gpus.error().detail.contains("mismatch");
    findings.all.push_back(
        {"driver", Verdict::failure, gpus.error().detail,
         mismatch ? "The driver was upgraded while it was loaded. Reboot." : install});
    return;
  }
  const std::string summary = fmt::format(
      "{}{}, {} {}, {}", gpus->simulated ? "simulated, " : "", gpus->driver_version,
      gpus->rocm_version ? "ROCm" : "CUDA", gpus->rocm_version.value_or(gpus->cuda_version),
      text::count_of(std::ssize(gpus->cards), "GPU"));
  const bool recent = gpus->rocm_version ||
                      Version::parse(gpus->driver_version).value_or(Version()) >= kOldestDriver;
  findings.add("driver", recent && !gpus->cards.empty(), summary, Verdict::failure,
               summary + "; a GPU and driver 510 or later are needed", install);
  for (const std::string& silent : gpus->silent_cards) {
    findings.all.push_back(
        {"GPU", Verdict::warning, silent,
         "Look for an Xid in `dmesg`, then reboot. The other GPUs can be sold."});
  }
  for (const Card& card : gpus->cards) {
    if (!card.mig) continue;
    findings.all.push_back({"GPU", Verdict::ok,
                            fmt::format("GPU {} is in MIG mode, and is sold only as MIG instances",
                                        card.facts.index)});
  }
}

void check_cards(const Symptoms& symptoms, Findings& findings) {
  const std::vector<Card>& cards = symptoms.gpus->cards;
  findings.add("nvidia-uvm", symptoms.has_uvm, "loaded", Verdict::failure,
               "/dev/nvidia-uvm is missing, so CUDA cannot start in a pod",
               "Run `nvidia-modprobe -u -c 0`. The sublet-agent service does so at each boot.");
  findings.add("persistence mode", std::ranges::all_of(cards, &Card::persistent), "on",
               Verdict::warning, "off, so every check and start waits for the driver to load",
               "Run `nvidia-smi -pm 1` now, and at boot run nvidia-persistenced without "
               "--no-persistence-mode (`systemctl edit nvidia-persistenced`).");
  const bool needed = std::ranges::any_of(
      cards, [](const Card& card) { return card.on_nvswitch || card.fabric_ready.has_value(); });
  const bool ready = std::ranges::all_of(cards, [&](const Card& card) {
    return card.fabric_ready.value_or(!card.on_nvswitch || symptoms.fabric_manager_runs);
  });
  findings.add("Fabric Manager", ready, needed ? "the fabric is up" : "not needed",
               Verdict::failure, "the NVSwitch fabric is not up, so CUDA cannot start",
               fmt::format("Install nvidia-fabricmanager at version {}, then run `systemctl enable "
                           "--now nvidia-fabricmanager`.",
                           symptoms.gpus->driver_version));
}

void check_software(const Symptoms& symptoms, Findings& findings) {
  const std::string podman = symptoms.podman ? symptoms.podman->text() : "not installed";
  findings.add("Podman", symptoms.podman >= kOldestPodman,
               podman + (symptoms.podman < kFirstPodmanWithCdi
                             ? ", which has no CDI: GPUs are passed as plain devices"
                             : ""),
               Verdict::failure, podman + "; 3.4 or later is needed", "Run `apt install podman`.");
  const std::string missing = text::join(symptoms.missing_packages, " ");
  findings.add("programs", missing.empty(), "all present", Verdict::failure, "missing " + missing,
               fmt::format("Run `apt install {}`.", missing));
  findings.add("kernel", symptoms.kernel >= Version{5, 8}, symptoms.kernel.text(), Verdict::failure,
               symptoms.kernel.text() + "; 5.8 or later is needed", "Upgrade it, and reboot.");
  if (symptoms.podman >= kOldestPodman) {
    findings.add(
        "large images", maps_image_owners(*symptoms.podman, symptoms.kernel), "start at once",
        Verdict::warning, "start slowly, because the owner of every file must be changed",
        "Podman 4.3 on Linux 5.19 or later avoids that, as on Debian 12 and Ubuntu 24.04.");
  }
  findings.add("loop devices", symptoms.has_loop_devices, "present", Verdict::failure,
               "/dev/loop-control is missing, so pods can have no disks", "Run `modprobe loop`.");
}

void check_firewall(const Symptoms& symptoms, Findings& findings) {
  const auto blocker = find_blocker(symptoms.firewall);
  const auto [name, remedy] = blocker.value_or(Blocker());
  findings.add("firewall", !blocker, "nothing drops forwarded packets", Verdict::failure,
               name + " drops forwarded packets, so pods would be cut off",
               remedy + " Sublet's own table still isolates the pods.");
}

void check_network(const Symptoms& symptoms, Findings& findings) {
  findings.add(
      "forwarding", symptoms.forwards, "on", Verdict::failure, "net.ipv4.ip_forward is off",
      "Run `echo net.ipv4.ip_forward=1 > /etc/sysctl.d/90-sublet.conf` and `sysctl --system`.");
  check_firewall(symptoms, findings);
  findings.add("uplink", !symptoms.uplink.empty(), symptoms.uplink, Verdict::warning,
               "there is no default route, so pods cannot reach the internet",
               "Add one, or name the link that tenants use in network.uplink.");
  findings.add("DNS", symptoms.has_resolver, "pods use the host's servers, or network.dns",
               Verdict::warning, "the host names no IPv4 DNS server that a pod could reach",
               "List some in network.dns in the agent's configuration.");
}

void check_separation(const Symptoms& symptoms, Findings& findings) {
  std::map<std::string, std::vector<std::string>> users;
  for (const auto& [name, path] : symptoms.paths.all()) {
    std::set<std::string> own;
    for (const std::string& link : path->links) {
      if (const auto found = symptoms.wires.find(link); found != symptoms.wires.end()) {
        own.insert(found->second.begin(), found->second.end());
      } else {
        findings.all.push_back(
            {"paths", Verdict::failure,
             fmt::format("paths.{} names the link {}, which the node does not have", name, link),
             "Correct it in the agent's configuration; `ip link` lists the links."});
      }
    }
    for (const std::string& wire : own) users[wire].emplace_back(name);
    const bool is_barred = name == "management" || name == "out_of_band";
    if (is_barred && path->ranges.empty() &&
        std::ranges::any_of(path->links, [&](const std::string& link) {
          return std::ranges::count(symptoms.paths.tenant.links, link) > 0;
        }))
      findings.all.push_back(
          {"paths", Verdict::failure,
           fmt::format("paths.{} is on the tenants' link, and has no ranges to tell it by", name),
           fmt::format("List its addresses in paths.{}.ranges, so that pods are kept from them.",
                       name)});
  }
  std::vector<std::string> shared;
  for (const auto& [wire, paths] : users) {
    if (paths.size() > 1)
      shared.push_back(fmt::format("{} carries {}", wire, text::join(paths, " and ")));
  }
  findings.add("paths", shared.empty(), "no two of those that are configured share a link",
               Verdict::warning, text::join(shared, "; "),
               "One's load can slow the other. Give each a link of its own under [paths], where "
               "the node has them.");
}

void check_features(const Symptoms& symptoms, Findings& findings) {
  findings.add(
      "private networks", !symptoms.network_obstacle, "can be had", Verdict::warning,
      "none can be had, because " + symptoms.network_obstacle.value_or(""),
      "Run `apt install dnsmasq-base` and `modprobe br_netfilter`, and restart the agent.");
  findings.add("volumes", !symptoms.volume_obstacle, "can be had", Verdict::warning,
               "none can be had, because " + symptoms.volume_obstacle.value_or(""),
               "Run `apt install restic` on Linux 5.12 or later, and restart the agent.");
  if (symptoms.has_peer_memory)
    findings.add(
        "GPUDirect", *symptoms.has_peer_memory, "nvidia-peermem is loaded", Verdict::warning,
        "nvidia-peermem is not loaded, so only programs that use DMA-BUF reach GPU memory by RDMA",
        "Run `modprobe nvidia-peermem`, and list it in /etc/modules-load.d.");
}

}  // namespace

std::vector<Finding> diagnose(const Symptoms& symptoms) {
  Findings findings;
  check_driver(symptoms.gpus, findings);
  if (symptoms.gpus && !symptoms.gpus->rocm_version) check_cards(symptoms, findings);
  check_software(symptoms, findings);
  check_network(symptoms, findings);
  check_separation(symptoms, findings);
  check_features(symptoms, findings);
  return findings.all;
}

}  // namespace sublet::agent
