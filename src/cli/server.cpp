// sublet server
#include <sys/stat.h>

#include <csignal>
#include <thread>

#include "agent/enrolment.hpp"
#include "api/dispatcher.hpp"
#include "api/idempotency.hpp"
#include "base/version.hpp"
#include "base/wakeup.hpp"
#include "cli/commands.hpp"
#include "cli/configured.hpp"
#include "cli/server_data.hpp"
#include "control/leases/lease.hpp"
#include "control/lifecycle/reconciler.hpp"
#include "host/process.hpp"

namespace sublet::cli {
namespace {

constexpr const char* kUsualFile = "/etc/sublet/server.toml";
constexpr size_t kWorkers = 12;

Result<net::TlsSettings> own_certificate(const control::identity::Keyring& keys,
                                         const std::string& host, Time now) {
  net::Credential credential = TRY(net::make_credential(
      keys.authority,
      {"Sublet server", net::Purpose::server, {host, "localhost", "127.0.0.1", "::1"}}, now));
  return net::TlsSettings{
      .credential = [held = std::move(credential)] { return net::Credential(held); }};
}

net::TlsSettings supplied_certificate(const CertificateFiles& files) {
  return {.credential = [files]() -> Result<net::Credential> {
    return net::Credential{TRY(host::read_file(files.certificate)),
                           TRY(host::read_file(files.key))};
  }};
}

Result<std::optional<net::TlsSettings>> tls_for(const ListenerSettings& listener,
                                                const ServerSettings& settings,
                                                const control::identity::Keyring& keys, Time now) {
  if (!listener.uses_tls()) return std::nullopt;
  if (settings.tls.key.empty()) return TRY(own_certificate(keys, settings.public_host, now));
  return supplied_certificate(settings.tls);
}

// A commit wakes this at once. The timer is for deadlines, and is the safety net.
void reconcile(control::lifecycle::Reconciler& reconciler, store::Database& database, Wakeup& due,
               const std::stop_token& stop) {
  Duration swept_at{}, tidied_at{};
  while (!stop.stop_requested()) {
    const Result<size_t> stepped = reconciler.step_due_leases();
    const Duration now = monotonic_now();
    if (now - swept_at >= 1s) {
      log::succeeded(reconciler.notice_silent_nodes(), "look for silent nodes");
      swept_at = now;
    }
    if (now - tidied_at >= 1min) {
      log::succeeded(database.write(api::forget_old_replies), "forget old replies");
      tidied_at = now;
    }
    if (!log::succeeded(stepped, "reconcile leases") || *stepped == 0) due.wait(stop, 1s);
  }
}

Result<> serve(const Given& given) {
  auto settings = TRY(settings_from<ServerSettings>(given, kUsualFile));
  if (!settings.tls.key.empty())
    TRY(about("tls", net::TlsContext::make(supplied_certificate(settings.tls))));
  if (given.has("--check")) {
    fmt::print("The configuration is sound.\n");
    return {};
  }
  if (settings.public_host.empty()) settings.public_host = agent::hostname();
  umask(077);
  host::hold_stop_signals();
  host::allow_many_files();
  const SystemClock clock;
  SystemRandom random;
  const ServerData data = TRY(open_server_data(settings, clock, random));
  store::Database& database = *data.database;

  const control::Policy policy = settings.policy();
  const auto& [tenants, operators, agents] = settings.listeners;
  api::Metrics metrics;
  const api::Service service{
      database, policy, data.keys, metrics,
      agents.public_address.value_or(Endpoint{settings.public_host, agents.address.port})};
  const api::Gate gate{settings.limits, settings.trusted_proxies};
  api::Dispatcher tenant_api(api::Listener::tenant, service, clock, gate);
  api::Dispatcher operator_api(api::Listener::operator_, service, clock, gate);
  // Agents' TLS ends here, so no proxy can have written their headers.
  api::Dispatcher agent_api(api::Listener::agent, service, clock, {settings.limits, {}});
  net::TlsSettings agent_tls =
      TRY(own_certificate(data.keys, std::string(protocol::kAgentListenerName), clock.now()));
  agent_tls.client_authority = data.keys.authority.certificate;

  Wakeup due;
  net::HttpServer http(kWorkers);
  const auto listen = [&](api::Dispatcher& handler, std::string_view name, const Endpoint& address,
                          std::optional<net::TlsSettings> tls) {
    return about(name, http.listen({.address = address,
                                    .tls = std::move(tls),
                                    .most_from_one_address = static_cast<size_t>(
                                        settings.limits.connections_per_address),
                                    .proxies = settings.trusted_proxies},
                                   handler));
  };
  TRY(listen(tenant_api, "listeners.tenant", tenants.address,
             TRY(tls_for(tenants, settings, data.keys, clock.now()))));
  TRY(listen(operator_api, "listeners.operator", operators.address,
             TRY(tls_for(operators, settings, data.keys, clock.now()))));
  TRY(listen(agent_api, "listeners.agent", agents.address, agent_tls));
  database.listen([&](const std::string& topic) {
    topic == control::leases::kReconcileTopic ? due.signal() : http.signal(topic);
  });
  control::lifecycle::Reconciler reconciler(database, policy, clock.now());
  const std::jthread reconciling(
      [&](const std::stop_token& stop) { reconcile(reconciler, database, due, stop); });
  http.start();
  log::info("server started", {{"version", version()},
                               {"tenants", tenants.address},
                               {"operator", operators.address},
                               {"agents", agents.address}});

  // Renewal hooks send SIGHUP out of habit; the certificate is reloaded without it.
  while (host::await_stop_signal(1h).value_or(SIGHUP) == SIGHUP) {
  }
  http.stop();
  log::info("server stopped");
  return {};
}

}  // namespace

Command server_command() {
  std::vector<Option> options = settings_options(kUsualFile);
  options.push_back(flag("--check", "Check the configuration and exit"));
  return {"server", "Run the control plane", options, &serve,
          "The first start writes an operator key to operator.key in the data folder."};
}

}  // namespace sublet::cli
