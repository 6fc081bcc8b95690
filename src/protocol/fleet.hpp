// Nodes and their GPUs, as agents describe them and as the operator sees them.
#pragma once

#include "base/addresses.hpp"
#include "base/decimal.hpp"
#include "base/ids.hpp"
#include "base/shape.hpp"
#include "protocol/fittings.hpp"
#include "protocol/placement.hpp"
#include "protocol/shares.hpp"

namespace sublet::protocol {

struct GpuFacts {
  std::string uuid;
  int index = 0;
  std::string model;
  std::string serial;
  std::string pci;
  int64_t memory_bytes = 0;
  int numa_node = 0;
  std::vector<int> cpus;
  int64_t cpu_millis = 0;
  int64_t host_memory_bytes = 0;
  std::vector<std::string> links;
  std::vector<Isolation> classes;
  std::optional<int64_t> bytes_per_eighth;
  std::vector<MigProfile> mig_profiles;
  std::optional<std::string> firmware;

  bool operator==(const GpuFacts&) const = default;
  static constexpr Note kNotes[] = {
      {"cpu_millis", "The CPU time sold with this GPU, in thousandths of a CPU."},
      {"host_memory_bytes", "The RAM sold with this GPU."},
      {"classes", "The isolation classes that it may be sold under."},
      {"bytes_per_eighth", "The GPU memory of a share, outside MIG."},
      {"mig_profiles", "Set while the GPU is in MIG mode."},
      {"links", "The path to each GPU of the node, in the words of `nvidia-smi topo -m`."}};
};
SUBLET_RECORD(GpuFacts, uuid, index, model, serial, pci, memory_bytes, numa_node, cpus, cpu_millis,
              host_memory_bytes, links, classes, bytes_per_eighth, mig_profiles, firmware)

struct HostFacts {
  std::string agent_version;
  std::string hostname;
  std::string driver_version;
  Version cuda_version;
  bool simulated = false;
  int cpus = 0;
  int64_t memory_bytes = 0;
  int64_t disk_bytes = 0;
  std::vector<std::string> pre_pulled;
  std::vector<ClassStatus> classes;
  std::optional<IpRange> peer_address;
  std::optional<std::string> os;
  std::optional<std::string> kernel;
  std::optional<std::string> boot;
  std::vector<Feature> features;
  bool behind_nat = false;
  std::vector<IpRange> public_addresses;
  std::optional<std::string> vms;
  std::optional<Version> rocm_version;

  bool operator==(const HostFacts&) const = default;
  static constexpr Note kNotes[] = {
      {"disk_bytes", "The disk that may be sold."},
      {"rocm_version", "Set for AMD GPUs, whose `cuda_version` is 0.0."},
      {"peer_address",
       "Where other nodes send the packets of multi-node leases and private networks."},
      {"features", "What it can give a lease besides GPUs and a disk."},
      {"vms", "How it runs VMs, or why it runs none."},
      {"behind_nat", "Its pods' SSH and ports are relayed by the server."},
      {"public_addresses", "Those that it answers for now."},
      {"pre_pulled", "The templates' images that it has fetched."}};
};
SUBLET_RECORD(HostFacts, agent_version, hostname, driver_version, cuda_version, simulated, cpus,
              memory_bytes, disk_bytes, pre_pulled, classes, peer_address, os, kernel, boot,
              features, behind_nat, public_addresses, vms, rocm_version)

SUBLET_ENUM(GpuState, free, leased, quarantined, busy, missing, spare, repair)

struct Gpu {
  GpuFacts facts;
  GpuState state{};
  std::vector<LeaseId> leases;
  int64_t claimed_eighths = 0;
  std::optional<Isolation> isolation;

  static constexpr Note kNotes[] = {
      {"state",
       "`quarantined`: a lease left it in use. `busy`: something else is using it. `spare`: it is "
       "kept off sale as headroom. `repair`: it is off sale until it passes validation."},
      {"isolation", "The class of its leases. A GPU is sold under one class at a time."}};
};
SUBLET_RECORD(Gpu, facts, state, leases, claimed_eighths, isolation)

struct Node {
  NodeId id;
  std::string name;
  bool online = false;
  bool cordoned = false;
  bool on_sale = false;
  std::vector<std::string> off_sale_reasons;
  std::string ssh_address;
  PortRange ports;
  HostFacts host;
  std::vector<Gpu> gpus;
  std::vector<LeaseId> unknown_workloads;
  Time last_seen_at;
  std::string region;
  Location location;
  std::optional<std::string> not_sold_whole;
  std::optional<OrgId> supplier;
  Percent reliability;

  static constexpr Note kNotes[] = {
      {"not_sold_whole",
       "Why it is not sold whole, or to a multi-node lease, while its GPUs are sold singly."},
      {"unknown_workloads",
       "Pods that no live lease accounts for. They run on, cut off from "
       "the network, and keep their GPUs until you delete them."}};
};
SUBLET_RECORD(Node, id, name, online, cordoned, on_sale, off_sale_reasons, ssh_address, ports, host,
              gpus, unknown_workloads, last_seen_at, region, location, not_sold_whole, supplier,
              reliability)

struct MapHolder {
  LeaseId lease;
  std::string lease_name;
  OrgId org;
  std::string organisation;
  int64_t eighths = 0;
};
SUBLET_RECORD(MapHolder, lease, lease_name, org, organisation, eighths)

struct MapGpu {
  int index = 0;
  std::string uuid;
  GpuState state{};
  std::vector<MapHolder> holders;
  std::optional<Isolation> isolation;
};
SUBLET_RECORD(MapGpu, index, uuid, state, holders, isolation)

struct MapNode {
  NodeId id;
  std::string name;
  std::string gpu_model;
  bool online = false;
  bool cordoned = false;
  bool simulated = false;
  std::vector<std::string> off_sale_reasons;
  std::vector<MapGpu> gpus;
};
SUBLET_RECORD(MapNode, id, name, gpu_model, online, cordoned, simulated, off_sale_reasons, gpus)

struct NodeChange {
  std::optional<bool> cordoned;
  std::optional<std::string> region;
  std::optional<std::string> block;
  std::optional<std::vector<std::string>> switches;
  std::optional<std::string> nvlink_domain;

  static constexpr Note kNotes[] = {
      {"cordoned", "A cordoned node takes no new leases. False also ends a drain."},
      {"block", "Empty text clears it, as it does `nvlink_domain`."},
      {"switches", "Up to 8, from the top of the fabric down to the node's leaf switch."}};
};
SUBLET_RECORD(NodeChange, cordoned, region, block, switches, nvlink_domain)

struct NodeRemoval {
  bool force = false;

  static constexpr Note kNotes[] = {
      {"force", "For a node that is lost for good: ends its leases with no confirmed wipe."}};
};
SUBLET_RECORD(NodeRemoval, force)

struct NewJoinToken {
  std::optional<std::string> name;
  std::optional<Duration> expires_in;

  static constexpr Note kNotes[] = {{"name", "The node's name; its host name unless given."},
                                    {"expires_in", "One day unless given, and 30 at most."}};
};
SUBLET_RECORD(NewJoinToken, name, expires_in)

struct JoinToken {
  std::string token;
  Time expires_at;
};
SUBLET_RECORD(JoinToken, token, expires_at)

struct CapacityCount {
  int64_t nodes = 0;
  int64_t gpus = 0;
};
SUBLET_RECORD(CapacityCount, nodes, gpus)

struct Capacity {
  CapacityCount delivered;
  CapacityCount healthy;
  CapacityCount reserved;
  CapacityCount active;

  static constexpr Note kNotes[] = {
      {"delivered", "Joined to the fleet, or listed in its inventory."},
      {"healthy", "Reporting, with no problem."},
      {"reserved", "Claimed by a lease in any state."},
      {"active", "Claimed by an active lease."}};
};
SUBLET_RECORD(Capacity, delivered, healthy, reserved, active)

}  // namespace sublet::protocol
