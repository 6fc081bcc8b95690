// Opens the server's data folder and database, and makes what a first start needs.
#pragma once

#include "cli/server_settings.hpp"
#include "host/files.hpp"

namespace sublet::cli {

struct ServerData {
  host::Descriptor lock;
  std::unique_ptr<store::Database> database;
  control::identity::Keyring keys;
};

Result<ServerData> open_server_data(const ServerSettings& settings, const Clock& clock,
                                    Random& random);

}  // namespace sublet::cli
