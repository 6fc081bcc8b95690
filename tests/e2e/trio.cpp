#include "e2e/trio.hpp"

#include "store/connection.hpp"

namespace sublet {
namespace {

// As docs/servers.md has it for agents, with checks that are more frequent.
std::string balancer_settings() {
  std::string text = R"(
global
  maxconn 1000
defaults
  mode tcp
  balance roundrobin
  option httpchk GET /healthz
  option redispatch
  timeout connect 5s
  timeout client 1h
  timeout server 1h
  timeout check 3s
  default-server check inter 500ms fall 3 rise 1 on-marked-down shutdown-sessions
)";
  for (const auto& [port, options] :
       {std::pair{8470, "check-ssl verify none"},
        {8471, ""},
        {8472, "check-ssl verify none send-proxy check-send-proxy"}}) {
    text += fmt::format("listen port{0}\n  bind 127.0.0.1:{0}\n", port);
    for (int number = 1; number <= 3; ++number)
      text += fmt::format("  server s{0} 127.0.1.{0}:{1} source 127.0.3.1 {2}\n", number, port,
                          options);
  }
  return text;
}

}  // namespace

Trio::Trio(const std::string& server_settings) {
  sh(fmt::format("mount --mkdir -t tmpfs -o size=300m,mode=755 tmpfs {}", disk().native()));
  postgres.emplace(disk() / "postgres", host::Arguments{"-h", "127.0.2.1,127.0.2.2,127.0.2.3"});
  postgres->new_database();
  balancer_.emplace(host::Arguments{
      host::find_program((checkout() / "build/tools/haproxy/usr/sbin/haproxy").native())
          .value_or("haproxy"),
      "-db", "-f", scratch_.write("haproxy.cfg", balancer_settings())});
  site.emplace("", settings_of(1, server_settings));
  for (int number = 2; number <= 3; ++number) {
    const host::Path data = disk() / fmt::format("server-{}", number);
    sh(fmt::format("install -D -m 600 -t {} {}", data.native(),
                   (site->scratch / "server/master.key").native()));
    const std::string settings =
        "public_host = 'localhost'\nfleet.sell_simulated = true\nfleet.report_every = '500ms'\n"
        "fleet.silent_after = '10s'\n" +
        settings_of(number, server_settings);
    others_.at(number - 2)
        .emplace(host::Arguments{site->admin.programs / "sublet", "server", "--data", data,
                                 "--config",
                                 scratch_.write(fmt::format("{}.toml", number), settings)});
  }
  await_all_online();
  site->open();
}

std::string Trio::settings_of(int number, const std::string& more) const {
  return fmt::format(R"(database = 'postgres://test:{1}@127.0.2.{0}/test1'
trusted_proxies = ['127.0.3.1']
limits = {{ requests_per_second = 10000, changes_per_second = 10000 }}
listeners.tenant = {{ address = '127.0.1.{0}:8470', tls = true, public_url = 'https://localhost:8470' }}
listeners.operator = {{ address = '127.0.1.{0}:8471', public_url = 'http://127.0.0.1:8471' }}
listeners.agent = {{ address = '127.0.1.{0}:8472', public_address = '127.0.0.1:8472', proxy_protocol = true }}
{2})",
                     number, kDatabasePassword, more);
}

std::vector<protocol::Server> Trio::servers() const {
  const host::Outcome listed = site->admin.attempt("sublet admin servers ls --json");
  return json::parse<protocol::Page<protocol::Server>>(listed.output)
      .value_or(protocol::Page<protocol::Server>())
      .items;
}

int Trio::await_lead(int except) const {
  int lead = 0;
  eventually(
      [&] {
        lead = 0;
        for (const protocol::Server& each : servers()) {
          if (each.online && std::ranges::count(each.duties, protocol::Duty::lead) > 0)
            lead = each.peer_address.host.back() - '0';
        }
        return lead != 0 && lead != except;
      },
      "a server take the lead");
  return lead;
}

void Trio::await_all_online() const {
  eventually([&] { return std::ranges::count(servers(), true, &protocol::Server::online) == 3; },
             "three servers online");
}

protocol::ApiClient Trio::client(const std::string& key, int number, Duration timeout) const {
  return {
      {.base_url = "https://localhost:8470",
       .authority = must(host::read_file(site->scratch / "server/authority.crt")),
       .connect_to = Endpoint{number == 0 ? "127.0.0.1" : fmt::format("127.0.1.{}", number), 8470},
       .timeout = timeout},
      key};
}

std::string Trio::key_of(const std::string& org) const {
  return site->admin.run("sublet admin orgs keys create " + org);
}

int64_t Trio::count(const std::string& sql) const {
  return std::get<int64_t>(
      must(must(store::connect_postgres(postgres->url("test1")))->query(sql, {})).rows.at(0).at(0));
}

}  // namespace sublet
