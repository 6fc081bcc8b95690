// Buckets and their keys on the wire.
#pragma once

#include "protocol/fittings.hpp"

namespace sublet::protocol {

SUBLET_ENUM(ObjectState, pending, ready, deleting)

struct NewBucket {
  std::string name;
  int64_t quota_bytes = 0;
  bool versioning = false;
  std::optional<std::string> project;

  static constexpr Note kNotes[] = {{"name", "Up to 50 lower-case letters, digits and hyphens."},
                                    kProjectNote};
};
SUBLET_RECORD(NewBucket, name, quota_bytes, versioning, project)

struct BucketChange {
  std::optional<int64_t> quota_bytes;
  std::optional<bool> versioning;
};
SUBLET_RECORD(BucketChange, quota_bytes, versioning)

struct BucketRemoval {
  bool erase_objects = false;

  static constexpr Note kNotes[] = {
      {"erase_objects",
       "Without it, a bucket that is not empty is kept, and says so in `failure`."}};
};
SUBLET_RECORD(BucketRemoval, erase_objects)

struct Bucket {
  BucketId id;
  OrgId org;
  ProjectId project;
  std::string name;
  std::string s3_name;
  std::string endpoint;
  ObjectState state{};
  int64_t quota_bytes = 0;
  bool versioning = false;
  int64_t used_bytes = 0;
  std::optional<Time> measured_at;
  std::optional<std::string> failure;
  Time created_at;

  static constexpr Note kNotes[] = {
      {"s3_name", "What an S3 client calls it."},
      {"state", "`pending` until the S3 server has the last change."},
      {"used_bytes", "Old versions included. This is what is billed."}};
};
SUBLET_RECORD(Bucket, id, org, project, name, s3_name, endpoint, state, quota_bytes, versioning,
              used_bytes, measured_at, failure, created_at)

struct NewObjectKey {
  std::string name;
  std::optional<std::string> project;

  static constexpr Note kNotes[] = {kProjectNote};
};
SUBLET_RECORD(NewObjectKey, name, project)

struct ObjectKey {
  ObjectKeyId id;
  OrgId org;
  ProjectId project;
  std::string name;
  std::string endpoint;
  ObjectState state{};
  std::string access_key;
  std::optional<std::string> secret_key;
  Time created_at;

  static constexpr Note kNotes[] = {{"state", "It opens its project's buckets once it is `ready`."},
                                    {"secret_key", "Shown only when the key is made."}};
};
SUBLET_RECORD(ObjectKey, id, org, project, name, endpoint, state, access_key, secret_key,
              created_at)

}  // namespace sublet::protocol
