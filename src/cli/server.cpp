// sublet server
#include <sys/stat.h>

#include <csignal>
#include <thread>

#include "agent/enrolment.hpp"
#include "api/boot_door.hpp"
#include "api/dispatcher.hpp"

#include "base/version.hpp"

#include "cli/commands.hpp"
#include "cli/configured.hpp"
#include "cli/server_data.hpp"

#include "api/inference_gate.hpp"
#include "api/openapi.hpp"
#include "api/prober.hpp"
#include "api/relay.hpp"
#include "cli/background.hpp"
#include "cli/console_pack.hpp"
#include "cli/session.hpp"
#include "host/process.hpp"
#include "net/url.hpp"

namespace sublet::cli {
namespace {

constexpr const char* kUsualFile = "/etc/sublet/server.toml";
constexpr size_t kWorkers = 12;
constexpr size_t kMostRelayed = 128;  // Connections to one port.

Result<net::TlsSettings> own_certificate(const control::identity::Keyring& keys,
                                         std::vector<std::string> hosts, Time now) {
  hosts.insert(hosts.end(), {"localhost", "127.0.0.1", "::1"});
  net::Credential credential = TRY(net::make_credential(
      keys.authority, {"Sublet server", net::Purpose::server, std::move(hosts)}, now));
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
  if (!settings.tls.key.empty()) return supplied_certificate(settings.tls);
  std::vector hosts{settings.public_host};
  if (const auto url = net::Url::parse(listener.public_url)) hosts.push_back(url->host);
  if (!settings.port_links.domain.empty()) hosts.push_back("*." + settings.port_links.domain);
  return TRY(own_certificate(keys, hosts, now));
}

// A folder, for work on the consoles without building the program again.
api::ConsoleFiles console_files() {
  const auto folder = from_environment("SUBLET_CONSOLE_DIR");
  if (!folder) return api::ConsoleFiles::in_pack(console_pack());
  return api::ConsoleFiles([folder = host::Path(*folder)](const std::string& name) {
    auto bytes = host::read_file(folder / name);
    return bytes ? std::optional(*std::move(bytes)) : std::nullopt;
  });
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
  api::Dialler dialler;
  const api::Service service{
      database,
      policy,
      data.keys,
      metrics,
      dialler,
      agents.public_address.value_or(Endpoint{settings.public_host, agents.address.port}),
      settings.oidc,
      settings.stripe,
      console_files(),
      connectors::ImageStore(host::Path(settings.data) / "images")};
  const api::Gate gate{settings.limits, settings.trusted_proxies};
  api::Dispatcher tenant_api(api::Listener::tenant, service, clock, gate);
  api::Dispatcher operator_api(api::Listener::operator_, service, clock, gate);
  // Agents' TLS ends here, so no proxy can have written their headers.
  api::Dispatcher agent_api(api::Listener::agent, service, clock, {settings.limits, {}});
  net::TlsSettings agent_tls =
      TRY(own_certificate(data.keys, {std::string(protocol::kAgentListenerName)}, clock.now()));
  agent_tls.client_authority = data.keys.authority.certificate;

  api::Relay relay(service);
  api::BootDoor boot_door(service);
  net::HttpServer http(kWorkers);
  const auto gateway = TRY(gateway::Gateway::open(
      api::wiring_for(service, http.loop(), clock, gate, host::Path(settings.data) / "spool")));
  metrics.of_gateway = [&] { return gateway->metrics(); };
  Background background(database, policy, data.keys, settings.mail, *service.placer, service.images,
                        settings.data, api::prober_for(database, dialler), clock.now());
  const auto listen = [&](api::Dispatcher& handler, std::string_view name, const Endpoint& address,
                          std::optional<net::TlsSettings> tls, size_t more = 0) {
    return about(
        name, http.listen({.address = address,
                           .tls = std::move(tls),
                           .most_connections = net::kMostConnections + more,
                           .most_from_one_address =
                               more + static_cast<size_t>(settings.limits.connections_per_address),
                           .proxies = settings.trusted_proxies,
                           .lane = &handler == &tenant_api ? gateway.get() : nullptr},
                          handler));
  };
  TRY(listen(tenant_api, "listeners.tenant", tenants.address,
             TRY(tls_for(tenants, settings, data.keys, clock.now()))));
  TRY(listen(operator_api, "listeners.operator", operators.address,
             TRY(tls_for(operators, settings, data.keys, clock.now()))));
  // A node makes a connection for each that is relayed, and those must not crowd out its reports.
  const PortRange relayed = policy.relay.ports.value_or(PortRange{1, 0});
  TRY(listen(agent_api, "listeners.agent", agents.address, agent_tls,
             kMostRelayed * static_cast<size_t>(relayed.size())));
  for (int port = relayed.first; port <= relayed.last; ++port)
    TRY(about("relay.ports", http.listen({.address = {policy.relay.listen, port},
                                          .most_connections = kMostRelayed,
                                          .most_from_one_address = kMostRelayed / 2,
                                          .is_plain = true},
                                         relay)));
  if (policy.metal.listen)
    TRY(about("metal.listen", http.listen({*policy.metal.listen}, boot_door)));
  database.listen([&](const std::string& topic) {
    if (!background.hear(topic) && !gateway->hear(topic)) http.signal(topic);
  });
  background.start();
  http.start();
  log::info("server started", {{"version", version()},
                               {"tenants", tenants.address},
                               {"tenant_url", policy.site.tenant_url},
                               {"operator", operators.address},
                               {"operator_url", policy.site.operator_url},
                               {"agents", agents.address}});

  // Renewal hooks send SIGHUP out of habit; the certificate is reloaded without it.
  while (host::await_stop_signal(1h).value_or(SIGHUP) == SIGHUP) {
  }
  http.stop();
  log::info("server stopped");
  return {};
}

// The routes are only described, so nothing behind them is opened.
Result<> print_openapi(const Given& given) {
  const SystemClock clock;
  SystemRandom random;
  store::Database database(nullptr, clock, random);
  const control::Policy policy;
  const control::identity::Keyring keys{crypto::Sealer(random.bytes(crypto::kKeyBytes)),
                                        crypto::Signer(random.bytes(crypto::kKeyBytes))};
  api::Metrics metrics;
  api::Dialler dialler;
  const api::Service service{database, policy, keys, metrics, dialler};
  const api::Listener listener = *TRY(given.get<api::Listener>("LISTENER"));
  fmt::print("{}\n",
             json::indent(api::openapi_document(listener, api::routes_of(listener, service)).text));
  return {};
}

}  // namespace

Command openapi_command() {
  return {"openapi",
          "Print a listener's OpenAPI document; needs no server",
          {argument("LISTENER", "tenant or operator")},
          &print_openapi};
}

Command server_command() {
  std::vector<Option> options = settings_options(kUsualFile);
  options.push_back(flag("--check", "Check the configuration and exit"));
  return {"server", "Run the control plane", options, &serve,
          "The first start writes an operator key to operator.key in the data folder."};
}

}  // namespace sublet::cli
