// sublet buckets
#include "cli/owned_commands.hpp"
#include "protocol/buckets.hpp"

namespace sublet::cli {
namespace {

using protocol::Bucket;
using protocol::ObjectKey;
using protocol::ObjectState;

const Row kBucketHeading{"NAME", "IN S3", "STATE", "USED", "QUOTA", "VERSIONS", ""};
const Row kObjectKeyHeading{"NAME", "ACCESS KEY", "STATE", "ENDPOINT"};

Row bucket_row(const Bucket& bucket) {
  return {bucket.name,
          "s3://" + bucket.s3_name,
          std::string(name_of(bucket.state)),
          describe_size(bucket.used_bytes),
          describe_size(bucket.quota_bytes),
          bucket.versioning ? "kept" : "no",
          bucket.failure.value_or("")};
}

Row object_key_row(const ObjectKey& key) {
  return {key.name, key.access_key, std::string(name_of(key.state)), key.endpoint};
}

Result<> await_bucket(const Given& given, const Result<Bucket>& asked) {
  const Bucket first = TRY(asked);
  const auto bucket = TRY(await_change(
      given, path_to("/v1/buckets", first.id.text()), first,
      [](const Bucket& now) { return now.state == ObjectState::ready || now.failure; }));
  if (bucket && bucket->failure)
    return fail(ErrorKind::conflict, "bucket_failed", "{}: {}", bucket->name, *bucket->failure);
  return show(given, Result<Bucket>(bucket.value_or(first)), [&](const Bucket& shown) {
    bucket ? print_rows({kBucketHeading, bucket_row(shown)})
           : print_line(shown.name + " is deleted.");
  });
}

Result<> create_bucket(Api& api, const Given& given) {
  return await_bucket(
      given, api.send<Bucket>(
                 "POST", "/v1/buckets",
                 protocol::NewBucket{given.text("NAME"), TRY(given.get<Bytes>("--quota"))->count,
                                     given.has("--versioning"), TRY(given.get("--project"))}));
}

Result<> change_bucket(Api& api, const Given& given) {
  return await_bucket(
      given, api.send<Bucket>(
                 "PATCH", path_to("/v1/buckets", given.text("NAME")),
                 protocol::BucketChange{TRY(given.get<Bytes>("--quota")).transform([](Bytes size) {
                                          return size.count;
                                        }),
                                        TRY(given.get<bool>("--versioning"))}));
}

// The secret is shown whatever becomes of the wait, since it cannot be had again.
Result<> create_object_key(Api& api, const Given& given) {
  ObjectKey key = TRY(
      api.send<ObjectKey>("POST", "/v1/object-keys",
                          protocol::NewObjectKey{given.text("NAME"), TRY(given.get("--project"))}));
  const Duration deadline = monotonic_now() + 30s;
  const auto later = await_change(
      given, path_to("/v1/object-keys", key.id.text()), key, [&](const ObjectKey& now) {
        return now.state != ObjectState::pending || monotonic_now() > deadline;
      });
  if (later && *later) key.state = (*later)->state;
  return show(given, Result<ObjectKey>(key), [](const ObjectKey& made) {
    tell(made.state == ObjectState::ready ? "The secret is shown only now."
                                          : "The secret is shown only now. The key works once "
                                            "`sublet buckets keys ls` says that it is ready.");
    print_line(fmt::format("export AWS_ENDPOINT_URL={} AWS_ACCESS_KEY_ID={}", made.endpoint,
                           made.access_key));
    print_line("export AWS_SECRET_ACCESS_KEY=" + made.secret_key.value_or(""));
  });
}

Command object_keys_group() {
  const Option name = argument("NAME", "The key's name or id");
  return group(
      "keys", "Manage the keys that open a project's buckets",
      {list_command(Role::tenant, "/object-keys", "keys", kObjectKeyHeading, &object_key_row),
       {"create",
        "Make a key for any S3 client",
        {name, project_option(), no_wait_flag(), json_flag()},
        as(Role::tenant, &create_object_key)},
       {"rm",
        "Revoke a key",
        {name, json_flag()},
        as(Role::tenant, [](Api& api, const Given& given) {
          return show_row(given,
                          api.remove<ObjectKey>(path_to("/v1/object-keys", given.text("NAME"))),
                          kObjectKeyHeading, &object_key_row);
        })}});
}

}  // namespace

Command buckets_command(Role side) {
  const Command list = list_command(side, "/buckets", "buckets", kBucketHeading, &bucket_row);
  if (side == Role::operator_) return group("buckets", "See customers' buckets", {list});
  const Option name = argument("NAME", "The bucket's name or id");
  return group(
      "buckets", "Keep objects, for any S3 client",
      {list,
       {"create",
        "Create a bucket",
        {name,
         {"--quota", "SIZE", "The most that it may hold, such as 500GiB", Option::Kind::required},
         flag("--versioning", "Keep old versions of objects"),
         project_option(),
         no_wait_flag(),
         json_flag()},
        as(Role::tenant, &create_bucket)},
       {"set",
        "Change a bucket's quota or versioning",
        {name,
         {"--quota", "SIZE", "Such as 500GiB"},
         {"--versioning", "true|false", "Whether old versions are kept"},
         no_wait_flag(),
         json_flag()},
        as(Role::tenant, &change_bucket)},
       {"rm",
        "Delete a bucket",
        {name, flag("--erase-objects", "Even if it is not empty"), no_wait_flag(), json_flag()},
        as(Role::tenant,
           [](Api& api, const Given& given) {
             return await_bucket(
                 given, api.remove<Bucket>(
                            path_to("/v1/buckets", given.text("NAME"),
                                    given.has("--erase-objects") ? "?erase_objects=true" : "")));
           })},
       object_keys_group()});
}

}  // namespace sublet::cli
