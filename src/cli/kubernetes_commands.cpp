// sublet exporter, sublet device-plugin and sublet attribute.
#include "cli/kubernetes_commands.hpp"

#include <thread>

#include "agent/kubernetes/exporter.hpp"
#include "agent/kubernetes/plugin.hpp"
#include "base/text.hpp"
#include "base/version.hpp"
#include "cli/configured.hpp"
#include "cli/printing.hpp"
#include "cli/session.hpp"
#include "host/cgroups.hpp"
#include "net/url.hpp"
#include "planning/pod_cgroups.hpp"

namespace sublet::cli {
namespace {

namespace kubernetes = agent::kubernetes;

constexpr std::string_view kPodAccount = "/var/run/secrets/kubernetes.io/serviceaccount";
constexpr std::string_view kUsualNodeLabels =
    "node.kubernetes.io/instance-type,topology.kubernetes.io/region,topology.kubernetes.io/zone,"
    "karpenter.sh/capacity-type,eks.amazonaws.com/capacityType,cloud.google.com/gke-spot";
constexpr std::string_view kUsualSystemNamespaces = "kube-system,gpu-operator,nvidia-gpu-operator";

std::vector<Option> with_cluster_options(std::vector<Option> options) {
  options.insert(options.end(),
                 {{"--node", "NAME", "This node's name in the cluster ($NODE_NAME)"},
                  {"--driver-root", "DIR", "Where the NVIDIA driver's files are (/)"},
                  {"--kubelet-root", "DIR", "(/var/lib/kubelet)"},
                  {"--api-server", "URL", "Outside a pod. Inside one, its service account is used"},
                  {"--token-file", "FILE", "A bearer token for that"},
                  authority_option(),
                  client_certificate_option()});
  return options;
}

Result<kubernetes::ClusterAccess> cluster_access_from(const Given& given) {
  kubernetes::ClusterAccess access;
  access.node = TRY(given.get("--node")).value_or(from_environment("NODE_NAME").value_or(""));
  if (access.node.empty()) return invalid("give --node NAME, or set NODE_NAME");
  access.kubelet_root = TRY(given.get("--kubelet-root")).value_or(access.kubelet_root);
  access.token_file = TRY(given.get("--token-file")).value_or("");
  if (given.has("--api-server")) {
    access.api = TRY(client_from(given, "--api-server"));
  } else if (const auto host = from_environment("KUBERNETES_SERVICE_HOST")) {
    const Endpoint service{
        *host,
        static_cast<int>(text::to_integer(from_environment("KUBERNETES_SERVICE_PORT").value_or(""))
                             .value_or(443))};
    access.api = {.base_url = "https://" + service.text(),
                  .authority = TRY(host::read_file(host::Path(kPodAccount) / "ca.crt")),
                  .connect_to = service};
    access.token_file = host::Path(kPodAccount) / "token";
  } else {
    return invalid("this is not a pod; give --api-server URL");
  }
  access.api.timeout = 10s;
  return access;
}

Result<> run_exporter(const Given& given) {
  kubernetes::ExporterSettings settings{TRY(cluster_access_from(given))};
  settings.cluster.team_labels = listed_in(given, "--team-label", "team");
  settings.cluster.node_labels = listed_in(given, "--node-label", kUsualNodeLabels);
  settings.system_namespaces = listed_in(given, "--system-namespace", kUsualSystemNamespaces);
  settings.driver_root = std::filesystem::absolute(TRY(given.get("--driver-root")).value_or("/"));
  settings.every = TRY(given.get<Duration>("--every")).value_or(settings.every);
  if (settings.every < 100ms || settings.every > 5min) return invalid("--every: use 100ms to 5m");
  const Endpoint address = TRY(given.get<Endpoint>("--listen")).value_or(Endpoint{"0.0.0.0", 9470});
  host::hold_stop_signals();
  kubernetes::Exporter exporter(std::move(settings));
  net::HttpServer http(1);
  TRY(about("--listen", http.listen({.address = address, .most_connections = 64}, exporter)));
  const std::jthread sampling([&](const std::stop_token& stop) { exporter.run(stop); });
  http.start();
  log::info("exporter started", {{"version", version()}, {"address", address}});
  while (!host::await_stop_signal(1h)) {
  }
  http.stop();
  return {};
}

Result<> run_device_plugin(const Given& given) {
  kubernetes::PluginSettings settings{.cluster = TRY(cluster_access_from(given)),
                                      .shared = listed_in(given, "--shared")};
  if (given.has("--config")) settings.agent = TRY(settings_from<agent::Settings>(given, ""));
  const auto absolute = [&](const std::string& option, const std::string& otherwise) {
    const std::string path = given.has(option) ? given.text(option) : otherwise;
    return (std::filesystem::absolute(path.empty() ? "." : path) / "")
        .lexically_normal()
        .parent_path();
  };
  settings.agent.data = absolute("--data", "/var/lib/sublet-device-plugin");
  settings.agent.gpus.driver_root = absolute("--driver-root", settings.agent.gpus.driver_root);
  settings.host_driver_root = absolute("--host-driver-root", settings.agent.gpus.driver_root);
  settings.resource = TRY(given.get("--resource")).value_or(settings.resource);
  if (std::ranges::count(settings.resource, '/') != 1 ||
      !text::is_word(settings.resource, "-./_") || settings.resource.ends_with("/gpu-eighth"))
    return invalid("--resource: use a name such as nvidia.com/gpu");
  for (const std::string& card : settings.shared) {
    if (card != "all" && !card.starts_with("GPU-") && !text::to_integer(card))
      return invalid("--shared: \"{}\" is not all, a card's number or its UUID",
                     text::printable(card));
  }
  return until_stop_signal([&](const std::stop_token& stop) { return run_plugin(settings, stop); });
}

Result<> attribute_cgroup(const Given& given) {
  const std::string listing = TRY(read_input(given.text("FILE")));
  std::string lines;
  for (const std::string_view line : text::split(listing, '\n'))
    lines.append(text::trim(line)) += '\n';
  const std::string group = host::cgroup_in(lines);
  if (!group.starts_with('/') && !text::trim(listing).empty() && !lines.contains(":/"))
    return invalid("{} is not a copy of /proc/PID/cgroup, which has lines such as 0::/PATH",
                   text::printable(given.text("FILE")));
  return show(given, Result<planning::CgroupOwner>(planning::owner_of_cgroup(group)),
              [](const planning::CgroupOwner& owner) {
                print_rows({{"Pod", owner.pod_uid.value_or("none")},
                            {"Container", owner.container_id.value_or("none")}});
              });
}

}  // namespace

Option authority_option() { return {"--ca-file", "FILE", "Trust only this authority"}; }

Option client_certificate_option() {
  return {"--client-certificate", "FILE", "A certificate and its key, in one PEM file"};
}

Result<net::ClientSettings> client_from(const Given& given, const std::string& url_option) {
  net::ClientSettings client{given.text(url_option)};
  TRY(about(url_option, net::Url::parse_http(client.base_url)));
  while (client.base_url.ends_with('/')) client.base_url.pop_back();
  if (given.has("--ca-file")) client.authority = TRY(read_input(given.text("--ca-file")));
  if (given.has("--client-certificate")) {
    const std::string both = TRY(read_input(given.text("--client-certificate")));
    client.credential = {both, both};
  }
  return client;
}

std::vector<std::string> listed_in(const Given& given, const std::string& option,
                                   std::string_view otherwise) {
  const std::string list =
      given.has(option) ? text::join(given.all(option), ",") : std::string(otherwise);
  std::vector<std::string> words;
  for (const std::string_view word : text::split(list, ',')) {
    if (!text::trim(word).empty()) words.emplace_back(text::trim(word));
  }
  return words;
}

std::vector<Command> kubernetes_commands() {
  constexpr Option::Kind kRepeated = Option::Kind::repeated;
  return {
      {"exporter", "Serve each Kubernetes pod's GPU use to Prometheus, on a node",
       with_cluster_options(
           {{"--listen", "ADDRESS", "(0.0.0.0:9470)"},
            {"--every", "SPAN", "Between samples (10s)"},
            {"--team-label", "KEYS",
             "The namespace's or else the pod's label that names a team (team)", kRepeated},
            {"--node-label", "KEYS",
             "Those by which cards can be priced (instance type, region, zone, spot)", kRepeated},
            {"--system-namespace", "NAMES",
             "Where pods may see every GPU (kube-system and the GPU Operator's)", kRepeated}}),
       &run_exporter,
       "It needs the host's process ids, and no Sublet server. The Helm chart runs it."},
      chargeback_command(),
      {"device-plugin", "Offer a Kubernetes node's GPUs, whole and in eighths, as root",
       with_cluster_options(
           {{"--shared", "CARDS", "Offer these in eighths: all, UUIDs, or the N of /dev/nvidiaN",
             kRepeated},
            {"--resource", "NAME", "Of a whole GPU (nvidia.com/gpu)"},
            {"--host-driver-root", "DIR",
             "Where the host has --driver-root, if this is a container"},
            {"--data", "DIR", "The same on the host as here (/var/lib/sublet-device-plugin)"},
            {"--config", "FILE",
             "An agent's configuration, of which it reads [gpus] and [health]"}}),
       &run_device_plugin,
       "An eighth is the resource sublet.local/gpu-eighth. Run no other plugin for the same "
       "cards."},
      group(
          "attribute", "Say whose something is; needs no server",
          {{"cgroup",
            "The Kubernetes pod and the container of a process",
            {argument("FILE", "A copy of /proc/PID/cgroup, or - for standard input"), json_flag()},
            &attribute_cgroup}})};
}

}  // namespace sublet::cli
