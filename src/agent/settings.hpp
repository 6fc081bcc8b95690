// The agent's configuration file. docs/configuration.md describes each key.
#pragma once

#include "base/addresses.hpp"
#include "base/shape.hpp"
#include "planning/xid_table.hpp"

namespace sublet::agent {

struct GpuSettings {
  std::string driver_root = "/";
  Duration timeout = 30s;
  std::optional<bool> cdi;
  Duration patience = 3s;
};
SUBLET_RECORD(GpuSettings, driver_root, timeout, cdi, patience)

struct NetworkSettings {
  std::vector<IpRange> allow;
  std::vector<IpRange> deny;
  std::vector<IpRange> dns;
  std::string uplink;
  std::string namespace_;
  bool check_firewall = true;
  std::string peer_link;
  bool behind_nat = false;
};
SUBLET_RECORD(NetworkSettings, allow, deny, dns, uplink, namespace_, check_firewall, peer_link,
              behind_nat)

struct PathSettings {
  std::vector<std::string> links;
  std::vector<IpRange> ranges;
};
SUBLET_RECORD(PathSettings, links, ranges)

// The five kinds of traffic that a node has.
struct Paths {
  std::array<std::pair<std::string_view, const PathSettings*>, 5> all() const {
    return {{{"gpu", &gpu},
             {"tenant", &tenant},
             {"storage", &storage},
             {"management", &management},
             {"out_of_band", &out_of_band}}};
  }

  PathSettings gpu;
  PathSettings tenant;
  PathSettings storage;
  PathSettings management;
  PathSettings out_of_band;
};
SUBLET_RECORD(Paths, gpu, tenant, storage, management, out_of_band)

struct RdmaSettings {
  std::vector<std::string> adapters;
  std::vector<std::string> partition_command;
};
SUBLET_RECORD(RdmaSettings, adapters, partition_command)

struct SharedFileSettings {
  std::string nfs;
  std::string options = "hard";
  std::string path;
  std::vector<std::string> command;
};
SUBLET_RECORD(SharedFileSettings, nfs, options, path, command)

struct ImageSettings {
  std::vector<std::string> private_registries;
  std::vector<std::string> insecure_registries;
  std::optional<Bytes> cache_size;
  Duration keep_unused = 7 * 24h;
  Duration stall_timeout = 2min;
};
SUBLET_RECORD(ImageSettings, private_registries, insecure_registries, cache_size, keep_unused,
              stall_timeout)

struct PodSettings {
  std::optional<Bytes> disk_size;
  int memory_percent = 90;
  int64_t processes_per_gpu = 16384;
  Bytes io_per_gpu{1024 * kMiB};
  int64_t iops_per_gpu = 100'000;
  int64_t first_uid = 1'900'000'000;
};
SUBLET_RECORD(PodSettings, disk_size, memory_percent, processes_per_gpu, io_per_gpu, iops_per_gpu,
              first_uid)

struct VmSettings {
  bool enabled = true;
  bool emulate = false;  // Without KVM.
  Duration boot_timeout = 10min;
};
SUBLET_RECORD(VmSettings, enabled, emulate, boot_timeout)

struct HealthSettings {
  std::string xid_table;
  Duration every = 10s;
  Duration patience = 1min;
  std::vector<std::string> ignore;
  std::vector<std::string> services;
  Duration burn = 30s;
  int least_bandwidth_percent = 60;
  std::map<std::string, int64_t> bandwidth;
  std::string nccl_test = "all_reduce_perf";
  std::vector<std::string> reboot_command{"systemctl", "reboot"};
  std::vector<std::string> upgrade_command;
};
SUBLET_RECORD(HealthSettings, xid_table, every, patience, ignore, services, burn,
              least_bandwidth_percent, bandwidth, nccl_test, reboot_command, upgrade_command)

struct Settings {
  // As configured; or else the first link of their path; or else empty.
  std::string uplink() const;
  std::string peer_link() const;

  std::string data = "/var/lib/sublet-agent";
  std::optional<Endpoint> server;
  std::string log_level = "info";
  GpuSettings gpus;
  NetworkSettings network;
  ImageSettings images;
  PodSettings pods;
  HealthSettings health;
  Paths paths;
  RdmaSettings rdma;
  SharedFileSettings shared_files;
  VmSettings vms;
};
SUBLET_RECORD(Settings, data, server, log_level, gpus, network, images, pods, health, paths, rdma,
              shared_files, vms)

// Each pod has this many user ids, and a node holds this many pods, stopped ones included.
constexpr int64_t kIdsPerPod = 65536;
constexpr int64_t kMostPods = 1024;

Result<> check(const Settings& settings);
Result<planning::XidTable> xid_table_of(const HealthSettings& settings);

}  // namespace sublet::agent
