// sublet admin nodes
#include <algorithm>

#include "base/text.hpp"
#include "cli/charts.hpp"
#include "cli/commands.hpp"
#include "cli/tables.hpp"
#include "cli/wishes.hpp"
#include "protocol/fleet.hpp"

namespace sublet::cli {
namespace {

using protocol::Node;
using protocol::Nothing;

std::string node_path(const Given& given, std::string_view more = {}) {
  return path_to("/operator/v1/nodes", given.text("NODE"), more);
}

std::string status_of(const Node& node) {
  std::string sale =
      node.on_sale ? "on sale" : "off sale: " + text::join(node.off_sale_reasons, "; ");
  if (node.on_sale && node.not_sold_whole) sale += ", but not whole: " + *node.not_sold_whole;
  if (node.unknown_workloads.empty()) return sale;
  return fmt::format("{}; {}", sale,
                     text::count_of(std::ssize(node.unknown_workloads), "unknown workload"));
}

Row node_row(const Node& node) {
  const auto free = std::ranges::count(node.gpus, protocol::GpuState::free, &protocol::Gpu::state);
  return {node.name,
          (node.gpus.empty() ? "none" : node.gpus.front().facts.model) +
              (node.host.simulated ? " (simulated)" : ""),
          fmt::format("{} of {}", free, node.gpus.size()),
          node.host.driver_version,
          node.ssh_address,
          status_of(node)};
}

void print_node(const Node& node) {
  const protocol::HostFacts& host = node.host;
  std::vector<Row> rows{
      {"Node", fmt::format("{} ({})", node.name, node.id)},
      {"Status", status_of(node)},
      {"Last report",
       fmt::format("{} UTC, from agent {}", clock_time(node.last_seen_at), host.agent_version)},
      {"VMs", host.vms.value_or("none")},
      {"Driver",
       fmt::format("{}, {} {}{}", host.driver_version, host.rocm_version ? "ROCm" : "CUDA",
                   host.rocm_version.value_or(host.cuda_version),
                   host.simulated ? " (simulated)" : "")},
      {"Host", fmt::format("{}, {} of RAM, {} of disk for pods", text::count_of(host.cpus, "CPU"),
                           describe_size(host.memory_bytes), describe_size(host.disk_bytes))},
      {"Where", describe(node.location)},
      {"Tenants use", fmt::format("{}, ports {}", node.ssh_address, node.ports)}};
  for (const protocol::ClassStatus& status : host.classes)
    rows.push_back({fmt::format("Class {}", name_of(status.isolation)),
                    fmt::format("{}: {}", name_of(status.state), status.detail)});
  for (const LeaseId& lease : node.unknown_workloads)
    rows.push_back({"Unknown workload", lease.text()});
  print_rows(rows);
  print_line("");
  rows = {{"GPU", "MODEL", "MEMORY", "NUMA", "UUID", "STATE"}};
  for (const auto& [facts, state, leases, eighths, isolation] : node.gpus) {
    const std::string holders =
        isolation > protocol::Isolation::dedicated
            ? fmt::format("{} of 8 eighths, {}, in {}", eighths, name_of(*isolation),
                          text::count_of(std::ssize(leases), "lease"))
        : leases.empty() ? ""
                         : leases.front().text();
    rows.push_back({std::to_string(facts.index), facts.model, describe_size(facts.memory_bytes),
                    std::to_string(facts.numa_node), facts.uuid,
                    fmt::format("{} {}", name_of(state), holders)});
  }
  print_rows(rows);
}

Result<> list_nodes(Api& api, const Given& given) {
  return show_list(given, api.list<Node>("/operator/v1/nodes"),
                   {"NODE", "GPU", "FREE", "DRIVER", "ADDRESS", "STATUS"},
                   "There are no nodes; `sublet admin nodes token` is the first step.", &node_row);
}

Result<> attribution(Api& api, const Given& given) {
  net::Form query = query_from(given, {"from", "to", "gpu"});
  if (given.has("--price")) query["price_per_gpu_hour"] = given.text("--price");
  return show(
      given, api.get<protocol::Attribution>(node_path(given, "/attribution?" + net::encode(query))),
      &print_attribution);
}

Result<> token(Api& api, const Given& given) {
  const protocol::NewJoinToken request{TRY(given.get("--name")),
                                       TRY(given.get<Duration>("--expires-in"))};
  return show(given, api.send<protocol::JoinToken>("POST", "/operator/v1/join-tokens", request),
              [](const protocol::JoinToken& made) {
                tell(fmt::format(
                    "It works once, until {} UTC. On the node, run `sublet agent --join TOKEN`.",
                    clock_time(made.expires_at)));
                print_line(made.token);
              });
}

Result<> revoke_certificate(Api& api, const Given& given) {
  return show(given, api.send<protocol::JoinToken>("POST", node_path(given, "/revoke"), Nothing()),
              [](const protocol::JoinToken& made) {
                tell(
                    fmt::format("Revoked. To bring it back with its leases, stop its agent and run "
                                "`sublet agent --join TOKEN` before {} UTC.",
                                clock_time(made.expires_at)));
                print_line(made.token);
              });
}

auto cordoning(bool cordoned) {
  return [cordoned](Api& api, const Given& given) {
    return show(
        given, api.send<Node>("PATCH", node_path(given), protocol::NodeChange{cordoned}),
        [](const Node& node) { print_line(fmt::format("{} is {}.", node.name, status_of(node))); });
  };
}

Result<> locate(Api& api, const Given& given) {
  protocol::NodeChange change{.region = TRY(given.get("--region")),
                              .block = TRY(given.get("--block")),
                              .nvlink_domain = TRY(given.get("--nvlink-domain"))};
  if (given.has("--switches")) {
    change.switches.emplace();
    for (const std::string_view name : text::split(given.text("--switches"), ',')) {
      if (!name.empty()) change.switches->emplace_back(name);
    }
  }
  return show(given, api.send<Node>("PATCH", node_path(given), change), [](const Node& node) {
    print_line(fmt::format("{} is in {}.", node.name, describe(node.location)));
  });
}

Result<> remove_node(Api& api, const Given& given) {
  return show(
      given, api.remove<Nothing>(node_path(given, given.has("--force") ? "?force=true" : "")),
      [](const Nothing&) {
        print_line("Removed. On the machine, stop the agent and run `sublet agent --take-down`.");
      });
}

Result<> wipe(Api& api, const Given& given) {
  return show(given,
              api.remove<Nothing>(path_to(node_path(given, "/workloads"), given.text("WORKLOAD"))),
              [](const Nothing&) { print_line("The node has been told to wipe it."); });
}

}  // namespace

Command admin_nodes_command() {
  const Option node = argument("NODE", "Its name or id");
  const auto admin = [](auto body) { return as(Role::operator_, body); };
  return group(
      "nodes", "Join, inspect and remove nodes",
      {{"ls", "List nodes", {json_flag()}, admin(&list_nodes)},
       {"show",
        "Show a node and its GPUs",
        {node, json_flag()},
        admin([](Api& api, const Given& given) {
          return show(given, api.get<Node>(node_path(given)), &print_node);
        })},
       {"attribution",
        "Divide each GPU's memory-time among those who used it",
        {node,
         {"--from", "TIME", "A date or a time (a day ago)"},
         {"--to", "TIME", "The same (now)"},
         {"--gpu", "GPU", "Only this one, by number or id"},
         {"--price", "AMOUNT", "Also divide this price for a GPU-hour"},
         json_flag()},
        admin(&attribution)},
       {"token",
        "Make a one-time token for a new node",
        {{"--name", "NAME", "The node's name (its host name)"},
         {"--expires-in", "SPAN", "Such as 1h (1d)"},
         json_flag()},
        admin(&token)},
       {"cordon",
        "Take a node off sale; its leases run on",
        {node, json_flag()},
        admin(cordoning(true))},
       drain_command(),
       {"uncordon",
        "Put a node back on sale, and end a drain",
        {node, json_flag()},
        admin(cordoning(false))},
       {"locate",
        "Say where a node is; empty text clears a part",
        {node,
         {"--region", "NAME", "Such as eu-north"},
         {"--block", "NAME", "Its fabric block"},
         {"--switches", "A,B", "From the top of the fabric down to its leaf switch"},
         {"--nvlink-domain", "NAME", "Shared by nodes that NVLink joins"},
         json_flag()},
        admin(&locate)},
       {"revoke",
        "Revoke a node's certificate, and print a token for its return",
        {node, json_flag()},
        admin(&revoke_certificate)},
       {"rm",
        "Remove a node; its certificate stops working",
        {node, flag("--force", "It is lost for good: end its leases with no confirmed wipe"),
         json_flag()},
        admin(&remove_node)},
       {"wipe",
        "Destroy a workload that no lease accounts for",
        {node, argument("WORKLOAD", "Its id, from `nodes show`"), json_flag()},
        admin(&wipe)}});
}

}  // namespace sublet::cli
