#include "cli/backups.hpp"

#include <sys/stat.h>

#include "base/log.hpp"
#include "base/version.hpp"
#include "cli/server_data.hpp"
#include "control/bookkeeping/restoring.hpp"
#include "control/metal/enrolment.hpp"
#include "host/process.hpp"
#include "store/migrations.hpp"

namespace sublet::cli {
namespace {

using host::Path;

class OpenDatabase {
 public:
  explicit OpenDatabase(std::unique_ptr<store::Engine> engine)
      : database_(std::move(engine), clock_, random_) {}
  store::Database& operator*() { return database_; }
  store::Database* operator->() { return &database_; }

 private:
  SystemClock clock_;
  SystemRandom random_;
  store::Database database_;
};

Path manifest_in(const Path& folder) { return folder / "manifest.json"; }

// Into a folder that may already have some of it. Holes stay holes.
Result<> copy_folder(const Path& from, const Path& to) {
  if (!host::exists(from)) return {};
  if (!host::exists(to.parent_path())) TRY(host::make_folder(to.parent_path(), 0755));
  TRY(host::run(
      {.arguments = {"cp", "--archive", "--reflink=auto", "--no-target-directory", "--", from, to},
       .timeout = 24h}));
  return {};
}

std::map<std::string, int64_t> files_beneath(const Path& folder) {
  std::map<std::string, int64_t> sizes;
  for (const char* part : {"images", "cluster-backups"}) {
    std::error_code error;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder / part, error)) {
      if (entry.is_regular_file(error))
        sizes[entry.path().lexically_relative(folder)] =
            static_cast<int64_t>(entry.file_size(error));
    }
  }
  return sizes;
}

Result<> flush(const Path& folder) {
  TRY(host::run({.arguments = {"sync", "--file-system", "--", folder}, .timeout = 24h}));
  return {};
}

Result<host::Descriptor> lock_out_the_server(const DataFolder& data) {
  auto lock = host::lock_file(data.lock());
  if (lock || lock.error().kind != ErrorKind::conflict) return lock;
  return fail(ErrorKind::conflict, "server_running", "a server is using {}; stop it first",
              data.path.native());
}

// Root may do this for a server that has a user of its own.
Result<> hand_to_owner(const Path& folder) {
  if (geteuid() == 0) TRY(host::run({"chown", "--recursive", "--reference", folder, "--", folder}));
  return {};
}

Result<> check_has_sqlite(const DataFolder& data) {
  if (host::exists(data.sqlite())) return {};
  return invalid("{} has no database; name the server's folder with --config or --data",
                 data.path.native());
}

Result<> write_backup(const ServerSettings& settings, store::Database& live,
                      const DataFolder& copy) {
  const DataFolder data{settings.data};
  TRY(read_master_key(data.master_key()));
  TRY(host::write_file(copy.master_key(), TRY(host::read_file(data.master_key()))));
  BackupManifest manifest{std::string(version()), SystemClock().now()};
  {
    OpenDatabase target(TRY(store::open_file_engine(copy.sqlite(), store::Access::read_write)));
    manifest.database = TRY(store::copy_database(live, *target));
    for (const std::string& image : TRY(target->read([](Tx& tx) {
           return tx.select<std::string>("SELECT id FROM images WHERE state = 'ready'");
         }))) {
      if (!host::exists(data.images() / image))
        log::warning("a disk image is not on this server, and is left out", {{"image", image}});
      TRY(copy_folder(data.images() / image, copy.images() / image));
    }
  }
  TRY(copy_folder(settings.clusters.backups_folder(settings.data), copy.path / "cluster-backups"));
  manifest.files = files_beneath(copy.path);
  TRY(flush(copy.path));
  return host::write_file(manifest_in(copy.path), json::indent(json::print(manifest)) + "\n");
}

Result<Restored> fill_database(const ServerSettings& settings, const DataFolder& backup,
                               store::Database& target, std::optional<int64_t> series) {
  OpenDatabase source(TRY(store::open_file_engine(backup.sqlite(), store::Access::read_only)));
  Restored restored;
  restored.rows = TRY(store::copy_database(*source, target, [&](Tx& tx) -> Result<> {
                    TRY(store::migrate(tx));
                    restored.series =
                        TRY(control::bookkeeping::begin_epoch(tx, settings.policy(), series));
                    restored.held_metal_nodes = TRY(control::metal::hold_all(tx));
                    return {};
                  })).rows();
  return restored;
}

}  // namespace

Result<BackupManifest> back_up(const ServerSettings& settings, const Path& folder) {
  const DataFolder data{settings.data};
  if (settings.database.empty()) TRY(check_has_sqlite(data));
  if (host::exists(folder))
    return invalid("{} is already there; name a new folder", folder.native());
  OpenDatabase live(TRY(store::open_engine(database_location(settings))));
  const Path draft = folder.native() + ".partial";
  TRY(host::remove_tree(draft));
  TRY(host::make_folder(draft));
  const Result<> written = write_backup(settings, *live, {draft});
  Result<BackupManifest> manifest =
      written ? check_backup(draft) : std::unexpected(written.error());
  if (!manifest) log::succeeded(host::remove_tree(draft), "remove the unfinished backup");
  TRY(manifest);
  TRY(host::put_in_place(draft, folder));
  const Time at = manifest->taken_at;
  // The server must stay the one writer of a SQLite file.
  log::succeeded(settings.database.empty()
                     ? host::write_file(data.backup_note(), format_time(at), {.mode = 0644})
                     : live->write([&](Tx& tx) { return control::servers::note_backup(tx, at); }),
                 "note the time of the backup");
  return manifest;
}

Result<> take_backup_note(store::Database& database, const DataFolder& data) {
  if (!host::exists(data.backup_note())) return {};
  const Result<Time> at = parse_time(host::read_value(data.backup_note()));
  if (at) TRY(database.write([&](Tx& tx) { return control::servers::note_backup(tx, *at); }));
  return host::remove_tree(data.backup_note());
}

Result<BackupManifest> check_backup(const Path& folder) {
  const DataFolder backup{folder};
  if (!host::exists(manifest_in(folder)))
    return invalid("{} is not a finished backup: it has no manifest.json", folder.native());
  auto manifest = TRY(host::read_json<BackupManifest>(manifest_in(folder)));
  const std::string master = TRY(read_master_key(backup.master_key()));
  OpenDatabase copy(TRY(store::open_file_engine(backup.sqlite(), store::Access::read_only)));
  TRY(about(backup.sqlite().native(), copy->read([&](Tx& tx) -> Result<> {
    TRY(store::check_same(manifest.database, TRY(store::contents_of(tx))));
    return control::identity::check_master_key(tx, master);
  })));
  const auto found = files_beneath(folder);
  for (const auto& [name, size] : manifest.files) {
    if (!found.contains(name) || found.at(name) != size)
      return internal("{} is missing, or has been cut short", (folder / name).native());
  }
  return manifest;
}

Result<Restored> restore_backup(const ServerSettings& settings, const Path& folder,
                                std::optional<int64_t> series) {
  const DataFolder backup{folder}, data{settings.data};
  const BackupManifest manifest = TRY(check_backup(folder));
  TRY(host::make_folder(data.path));
  const host::Descriptor lock = TRY(lock_out_the_server(data));
  const std::string key = TRY(host::read_file(backup.master_key()));
  if (host::read_file(data.master_key()).value_or(key) != key)
    return fail(ErrorKind::conflict, "other_deployment",
                "{} is another deployment's; restore into a new data folder",
                data.master_key().native());

  // The database comes last, so that a restore which is cut short can be run again.
  const Result<Restored> outcome = [&]() -> Result<Restored> {
    OpenDatabase target(TRY(store::open_engine(database_location(settings))));
    TRY(target->write(&store::check_is_empty));
    TRY(host::write_file(data.master_key(), key));
    TRY(copy_folder(backup.images(), data.images()));
    TRY(copy_folder(folder / "cluster-backups", settings.clusters.backups_folder(settings.data)));
    TRY(flush(data.path));
    return fill_database(settings, backup, *target, series);
  }();
  TRY(hand_to_owner(data.path));
  if (!outcome && outcome.error().code == "database_not_empty" && settings.database.empty())
    return fail(ErrorKind::conflict, "database_not_empty",
                "{} is in the way; move it aside, with its -wal and -shm files",
                data.sqlite().native());
  Restored restored = TRY(outcome);
  restored.taken_at = manifest.taken_at;
  // The key in it may be newer than the backup. The next start makes another.
  TRY(host::remove_tree(data.path / "operator.key"));
  return restored;
}

Result<store::Contents> move_database(const ServerSettings& settings, const std::string& url) {
  const DataFolder data{settings.data};
  if (!store::is_postgres_url(url))
    return invalid("give a postgres:// URL, or set `database` in the configuration");
  TRY(check_has_sqlite(data));
  const host::Descriptor lock = TRY(lock_out_the_server(data));
  store::Contents moved;
  {
    OpenDatabase source(TRY(store::open_engine(data.sqlite()))),
        target(TRY(store::open_engine(url)));
    moved = TRY(store::copy_database(*source, *target));
  }
  TRY(host::put_in_place(data.sqlite(), data.moved_sqlite()));
  return moved;
}

}  // namespace sublet::cli
