#include "cli/server_data.hpp"

#include "base/log.hpp"
#include "store/migrations.hpp"

namespace sublet::cli {
namespace {

namespace identity = control::identity;
using host::Path;

Result<std::string> master_key(const Path& file, store::Database& database, Random& random) {
  if (!host::exists(file)) {
    if (TRY(database.read(identity::has_keyring))) {
      return internal(
          "{} is missing, and the database cannot be used without it; restore it from a "
          "backup or from the server that made the database",
          file.native());
    }
    TRY(host::write_file(file, crypto::to_base64(random.bytes(crypto::kKeyBytes)) + "\n"));
  }
  std::string key = crypto::from_base64(host::read_value(file)).value_or("");
  if (key.size() != crypto::kKeyBytes)
    return internal("{} is damaged or unreadable", file.native());
  return key;
}

// Deleting the file and restarting is how an operator who has lost every key gets back in.
Result<> ensure_operator_key(const Path& file, store::Database& database) {
  if (host::exists(file)) return {};
  const protocol::ApiKey key = TRY(database.write([](Tx& tx) {
    return identity::create_api_key(tx, std::nullopt,
                                    {.name = "operator.key", .expires_in = 365 * 24h});
  }));
  log::info("made an operator key",
            {{"file", file.native()}, {"expires_at", format_time(key.expires_at)}});
  return host::write_file(file, *key.secret + "\n");
}

}  // namespace

Result<ServerData> open_server_data(const ServerSettings& settings, const Clock& clock,
                                    Random& random) {
  const Path folder = settings.data;
  TRY(host::make_folder(folder));
  host::Descriptor lock = TRY(host::lock_file(folder / "lock"));
  auto database = std::make_unique<store::Database>(
      TRY(store::open_engine(settings.database.empty() ? (folder / "sublet.db").native()
                                                       : settings.database)),
      clock, random);
  TRY(store::migrate(*database));
  const std::string master = TRY(master_key(folder / "master.key", *database, random));
  identity::Keyring keys = TRY(database->write(
      [&](Tx& tx) { return identity::open_keyring(tx, master, settings.billing); }));
  TRY(host::write_file(folder / "authority.crt", keys.authority.certificate, {.mode = 0644}));
  TRY(ensure_operator_key(folder / "operator.key", *database));
  return ServerData{std::move(lock), std::move(database), std::move(keys)};
}

}  // namespace sublet::cli
