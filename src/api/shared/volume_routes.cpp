// Volumes, snapshots and backups. Staff only list them.
#include "api/owned_lists.hpp"
#include "api/service.hpp"
#include "control/storage/copies.hpp"
#include "control/storage/volumes.hpp"

namespace sublet::api {
namespace {

using namespace control;
using protocol::Nothing;
using protocol::Page;
using protocol::Permission;

Result<storage::Volume> locked_volume_in(Call& call) {
  return storage::lock_volume(call.tx, call.tenant(), call.id());
}

Result<protocol::VolumeCopy> locked_copy_in(Call& call) {
  TRY(identity::lock(call.tx, call.tenant().org));
  return storage::copy(call.tx, call.tenant(), call.id());
}

void add_copy_routes(Routes& routes, const Service& service) {
  const auto making = [&service](protocol::CopyKind kind) {
    return [&service, kind](Call& call, const Nothing&) -> Result<protocol::VolumeCopy> {
      storage::Volume volume = TRY(locked_volume_in(call));
      return storage::request_copy(call.tx, service.policy, volume, kind);
    };
  };
  routes.add("POST", "/v1/volumes/{id}/snapshots",
             {"createSnapshot", "Take a snapshot of a volume", Permission::run_leases, 201},
             making(protocol::CopyKind::snapshot));
  routes.add("POST", "/v1/volumes/{id}/backups",
             {"createBackup", "Back a block volume up now", Permission::run_leases, 201},
             making(protocol::CopyKind::backup));
  routes.add(
      "GET", "/v1/copies/{id}", {"getCopy", "Show a snapshot or a backup", Permission::read_leases},
      [](Call& call, const Nothing&) { return storage::copy(call.tx, call.tenant(), call.id()); });
  routes.add("POST", "/v1/copies/{id}/restore",
             {"restoreSnapshot", "Put a block volume back as it was at a snapshot",
              Permission::run_leases},
             [&](Call& call, const Nothing&) -> Result<protocol::Volume> {
               return storage::view_of(call.tx, TRY(storage::roll_back(call.tx, service.policy,
                                                                       TRY(locked_copy_in(call)))));
             });
  routes.add("DELETE", "/v1/copies/{id}",
             {"removeCopy", "Delete a snapshot or a backup", Permission::run_leases},
             [&](Call& call, const Nothing&) -> Result<protocol::VolumeCopy> {
               return storage::remove_copy(call.tx, service.policy, TRY(locked_copy_in(call)));
             });
}

}  // namespace

void add_volume_routes(Routes& routes, const Service& service) {
  const Requirement reader = routes.either(Permission::read_leases, Permission::read_cloud);
  routes.add("GET", routes.v1("/volumes"),
             {"listVolumes", "List volumes, leaving out those that are wiped", reader},
             [](Call& call, const protocol::OwnedQuery& query) -> Result<Page<protocol::Volume>> {
               const auto kept = [](store::Where& where) { where.add("state <> 'wiped'"); };
               return present(TRY(owned_page<storage::Volume>(call, query, kept)),
                              [&](const storage::Volume& volume) {
                                return storage::view_of(call.tx, volume);
                              });
             });
  routes.add(
      "GET", routes.v1("/copies"), {"listCopies", "List snapshots and backups", reader},
      [](Call& call, const protocol::CopyQuery& query) -> Result<Page<protocol::VolumeCopy>> {
        return present(TRY(owned_page<protocol::VolumeCopy>(call, query, [&](store::Where& where) {
          where.given("volume = ?", query.volume).given("kind = ?", query.kind);
        })));
      });
  if (routes.for_staff()) return;
  routes.add("POST", "/v1/volumes",
             {"createVolume", "Create, clone or restore a volume", Permission::run_leases, 201,
              Trace::with_input},
             [&](Call& call, const protocol::NewVolume& request) -> Result<protocol::Volume> {
               return storage::view_of(
                   call.tx, TRY(storage::create_volume(call.tx, service.policy, service.keys.sealer,
                                                       call.tenant(), request)));
             });
  routes.add("GET", "/v1/volumes/{id}", {"getVolume", "Show a volume", Permission::read_leases},
             [](Call& call, const Nothing&) -> Result<protocol::Volume> {
               return storage::view_of(call.tx,
                                       TRY(storage::volume(call.tx, call.tenant(), call.id())));
             });
  routes.add("PATCH", "/v1/volumes/{id}",
             {"changeVolume", "Grow a volume, or schedule its backups", Permission::run_leases, 200,
              Trace::with_input},
             [&](Call& call, const protocol::VolumeChange& change) -> Result<protocol::Volume> {
               storage::Volume volume = TRY(locked_volume_in(call));
               TRY(storage::change_volume(call.tx, service.policy, volume, change));
               return storage::view_of(call.tx, volume);
             });
  add_copy_routes(routes, service);
  routes.add(
      "DELETE", "/v1/volumes/{id}",
      {"removeVolume", "Wipe a volume and its snapshots; its backups stay", Permission::run_leases},
      [&](Call& call, const Nothing&) -> Result<protocol::Volume> {
        storage::Volume volume = TRY(locked_volume_in(call));
        TRY(storage::remove_volume(call.tx, service.policy, volume));
        return storage::view_of(call.tx, volume);
      });
}

}  // namespace sublet::api
