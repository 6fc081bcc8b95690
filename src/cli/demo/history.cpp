#include "cli/demo/history.hpp"

#include "base/log.hpp"
#include "cli/printing.hpp"
#include "cli/server_data.hpp"
#include "host/settings_file.hpp"
#include "simulation/simulation.hpp"

namespace sublet::cli {

Result<> write_demo_history(const host::Path& server_settings, int64_t days) {
  const log::Silence silence;
  const auto settings = TRY(host::read_settings<ServerSettings>(server_settings));
  TRY(about(server_settings.native(), check(settings)));
  const SystemClock clock;
  SystemRandom random;
  const ServerData data = TRY(open_server_data(settings, clock, random));
  if (TRY(data.database->read([](Tx& tx) {
        return tx.value<int64_t>(
            "SELECT (SELECT COUNT(*) FROM organisations) + (SELECT COUNT(*) FROM nodes)");
      })) > 0)
    return {};
  tell(fmt::format("Simulating {} days of history", days));
  const std::string location = settings.database.empty()
                                   ? (host::Path(settings.data) / "sublet.db").native()
                                   : settings.database;
  const auto connection = TRY(store::is_postgres_url(location)
                                  ? store::connect_postgres(location)
                                  : store::connect_sqlite(location, store::Access::read_write));
  for (const simulation::Violation& violation :
       TRY(simulation::write_history(days, clock.now(), *connection, settings.policy(), data.keys))
           .violations)
    tell(fmt::format("The history broke a promise, {}: {}", name_of(violation.promise),
                     violation.detail));
  return {};
}

}  // namespace sublet::cli
