#include "agent/networks/host_firewall.hpp"

#include "base/text.hpp"
#include "host/process.hpp"

namespace sublet::agent {
namespace {

std::optional<std::string> dropping_table(std::string_view ruleset) {
  std::map<std::string, std::string> tables;
  std::string name;
  for (const std::string_view line : text::split(ruleset, '\n')) {
    if (line.starts_with("table ")) name = text::trim(line.substr(6, line.find('{') - 6));
    tables[name] += std::string(line) + "\n";
  }
  for (const auto& [table, body] : tables) {
    if (body.contains("\"sublet") || !(table.starts_with("ip ") || table.starts_with("inet ")))
      continue;
    if (table == "inet firewalld") return table;
    for (const std::string_view line : text::split(body, '\n')) {
      if (line.contains("hook forward") && line.contains("policy drop")) return table;
    }
  }
  return std::nullopt;
}

}  // namespace

HostFirewall HostFirewall::read() {
  HostFirewall firewall{.nftables = host::run({"nft", "--terse", "list", "ruleset"}).value_or("")};
  // Asking when the table is not in use would load it.
  if (host::read_value("/proc/thread-self/net/ip_tables_names").contains("filter")) {
    firewall.legacy_iptables = host::run({"iptables-legacy", "-S"}).value_or("");
  }
  return firewall;
}

std::optional<Blocker> find_blocker(const HostFirewall& firewall) {
  const bool legacy = firewall.legacy_iptables.contains("-P FORWARD DROP") &&
                      !firewall.legacy_iptables.contains("sublet");
  const std::optional<std::string> table = legacy ? "ip filter" : dropping_table(firewall.nftables);
  if (!table) return std::nullopt;
  const std::string& rules = legacy ? firewall.legacy_iptables : firewall.nftables;
  const auto with_iptables = [](std::string_view chain) {
    return fmt::format(
        "Run `iptables -I {0} -i sublet+ -j ACCEPT` and `iptables -I {0} -o sublet+ -j "
        "ACCEPT`, now and at each boot.",
        chain);
  };
  std::string culprit = "the table " + *table;
  std::string remedy =
      R"(Add `iifname "sublet*" accept` and `oifname "sublet*" accept` to its forward chain.)";
  if (table == "inet firewalld") {
    culprit = "firewalld";
    remedy =
        "Run `firewall-cmd --permanent --zone=trusted --add-interface=sublet+` and `firewall-cmd "
        "--reload`.";
  } else if (table == "ip filter" && rules.contains("ufw-before-forward")) {
    culprit = "ufw";
    remedy = "Run `ufw route allow in on sublet+` and `ufw route allow out on sublet+`.";
  } else if (table == "ip filter") {
    const bool docker = rules.contains("DOCKER-USER");
    culprit = docker ? "Docker" : "iptables";
    remedy = with_iptables(docker ? "DOCKER-USER" : "FORWARD");
  }
  return Blocker{culprit, remedy};
}

}  // namespace sublet::agent
