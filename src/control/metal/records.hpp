// A node that the operator has enrolled for metal, and how far Sublet has got with it.
#pragma once

#include "connectors/switches.hpp"
#include "control/fleet/nodes.hpp"
#include "protocol/metal.hpp"
#include "protocol/node_link.hpp"

template <>
inline constexpr std::string_view sublet::store::kTableOf<sublet::protocol::MetalBaseline> =
    "metal_baselines";

namespace sublet::control::metal {

using protocol::MetalStage;

// There is a node to look after that there was not before.
constexpr std::string_view kMetalTopic = "metal";

// The lease that has the server, from its order until its drives are erased.
struct Tenure {
  LeaseId lease;
  OrgId org;
  int64_t run = 0;
  int64_t reboots = 0;
  int64_t reinstalls = 0;
  std::string host_key;
  bool handed_over = false;
  bool is_up = false;  // This run has been handed over.
  bool is_over = false;
  bool is_wiped = false;
  std::optional<protocol::Failure> failure;
  std::vector<protocol::Erasure> erasures;
  std::optional<Time> vouched_at;
  int64_t console_bytes = 0;
};
SUBLET_RECORD(Tenure, lease, org, run, reboots, reinstalls, host_key, handed_over, is_up, is_over,
              is_wiped, failure, erasures, vouched_at, console_bytes)

struct Trouble {
  std::string code;
  protocol::Component component{};
  std::string detail;
  Time since;
};
SUBLET_RECORD(Trouble, code, component, detail, since)

// Only the node's foreman writes it.
struct Course {
  bool is_held() const { return trouble && trouble->code == kRestored; }

  // The server may have had another tenant since the backup, so not even its lease is heeded.
  static constexpr std::string_view kRestored = "restored";

  MetalStage stage{};
  Time since;
  bool has_begun = false;  // What the stage does first is done.
  int64_t attempts = 0;    // That the stage has used up.
  int64_t failures = 0;    // Of the BMC or the switch, in a row.
  bool bmc_was_restarted = false;
  Time next_at;
  int64_t retries = 0;  // The operator's that have been heeded.
  bool accepts_hardware = false;
  bool doubts_its_bmc = false;
  std::optional<Trouble> trouble;           // Nothing more is tried.
  std::map<std::string, Trouble> ailments;  // By the part's path. Each ends by itself.
  std::optional<Tenure> tenure;
  std::optional<protocol::SeenHardware> hardware;
  std::optional<connectors::PortOrder> attached;
  std::optional<std::string> progress;
  std::vector<protocol::MetalEntry> log;
};
SUBLET_RECORD(Course, stage, since, has_begun, attempts, failures, bmc_was_restarted, next_at,
              retries, accepts_hardware, doubts_its_bmc, trouble, ailments, tenure, hardware,
              attached, progress, log)

// What is installed so that it is sold as pods and VMs.
struct HostInstall {
  ImageId image;
  std::vector<std::string> authorized_keys;
  std::string sealed_user_data;
  std::string sealed_token;
};
SUBLET_RECORD(HostInstall, image, authorized_keys, sealed_user_data, sealed_token)

struct Enrolled {
  static constexpr std::string_view kTable = "metal_nodes";

  NodeId id;
  protocol::MetalSettings settings;
  std::string sealed_password;
  std::optional<std::string> sealed_next_password;  // The BMC may have either.
  protocol::MetalUse use{};
  std::optional<HostInstall> host;
  int64_t retries = 0;
  bool accepts_hardware = false;
  Course course;
};
SUBLET_RECORD(Enrolled, id, settings, sealed_password, sealed_next_password, use, host, retries,
              accepts_hardware, course)

struct Inventory {
  static constexpr std::string_view kTable = "metal_inventories";

  NodeId id;
  protocol::BmcReading reading;
};
SUBLET_RECORD(Inventory, id, reading)

}  // namespace sublet::control::metal
