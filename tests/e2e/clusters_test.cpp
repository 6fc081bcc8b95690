#include "protocol/clusters.hpp"
#include "e2e/demo.hpp"
#include "e2e/kubernetes.hpp"

namespace sublet {
namespace {

// The workers are VM leases whose guests are namespace hosts; see tests/kubelet/namespace-hosts.
class ManagedClusters : public testing::Test {
 public:
  void SetUp() override {
    NEED_KUBERNETES();
    guests.emplace(host::Arguments{checkout() / "tests/kubelet/namespace-hosts", files.path(),
                                   build_folder()});
    eventually([&] { return host::exists(files / "watching"); }, "the namespace hosts");
    demo.emplace(host::Arguments{
        "--nodes", "2", "--settings",
        files.write("server.toml",
                    fmt::format("clusters = {{ programs = '{}', listen = '127.0.0.1', "
                                "unhealthy_after = '10m', keep_backups = 2 }}\n",
                                kubernetes_programs().native()))});
    sh(fmt::format("cd {}; truncate -s 1M disk; echo , | sfdisk -q disk; sha256sum disk >sums",
                   files.path().native()));
    web.emplace(
        host::Arguments{"busybox", "httpd", "-f", "-p", "127.0.0.1:8000", "-h", files.path()});
    eventually([] { return is_listening(8000); }, "the web server");
    demo->admin.run(
        "sublet admin images add worker --url http://127.0.0.1:8000/disk --checksum-url "
        "http://127.0.0.1:8000/sums "
        "--user root; sublet admin offers create vm --product vm --gpu H100 --price 3 --disk-gib "
        "1");
    for (User* tenant : {&demo->alice, &demo->bob})
      give_kubectl(*tenant, tenant->home / "kubeconfig");
  }

  void TearDown() override {
    if (!HasFailure() || !demo) return;
    show_if_failing(
        "the cluster",
        demo->alice.attempt("sublet clusters show lab; kubectl get nodes,pods -o wide").output);
    show_if_failing("its events", demo->alice.attempt("kubectl events").output);
    for (const std::string& logs :
         {fmt::format("{0}/*/log {0}/*/var-log/*.log", files.path().native()),
          fmt::format("{}/*/var-log/sublet-worker/*.log", files.path().native()),
          fmt::format("'{}'/server/clusters/*/{{log,state/*.log}}", demo->data().native())})
      show_if_failing("the logs", demo->admin.attempt("tail -n 5 " + logs).output);
  }

  protocol::Cluster cluster() const {
    return demo->alice.json<protocol::Cluster>("sublet clusters show lab");
  }
  void await_ready(const std::string& workers) const {
    await_output(demo->alice,
                 "sublet clusters ls --json | jq -c '.items[0] | [.state, .workers[].state]'",
                 workers);
  }

  Scratch files;
  std::optional<Daemon> guests, web;
  std::optional<Demo> demo;
};

TEST_F(ManagedClusters, RunGpuPodsAndAreUpgradedRestoredMendedAndDeleted) {
  const User &alice = demo->alice, &bob = demo->bob;
  const std::string pool = " --offer vm --image worker --gpus 8 --no-wait";
  alice.run("sublet clusters create lab --kubernetes 1.33" + pool +
            "; sublet clusters kubeconfig lab -o kubeconfig");
  bob.run("sublet clusters create other" + pool +
          "; sublet clusters kubeconfig other -o kubeconfig");
  await_output(bob, "kubectl --request-timeout 5s get namespaces", "default");
  const std::string theirs = bob.json<protocol::Cluster>("sublet clusters show other").endpoint;
  EXPECT_THAT(alice.fail("kubectl get namespaces --server " + theirs),
              HasSubstr("unknown authority"));
  EXPECT_THAT(alice.fail("kubectl get namespaces --insecure-skip-tls-verify --server " + theirs),
              HasSubstr("logged in"));
  EXPECT_THAT(bob.fail("sublet clusters kubeconfig " + cluster().id.text()),
              HasSubstr("no cluster"));
  demo->admin.run("sublet admin orgs suspend second-tenant --reason Spam");
  await_output(bob, "kubectl --request-timeout 5s get namespaces 2>&1", "refused");
  demo->admin.run("sublet admin orgs resume second-tenant");
  await_output(bob, "kubectl --request-timeout 5s get namespaces", "default");
  bob.run("sublet clusters rm other");

  await_ready(R"(["ready","ready"])");
  run_pod(alice, "gpu", "nvidia-smi -L; gpu-load alloc 30000 && echo it fits",
          "resources: {limits: {nvidia.com/gpu: 1}}");
  await_output(alice, "kubectl logs gpu", "it fits");
  EXPECT_EQ(alice.run("kubectl logs gpu | grep -c 'H100.*UUID'"), "1");
  // Its API server has no way to the server's own listeners, whatever it is told to call.
  const std::string plane = sh("pgrep -o kube-apiserver");
  EXPECT_EQ(
      sh(fmt::format(
          "tail -n +3 /proc/{0}/net/dev | cut -d: -f1 | xargs; ls /proc/{0}/root | xargs", plane)),
      "lo\ndev lib lib64 programs settings state sublet tmp usr");

  alice.run("sublet clusters add-pool lab shared --shared-gpus" + pool);
  await_ready(R"(["ready","ready","ready"])");
  EXPECT_EQ(cluster().price_per_hour, money("48"));
  run_pod(alice, "web", "echo from the other worker >/tmp/index.html; httpd -f -h /tmp", "",
          "nodeSelector: {sublet.local/pool: main}");
  alice.run("kubectl expose pod web --port 80");
  run_pod(alice, "client",
          "gpu-load alloc 30000 || echo too much; until timeout 3 wget -qO- web; do sleep 1; done; "
          "sleep 9999",
          "resources: {limits: {sublet.local/gpu-eighth: 2}}");
  await_output(alice, "kubectl logs client", "from the other worker");
  EXPECT_THAT(alice.run("kubectl logs client"), HasSubstr("too much"));
  EXPECT_EQ(alice.run("kubectl exec web -- cat /tmp/index.html"), "from the other worker");
  alice.run("sublet clusters rm-pool lab shared --no-wait");
  await_ready(R"(["ready","ready"])");
  await_output(alice, "kubectl get nodes -o name | wc -l", "1");

  alice.run(
      "kubectl create secret generic kept --from-literal word=never-in-the-clear; sublet clusters "
      "backup lab;"
      "kubectl delete secret kept; kubectl create configmap later");
  EXPECT_EQ(
      sh(fmt::format("grep -rl never-in-the-clear '{}/server' || true", demo->data().native())),
      "");
  alice.run("sublet clusters restore lab --no-wait");
  await_output(alice,
               "kubectl --request-timeout 5s get secret kept -o jsonpath={.data.word} | base64 -d",
               "never-in-the-clear");
  EXPECT_THAT(alice.fail("kubectl get configmap later"), HasSubstr("not found"));
  await_output(alice, "kubectl exec web -- cat /tmp/index.html", "from the other worker");
  await_ready(R"(["ready","ready"])");

  alice.run(
      "kubectl create deployment steady --image localhost/workload:test -- sh -c "
      "'trap exit TERM; sleep 9999 & wait'; sublet clusters upgrade lab 1.34 --no-wait");
  await_output(alice, "sublet clusters ls", "ready  1.34");
  EXPECT_THAT(alice.run("kubectl get nodes"),
              AllOf(HasSubstr("v1.34"), Not(HasSubstr("SchedulingDisabled"))));
  EXPECT_EQ(cluster().backups.at(0).reason, protocol::BackupReason::upgrade);
  alice.run("sublet clusters backup lab --no-wait");
  eventually([&] { return !cluster().backup_pending; }, "the backup");
  alice.run("sublet clusters backup lab");
  // The oldest that was asked for has gone, and those of other kinds have not.
  EXPECT_EQ(alice.run("sublet clusters show lab --json | jq -r '.backups[].reason' | xargs"),
            "requested requested upgrade scheduled");

  // The server loses its control planes' folder, and a GPU falls off the worker's bus.
  const protocol::ClusterWorker sick = cluster().workers.at(0);
  sh(
      fmt::format("cd '{}'; sed -i s/10m/5s/ server.toml; mv server/clusters lost; touch "
                  "{}/{}/driver/faults/lost-3",
                  demo->data().native(), files.path().native(), sick.name));
  demo->kill("server");
  await_output(alice, "sublet show " + sick.name,
               "Leaving the cluster lab, because it was unhealthy for 5 seconds");
  await_ready(R"(["ready","ready"])");
  await_output(alice, "kubectl get pods -l app=steady -o wide | grep Running",
               cluster().workers.at(0).name);

  alice.run("sublet clusters rm lab");
  EXPECT_EQ(demo->free_gpus(), 16);
  EXPECT_EQ(sh(fmt::format("cd '{}/server'; find clusters cluster-backups -mindepth 1; pgrep -l "
                           "'etcd|kube-api|^ssh$' || true",
                           demo->data().native())),
            "");
  EXPECT_EQ(
      alice.run("for all in clusters networks; do sublet $all ls --json | jq -c .items; done"),
      "[]\n[]");
}

}  // namespace
}  // namespace sublet
