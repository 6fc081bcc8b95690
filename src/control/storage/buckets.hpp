// What customers ask of the S3 server: buckets, and keys that open a project's. ObjectSteward does
// it.
#pragma once

#include "control/identity/organisations.hpp"
#include "control/policy/policy.hpp"
#include "protocol/buckets.hpp"

namespace sublet::control::storage {

using protocol::ObjectState;

constexpr std::string_view kObjectTopic = "objects";

struct Bucket {
  static constexpr std::string_view kTable = "buckets";

  BucketId id;
  OrgId org;
  ProjectId project;
  std::string name;
  std::string s3_name;
  ObjectState state{};
  int64_t quota_bytes = 0;
  bool versioning = false;
  int64_t used_bytes = 0;
  std::optional<Time> measured_at;
  std::optional<std::string> failure;
  Time created_at;
  bool erase_objects = false;
  int64_t revision = 0;  // Counts its owner's changes.
  Time due_at;
};
SUBLET_RECORD(Bucket, id, org, project, name, s3_name, state, quota_bytes, versioning, used_bytes,
              measured_at, failure, created_at, erase_objects, revision, due_at)

struct ObjectKey {
  static constexpr std::string_view kTable = "object_keys";

  ObjectKeyId id;
  OrgId org;
  ProjectId project;
  std::string name;
  ObjectState state{};
  std::string access_key;
  std::optional<std::string> sealed;  // The secret, until the S3 server has it.
  Time created_at;
};
SUBLET_RECORD(ObjectKey, id, org, project, name, state, access_key, sealed, created_at)

protocol::Bucket view_of(const Policy& policy, const Bucket& bucket);
protocol::ObjectKey view_of(const Policy& policy, const ObjectKey& key);

Result<Bucket> create_bucket(Tx& tx, const Policy& policy, const identity::Tenant& tenant,
                             const protocol::NewBucket& request);
Result<Bucket> change_bucket(Tx& tx, const Policy& policy, const identity::Tenant& tenant,
                             std::string_view reference, const protocol::BucketChange& change);
Result<Bucket> remove_bucket(Tx& tx, const identity::Tenant& tenant, std::string_view reference,
                             bool erase_objects);

// With its secret.
Result<protocol::ObjectKey> create_object_key(Tx& tx, const Policy& policy,
                                              const crypto::Sealer& sealer,
                                              const identity::Tenant& tenant,
                                              const protocol::NewObjectKey& request);
Result<ObjectKey> revoke_object_key(Tx& tx, const identity::Tenant& tenant,
                                    std::string_view reference);

}  // namespace sublet::control::storage
