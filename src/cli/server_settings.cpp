#include "cli/server_settings.hpp"

namespace sublet::cli {

Result<> check(const ServerSettings& settings) {
  if (!settings.database.empty() && !store::is_postgres_url(settings.database)) {
    return invalid("database: give a postgres:// URL, or leave it out to use SQLite");
  }
  if (!settings.public_host.empty()) TRY(about("public_host", check_host(settings.public_host)));
  if (settings.tls.certificate.empty() != settings.tls.key.empty()) {
    return invalid("tls: give both `certificate` and `key`, or neither");
  }
  for (const int rate :
       {settings.limits.requests_per_second, settings.limits.anonymous_requests_per_second,
        settings.limits.connections_per_address}) {
    if (rate < 1 || rate > 1'000'000) return invalid("limits: each is from 1 to 1000000");
  }
  return control::check(settings.policy());
}

}  // namespace sublet::cli
