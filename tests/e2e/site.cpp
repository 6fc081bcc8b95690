#include "e2e/site.hpp"

namespace sublet {

Site::Site(const std::string& agent_settings, const std::string& server_settings) {
  sh("echo 1 > /proc/sys/net/ipv4/ip_forward");
  install_driver();
  scratch.write("agent.toml", fmt::format("data = '{0}/agent'\ngpus.driver_root = '{0}/driver'\n"
                                          "images.insecure_registries = ['127.0.0.1']\n{1}\n",
                                          scratch.path().native(), agent_settings));
  scratch.write(
      "server.toml",
      fmt::format("data = '{}/server'\npublic_host = 'localhost'\nfleet.sell_simulated = true\n"
                  "fleet.report_every = '500ms'\nfleet.silent_after = '10s'\n{}\n",
                  scratch.path().native(), server_settings));
  server.emplace(
      host::Arguments{admin.programs / "sublet", "server", "--config", scratch / "server.toml"});
  eventually(
      [&] {
        return admin.attempt("curl -sf 127.0.0.1:8471/healthz").status == 0 &&
               server->output().contains("server started");
      },
      "the server start");
  admin.run(fmt::format("sublet login http://127.0.0.1:8471 < {}",
                        (scratch / "server/operator.key").native()));
}

Site::~Site() {
  if (!agent) return;
  agent.reset();
  EXPECT_EQ(admin.attempt(on_node("agent") + " --take-down").errors, "");
}

void Site::open() {
  const std::string token = admin.run("sublet admin nodes token --name gpu-1");
  agent.emplace(host::Arguments{admin.programs / "sublet", "agent", "--config",
                                scratch / "agent.toml", "--join", token});
  eventually([&] { return admin.run("sublet admin nodes ls").contains("on sale"); },
             "the node on sale");
  admin.run("sublet admin offers create h100 --gpu NVIDIA --price 2.40 --disk-gib 1");
  open_accounts();
}

void Site::open_accounts() const {
  for (const auto& [name, tenant] : {std::pair{"alice", &alice}, {"bob", &bob}}) {
    admin.run(fmt::format("sublet admin orgs create {0}; sublet admin credit {0} 100", name));
    tenant->run(fmt::format("echo {} | sublet login localhost:8470 --ca {}",
                            admin.run(fmt::format("sublet admin orgs keys create {}", name)),
                            (scratch / "server/authority.crt").native()));
  }
}

void Site::install_driver(const std::string& profile) const {
  must(host::run({build_folder() / "lib/sublet/sim/install-driver", scratch / "driver", profile}));
}

std::string Site::on_node(const std::string& verb) const {
  return fmt::format("sublet {} --config {}", verb, (scratch / "agent.toml").native());
}

}  // namespace sublet
