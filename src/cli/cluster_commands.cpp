// sublet clusters
#include "base/text.hpp"
#include "cli/owned_commands.hpp"
#include "protocol/clusters.hpp"

namespace sublet::cli {
namespace {

using protocol::Cluster;
using protocol::ClusterState;
using protocol::WorkerState;

const Row kClusterHeading{"NAME", "STATE", "VERSION", "WORKERS", "AN HOUR", "ID", ""};

int64_t ready_workers(const Cluster& cluster) {
  return std::ranges::count(cluster.workers, WorkerState::ready, &protocol::ClusterWorker::state);
}

Row cluster_row(const Cluster& cluster) {
  return {cluster.name,
          std::string(name_of(cluster.state)),
          cluster.version.text(),
          fmt::format("{} of {} ready", ready_workers(cluster), cluster.workers.size()),
          cluster.price_per_hour.text(),
          cluster.id.text(),
          cluster.failure.value_or("")};
}

void print_cluster(const Cluster& cluster) {
  std::vector<Row> pools{{"POOL", "SIZE", "OFFER", "GPUS", "IMAGE", ""}},
      workers{{"WORKER", "STATE", "VERSION", "ADDRESS", ""}},
      backups{{"BACKUP", "TAKEN", "VERSION", "WHY", "SIZE"}};
  for (const protocol::WorkerPool& pool : cluster.pools)
    pools.push_back({pool.name, std::to_string(pool.size), pool.offer,
                     pool.gpus.text() + (pool.shared_gpus ? ", in eighths" : ""), pool.image,
                     pool.failure.value_or("")});
  for (const protocol::ClusterWorker& worker : cluster.workers)
    workers.push_back({worker.name, std::string(name_of(worker.state)),
                       worker.version ? worker.version->text() : "", worker.address.text(),
                       worker.detail.value_or("")});
  for (const protocol::ClusterBackup& backup : cluster.backups)
    backups.push_back({backup.id.text(), clock_time(backup.created_at), backup.version.text(),
                       std::string(name_of(backup.reason)), describe_size(backup.bytes)});
  print_rows({kClusterHeading, cluster_row(cluster)});
  for (const std::vector<Row>* table : {&pools, &workers, &backups}) {
    if (table->size() < 2) continue;
    print_line("");
    print_rows(*table);
  }
}

std::string cluster_path(const Given& given, std::string_view more = {}, Role side = Role::tenant) {
  return path_to(v1(side, "/clusters"), given.text("NAME"), more);
}

// It waits until every pool is at its size and ready, or until something stands in the way.
Result<> await_cluster(const Given& given, const Result<Cluster>& asked) {
  const Cluster first = TRY(asked);
  const auto obstacle_to = [&](const Cluster& now) -> std::optional<std::string> {
    for (const protocol::WorkerPool& pool : now.pools) {
      // Its predecessor's GPUs come back only once they are wiped.
      if (pool.failed_joins > 0) return pool.failure;
    }
    return now.failure;
  };
  std::string told;
  const auto cluster = TRY(
      await_change(given, path_to("/v1/clusters", first.id.text()), first, [&](const Cluster& now) {
        int64_t wanted = 0;
        std::string progress = fmt::format("{} is {}", now.name, name_of(now.state));
        for (const protocol::WorkerPool& pool : now.pools) {
          wanted += pool.size;
          if (pool.failure) progress += "; " + *pool.failure;
        }
        progress +=
            fmt::format("; {} of {} ready.", ready_workers(now), text::count_of(wanted, "worker"));
        if (std::exchange(told, progress) != progress) tell(progress);
        return obstacle_to(now) != obstacle_to(first)
                   ? obstacle_to(now).has_value()
                   : now.state == ClusterState::ready && !now.backup_pending &&
                         ready_workers(now) == wanted && std::ssize(now.workers) == wanted;
      }));
  if (!cluster) return not_found("{} has been deleted", first.name);
  if (const auto obstacle = obstacle_to(*cluster); obstacle && obstacle != obstacle_to(first))
    return fail(ErrorKind::conflict, "cluster_failed", "{}: {}", cluster->name, *obstacle);
  return show(given, Result<Cluster>(*cluster), &print_cluster);
}

Result<protocol::NewWorkerPool> pool_from(const Given& given, std::string name) {
  return protocol::NewWorkerPool{std::move(name),
                                 given.text("--offer"),
                                 *TRY(given.get<Eighths>("--gpus")),
                                 given.text("--image"),
                                 TRY(given.get<int>("--workers")).value_or(1),
                                 given.has("--shared-gpus")};
}

Result<protocol::NewCluster> cluster_from(const Given& given) {
  return protocol::NewCluster{given.text("NAME"),
                              {TRY(pool_from(given, TRY(given.get("--pool")).value_or("main")))},
                              TRY(given.get<Version>("--kubernetes")),
                              TRY(given.get("--range")),
                              TRY(given.get("--project")),
                              TRY(given.get("--region"))};
}

Result<> save_kubeconfig(Api& api, const Given& given) {
  const auto made = api.send<protocol::Kubeconfig>(
      "POST", cluster_path(given, "/kubeconfig"),
      protocol::KubeconfigRequest{TRY(given.get<Duration>("--valid-for"))});
  if (!given.has("--output"))
    return show(given, made,
                [](const protocol::Kubeconfig& each) { fmt::print("{}", each.kubeconfig); });
  const host::Path file = std::filesystem::absolute(given.text("--output"));
  if (host::exists(file) && !given.has("--force"))
    return invalid("{} exists; add --force to replace all that is in it", file.native());
  TRY(host::write_file(file, TRY(made).kubeconfig));
  tell(fmt::format("Until {} UTC, use it with: export KUBECONFIG={}", clock_time(made->expires_at),
                   file.native()));
  return {};
}

Result<> delete_cluster(Role side, Api& api, const Given& given) {
  const Cluster going = TRY(api.remove<Cluster>(cluster_path(given, "", side)));
  const auto left = TRY(await_change(
      given, path_to(v1(side, "/clusters"), going.id.text()), going,
      [](const Cluster&) { return false; }, side));
  return show(given, Result<Cluster>(going), [&](const Cluster&) {
    print_line(going.name +
               (left ? " is being deleted, and its bill has stopped." : " is deleted."));
  });
}

// `body` makes what is posted to the cluster's `action`.
template <class Body>
Command cluster_action(std::string name, std::string summary, std::vector<Option> options,
                       const std::string& action, Result<Body> (*body)(const Given&)) {
  options.insert(options.begin(), argument("NAME", "The cluster's name or id"));
  options.insert(options.end(), {no_wait_flag(), json_flag()});
  return {std::move(name), std::move(summary), std::move(options),
          as(Role::tenant, [=](Api& api, const Given& given) -> Result<> {
            return await_cluster(
                given, api.send<Cluster>("POST", cluster_path(given, action), TRY(body(given))));
          })};
}

std::vector<Option> with_pool_options(std::vector<Option> options) {
  constexpr Option::Kind kRequired = Option::Kind::required;
  options.insert(options.end(),
                 {{"--offer", "OFFER", "Of VMs or of whole servers", kRequired},
                  {"--image", "IMAGE", "A worker's image, from `sublet images ls`", kRequired},
                  {"--gpus", "N", "Of each worker", kRequired},
                  {"--workers", "N", "(1)"},
                  flag("--shared-gpus", "Offer its GPUs to pods in eighths")});
  return options;
}

std::vector<Command> cluster_changes() {
  const Option name = argument("NAME", "The cluster's name or id"),
               pool = argument("POOL", "The pool's name");
  return {cluster_action<protocol::PoolSize>(
              "scale", "Set a pool's size; workers are drained before they go",
              {pool, argument("SIZE", "Its number of workers")}, "/scale",
              [](const Given& given) -> Result<protocol::PoolSize> {
                return protocol::PoolSize{given.text("POOL"), *TRY(given.get<int>("SIZE"))};
              }),
          cluster_action<protocol::WorkerDrop>(
              "drop", "Drain a worker, and terminate it",
              {argument("WORKER", "Its node's name"),
               flag("--replace", "Order another, and do not shrink its pool")},
              "/drop",
              [](const Given& given) -> Result<protocol::WorkerDrop> {
                return protocol::WorkerDrop{given.text("WORKER"), given.has("--replace")};
              }),
          cluster_action<protocol::NewWorkerPool>(
              "add-pool", "Add a pool of workers", with_pool_options({pool}), "/pools",
              [](const Given& given) { return pool_from(given, given.text("POOL")); }),
          {"rm-pool",
           "Drain a pool, and remove it",
           {name, pool, no_wait_flag(), json_flag()},
           as(Role::tenant,
              [](Api& api, const Given& given) {
                return await_cluster(
                    given, api.remove<Cluster>(cluster_path(
                               given, "/pools?pool=" + net::percent_encode(given.text("POOL")))));
              })},
          cluster_action<protocol::ClusterVersion>(
              "upgrade", "Go up one minor version, a worker at a time",
              {argument("VERSION", "Such as 1.34")}, "/upgrade",
              [](const Given& given) -> Result<protocol::ClusterVersion> {
                return protocol::ClusterVersion{*TRY(given.get<Version>("VERSION"))};
              }),
          cluster_action<protocol::Nothing>(
              "backup", "Back the control plane up now", {}, "/backups",
              [](const Given&) -> Result<protocol::Nothing> { return {}; }),
          cluster_action<protocol::ClusterRestore>(
              "restore", "Put the control plane back to a backup; later changes are lost",
              {{"--backup", "ID", "From `sublet clusters show` (the newest)"}}, "/restore",
              [](const Given& given) -> Result<protocol::ClusterRestore> {
                return protocol::ClusterRestore{TRY(given.get<CopyId>("--backup"))};
              })};
}

}  // namespace

Command clusters_command(Role side) {
  const Option name =
      argument("NAME", side == Role::tenant ? "The cluster's name or id" : "The cluster's id");
  std::vector<Command> commands{
      list_command(side, "/clusters", "clusters", kClusterHeading, &cluster_row),
      {"show",
       "Show a cluster's pools, workers and backups",
       {name, json_flag()},
       as(side,
          [side](Api& api, const Given& given) {
            return show(given, api.get<Cluster>(cluster_path(given, "", side)), &print_cluster);
          })},
      {"versions",
       "List the versions of Kubernetes that are offered",
       {json_flag()},
       as(side,
          [side](Api& api, const Given& given) {
            return show_list(
                given,
                api.get<protocol::Page<protocol::ClusterVersion>>(v1(side, "/cluster-versions")),
                {"VERSION"}, "This cloud does not sell clusters.",
                [](const protocol::ClusterVersion& each) { return Row{each.version.text()}; });
          })},
      {"rm",
       "Delete a cluster, with its workers and its backups",
       {name, no_wait_flag(), json_flag()},
       as(side, std::bind_front(&delete_cluster, side))}};
  if (side == Role::operator_)
    return group("clusters", "See customers' Kubernetes clusters", commands);
  commands.insert(
      commands.begin() + 1,
      {{"create", "Order a cluster, with its first pool",
        with_pool_options({argument("NAME", "Up to 20 small letters, digits and hyphens"),
                           {"--kubernetes", "VERSION", "Such as 1.34 (the newest)"},
                           {"--pool", "NAME", "Of the first pool (main)"},
                           {"--range", "CIDR", "Of its private network, a /24 (10.250.0.0/24)"},
                           project_option(),
                           region_option(),
                           no_wait_flag(),
                           json_flag()}),
        as(side,
           [](Api& api, const Given& given) -> Result<> {
             return await_cluster(
                 given, api.send<Cluster>("POST", "/v1/clusters", TRY(cluster_from(given))));
           })},
       {"kubeconfig",
        "Make a kubeconfig with every right in the cluster",
        {name,
         {"-o,--output", "FILE", "Write it there, and not to standard output"},
         flag("--force", "Replace that file"),
         {"--valid-for", "SPAN", "It cannot be revoked before then (30d)"},
         json_flag()},
        as(side, &save_kubeconfig)}});
  std::ranges::move(cluster_changes(), std::back_inserter(commands));
  return group("clusters", "Rent Kubernetes clusters", commands);
}

}  // namespace sublet::cli
