// Buckets, and the keys that open them. Staff only list the buckets.
#include "api/owned_lists.hpp"
#include "api/service.hpp"
#include "control/storage/buckets.hpp"

namespace sublet::api {

void add_bucket_routes(Routes& routes, const Service& service) {
  using namespace control;
  using protocol::Nothing;
  using protocol::Page;
  using protocol::Permission;
  const auto shown = [&service](const auto& row) { return storage::view_of(service.policy, row); };
  routes.add(
      "GET", routes.v1("/buckets"),
      {"listBuckets", "List buckets",
       routes.either(Permission::read_leases, Permission::read_cloud)},
      [shown](Call& call, const protocol::OwnedQuery& query) -> Result<Page<protocol::Bucket>> {
        return present(TRY(owned_page<storage::Bucket>(call, query)), shown);
      });
  if (routes.for_staff()) return;
  routes.add(
      "POST", "/v1/buckets",
      {"createBucket", "Create a bucket", Permission::run_leases, 201, Trace::with_input},
      [&service, shown](Call& call,
                        const protocol::NewBucket& request) -> Result<protocol::Bucket> {
        return shown(TRY(storage::create_bucket(call.tx, service.policy, call.tenant(), request)));
      });
  routes.add("GET", "/v1/buckets/{id}", {"getBucket", "Show a bucket", Permission::read_leases},
             [shown](Call& call, const Nothing&) -> Result<protocol::Bucket> {
               return shown(TRY(
                   identity::owned<storage::Bucket>(call.tx, call.tenant(), "bucket", call.id())));
             });
  routes.add("PATCH", "/v1/buckets/{id}",
             {"changeBucket", "Change a bucket's quota or versioning", Permission::run_leases, 200,
              Trace::with_input},
             [&service, shown](Call& call,
                               const protocol::BucketChange& change) -> Result<protocol::Bucket> {
               return shown(TRY(storage::change_bucket(call.tx, service.policy, call.tenant(),
                                                       call.id(), change)));
             });
  routes.add("DELETE", "/v1/buckets/{id}",
             {"removeBucket", "Delete a bucket", Permission::run_leases, 200, Trace::with_input},
             [shown](Call& call, const protocol::BucketRemoval& how) -> Result<protocol::Bucket> {
               return shown(TRY(
                   storage::remove_bucket(call.tx, call.tenant(), call.id(), how.erase_objects)));
             });

  routes.add(
      "GET", "/v1/object-keys",
      {"listObjectKeys", "List the keys that open buckets", Permission::read_leases},
      [shown](Call& call, const protocol::OwnedQuery& query) -> Result<Page<protocol::ObjectKey>> {
        return present(TRY(owned_page<storage::ObjectKey>(call, query)), shown);
      });
  routes.add("POST", "/v1/object-keys",
             {"createObjectKey", "Make a key for a project's buckets", Permission::run_leases, 201,
              Trace::with_input},
             [&](Call& call, const protocol::NewObjectKey& request) {
               return storage::create_object_key(call.tx, service.policy, service.keys.sealer,
                                                 call.tenant(), request);
             });
  routes.add(
      "GET", "/v1/object-keys/{id}",
      {"getObjectKey", "Show a key for buckets, without its secret", Permission::read_leases},
      [shown](Call& call, const Nothing&) -> Result<protocol::ObjectKey> {
        return shown(
            TRY(identity::owned<storage::ObjectKey>(call.tx, call.tenant(), "key", call.id())));
      });
  routes.add("DELETE", "/v1/object-keys/{id}",
             {"revokeObjectKey", "Revoke a key for buckets", Permission::run_leases},
             [shown](Call& call, const Nothing&) -> Result<protocol::ObjectKey> {
               return shown(TRY(storage::revoke_object_key(call.tx, call.tenant(), call.id())));
             });
}

}  // namespace sublet::api
