#include "connectors/clusters/control_plane.hpp"

#include <fcntl.h>

#include <csignal>

#include "base/text.hpp"
#include "protocol/worker_contract.hpp"

namespace sublet::connectors::kube {
namespace {

// `cluster` is for kubelets and services, and `controlplane` for webhooks that have a URL.
constexpr std::string_view kEgressSettings = R"(apiVersion: apiserver.k8s.io/v1beta1
kind: EgressSelectorConfiguration
egressSelections:
  - name: cluster
    connection: {proxyProtocol: HTTPConnect, transport: {uds: {udsName: /settings/egress.sock}}}
  - name: controlplane
    connection: {proxyProtocol: HTTPConnect, transport: {uds: {udsName: /settings/egress.sock}}}
)";

Endpoint reachable(const Endpoint& listen) {
  return {listen.host == "0.0.0.0" ? "127.0.0.1"
          : listen.host == "::"    ? "::1"
                                   : listen.host,
          listen.port};
}

}  // namespace

Result<ControlPlane> ControlPlane::open(Plan plan) {
  for (const char* part : {"settings", "state"}) TRY(host::make_folder(plan.folder / part));
  net::Relay listener =
      TRY(net::Relay::listen(plan.listen.host, {plan.listen.port, plan.listen.port}));
  const std::string pem = TRY(plan.keys.issue_admin("sublet", {}, SystemClock().now()));
  Api api({.base_url = "https://kubernetes",
           .authority = plan.keys.authority.certificate,
           .credential = {{pem, pem}},
           .connect_to = reachable(plan.listen),
           .timeout = 10s,
           .most_body_bytes = 64 * kMiB});
  return ControlPlane(std::move(plan), std::move(listener), std::move(api));
}

Endpoint ControlPlane::address() const { return reachable(plan_.listen); }

Result<> ControlPlane::write_settings() const {
  namespace worker = protocol::worker;
  const ClusterKeys& keys = plan_.keys;
  const Time now = SystemClock().now();
  const auto kubeconfig = [&](const std::string& user) -> Result<std::string> {
    return kubeconfig_of("cluster", fmt::format("https://127.0.0.1:{}", worker::kApiPort),
                         keys.authority.certificate, TRY(keys.issue({user}, now)));
  };
  const net::Credential proxy =
      TRY(net::make_credential(keys.proxy_authority, {"front-proxy"}, now));
  const std::map<std::string, std::string> files{
      {"ca.crt", keys.authority.certificate},
      {"ca.key", keys.authority.key},
      {"accounts.key", keys.account_key},
      {"accounts.pub", TRY(net::public_half_of(keys.account_key))},
      {"proxy-ca.crt", keys.proxy_authority.certificate},
      {"proxy.pem", proxy.certificate + proxy.key},
      {"serving.pem",
       TRY(keys.issue({"kube-apiserver",
                       net::Purpose::server,
                       {plan_.public_host, "127.0.0.1", "localhost", worker::kApiService,
                        worker::kApiAddress, "kubernetes", "kubernetes.default",
                        "kubernetes.default.svc", "kubernetes.default.svc.cluster.local"}},
                      now))},
      {"kubelet-client.pem", TRY(keys.issue_admin("kube-apiserver", {}, now))},
      {"scheduler.yaml", TRY(kubeconfig("system:kube-scheduler"))},
      {"controller-manager.yaml", TRY(kubeconfig("system:kube-controller-manager"))},
      {"egress.yaml", std::string(kEgressSettings)},
      {"encryption.yaml",
       fmt::format(
           "apiVersion: apiserver.config.k8s.io/v1\nkind: EncryptionConfiguration\nresources:\n"
           "  - resources: [secrets]\n"
           "    providers: [{{secretbox: {{keys: [{{name: first, secret: \"{}\"}}]}}}}]\n",
           keys.secrets_key)}};
  for (const auto& [name, content] : files)
    TRY(host::write_file(plan_.folder / "settings" / name, content, {.durable = false}));
  return {};
}

// bubblewrap refuses to run with the capability that systemd gives the server for low ports.
host::Command ControlPlane::confined(const host::Path& programs,
                                     const host::Arguments& arguments) const {
  host::Command command{.arguments = {"setpriv",
                                      "--inh-caps=-all",
                                      "--ambient-caps=-all",
                                      "bwrap",
                                      "--unshare-user",
                                      "--unshare-all",
                                      "--cap-drop",
                                      "ALL",
                                      "--die-with-parent",
                                      "--ro-bind",
                                      "/usr",
                                      "/usr",
                                      "--ro-bind-try",
                                      "/lib",
                                      "/lib",
                                      "--ro-bind-try",
                                      "/lib64",
                                      "/lib64",
                                      "--dev",
                                      "/dev",
                                      "--tmpfs",
                                      "/tmp",
                                      "--ro-bind",
                                      host::own_program(),
                                      "/sublet",
                                      "--ro-bind",
                                      programs,
                                      "/programs",
                                      "--ro-bind",
                                      plan_.folder / "settings",
                                      "/settings",
                                      "--bind",
                                      plan_.folder / "state",
                                      "/state",
                                      "--chdir",
                                      "/state",
                                      "--"},
                        .environment = {"GOMAXPROCS=2", "ETCDCTL_API=3"},
                        .orphan_signal = SIGKILL};
  command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
  return command;
}

Result<> ControlPlane::start(const host::Path& programs) {
  stop();
  TRY(write_settings());
  const host::Descriptor log =
      TRY(host::open_file(plan_.folder / "log", O_WRONLY | O_CREAT | O_TRUNC));
  child_.emplace(TRY(
      host::Child::start(confined(programs, {"/sublet", "cluster-plane"}),
                         host::Descriptor(fcntl(listener_.listener(), F_DUPFD_CLOEXEC, 3)), log)));
  return {};
}

// etcd loses nothing that it has acknowledged, and the others keep no state.
void ControlPlane::stop() { child_.reset(); }

std::string ControlPlane::last_words() const {
  return text::printable(host::read_value(plan_.folder / "log"), 4000);
}

Result<> ControlPlane::run_etcd_tool(const host::Path& programs, const host::Arguments& arguments,
                                     const std::stop_token& stop) const {
  const host::Outcome outcome = TRY(host::execute(confined(programs, arguments), 5min, stop));
  if (outcome.status == 0) return {};
  const auto lines = text::split(text::trim(outcome.errors), '\n');
  return internal("etcd's tool failed: {}",
                  text::printable(lines.empty() ? "" : lines.back(), 300));
}

Result<int64_t> ControlPlane::back_up(const host::Path& programs, const host::Path& file,
                                      const std::stop_token& stop) {
  const host::Path taken = plan_.folder / "state/snapshot", draft = file.native() + ".part";
  TRY(run_etcd_tool(
      programs,
      {"/programs/bin/etcdctl", "--endpoints=unix://etcd:0", "snapshot", "save", "snapshot"},
      stop));
  TRY(host::make_folder(file.parent_path()));
  std::error_code error;
  if (!std::filesystem::is_regular_file(std::filesystem::symlink_status(taken, error)) ||
      !std::filesystem::copy_file(taken, draft, std::filesystem::copy_options::overwrite_existing,
                                  error))
    return internal("cannot write {}: {}", draft.native(), error.message());
  TRY(host::put_in_place(draft, file));
  TRY(host::remove_tree(taken));
  return static_cast<int64_t>(std::filesystem::file_size(file, error));
}

Result<> ControlPlane::restore(const host::Path& programs, const host::Path& file,
                               const std::stop_token& stop) {
  const host::Path state = plan_.folder / "state", copy = plan_.folder / "settings/backup";
  this->stop();
  std::error_code error;
  if (!std::filesystem::copy_file(file, copy, std::filesystem::copy_options::overwrite_existing,
                                  error))
    return internal("cannot read {}: {}", file.native(), error.message());
  TRY(host::remove_tree(state / "restored"));
  // It checks the snapshot's own hash. From etcd 3.6, only etcdutl restores.
  const Result<> restored = run_etcd_tool(
      programs,
      {host::exists(programs / "bin/etcdutl") ? "/programs/bin/etcdutl" : "/programs/bin/etcdctl",
       "snapshot", "restore", "/settings/backup", "--data-dir=restored",
       "--initial-advertise-peer-urls=http://127.0.0.1:2380",
       "--initial-cluster=default=http://127.0.0.1:2380"},
      stop);
  TRY(host::remove_tree(copy));
  TRY(restored);
  TRY(host::remove_tree(state / "etcd"));
  return host::put_in_place(state / "restored", state / "etcd");
}

}  // namespace sublet::connectors::kube
