#include <protozero/pbf_writer.hpp>

#include "base/text.hpp"
#include "connectors/kubernetes/grpc.hpp"
#include "connectors/kubernetes/protobuf.hpp"
#include "e2e/kubernetes.hpp"

namespace sublet {
namespace {

namespace kube = connectors::kube;

constexpr int64_t kContextMib = 414;

// A DRA driver that prepares its one device for any claim, with nothing for the container.
Result<std::jthread> serve_dra_driver() {
  using protozero::pbf_writer;
  std::string device, prepared;
  pbf_writer(device).add_string(2, "gpu-node");
  pbf_writer(device).add_string(3, "gpu-0");
  pbf_writer(prepared).add_message(1, device);
  const auto answer = [](const std::string& outcome,
                         std::string_view request) -> Result<std::string> {
    std::string reply;
    pbf_writer claims(reply);
    for (const kube::Fields& claim : TRY(TRY(kube::Fields::read(request)).messages(1))) {
      pbf_writer entry(claims, 1);
      entry.add_string(1, claim.text(2));
      entry.add_message(2, outcome);
    }
    return reply;
  };
  std::string about;
  pbf_writer info(about);
  info.add_string(1, "DRAPlugin");
  info.add_string(2, "gpu.nvidia.com");
  info.add_string(4, "v1.DRAPlugin");
  const std::string service = "/k8s.io.kubelet.pkg.apis.dra.v1.DRAPlugin/";
  return kube::serve(
      "/var/lib/kubelet/plugins_registry/dra.sock",
      {{{"/pluginregistration.Registration/GetInfo", [about](std::string_view) { return about; }},
        {"/pluginregistration.Registration/NotifyRegistrationStatus",
         [](std::string_view) { return ""; }},
        {service + "NodePrepareResources", std::bind_front(answer, prepared)},
        {service + "NodeUnprepareResources", std::bind_front(answer, "")}}});
}

// Four H200s, of which the first two are offered in eighths, on a cluster that is not Sublet's.
class AnyCluster : public testing::Test {
 public:
  void SetUp() override {
    NEED_KUBERNETES();
    give_kubectl(admin, files / "kubeconfig");
    admin.environment["DRIVER"] = files / "driver";
    admin.environment["CHART"] = checkout() / "packaging/helm/sublet";
    admin.run(fmt::format(
        "{0}/lib/sublet/sim/install-driver $DRIVER h200 4; {1}/tests/kubelet/one-node {2} {0}",
        build_folder().native(), checkout().native(), files.path().native()));
    admin.home.write("values.yaml", fmt::format(R"(exporter: {{driverRoot: {0}, every: 500ms}}
devicePlugin:
  enabled: true
  driverRoot: {0}
  shared: ["0", "1"]
  config: "health = {{every = '1s', patience = '1s', burn = '0s'}}"
)",
                                                (files / "driver").native()));
    admin.run("helm install sublet $CHART -n sublet --create-namespace -f values.yaml");
    await_gpus("2 16");
    const std::string find =
        "kubectl -n sublet get pods -l app.kubernetes.io/component=exporter -o jsonpath={..podIP}";
    await_output(admin, find, "198.51.100.");
    exporter = admin.run(find) + ":9470";
    admin.environment["METRICS"] = "http://" + exporter + "/metrics";
  }

  void TearDown() override {
    if (!HasFailure()) return;
    show_if_failing("the cluster",
                    admin
                        .attempt("kubectl get pods -A; kubectl get events -A | tail; "
                                 "kubectl -n sublet logs -l app.kubernetes.io/name=sublet")
                        .output);
  }

  std::string card(int minor) const {
    return host::read_value(files / "driver/cards" / std::to_string(minor));
  }
  void await_gpus(const std::string& counts,
                  std::source_location where = std::source_location::current()) const {
    await_output(admin, R"(kubectl get node gpu-node -o json | jq -r '.status.allocatable |
                           "<\(.["nvidia.com/gpu"]) \(.["sublet.local/gpu-eighth"])>"')",
                 "<" + counts + ">", where);
  }
  // Waits until the samples that match come to that.
  void await_sum(const std::string& pattern, int64_t sum,
                 std::source_location where = std::source_location::current()) const {
    await_output(
        admin,
        fmt::format(
            R"(curl -s $METRICS | grep '^sublet_{}' | awk '{{ s += $NF }} END {{ printf "<%.0f>", s }}')",
            pattern),
        fmt::format("<{}>", sum), where);
  }
  static std::string holding(int64_t gib) {
    return fmt::format("gpu-load alloc {} --hold 9999", (gib * 1024) - kContextMib);
  }
  static std::string eighths(int count) {
    return fmt::format("resources: {{limits: {{sublet.local/gpu-eighth: {}}}}}", count);
  }

  void check_chargeback() const {
    const Daemon prometheus(
        {checkout() / "build/tools/prometheus/usr/bin/prometheus",
         "--web.listen-address=127.0.0.1:9090", "--storage.tsdb.path", files / "tsdb",
         "--config.file",
         files.write(
             "prometheus.yml",
             fmt::format("scrape_configs: [{{job_name: gpus, scrape_interval: 1s, static_configs: "
                         "[{{targets: ['{}'], labels: {{namespace: sublet, pod: exporter}}}}]}}]",
                         exporter))});
    await_output(admin,
                 "promtool query instant http://127.0.0.1:9090 'count_over_time(up[1h]) >= 12'",
                 "=>");
    // At 3,600 times the card's size in MiB an hour, a MiB for a second costs 1.
    const std::string command =
        "sublet chargeback --prometheus http://127.0.0.1:9090 --last 5s --step 5s "
        "--price H200=1 --price node.kubernetes.io/instance-type=big=517575600";
    const auto costs = [&](const std::string& more) {
      return admin.run(
          command + more +
          R"sh( --decimals 0 --json | jq -r '[(.lines[] | "\(.kind) \(.name) \(.cost | tonumber / 5 | round)"), .total] | join(",")')sh");
    };
    EXPECT_EQ(costs(""),
              "team vision 40960,team speech 20480,idle  511188,driver  2456,2875420.00");
    EXPECT_EQ(costs(" --basis allocation"),
              "team vision 53914,team speech 35943,idle  485227,2875420.00");
    for (const std::string_view query :
         text::split(admin.run("jq -r '.panels[].targets[].expr | gsub(\"\\\\$node\"; \".*\")' "
                               "$CHART/dashboard.json"),
                     '\n'))
      EXPECT_EQ(admin
                    .attempt(fmt::format(
                        "promtool query instant http://127.0.0.1:9090 '{}' | grep -q '=>'", query))
                    .status,
                query.contains("trespass") ? 1 : 0)
          << query;
  }

  void check_dra() const {
    const std::jthread driver = must(serve_dra_driver());
    admin.home.write("dra.yaml", fmt::format(R"({{apiVersion: v1, kind: List, items: [
      {{apiVersion: resource.k8s.io/v1, kind: DeviceClass, metadata: {{name: gpu}}, spec: {{}}}},
      {{apiVersion: resource.k8s.io/v1, kind: ResourceSlice, metadata: {{name: gpus}}, spec: {{driver: gpu.nvidia.com,
        nodeName: gpu-node, pool: {{name: gpu-node, generation: 1, resourceSliceCount: 1}},
        devices: [{{name: gpu-0, attributes: {{uuid: {{string: {}}}}}}}]}}}},
      {{apiVersion: resource.k8s.io/v1, kind: ResourceClaim, metadata: {{name: one}},
        spec: {{devices: {{requests: [{{name: gpu, exactly: {{deviceClassName: gpu}}}}]}}}}}}]}})",
                                             card(2)));
    admin.run("kubectl apply -f dra.yaml");
    run_pod(admin, "claimant", "sleep 9999", "resources: {claims: [{name: gpu}]}",
            "resourceClaims: [{name: gpu, resourceClaimName: one}]");
    await_sum(fmt::format("pod_gpu_allocated_ratio.*{}.*claimant", card(2)), 1);
    admin.run("kubectl delete pod claimant");
  }

  Scratch files;
  User admin;
  std::string exporter;
};

TEST_F(AnyCluster, HasEachPodsOwnCostsAndSharesThatStayOnOneHealthyCard) {
  run_pod(admin, "ten", holding(10), eighths(1), "", "vision");
  run_pod(admin, "twenty", holding(20), eighths(2), "", "speech");
  run_pod(admin, "thirty", holding(30), eighths(2), "", "vision");
  // Of two empty cards, the plugin takes the first by UUID.
  const std::string shared = std::min(card(0), card(1));
  for (const auto& [pod, gib] : {std::pair{"ten", 10}, {"twenty", 20}, {"thirty", 30}})
    await_sum(fmt::format("pod_gpu_memory_held_bytes.*{}.*pod=\"{}\"", shared, pod), gib * kGiB);
  await_sum("card_memory_bytes.*" + shared, 143771 * kMiB);
  EXPECT_EQ(admin.run("curl -s $METRICS | promtool check metrics 2>&1"), "");
  check_chargeback();

  // As NVIDIA's hook would have it, for an image that asks for every GPU.
  const std::string root = files / "driver";
  run_pod(admin, "fourth", "CUDA_VISIBLE_DEVICES=" + card(3) + " " + holding(5),
          "env: [{name: NVIDIA_VISIBLE_DEVICES, value: all}, {name: LD_LIBRARY_PATH, value: "
          "/driver/usr/lib64}], "
          "volumeMounts: [{name: driver, mountPath: /driver}]",
          "volumes: [{name: driver, hostPath: {path: " + root + "}}]");
  await_sum(fmt::format("pod_gpu_trespass.*fourth.*{}.*process", card(3)), 1);
  await_sum("pod_gpu_trespass.*fourth.*environment", 3);
  await_sum("pod_gpu_trespass", 4);
  admin.run("kubectl delete pod fourth");
  check_dra();

  // Three eighths are free on one card, and two on the other.
  run_pod(admin, "six", "sleep 9999", eighths(6));
  await_output(admin, "kubectl get pod six", "Running");
  run_pod(admin, "spanning", "true", eighths(5));
  await_output(admin, "kubectl get pod spanning -o jsonpath={.status.message}",
               "a share never spans cards");
  EXPECT_THAT(admin.fail("kubectl exec ten -- gpu-load alloc 10000"), HasSubstr("OUT_OF_MEMORY"));
  EXPECT_THAT(
      admin.fail("kubectl exec six -- sh -c 'mkdir /tmp/own; ln -s "
                 "/usr/local/nvidia/lib64/driver/libcuda.so.driver "
                 "/tmp/own/libcuda.so.1; LD_LIBRARY_PATH=/tmp/own gpu-load alloc 100 --hold 100'"),
      HasSubstr("137"));

  admin.run(
      fmt::format("{}; echo 2 13 >>$DRIVER/events; touch $DRIVER/faults/bad-compute-3; echo 3 48 "
                  ">>$DRIVER/events",
                  (files / "restart-kubelet").native()));
  await_gpus("1 16");
  await_output(admin, "kubectl -n sublet logs ds/sublet-device-plugin", "failed its validation");
  // H10: the fault outlasts the plugin.
  admin.run("kubectl -n sublet delete pod -l app.kubernetes.io/component=device-plugin");
  await_output(admin, "kubectl -n sublet logs ds/sublet-device-plugin", "failed its validation");
  await_gpus("1 16");
  admin.run("rm $DRIVER/faults/bad-compute-3");
  await_gpus("2 16");
  run_pod(admin, "whole", "nvidia-smi -L | wc -l; echo cards; sleep 9999",
          "resources: {limits: {nvidia.com/gpu: 2}}");
  await_output(admin, "kubectl logs whole", "2\ncards");

  // With no API server, the pods that it has told of stay known, and a new one is nobody's.
  admin.run("kubectl delete clusterrolebinding sublet-sublet-exporter");
  run_pod(admin, "late", holding(7), eighths(1));
  await_sum("card_unattributed_bytes.*unknown_pod", 7 * kGiB);
  await_sum("pod_gpu_memory_held_bytes", 60 * kGiB);
  await_sum("exporter_source_up", 2);
}

TEST(TheChart, ByDefaultHasOnlyAnExporterThatAsksForNoGpuAndNoPrivilege) {
  NEED_KUBERNETES();
  User admin;
  give_kubectl(admin, "/nonexistent");
  admin.environment["CHART"] = checkout() / "packaging/helm/sublet";
  admin.run(
      "helm lint --strict $CHART; helm lint --strict $CHART --set "
      "devicePlugin.enabled=true,exporter.lookInside=true");
  EXPECT_EQ(
      admin.run("helm template a $CHART -a monitoring.coreos.com/v1 | tee all | sed -n 's/^kind: "
                "//p' | sort | xargs"),
      "ClusterRole ClusterRoleBinding ConfigMap DaemonSet Service ServiceAccount ServiceMonitor");
  EXPECT_THAT(admin.run("cat all"),
              AllOf(Not(HasSubstr("privileged")), HasSubstr("capabilities: {drop: [ALL]}"),
                    Not(HasSubstr("\"nvidia.com/gpu\":")), HasSubstr("honorLabels: true")));
  EXPECT_EQ(
      admin.run("helm template a $CHART --set nodeSelector.gpu=yes | grep nodeSelector: | xargs"),
      "nodeSelector: {gpu:yes}");
  EXPECT_EQ(admin.run("grep -o 'verbs: .*]' all | sort -u | xargs"), "verbs: [get] verbs: [list]");
  EXPECT_EQ(admin.run("sed -n 's/^appVersion: /sublet /p' $CHART/Chart.yaml"),
            admin.run("sublet --version"));
}

TEST(TheExporter, ReadsMigInstancesAndLeavesAGapWhileTheDriverFails) {
  User root;
  root.environment["DRIVER"] = root.home / "driver";
  root.run(build_folder().native() +
           "/lib/sublet/sim/install-driver $DRIVER h100 1; $DRIVER/usr/bin/nvidia-smi -i 0 -mig 1");
  const std::string instance = root.run(
      R"(echo "{\"gpu\": \"$(cat $DRIVER/cards/0)\"}" | jq '. + {kind: "create_instance", cgroup_folder: "",
           soft: 0, hard: 0, eighths: 4, first_eighth: 0}' | sublet gpu-change $DRIVER | jq -r .uuid)");
  const Daemon load({build_folder() / "lib/sublet/gpu-load", "spin", "--seconds", "900"},
                    {"LD_LIBRARY_PATH=" + (root.home / "driver/usr/lib64").native(),
                     "CUDA_VISIBLE_DEVICES=" + instance});
  const Daemon exporter({root.programs / "sublet", "exporter", "--node", "n", "--api-server",
                         "http://127.0.0.1:1", "--listen", "127.0.0.1:9470", "--every", "200ms",
                         "--driver-root", root.home / "driver", "--kubelet-root",
                         root.home / "kubelet"});
  const std::string ask = "curl -s 127.0.0.1:9470/metrics";
  constexpr int64_t kModuleMib = 2;
  await_output(root, ask + " | grep 'unknown_cgroup'",
               std::to_string((kContextMib + kModuleMib) * kMiB));
  await_output(root, ask + " | awk '/^sublet_mig_sm_activity_ratio/ && $NF > 0'", instance);
  EXPECT_THAT(root.run(ask),
              AllOf(HasSubstr(R"(source="apiserver"} 0)"), HasSubstr(R"(source="kubelet"} 0)"),
                    Not(HasSubstr("card_kernel_time"))));
  root.run(fmt::format("touch $DRIVER/faults/mismatch; pkill -P {}", exporter.pid()));
  await_output(root, ask, R"(source="driver"} 0)");
  EXPECT_THAT(root.run(ask), Not(HasSubstr("sublet_card")));
  // The first failure that it logs is only that its child has gone.
  eventually([&] { return exporter.output().contains("Driver/library version mismatch"); },
             "the cause in the log");
  root.run("rm $DRIVER/faults/mismatch");
  await_output(root, ask, "sublet_card_capacity_bytes");
}

}  // namespace
}  // namespace sublet
