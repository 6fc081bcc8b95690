#include "control/clusters/plane_keeper.hpp"

#include "base/log.hpp"
#include "connectors/clusters/nodes.hpp"
#include "connectors/clusters/programs.hpp"

namespace sublet::control::clusters {
namespace {

using protocol::BackupReason;
using protocol::ClusterBackup;

constexpr Duration kStartingTime = 2min;

std::optional<BackupReason> backup_due(const ClusterPolicy& policy, const StoredCluster& cluster,
                                       Time now) {
  if (cluster.upgrading_to && cluster.upgrading_to != cluster.version) return BackupReason::upgrade;
  if (cluster.backup_pending) return BackupReason::requested;
  if (cluster.backups.empty() || now - cluster.backups.front().created_at >= policy.backup_every)
    return BackupReason::scheduled;
  return std::nullopt;
}

}  // namespace

host::Path PlaneKeeper::programs_for(Version version) const {
  return connectors::kube::programs_of(site_.context.policy.clusters.programs, version);
}

// A backup that does not open leaves the cluster as it was.
Result<> PlaneKeeper::restore(StoredCluster& cluster, const ClusterBackup& backup) {
  running_.reset();
  up_since_.reset();
  next_start_ = {};
  const Result<> restored = plane_->restore(programs_for(backup.version),
                                            site_.backups_of(cluster.id) / backup.id.text(), stop_);
  if (stop_.stop_requested()) return restored;
  complaint_.reset();
  if (!log::succeeded(about(cluster.id.text(), restored), "restore a cluster"))
    complaint_ = fmt::format("{} could not be restored, so nothing has changed; try an older one",
                             backup.id);
  return site_.change(cluster, [&](Tx&, StoredCluster& locked) -> Result<> {
    if (locked.restore_from == backup.id) locked.restore_from.reset();
    locked.failure = complaint_;
    if (!restored) return {};
    locked.version = backup.version;
    ++locked.epoch;
    return {};
  });
}

Result<> PlaneKeeper::keep_running(StoredCluster& cluster, Time now) {
  const ClusterPolicy& policy = site_.context.policy.clusters;
  if (!plane_)
    plane_.emplace(
        TRY(connectors::kube::ControlPlane::open({site_.folder_of(cluster.id),
                                                  {policy.listen, cluster.port},
                                                  policy.host,
                                                  TRY(cluster.keys(site_.context.sealer))})));
  const auto asked = std::ranges::find(cluster.backups, cluster.restore_from, &ClusterBackup::id);
  if (asked != cluster.backups.end()) TRY(restore(cluster, ClusterBackup(*asked)));
  if (now < next_start_ && running_ == cluster.version) return {};
  if (plane_->is_running() && running_ == cluster.version) return {};
  if (running_ == cluster.version)
    log::warning("a cluster's control plane ended",
                 {{"cluster", cluster.id}, {"output", plane_->last_words()}});
  next_start_ = now + 10s;
  up_since_.reset();
  // As after the loss of the server's disk. To start empty would look to the workers like an order
  // to end every pod.
  if (!plane_->has_data() && !cluster.backups.empty())
    TRY(restore(cluster, ClusterBackup(cluster.backups.front())));
  running_ = cluster.version;
  if (!plane_->has_data() && !cluster.backups.empty()) {
    next_start_ = now + 1min;
    return internal("its data is missing, and its newest backup does not open");
  }
  return plane_->start(programs_for(cluster.version));
}

// An upgrade goes on only once its backup is safe.
Result<> PlaneKeeper::back_up(StoredCluster& cluster, BackupReason reason, Time now) {
  SystemRandom random;
  ClusterBackup backup{CopyId::make(now, random), now, cluster.version, reason};
  const host::Path folder = site_.backups_of(cluster.id);
  backup.bytes =
      TRY(plane_->back_up(programs_for(cluster.version), folder / backup.id.text(), stop_));
  TRY(site_.change(cluster, [&](Tx&, StoredCluster& locked) -> Result<> {
    locked.backups.insert(locked.backups.begin(), backup);
    int64_t alike = 0;
    std::erase_if(locked.backups, [&](const ClusterBackup& each) {
      return each.reason == reason && ++alike > site_.context.policy.clusters.keep_backups &&
             each.id != locked.restore_from;
    });
    if (reason == BackupReason::requested) locked.backup_pending = false;
    if (reason == BackupReason::upgrade)
      locked.version = locked.upgrading_to.value_or(locked.version);
    return {};
  }));
  for (const host::Path& file : host::list_folder(folder)) {
    if (std::ranges::none_of(cluster.backups, [&](const ClusterBackup& kept) {
          return kept.id.text() == file.filename();
        }))
      TRY(host::remove_tree(file));
  }
  return {};
}

Result<connectors::kube::ControlPlane*> PlaneKeeper::tend(StoredCluster& cluster, Time now) {
  const bool was_started =
      log::succeeded(about(cluster.id.text(), keep_running(cluster, now)), "start a control plane");
  if (!was_started || !plane_->is_running() || !plane_->api().send("GET", "/readyz") ||
      (!up_since_ && !connectors::kube::admit_workers(plane_->api()))) {
    up_since_.reset();
    down_since_ = down_since_.value_or(now);
    if (!was_started || now - *down_since_ >= kStartingTime)
      TRY(site_.note_failure(
          cluster, "its control plane does not answer; the operator's log has the cause"));
    return nullptr;
  }
  down_since_.reset();
  up_since_ = up_since_.value_or(now);
  const auto reason = backup_due(site_.context.policy.clusters, cluster, now);
  if (reason && now >= next_backup_try_) {
    const bool is_kept = log::succeeded(about(cluster.id.text(), back_up(cluster, *reason, now)),
                                        "back up a cluster");
    complaint_ = is_kept
                     ? std::nullopt
                     : std::optional("it cannot be backed up; the operator's log has the cause");
    next_backup_try_ = is_kept ? now : now + 1min;
  }
  TRY(site_.note_failure(cluster, complaint_));
  return running_ == cluster.version && !cluster.restore_from ? &*plane_ : nullptr;
}

}  // namespace sublet::control::clusters
