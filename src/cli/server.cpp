// sublet server
#include <sys/stat.h>

#include <csignal>

#include "agent/enrolment.hpp"
#include "api/boot_door.hpp"
#include "api/dispatcher.hpp"

#include "base/version.hpp"

#include "cli/commands.hpp"
#include "cli/configured.hpp"
#include "cli/server_data.hpp"

#include "api/inference_gate.hpp"
#include "api/prober.hpp"
#include "api/relay.hpp"
#include "base/exposition.hpp"
#include "cli/console_pack.hpp"
#include "cli/duties.hpp"
#include "cli/listener_tls.hpp"
#include "cli/session.hpp"
#include "host/process.hpp"
#include "store/broadcast.hpp"

namespace sublet::cli {
namespace {

constexpr size_t kWorkers = 12, kAgentWorkers = 8;
constexpr size_t kMostAgentConnections = 65536;
constexpr size_t kMostRelayed = 128;  // Connections to one port.

// A folder, for work on the consoles without building the program again.
api::ConsoleFiles console_files() {
  const auto folder = from_environment("SUBLET_CONSOLE_DIR");
  if (!folder) return api::ConsoleFiles::in_pack(console_pack());
  return api::ConsoleFiles([folder = host::Path(*folder)](const std::string& name) {
    auto bytes = host::read_file(folder / name);
    return bytes ? std::optional(*std::move(bytes)) : std::nullopt;
  });
}

std::string process_metrics(const ServerSettings& settings,
                            const control::servers::Presence& presence) {
  Exposition all;
  all.gauge("sublet_leads", "Whether this server is the lead.")
      .add({}, presence.has(protocol::Duty::lead) ? 1 : 0);
  std::error_code error;
  const auto disk = std::filesystem::space(settings.data, error);
  if (!error && disk.capacity > 0)
    all.gauge("sublet_data_disk_free_ratio", "The part of the data folder's disk that is free.")
        .add({}, static_cast<double>(disk.available) / static_cast<double>(disk.capacity));
  return all.text();
}

// Until a signal, or until the database says that this server may not go on.
Result<> stay_present(control::servers::Presence& presence, Duties& duties) {
  duties.follow();
  // Renewal hooks send SIGHUP out of habit; the certificate is reloaded without it.
  while (host::await_stop_signal(control::servers::kBeatEvery).value_or(SIGHUP) == SIGHUP) {
    // Before the beat too, so that work which has lapsed begins afresh.
    duties.follow();
    const Result<> beaten = presence.beat();
    if (!beaten && beaten.error().kind == ErrorKind::conflict) return beaten;
    log::succeeded(beaten, "show that this server is alive");
    duties.follow();
  }
  return {};
}

Result<> serve(const Given& given) {
  auto settings = TRY(settings_from<ServerSettings>(given, kUsualServerFile));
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
  api::Dialler dialler(data.self.id);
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
      connectors::ImageStore(DataFolder{settings.data}.images())};
  const api::Gate gate{settings.limits, settings.trusted_proxies};
  api::Dispatcher tenant_api(api::Listener::tenant, service, clock, gate);
  api::Dispatcher operator_api(api::Listener::operator_, service, clock, gate);
  // Agents' TLS ends here, so no proxy can have written their headers.
  api::Dispatcher agent_api(api::Listener::agent, service, clock, {settings.limits, {}});
  api::Relay relay(service);
  api::BootDoor boot_door(service);
  net::HttpServer http(kWorkers);
  control::servers::Presence presence(database, clock, data.self);
  const auto gateway = TRY(gateway::Gateway::open(
      api::wiring_for(service, http.loop(), clock, gate, host::Path(settings.data) / "spool",
                      {presence.database_for(protocol::Duty::lead),
                       [&] { return presence.has(protocol::Duty::lead); }})));
  metrics.of_process = [&] { return gateway->metrics() + process_metrics(settings, presence); };

  const auto usual = [&](const Endpoint& address, std::optional<net::TlsSettings> tls) {
    return net::ListenerSettings{
        .address = address,
        .tls = std::move(tls),
        .most_from_one_address = static_cast<size_t>(settings.limits.connections_per_address),
        .proxies = settings.trusted_proxies};
  };
  auto for_tenants = usual(tenants.address, tls_for(tenants, settings, data.keys.authority, clock));
  for_tenants.lane = gateway.get();
  TRY(about("listeners.tenant", http.listen(for_tenants, tenant_api)));
  TRY(about("listeners.operator",
            http.listen(
                usual(operators.address, tls_for(operators, settings, data.keys.authority, clock)),
                operator_api)));
  // A node makes a connection for each that is relayed, and those must not crowd out its reports.
  const PortRange relayed = policy.relay.ports.value_or(PortRange{1, 0});
  const size_t for_relays = kMostRelayed * static_cast<size_t>(relayed.size());
  auto for_agents = usual(agents.address, tls_for_agents(settings, data.keys.authority, clock));
  for_agents.most_connections = kMostAgentConnections + for_relays;
  for_agents.most_from_one_address += for_relays;
  for_agents.own_workers = kAgentWorkers;
  for_agents.proxy_protocol = agents.proxy_protocol;
  TRY(about("listeners.agent", http.listen(for_agents, agent_api)));
  for (int port = relayed.first; port <= relayed.last; ++port)
    TRY(about("relay.ports", http.listen({.address = {policy.relay.listen, port},
                                          .most_connections = kMostRelayed,
                                          .most_from_one_address = kMostRelayed / 2,
                                          .is_plain = true},
                                         relay)));
  if (policy.metal.listen)
    TRY(about("metal.listen", http.listen({*policy.metal.listen}, boot_door)));

  TRY(presence.sign_in());
  Duties duties(presence, {policy, data.keys, settings.mail, *service.placer, service.images, clock,
                           settings.data, api::prober_for(database, dialler)});
  const auto hear = [&](const std::string& topic) {
    if (const auto node = dialler.hear(topic, clock.now()))
      return http.signal(control::fleet::topic_of(*node));
    if (!duties.hear(topic) && !gateway->hear(topic)) http.signal(topic);
  };
  std::optional<store::Broadcast> others;
  if (!settings.database.empty()) others.emplace(settings.database, hear);
  database.listen([&](const std::string& topic) {
    hear(topic);
    if (others) others->send(topic);
  });
  http.start();
  log::info("server started", {{"version", version()},
                               {"server", data.self.id},
                               {"tenants", tenants.address},
                               {"tenant_url", policy.site.tenant_url},
                               {"operator", operators.address},
                               {"operator_url", policy.site.operator_url},
                               {"agents", agents.address}});
  const Result<> ended = stay_present(presence, duties);
  duties.stop();
  log::succeeded(presence.sign_out(), "sign out");
  http.stop();
  // The gateway's last posting comes after those who would hear of it have gone.
  database.listen({});
  log::info("server stopped");
  return ended;
}

}  // namespace

Command server_command() {
  std::vector<Option> options = settings_options(kUsualServerFile);
  options.push_back(flag("--check", "Check the configuration and exit"));
  return {"server", "Run the control plane", options, &serve,
          "The first start writes an operator key to operator.key in the data folder."};
}

}  // namespace sublet::cli
