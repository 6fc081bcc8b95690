#include "control/storage/object_steward.hpp"

#include "base/log.hpp"
#include "control/leases/wipe_receipts.hpp"
#include "control/metering/holdings.hpp"

namespace sublet::control::storage {

// The server's own quota follows its scanner, which lags, so a full bucket is closed here as well.
Result<> ObjectSteward::grant(const OrgId& org, const ProjectId& project, const Bucket* fresh) {
  const auto grants =
      TRY(database_.read([&](Tx& tx) -> Result<std::vector<connectors::BucketGrant>> {
        const bool is_active =
            identity::check_standing(TRY(identity::organisation(tx, org.text()))).has_value();
        std::vector<connectors::BucketGrant> all;
        for (const Bucket& stored :
             TRY(tx.all<Bucket>("WHERE org = ? AND project = ? ORDER BY id", org, project))) {
          const Bucket& bucket = fresh != nullptr && fresh->id == stored.id ? *fresh : stored;
          if (bucket.state != ObjectState::deleting)
            all.push_back({bucket.s3_name, is_active && bucket.used_bytes < bucket.quota_bytes});
        }
        return all;
      }));
  return server_.set_policy(project.text(), grants);
}

Result<> ObjectSteward::settle_key(const ObjectKey& key) {
  if (key.state == ObjectState::deleting) {
    TRY(server_.remove_user(key.access_key));
  } else {
    TRY(grant(key.org, key.project));
    TRY(server_.add_user(key.access_key, TRY(sealer_.open(*key.sealed)), key.project.text()));
  }
  TRY(database_.write([&](Tx& tx) {
    return tx.execute(key.state == ObjectState::deleting
                          ? "DELETE FROM object_keys WHERE id = ?"
                          : "UPDATE object_keys SET state = 'ready', sealed = NULL WHERE id = ? "
                            "AND state = 'pending'",
                      key.id);
  }));
  return {};
}

Result<ObjectSteward::Outcome> ObjectSteward::settle_bucket(Bucket& bucket) {
  if (bucket.state == ObjectState::deleting) {
    TRY(grant(bucket.org, bucket.project));
    if (TRY(server_.remove_bucket(bucket.s3_name, bucket.erase_objects))) return Outcome::gone;
  }
  if (bucket.state != ObjectState::ready)
    TRY(server_.set_bucket(bucket.s3_name, bucket.quota_bytes, bucket.versioning));
  Bucket settled = bucket;
  settled.used_bytes = TRY(server_.size_of(bucket.s3_name));
  settled.state = ObjectState::ready;
  constexpr const char* kNotEmpty = "it is not empty, so it was not deleted";
  const bool was_kept = bucket.state == ObjectState::deleting ||
                        (bucket.failure == kNotEmpty && settled.used_bytes > 0);
  settled.failure = was_kept ? std::optional(kNotEmpty) : std::nullopt;
  TRY(grant(bucket.org, bucket.project, &settled));
  bucket = settled;
  return Outcome::settled;
}

Result<> ObjectSteward::record(const Bucket& seen, Outcome outcome) {
  const bool is_gone = outcome == Outcome::gone, was_measured = outcome == Outcome::settled;
  return database_.write([&](Tx& tx) -> Result<> {
    TRY(identity::lock(tx, seen.org));
    TRY(metering::hold(tx, {seen.id.text(), seen.org, seen.project, protocol::ServiceKind::objects,
                            is_gone || seen.state == ObjectState::deleting ? 0 : seen.used_bytes}));
    if (is_gone) {
      TRY(tx.execute("DELETE FROM buckets WHERE id = ?", seen.id));
      return leases::record_wipe(
          tx, {.subject = seen.id.text(),
               .name = seen.name,
               .org = seen.org,
               .project = seen.project,
               .erasures = {{"Its objects, with all their versions",
                             "Deleted through the S3 server, which then no longer listed the "
                             "bucket. Its drives are not overwritten."}}});
    }
    // A change that came meanwhile is due already.
    if (TRY(tx.find<Bucket>("WHERE id = ?", seen.id))->revision != seen.revision) return {};
    Bucket bucket = seen;
    const Duration every = policy_.storage.objects->measure_every;
    if (was_measured) bucket.measured_at = tx.now();
    if (!was_measured)
      bucket.failure = "the S3 server did not answer as it should; this is being tried again";
    bucket.due_at = tx.now() + (was_measured ? every : std::min<Duration>(every, 15s));
    return tx.update(bucket);
  });
}

Result<bool> ObjectSteward::make_round() {
  for (const ObjectKey& key : TRY(database_.read(
           [](Tx& tx) { return tx.all<ObjectKey>("WHERE state <> 'ready' ORDER BY id"); })))
    log::succeeded(settle_key(key), "give the S3 server a key, or take one away");
  auto bucket = TRY(database_.read([](Tx& tx) {
    return tx.find<Bucket>(
        "WHERE due_at <= ? ORDER BY CASE state WHEN 'ready' THEN 1 ELSE 0 END, due_at LIMIT 1",
        tx.now());
  }));
  if (!bucket) return false;
  const Result<Outcome> outcome = settle_bucket(*bucket);
  TRY(record(*bucket, log::succeeded(outcome, "attend to a bucket") ? *outcome : Outcome::failed));
  return true;
}

}  // namespace sublet::control::storage
