#include "control/storage/buckets.hpp"

#include "control/identity/owned.hpp"
#include "control/metering/holdings.hpp"
#include "control/storage/volume.hpp"

namespace sublet::control::storage {
namespace {

// A project's policy names each of its buckets, and has to stay within 20 KiB.
constexpr int64_t kMostBuckets = 32, kMostObjectKeys = 50;

Result<> check_objects(const Policy& policy) {
  if (policy.storage.objects) return {};
  return fail(ErrorKind::conflict, "not_available",
              "this cloud has no object storage; ask the operator");
}

std::string endpoint_of(const Policy& policy) {
  const ObjectPolicy objects = policy.storage.objects.value_or(ObjectPolicy());
  return objects.public_url.empty() ? objects.url : objects.public_url;
}

Result<> set_bucket_quota(Tx& tx, const Policy& policy, Bucket& bucket, int64_t bytes) {
  if (bytes < kMiB) return invalid("quota_bytes: use at least 1 MiB");
  if (bytes > bucket.quota_bytes) {
    TRY(check_allowance(tx, policy, bucket.org, bytes - bucket.quota_bytes));
    TRY(metering::check_credit_for(tx, bucket.org, protocol::ServiceKind::objects));
  }
  bucket.quota_bytes = bytes;
  return {};
}

Result<Bucket> ask_for(Tx& tx, Bucket bucket, ObjectState state) {
  bucket.state = state;
  bucket.failure.reset();
  bucket.due_at = tx.now();
  TRY(bucket.revision++ == 0 ? tx.insert(bucket) : tx.update(bucket));
  tx.notify(std::string(kObjectTopic));
  return bucket;
}

Result<Bucket> lock_bucket(Tx& tx, const identity::Tenant& tenant, std::string_view reference) {
  TRY(identity::lock(tx, tenant.org));
  return identity::owned<Bucket>(tx, tenant, "bucket", reference);
}

}  // namespace

protocol::Bucket view_of(const Policy& policy, const Bucket& bucket) {
  return {bucket.id,         bucket.org,          bucket.project,     bucket.name,
          bucket.s3_name,    endpoint_of(policy), bucket.state,       bucket.quota_bytes,
          bucket.versioning, bucket.used_bytes,   bucket.measured_at, bucket.failure,
          bucket.created_at};
}

protocol::ObjectKey view_of(const Policy& policy, const ObjectKey& key) {
  return {key.id,    key.org,        key.project,  key.name,      endpoint_of(policy),
          key.state, key.access_key, std::nullopt, key.created_at};
}

Result<Bucket> create_bucket(Tx& tx, const Policy& policy, const identity::Tenant& tenant,
                             const protocol::NewBucket& request) {
  TRY(check_objects(policy));
  TRY(identity::lock(tx, tenant.org));
  if (request.name.size() > 50 || !text::is_word(request.name, "-") ||
      text::lower(request.name) != request.name || request.name.starts_with("xn--"))
    return invalid("name: use up to 50 lower-case letters, digits and hyphens");
  TRY(identity::check_addition(tx, tenant.org, Bucket::kTable, "bucket", request.name,
                               kMostBuckets));
  // All customers share the S3 server's names, so the ending keeps one from taking another's.
  Bucket made{.id = tx.new_id<BucketId>(),
              .org = tenant.org,
              .project = TRY(identity::project(tx, tenant, request.project)).id,
              .name = request.name,
              .s3_name = fmt::format("{}-{}", request.name, tx.random().token(10)),
              .versioning = request.versioning,
              .created_at = tx.now()};
  TRY(set_bucket_quota(tx, policy, made, request.quota_bytes));
  return ask_for(tx, made, ObjectState::pending);
}

Result<Bucket> change_bucket(Tx& tx, const Policy& policy, const identity::Tenant& tenant,
                             std::string_view reference, const protocol::BucketChange& change) {
  Bucket bucket = TRY(lock_bucket(tx, tenant, reference));
  if (bucket.state == ObjectState::deleting)
    return fail(ErrorKind::conflict, "wrong_state", "{} is being deleted", bucket.name);
  if (change.quota_bytes) TRY(set_bucket_quota(tx, policy, bucket, *change.quota_bytes));
  bucket.versioning = change.versioning.value_or(bucket.versioning);
  return ask_for(tx, bucket, ObjectState::pending);
}

Result<Bucket> remove_bucket(Tx& tx, const identity::Tenant& tenant, std::string_view reference,
                             bool erase_objects) {
  Bucket bucket = TRY(lock_bucket(tx, tenant, reference));
  bucket.erase_objects = erase_objects;
  return ask_for(tx, bucket, ObjectState::deleting);
}

Result<protocol::ObjectKey> create_object_key(Tx& tx, const Policy& policy,
                                              const crypto::Sealer& sealer,
                                              const identity::Tenant& tenant,
                                              const protocol::NewObjectKey& request) {
  TRY(check_objects(policy));
  TRY(identity::lock(tx, tenant.org));
  TRY(identity::check_addition(tx, tenant.org, ObjectKey::kTable, "key", request.name,
                               kMostObjectKeys));
  const std::string secret = tx.random().token(40);
  const ObjectKey made{tx.new_id<ObjectKeyId>(),
                       tenant.org,
                       TRY(identity::project(tx, tenant, request.project)).id,
                       request.name,
                       ObjectState::pending,
                       text::upper(tx.random().token(20)),
                       sealer.seal(secret, tx.random()),
                       tx.now()};
  TRY(tx.insert(made));
  tx.notify(std::string(kObjectTopic));
  protocol::ObjectKey shown = view_of(policy, made);
  shown.secret_key = secret;
  return shown;
}

Result<ObjectKey> revoke_object_key(Tx& tx, const identity::Tenant& tenant,
                                    std::string_view reference) {
  TRY(identity::lock(tx, tenant.org));
  ObjectKey key = TRY(identity::owned<ObjectKey>(tx, tenant, "key", reference));
  key.state = ObjectState::deleting;
  key.sealed.reset();
  TRY(tx.update(key));
  tx.notify(std::string(kObjectTopic));
  return key;
}

}  // namespace sublet::control::storage
