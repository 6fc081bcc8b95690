#include "agent/volumes/restic.hpp"

#include "base/log.hpp"
#include "base/text.hpp"

namespace sublet::agent {
namespace {

struct ResticSnapshot {
  std::string id;
};
SUBLET_RECORD(ResticSnapshot, id)

struct ResticStats {
  int64_t total_size = 0;
};
SUBLET_RECORD(ResticStats, total_size)

}  // namespace

Restic::Restic(const std::optional<protocol::BackupStore>& store, const VolumeId& volume,
               const std::string& password, std::stop_token stop)
    : stop_(std::move(stop)) {
  if (!store) return;
  environment_ = {fmt::format("RESTIC_REPOSITORY=s3:{}{}{}", store->url,
                              store->url.ends_with('/') ? "" : "/", volume),
                  "RESTIC_PASSWORD=" + password, "AWS_ACCESS_KEY_ID=" + store->access_key,
                  "AWS_SECRET_ACCESS_KEY=" + store->secret_key};
  if (store->region) environment_.push_back("AWS_DEFAULT_REGION=" + *store->region);
}

// Its complaints name the operator's servers, so a customer is told only the kind.
Result<std::string> Restic::run(const host::Arguments& arguments, const host::Path& folder,
                                Duration most) const {
  if (environment_.empty())
    return fail(ErrorKind::unavailable, "no_store", "this cloud no longer has a backup store");
  host::Command command{.arguments = {"restic", "--no-cache", "--quiet"},
                        .environment = environment_,
                        .folder = folder};
  command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
  host::Outcome outcome = TRY(host::execute(command, most, stop_));
  if (outcome.status == 0) return std::move(outcome.output);
  if (outcome.errors.contains("key does not exist") ||
      outcome.errors.contains("bucket does not exist"))
    return fail(ErrorKind::not_found, "no_repository", "the backup store has none of its backups");
  log::warning("restic failed",
               {{"command", arguments.front()}, {"error", text::printable(outcome.errors, 1000)}});
  return fail(ErrorKind::unavailable, "backup_store", "{}",
              outcome.errors.contains("no space left")
                  ? "there was not room for all its files; give the volume a larger size"
                  : "the backup store could not be reached, or refused");
}

Result<bool> Restic::exists() const {
  const auto settings = run({"cat", "config", "--no-lock"}, {}, 2min);
  if (!settings && settings.error().code == "no_repository") return false;
  TRY(settings);
  return true;
}

Result<std::vector<std::string>> Restic::snapshots_of(const CopyId& backup) const {
  std::vector<std::string> ids;
  const auto listed = run({"snapshots", "--json", "--no-lock", "--tag", backup.text()}, {}, 10min);
  if (!listed && listed.error().code == "no_repository") return ids;
  const auto snapshots = TRY(json::parse<std::optional<std::vector<ResticSnapshot>>>(TRY(listed)));
  for (const ResticSnapshot& snapshot : snapshots.value_or(std::vector<ResticSnapshot>()))
    ids.push_back(snapshot.id);
  return ids;
}

Result<bool> Restic::has(const CopyId& backup) const { return !TRY(snapshots_of(backup)).empty(); }

// One node at a time writes to a repository, so any lock in it was left by a run that was cut
// short.
Result<> Restic::back_up(const CopyId& backup, const host::Path& folder) const {
  TRY(TRY(exists()) ? run({"unlock", "--remove-all"}) : run({"init"}));
  // By its name, since restic refuses a snapshot with nothing in it.
  const auto made = run({"backup", "--host", "sublet", "--tag", backup.text(), folder.filename()},
                        folder.parent_path());
  // It writes a snapshot even if it could not read some files.
  if (!made && !stop_.stop_requested()) (void)forget(backup);
  TRY(made);
  return {};
}

Result<> Restic::restore(const CopyId& backup, const host::Path& folder) const {
  const std::vector<std::string> ids = TRY(snapshots_of(backup));
  if (ids.empty())
    return fail(ErrorKind::not_found, "no_backup", "the backup store no longer has {}", backup);
  TRY(run({"restore", "--no-lock", "--target", folder.parent_path(), ids.back()}));
  return {};
}

Result<> Restic::forget(const CopyId& backup) const {
  if (!TRY(exists())) return {};
  TRY(run({"unlock", "--remove-all"}));
  for (const std::string& id : TRY(snapshots_of(backup))) TRY(run({"forget", id}));
  TRY(run({"prune", "--max-unused", "0"}));
  return {};
}

Result<int64_t> Restic::stored_bytes() const {
  const auto said = run({"stats", "--json", "--no-lock", "--mode", "raw-data"});
  if (!said && said.error().code == "no_repository") return 0;
  return TRY(json::parse<ResticStats>(TRY(said))).total_size;
}

}  // namespace sublet::agent
