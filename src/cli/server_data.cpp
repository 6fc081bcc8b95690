#include "cli/server_data.hpp"

#include "agent/enrolment.hpp"
#include "base/log.hpp"
#include "base/version.hpp"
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
  return read_master_key(file);
}

// The first value that was ever written there.
Result<std::string> lasting_value(const Path& file, const std::string& fresh) {
  if (!host::exists(file)) TRY(host::write_file(file, fresh + "\n"));
  return host::read_value(file);
}

Result<control::servers::Server> identify(const ServerSettings& settings, Time now,
                                          Random& random) {
  const DataFolder folder{settings.data};
  const AgentListenerSettings& agents = settings.listeners.agent;
  const bool is_everywhere = agents.address.host == "0.0.0.0" || agents.address.host == "::";
  const Path id_file = folder.path / "server.id";
  TRY(host::make_folder(folder.images()));
  return control::servers::Server{
      TRY(about(id_file.native(),
                ServerId::parse(TRY(lasting_value(id_file, ServerId::make(now, random).text()))))),
      random.token(20),
      agent::hostname(),
      std::string(version()),
      agents.peer_address.value_or(
          Endpoint{is_everywhere ? agent::hostname() : agents.address.host, agents.address.port}),
      TRY(lasting_value(folder.images() / "folder.id", random.token(20)))};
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

std::string database_location(const ServerSettings& settings) {
  return settings.database.empty() ? DataFolder{settings.data}.sqlite().native()
                                   : settings.database;
}

Result<std::string> read_master_key(const Path& file) {
  std::string key = crypto::from_base64(host::read_value(file)).value_or("");
  if (key.size() != crypto::kKeyBytes)
    return internal("{} is damaged or unreadable", file.native());
  return key;
}

Result<ServerData> open_server_data(const ServerSettings& settings, const Clock& clock,
                                    Random& random) {
  const DataFolder folder{settings.data};
  TRY(host::make_folder(folder.path));
  host::Descriptor lock = TRY(host::lock_file(folder.lock()));
  if (settings.database.empty() && !host::exists(folder.sqlite()) &&
      host::exists(folder.moved_sqlite()))
    return invalid(
        "the database has been moved to PostgreSQL; set `database` in the configuration");
  auto database = std::make_unique<store::Database>(
      TRY(store::open_engine(database_location(settings))), clock, random);
  TRY(store::migrate(*database));
  const std::string master = TRY(master_key(folder.master_key(), *database, random));
  identity::Keyring keys = TRY(database->write(
      [&](Tx& tx) { return identity::open_keyring(tx, master, settings.billing); }));
  TRY(host::write_file(folder.path / "authority.crt", keys.authority.certificate, {.mode = 0644}));
  TRY(ensure_operator_key(folder.path / "operator.key", *database));
  return ServerData{std::move(lock), std::move(database), std::move(keys),
                    TRY(identify(settings, clock.now(), random))};
}

}  // namespace sublet::cli
