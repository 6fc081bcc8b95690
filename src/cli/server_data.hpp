// Opens the server's data folder and database, and makes what a first start needs.
#pragma once

#include "cli/server_settings.hpp"
#include "control/identity/keyring.hpp"
#include "control/servers/roll.hpp"
#include "host/files.hpp"
#include "store/database.hpp"

namespace sublet::cli {

struct DataFolder {
  host::Path lock() const { return path / "lock"; }
  host::Path master_key() const { return path / "master.key"; }
  host::Path sqlite() const { return path / "sublet.db"; }
  // What `sqlite()` becomes when it has been moved to PostgreSQL.
  host::Path moved_sqlite() const { return path / "sublet.db.moved"; }
  host::Path images() const { return path / "images"; }
  // The time of a backup of SQLite, until the server has recorded it.
  host::Path backup_note() const { return path / "backed-up"; }

  host::Path path;
};

// A PostgreSQL URL, or the path of the SQLite file.
std::string database_location(const ServerSettings& settings);
Result<std::string> read_master_key(const host::Path& file);

struct ServerData {
  host::Descriptor lock;
  std::unique_ptr<store::Database> database;
  control::identity::Keyring keys;
  control::servers::Server self;
};

Result<ServerData> open_server_data(const ServerSettings& settings, const Clock& clock,
                                    Random& random);

}  // namespace sublet::cli
