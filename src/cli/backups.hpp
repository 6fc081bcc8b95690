// A backup is a folder with a SQLite copy of the database, the master key, the disk images and
// clusters' backups. Its manifest is written last, and lists what the database must hold.
#pragma once

#include "cli/server_data.hpp"
#include "cli/server_settings.hpp"
#include "host/files.hpp"
#include "store/copying.hpp"

namespace sublet::cli {

struct BackupManifest {
  std::string version;
  Time taken_at;
  store::Contents database;
  std::map<std::string, int64_t> files;  // The size of each.
};
SUBLET_RECORD(BackupManifest, version, taken_at, database, files)

struct Restored {
  Time taken_at;
  int64_t rows = 0;
  int64_t series = 0;
  int64_t held_metal_nodes = 0;
};
SUBLET_RECORD(Restored, taken_at, rows, series, held_metal_nodes)

// Servers may be running. The folder appears only once it has been checked.
Result<BackupManifest> back_up(const ServerSettings& settings, const host::Path& folder);
// For the server: records the time that a backup has left in its data folder, if one has.
Result<> take_backup_note(store::Database& database, const DataFolder& data);
// Reads every row, and opens the deployment's keys with the master key. It changes nothing.
Result<BackupManifest> check_backup(const host::Path& folder);
// Into a database that has no tables, with the server stopped.
Result<Restored> restore_backup(const ServerSettings& settings, const host::Path& folder,
                                std::optional<int64_t> series);
// From SQLite, with the server stopped.
Result<store::Contents> move_database(const ServerSettings& settings, const std::string& url);

}  // namespace sublet::cli
