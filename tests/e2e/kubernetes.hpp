// What the tests on a real kubelet have in common.
#pragma once

#include "e2e/shell.hpp"

namespace sublet {

inline host::Path kubernetes_programs() { return checkout() / "build/tools/kubernetes"; }

#define NEED_KUBERNETES()                                       \
  if (!host::exists(kubernetes_programs() / "1.34") ||          \
      !host::exists(checkout() / "build/tools/openssh-server")) \
  GTEST_SKIP() << "./dev fetches Kubernetes only with micromamba, on Debian 12 for x86-64"

inline void give_kubectl(User& user, const host::Path& kubeconfig) {
  user.environment["KUBECONFIG"] = kubeconfig;
  user.environment["PATH"] =
      fmt::format("{}:{}/1.34/bin:{}/build/tools/prometheus/usr/bin:/usr/sbin:/usr/bin",
                  user.programs.native(), kubernetes_programs().native(), checkout().native());
}

// `container` and `spec` are more of those two, as YAML's flow style has them after a comma.
inline void run_pod(const User& user, const std::string& name, const std::string& command,
                    const std::string& container = "", const std::string& spec = "",
                    const std::string& team = "none") {
  user.home.write("pod.yaml", fmt::format(R"({{apiVersion: v1, kind: Pod,
  metadata: {{name: {}, labels: {{team: {}, run: {}}}, annotations: {{odd: "\0"}}}},
  spec: {{terminationGracePeriodSeconds: 0, restartPolicy: Never, containers: [
    {{name: main, image: 'localhost/workload:test', command: [sh, -c, {}], {}}}], {}}}}})",
                                          name, team, name, json::quote(command), container, spec));
  user.run("kubectl apply -f pod.yaml");
}

// Polling with kubectl takes much of a core, so it is done seldom.
inline void await_output(const User& user, const std::string& command, const std::string& wanted,
                         std::source_location where = std::source_location::current()) {
  for (const Duration deadline = monotonic_now() + 5min;; std::this_thread::sleep_for(1s)) {
    const host::Outcome seen = user.attempt(command);
    if (seen.output.contains(wanted)) return;
    if (monotonic_now() > deadline)
      must<void>(internal("`{}` never gave {}: {}{}", command, wanted, seen.output, seen.errors),
                 where);
  }
}

}  // namespace sublet
