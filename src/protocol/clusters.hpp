// Managed Kubernetes clusters on the wire.
#pragma once

#include "protocol/leases.hpp"

namespace sublet::protocol {

SUBLET_ENUM(ClusterState, starting, ready, upgrading, restoring, deleting)
SUBLET_ENUM(WorkerState, starting, joining, ready, unhealthy, stopped, upgrading, draining)
SUBLET_ENUM(BackupReason, scheduled, requested, upgrade)

struct NewWorkerPool {
  std::string name;
  std::string offer;
  Eighths gpus;
  std::string image;
  int size = 0;
  bool shared_gpus = false;

  static constexpr Note kNotes[] = {
      {"offer", "Of VMs or of whole servers."},
      {"gpus", "Of each worker."},
      {"image",
       "A disk image with Sublet's package, containerd, the CNI plugins and a GPU driver."},
      {"shared_gpus",
       "Offers its GPUs as `sublet.local/gpu-eighth`, and not as `nvidia.com/gpu`."}};
};
SUBLET_RECORD(NewWorkerPool, name, offer, gpus, image, size, shared_gpus)

struct WorkerPool {
  std::string name;
  std::string offer;
  Eighths gpus;
  std::string image;
  int size = 0;
  bool shared_gpus = false;
  int failed_joins = 0;
  std::optional<std::string> failure;

  static constexpr Note kNotes[] = {
      {"failed_joins", "In a row. After three, no more are ordered until the pool is scaled."},
      {"failure", "Why it has fewer workers than its size."}};
};
SUBLET_RECORD(WorkerPool, name, offer, gpus, image, size, shared_gpus, failed_joins, failure)

struct ClusterWorker {
  std::string name;
  std::string pool;
  LeaseId lease;
  IpRange address;
  WorkerState state{};
  Time since;
  std::optional<Version> version;
  std::optional<std::string> detail;

  static constexpr Note kNotes[] = {{"name", "Of its node, and of its lease."},
                                    {"version", "Null until it has joined."},
                                    {"detail", "What it waits for, or why it is being removed."}};
};
SUBLET_RECORD(ClusterWorker, name, pool, lease, address, state, since, version, detail)

struct ClusterBackup {
  CopyId id;
  Time created_at;
  Version version;
  BackupReason reason{};
  int64_t bytes = 0;
};
SUBLET_RECORD(ClusterBackup, id, created_at, version, reason, bytes)

struct NewCluster {
  std::string name;
  std::vector<NewWorkerPool> pools;
  std::optional<Version> version;
  std::optional<std::string> range;
  std::optional<std::string> project;
  std::optional<std::string> region;

  static constexpr Note kNotes[] = {
      {"name", "Up to 20 small letters, digits and hyphens, as for a pool."},
      {"pools", "One to eight. If any of their workers cannot be had, nothing is ordered."},
      {"version", "Such as `1.34`. The newest unless given."},
      {"range", "Of the private network that is made for it: a /24, 10.250.0.0/24 unless given."},
      kProjectNote,
      kRegionNote};
};
SUBLET_RECORD(NewCluster, name, pools, version, range, project, region)

struct Cluster {
  ClusterId id;
  OrgId org;
  ProjectId project;
  std::string name;
  ClusterState state{};
  Version version;
  std::optional<Version> upgrading_to;
  std::string endpoint;
  NetworkId network;
  std::vector<WorkerPool> pools;
  std::vector<ClusterWorker> workers;
  std::vector<ClusterBackup> backups;
  bool backup_pending = false;
  Money price_per_hour;
  std::optional<std::string> failure;
  Time created_at;

  static constexpr Note kNotes[] = {
      {"state", "Of its control plane; but it is `upgrading` until its workers are done too."},
      {"backups", "Of its control plane, newest first."},
      {"price_per_hour", "Of its workers, busy or idle. The control plane is free."},
      {"failure", "Set while its control plane does not answer, or cannot be backed up."}};
};
SUBLET_RECORD(Cluster, id, org, project, name, state, version, upgrading_to, endpoint, network,
              pools, workers, backups, backup_pending, price_per_hour, failure, created_at)

struct ClusterVersion {
  Version version;
};
SUBLET_RECORD(ClusterVersion, version)

struct PoolChoice {
  std::string pool;
};
SUBLET_RECORD(PoolChoice, pool)

struct PoolSize {
  std::string pool;
  int size = 0;
};
SUBLET_RECORD(PoolSize, pool, size)

struct WorkerDrop {
  std::string worker;
  bool replace = false;

  static constexpr Note kNotes[] = {{"replace", "Otherwise its pool becomes one smaller."}};
};
SUBLET_RECORD(WorkerDrop, worker, replace)

struct ClusterRestore {
  std::optional<CopyId> backup;

  static constexpr Note kNotes[] = {{"backup", "The newest unless given."}};
};
SUBLET_RECORD(ClusterRestore, backup)

struct KubeconfigRequest {
  std::optional<Duration> valid_for;

  static constexpr Note kNotes[] = {
      {"valid_for", "From an hour to a year; 30 days unless given. It cannot be revoked."}};
};
SUBLET_RECORD(KubeconfigRequest, valid_for)

struct Kubeconfig {
  std::string kubeconfig;
  Time expires_at;
};
SUBLET_RECORD(Kubeconfig, kubeconfig, expires_at)

}  // namespace sublet::protocol
