// Checks that a host is fit to be a node, and says how to mend what is not. Changes nothing.
#pragma once

#include <set>

#include "agent/gpus/survey.hpp"
#include "agent/networks/host_firewall.hpp"
#include "agent/settings.hpp"

namespace sublet::agent {

SUBLET_ENUM(Verdict, ok, warning, failure)

constexpr const char* word_for(Verdict verdict) {
  return verdict == Verdict::ok ? "ok" : verdict == Verdict::warning ? "warning" : "FAILED";
}

struct Finding {
  std::string check;
  Verdict verdict{};
  std::string found;
  std::optional<std::string> remedy;
};
SUBLET_RECORD(Finding, check, verdict, found, remedy)

// All that the checks look at.
struct Symptoms {
  Result<Survey> gpus;
  bool has_uvm = false;
  bool fabric_manager_runs = false;
  std::optional<Version> podman;
  std::vector<std::string> missing_packages;
  Version kernel;
  bool has_loop_devices = false;
  bool forwards = false;
  std::string uplink;
  bool has_resolver = false;
  HostFirewall firewall;
  Paths paths;  // With the links that are used where none is named.
  // For each of their links that exists, the links beneath it, or itself if it has none.
  std::map<std::string, std::set<std::string>> wires;
  std::optional<std::string> network_obstacle;
  std::optional<std::string> volume_obstacle;
  std::optional<bool> has_peer_memory;  // Empty with no RDMA adapters.
};

Symptoms examine(const Settings& settings);
std::vector<Finding> diagnose(const Symptoms& symptoms);

}  // namespace sublet::agent
