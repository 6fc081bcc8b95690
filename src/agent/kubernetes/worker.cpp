#include "agent/kubernetes/worker.hpp"

#include <thread>

#include "base/text.hpp"
#include "base/wakeup.hpp"
#include "connectors/clusters/credentials.hpp"
#include "host/supervisor.hpp"
#include "net/relay.hpp"

namespace sublet::agent::kubernetes {
namespace {

namespace worker = protocol::worker;

const host::Path kWorkerFolder = "/var/lib/sublet-worker";
const host::Path kLinkFile = "/run/sublet-worker-link";
constexpr const char* kImageSettings = "/etc/kubernetes/kubelet.conf.d";

std::string api_url() {
  return fmt::format("https://{}:{}", worker::kApiAddress, worker::kApiPort);
}

// systemd-resolved's own address is of no use inside a pod.
std::string resolver_file() {
  constexpr const char* kBehindResolved = "/run/systemd/resolve/resolv.conf";
  return host::exists(kBehindResolved) ? kBehindResolved : "/etc/resolv.conf";
}

Result<> write_worker_files(const worker::Order& order) {
  const bool uses_systemd =
      TRY(host::run({"containerd", "config", "dump"})).contains("SystemdCgroup = true");
  const bool has_resolver = host::read_value(resolver_file()).contains("nameserver");
  const auto kubeconfig = [&](const std::string& pem) {
    return connectors::kube::kubeconfig_of("cluster", api_url(), order.authority, pem);
  };
  const std::map<std::string, std::string> files{
      {"ca.crt", order.authority},
      {"serving.pem", order.serving},
      {"reader.pem", order.reader},
      {"kubelet.kubeconfig", kubeconfig(order.kubelet)},
      {"proxy.kubeconfig", kubeconfig(order.proxy)},
      {"reader.kubeconfig", kubeconfig(order.reader)},
      {"kubelet.yaml",
       fmt::format(R"(apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
address: {1}
authentication: {{x509: {{clientCAFile: {0}/ca.crt}}}}
tlsCertFile: {0}/serving.pem
tlsPrivateKeyFile: {0}/serving.pem
clusterDNS: [{2}]
clusterDomain: cluster.local
resolvConf: "{3}"
cgroupDriver: {4}
failSwapOn: false
makeIPTablesUtilChains: false
volumePluginDir: {0}/volume-plugins
)",
                   kWorkerFolder.native(), order.address, worker::kDnsAddress,
                   has_resolver ? resolver_file() : "", uses_systemd ? "systemd" : "cgroupfs")},
      {"Corefile", fmt::format(R"(.:53 {{
  bind {1}
  errors
  kubernetes cluster.local in-addr.arpa {{
    kubeconfig {0}/reader.kubeconfig cluster
    pods insecure
    fallthrough in-addr.arpa
  }}
  {2}
  cache 30
}}
)",
                               kWorkerFolder.native(), worker::kDnsAddress,
                               has_resolver ? "forward . " + resolver_file() : "")}};
  for (const auto& [name, content] : files) TRY(host::write_file(kWorkerFolder / name, content));
  return host::make_folder(kImageSettings, 0755);
}

std::map<std::string, host::Arguments> worker_commands(const worker::Order& order) {
  const auto own = [](const char* name) { return (kWorkerFolder / name).native(); };
  host::Arguments plugin{host::own_program(),    "device-plugin",  "--node",    order.name,
                         "--api-server",         api_url(),        "--ca-file", own("ca.crt"),
                         "--client-certificate", own("reader.pem")};
  if (order.shared_gpus) plugin.emplace_back("--shared=all");
  if (host::exists("/etc/sublet/agent.toml"))
    plugin.emplace_back("--config=/etc/sublet/agent.toml");
  return {
      {"kubelet",
       {own("bin/kubelet"), "--config=" + own("kubelet.yaml"),
        fmt::format("--config-dir={}", kImageSettings), "--kubeconfig=" + own("kubelet.kubeconfig"),
        "--hostname-override=" + order.name, "--node-ip=" + order.address.text(),
        fmt::format("--node-labels={}={},node.kubernetes.io/instance-type={}", worker::kPoolLabel,
                    order.pool, order.offer)}},
      {"kube-proxy",
       {own("bin/kube-proxy"), "--kubeconfig=" + own("proxy.kubeconfig"),
        "--hostname-override=" + order.name, "--proxy-mode=nftables",
        fmt::format("--cluster-cidr={}", worker::kPods), "--conntrack-max-per-core=0",
        "--healthz-bind-address=127.0.0.1:10256"}},
      {"coredns", {own("bin/coredns"), "-conf=" + own("Corefile")}},
      {"device-plugin", plugin}};
}

}  // namespace

Result<std::string> link_worker(int port) {
  TRY(host::write_file(kLinkFile, std::to_string(port), {.durable = false}));
  return host::read_value(kWorkerFolder / "stamp");
}

Result<> put_program(const std::string& name) {
  if (std::ranges::count(worker::kPrograms, name) == 0)
    return invalid("a worker has no program \"{}\"", text::printable(name));
  TRY(host::make_folder(kWorkerFolder));
  TRY(host::make_folder(kWorkerFolder / "bin"));
  return host::write_file(kWorkerFolder / "bin" / name, TRY(host::read_file("/dev/stdin")),
                          {.mode = 0700});
}

// The stamp comes last, so that what is cut short is done again.
Result<> join_cluster(const worker::Order& order) {
  for (const char* program : {"containerd", "nft", "ip", "bridge"}) {
    if (!host::find_program(program)) return internal("its image lacks {}", program);
  }
  TRY(host::write_file(kWorkerFolder / "order.json", json::print(order)));
  TRY(set_up_pod_network(order.address));
  for (const char* verb : {"enable", "restart"})
    TRY(host::run({"systemctl", verb, "sublet-worker"}));
  return host::write_file(kWorkerFolder / "stamp", order.stamp);
}

Result<> run_worker(const std::stop_token& stop) {
  const auto order = TRY(host::read_json<worker::Order>(kWorkerFolder / "order.json"));
  TRY(set_up_pod_network(order.address));
  TRY(write_worker_files(order));
  net::Relay relay =
      TRY(net::Relay::listen(worker::kApiAddress, {worker::kApiPort, worker::kApiPort}));
  const std::jthread relaying([&](const std::stop_token& done) {
    relay.forward_to(*IpRange::parse("127.0.0.1"), done, [](int) {
      return static_cast<int>(text::to_integer(host::read_value(kLinkFile)).value_or(0));
    });
  });
  host::Supervisor programs(64 * kMiB);
  TRY(host::make_folder("/var/log/sublet-worker"));
  for (const auto& [name, command] : worker_commands(order))
    TRY(programs.add(command, "/var/log/sublet-worker/" + name + ".log"));
  for (; !stop.stop_requested(); pause_for(stop, 500ms)) TRY(programs.tend());
  return {};
}

}  // namespace sublet::agent::kubernetes
