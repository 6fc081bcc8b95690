// Inside a control plane's sandbox: its four programs, and the relay to its API server.
#include <thread>

#include "base/wakeup.hpp"
#include "connectors/clusters/control_plane.hpp"
#include "host/supervisor.hpp"
#include "protocol/worker_contract.hpp"

namespace sublet::connectors::kube {
namespace {

std::map<std::string, host::Arguments> plane_arguments() {
  namespace worker = protocol::worker;
  const std::string services = fmt::format("--service-cluster-ip-range={}", worker::kServices);
  return {
      {"etcd",
       {"--data-dir=etcd", "--listen-client-urls=http://127.0.0.1:2379,unix://etcd:0",
        "--advertise-client-urls=http://127.0.0.1:2379", "--listen-peer-urls=http://127.0.0.1:2380",
        "--initial-advertise-peer-urls=http://127.0.0.1:2380",
        "--initial-cluster=default=http://127.0.0.1:2380", "--quota-backend-bytes=1073741824"}},
      {"kube-apiserver",
       {"--etcd-servers=http://127.0.0.1:2379",
        "--bind-address=127.0.0.1",
        fmt::format("--secure-port={}", worker::kApiPort),
        fmt::format("--advertise-address={}", worker::kApiAddress),
        services,
        "--tls-cert-file=/settings/serving.pem",
        "--tls-private-key-file=/settings/serving.pem",
        "--client-ca-file=/settings/ca.crt",
        "--anonymous-auth=false",
        "--profiling=false",
        "--authorization-mode=Node,RBAC",
        "--enable-admission-plugins=NodeRestriction",
        "--allow-privileged",
        "--service-account-issuer=https://kubernetes.default.svc.cluster.local",
        "--service-account-key-file=/settings/accounts.pub",
        "--service-account-signing-key-file=/settings/accounts.key",
        "--kubelet-client-certificate=/settings/kubelet-client.pem",
        "--kubelet-client-key=/settings/kubelet-client.pem",
        "--kubelet-certificate-authority=/settings/ca.crt",
        "--kubelet-preferred-address-types=InternalIP",
        "--egress-selector-config-file=/settings/egress.yaml",
        "--encryption-provider-config=/settings/encryption.yaml",
        "--requestheader-client-ca-file=/settings/proxy-ca.crt",
        "--requestheader-allowed-names=front-proxy",
        "--requestheader-username-headers=X-Remote-User",
        "--requestheader-group-headers=X-Remote-Group",
        "--requestheader-extra-headers-prefix=X-Remote-Extra-",
        "--proxy-client-cert-file=/settings/proxy.pem",
        "--proxy-client-key-file=/settings/proxy.pem"}},
      {"kube-controller-manager",
       {"--kubeconfig=/settings/controller-manager.yaml", "--leader-elect=false", "--secure-port=0",
        services, "--use-service-account-credentials",
        "--service-account-private-key-file=/settings/accounts.key",
        "--root-ca-file=/settings/ca.crt", "--cluster-signing-cert-file=/settings/ca.crt",
        "--cluster-signing-key-file=/settings/ca.key", "--flex-volume-plugin-dir=/tmp/flex"}},
      {"kube-scheduler",
       {"--kubeconfig=/settings/scheduler.yaml", "--leader-elect=false", "--secure-port=0"}}};
}

}  // namespace

Result<> run_control_plane(const std::stop_token& stop) {
  net::Relay relay = TRY(net::Relay::adopt(STDOUT_FILENO));
  // An etcd that was killed leaves its socket, and the next will not listen there.
  TRY(host::remove_tree("/state/etcd:0"));
  host::Supervisor programs(8 * kMiB);
  for (auto& [name, arguments] : plane_arguments()) {
    arguments.insert(arguments.begin(), "/programs/bin/" + name);
    TRY(programs.add(arguments, "/state/" + name + ".log"));
  }
  const std::jthread relaying([&](const std::stop_token& done) {
    relay.forward_to(*IpRange::parse("127.0.0.1"), done,
                     [](int) { return protocol::worker::kApiPort; });
  });
  for (; !stop.stop_requested(); pause_for(stop, 500ms)) TRY(programs.tend());
  return {};
}

}  // namespace sublet::connectors::kube
