#include "control/clusters/keepers.hpp"

#include "base/log.hpp"
#include "control/clusters/crew.hpp"
#include "control/clusters/plane_keeper.hpp"
#include "control/clusters/requests.hpp"

namespace sublet::control::clusters {
namespace {

bool has_arrived(const StoredCluster& cluster) {
  if (cluster.state != ClusterState::upgrading)
    return cluster.state != ClusterState::ready && !cluster.restore_from;
  return cluster.version == cluster.upgrading_to &&
         std::ranges::all_of(cluster.workers, [&](const protocol::ClusterWorker& worker) {
           return !worker.version ||
                  (worker.version == cluster.version && worker.state != WorkerState::joining);
         });
}

struct Attendants {
  Attendants(const Site& site, const std::stop_token& stop) : keeper(site, stop), crew(site) {}

  PlaneKeeper keeper;
  Crew crew;
};

// Returns whether the cluster is to go on.
Result<bool> take_a_turn(const Site& site, const ClusterId& id,
                         std::optional<Attendants>& attendants, const std::stop_token& stop) {
  using Sight = std::tuple<StoredCluster, protocol::Standing, Time>;
  auto [cluster, standing, now] = TRY(site.database.read([&](Tx& tx) -> Result<Sight> {
    const StoredCluster found = TRY(cluster_of(tx, std::nullopt, id.text()));
    return Sight(found, TRY(identity::organisation(tx, found.org.text())).standing, tx.now());
  }));
  if (cluster.state == ClusterState::deleting) return false;
  if (standing == protocol::Standing::suspended) {
    attendants.reset();
    TRY(site.note_failure(cluster, "it is stopped while its organisation is suspended"));
    return true;
  }
  auto& [keeper, crew] = attendants ? *attendants : attendants.emplace(site, stop);
  connectors::kube::ControlPlane* plane = TRY(keeper.tend(cluster, now));
  if (plane != nullptr && has_arrived(cluster))
    TRY(site.change(cluster, [](Tx&, StoredCluster& locked) -> Result<> {
      if (!has_arrived(locked)) return {};
      locked.state = ClusterState::ready;
      locked.upgrading_to.reset();
      return {};
    }));
  TRY(crew.tend(cluster, plane, keeper.up_since(), now));
  return true;
}

}  // namespace

void Keepers::keep(const ClusterId& id, Wakeup& due, const std::stop_token& stop) const {
  std::optional<Attendants> attendants;
  for (std::string last_error; !stop.stop_requested(); due.wait(stop, 2s)) {
    const Result<bool> goes_on = about(id.text(), take_a_turn(site_, id, attendants, stop));
    if (!goes_on.value_or(true)) return;
    const std::string error = goes_on ? "" : goes_on.error().detail;
    if (std::exchange(last_error, error) != error) log::succeeded(goes_on, "look after a cluster");
  }
}

Result<bool> Keepers::clear_away(const ClusterId& id) const {
  TRY(host::remove_tree(site_.folder_of(id)));
  TRY(host::remove_tree(site_.backups_of(id)));
  return site_.database.write([&](Tx& tx) -> Result<bool> {
    return finish_deleting(tx, TRY(lock(tx, TRY(cluster_of(tx, std::nullopt, id.text())))));
  });
}

Result<> Keepers::muster() {
  posts_.clear_ended();
  for (const ClusterId& id : TRY(site_.database.read(
           [](Tx& tx) { return tx.select<ClusterId>("SELECT id FROM clusters"); })))
    posts_.fill(id.text(), [this, id](Wakeup& due, const std::stop_token& stop) {
      keep(id, due, stop);
      for (; !stop.stop_requested(); due.wait(stop, 1s)) {
        const Result<bool> is_gone = clear_away(id);
        if (log::succeeded(is_gone, "delete a cluster") && *is_gone) return;
      }
    });
  return {};
}

}  // namespace sublet::control::clusters
