// sublet demo
#include <algorithm>
#include <future>
#include <list>

#include "agent/gpus/survey.hpp"
#include "cli/commands.hpp"
#include "cli/demo/demo_node.hpp"
#include "cli/demo/history.hpp"
#include "cli/demo/shop_window.hpp"
#include "cli/printing.hpp"
#include "host/supervisor.hpp"

namespace sublet::cli {
namespace {

using host::Path;

constexpr int kMostNodes = 16;
constexpr int kPortsPerNode = 200;
// Below the range from which the kernel picks ports for outgoing connections.
constexpr PortRange kPodPorts{21000, 31999};

struct Pids {
  int server = 0;
  std::vector<int> agents;
};
SUBLET_RECORD(Pids, server, agents)

struct DemoFile {
  std::string url;
  std::string operator_url;
  std::string operator_key;
  protocol::SignIn operator_login;
  std::string image{kDemoImage};
  std::vector<DemoTenant> tenants;
  Pids pids;
  std::optional<protocol::SignIn> simulated_customer;
};
SUBLET_RECORD(DemoFile, url, operator_url, operator_key, operator_login, image, tenants, pids,
              simulated_customer)

struct Options {
  Path folder;
  int port = 8470;
  int nodes = 1;
  std::string database;
  bool on_host_network = false;
  std::string more_settings;
  int64_t history_days = 0;
  std::string agent_settings;
};

Result<Options> options_from(const Given& given) {
  Options options{std::filesystem::absolute(given.text("--data")),
                  TRY(given.get<int>("--port")).value_or(8470),
                  TRY(given.get<int>("--nodes")).value_or(1),
                  TRY(given.get("--database")).value_or(""), given.has("--host-network")};
  if (given.has("--settings")) options.more_settings = TRY(read_input(given.text("--settings")));
  if (given.has("--agent-settings"))
    options.agent_settings = TRY(read_input(given.text("--agent-settings")));
  options.history_days = TRY(given.get<int64_t>("--history")).value_or(0);
  if (options.history_days < 0 || options.history_days > 366)
    return invalid("--history: use 0 to 366 days");
  if (options.port < 1 || options.port > 65533)
    return invalid("--port: use 1 to 65533; the next two are used too");
  if (options.nodes < 1 || options.nodes > kMostNodes)
    return invalid("--nodes: use 1 to {}", kMostNodes);
  return options;
}

class Demo {
 public:
  explicit Demo(Options options) : options_(std::move(options)) {}

  Result<> run() {
    TRY(prepare_nodes());
    auto checked = std::async(std::launch::async, [this] { check_shares(); });
    TRY(start_server());
    Api admin = TRY(connect(Login{file_.operator_url, file_.operator_key}, 3));
    Api storefront = TRY(connect(Login{file_.url}, 3));
    const DemoAccounts accounts =
        TRY(open_accounts(admin, storefront, options_.folder / "accounts.json"));
    file_.operator_login = accounts.operator_login;
    file_.tenants = accounts.tenants;
    file_.simulated_customer = accounts.simulated_customer;
    checked.get();
    TRY(start_agents(admin));
    TRY(publish());
    greet();
    return wait_until(Duration::max(), [&]() -> Result<bool> {
      TRY(publish());
      return false;
    });
  }

  Result<> clean_up() {
    TRY(host::remove_tree(options_.folder / "demo.json"));
    children_.stop_all();
    Result<> outcome;
    for (DemoNode& node : nodes_) {
      if (Result<> taken = node.take_down(); !taken) outcome = std::move(taken);
    }
    return outcome;
  }

 private:
  // Keeps the children running meanwhile.
  Result<> wait_until(Duration most, const std::function<Result<bool>()>& holds) {
    for (const Duration began = monotonic_now(); monotonic_now() - began < most;) {
      if (host::await_stop_signal(50ms))
        return fail(ErrorKind::conflict, "interrupted", "interrupted");
      TRY(children_.tend());
      if (TRY(holds())) return {};
    }
    return internal("the demo did not come up{}; its logs are in {}", waiting_for_,
                    options_.folder.native());
  }

  // The node's own from before, since its leases have ports there; or else a block that is free.
  Result<PortRange> ports_for(const Path& folder) {
    if (const auto kept = PortRange::parse(host::read_value(folder / "ports"))) return kept;
    constexpr int kBlocks = (kPodPorts.last + 1 - kPodPorts.first) / kPortsPerNode;
    for (int attempt = 0; attempt < 10 * kBlocks; ++attempt) {
      const int first =
          kPodPorts.first + kPortsPerNode * static_cast<int>(SystemRandom().below(kBlocks));
      const PortRange block{first, first + kPortsPerNode - 1};
      const bool taken =
          (options_.port + 2 >= block.first && options_.port <= block.last) ||
          std::ranges::any_of(nodes_, [&](auto& node) { return node.plan().ports.first == first; });
      if (taken || !net::Relay::listen("127.0.0.1", block)) continue;
      TRY(host::make_folder(folder));
      TRY(host::write_file(folder / "ports", block.text()));
      return block;
    }
    return internal("there are no {} free ports together in {}", kPortsPerNode, kPodPorts);
  }

  Result<> prepare_nodes() {
    const auto real = agent::survey("/", 30s);
    simulated_ = !real || real->cards.empty();
    if (!simulated_ && options_.nodes > 1)
      return invalid("--nodes: this machine has real GPUs, so it is one node");
    for (int number = 1; number <= options_.nodes; ++number) {
      const std::string name = fmt::format("demo-{}", number);
      const Path folder = options_.folder / name;
      nodes_.emplace_back(DemoNodePlan{name,
                                       number,
                                       folder,
                                       {"127.0.0.1", options_.port + 2},
                                       TRY(ports_for(folder)),
                                       simulated_,
                                       options_.on_host_network,
                                       options_.nodes > 1,
                                       options_.agent_settings});
      TRY(nodes_.back().set_up());
    }
    return {};
  }

  void check_shares() const {
    std::list<std::jthread> checks;
    for (const DemoNode& node : nodes_) {
      checks.emplace_back([&node] {
        if (const Result<> checked = node.check_shares(); !checked)
          tell(fmt::format("{} will sell no shares: {}", node.plan().name, checked.error().detail));
      });
    }
  }

  Result<> start_server() {
    const Path data = options_.folder / "server";
    std::string toml = fmt::format(R"(# Rewritten each time the demo starts.
data = {}
database = {}
public_host = "127.0.0.1"
listeners.tenant.address = "127.0.0.1:{}"
listeners.operator.address = "127.0.0.1:{}"
listeners.agent.address = "127.0.0.1:{}"
limits.requests_per_second = 2000
limits.changes_per_second = 2000
limits.connections_per_address = 16384
limits.anonymous_requests_per_second = 2000
billing.issuer = "Sublet demo"
leases.sample_every = "2s"
port_links.domain = "pods.localhost"
fleet = {{ sell_simulated = true, report_every = "1s", silent_after = "15s" }}
)",
                                   json::quote(data.native()), json::quote(options_.database),
                                   options_.port, options_.port + 1, options_.port + 2);
    for (const DemoNode& node : nodes_) {
      toml += fmt::format("nodes.{} = {{ ssh_address = \"127.0.0.1\", ports = \"{}\" }}\n",
                          node.plan().name, node.plan().ports);
    }
    if (!options_.more_settings.contains("repair"))
      toml += "repair = { grace = \"2m\", notice = \"2m\" }\n";
    toml += options_.more_settings;
    TRY(host::write_file(options_.folder / "server.toml", toml));
    if (options_.history_days > 0)
      TRY(write_demo_history(options_.folder / "server.toml", options_.history_days));
    TRY(children_.add({host::own_program(), "server", "--config", options_.folder / "server.toml"},
                      options_.folder / "server.log"));
    file_.url = fmt::format("http://127.0.0.1:{}", options_.port);
    file_.operator_url = fmt::format("http://127.0.0.1:{}", options_.port + 1);
    // With the key, so that some other server on the port is not taken for ours.
    return wait_until(1min, [&]() -> Result<bool> {
      file_.operator_key = host::read_value(data / "operator.key");
      return TRY(connect(Login{file_.operator_url, file_.operator_key}, 1))
          .fetch("GET", "/operator/v1/capacity")
          .has_value();
    });
  }

  Result<> start_agents(Api& admin) {
    const Time began = SystemClock().now();
    for (const DemoNode& node : nodes_) {
      const std::string& name = node.plan().name;
      host::Arguments arguments{"agent", "--config", node.settings_file()};
      if (!node.has_joined()) {
        // It may have been half joined when the demo last ended.
        (void)admin.fetch("DELETE", path_to("/operator/v1/nodes", name));
        const auto made = TRY(admin.send<protocol::JoinToken>("POST", "/operator/v1/join-tokens",
                                                              protocol::NewJoinToken{name}));
        arguments.push_back("--join=" + made.token);
      }
      arguments.insert(arguments.begin(), host::own_program());
      TRY(children_.add(arguments, options_.folder / (name + ".log")));
    }
    std::string gpu_model;
    TRY(wait_until(2min, [&]() -> Result<bool> {
      for (const DemoNode& node : nodes_) {
        const auto seen =
            admin.get<protocol::Node>(path_to("/operator/v1/nodes", node.plan().name));
        if (!seen || seen->last_seen_at < began || !seen->online || seen->gpus.empty())
          return false;
        if (!seen->on_sale && !seen->cordoned) {
          waiting_for_ = fmt::format(" ({}: {})", seen->name, seen->off_sale_reasons.front());
          return false;
        }
        gpu_model = seen->gpus.front().facts.model;
      }
      return true;
    }));
    TRY(locate_nodes(admin));
    return open_offers(admin, gpu_model);
  }

  // Two to a leaf switch, unless the operator has said otherwise.
  Result<> locate_nodes(Api& admin) const {
    for (const DemoNode& node : nodes_) {
      const std::string path = path_to("/operator/v1/nodes", node.plan().name);
      if (nodes_.size() == 1 ||
          TRY(admin.get<protocol::Node>(path)).location != protocol::Location())
        continue;
      TRY(admin.send<protocol::Node>(
          "PATCH", path,
          protocol::NodeChange{
              .block = "a",
              .switches = {{"spine-1", fmt::format("leaf-{}", (node.plan().number + 1) / 2)}}}));
    }
    return {};
  }

  Result<> publish() {
    const std::vector<int> pids = children_.pids();
    if (pids == published_) return {};
    published_ = pids;
    file_.pids = {pids.front(), {pids.begin() + 1, pids.end()}};
    return host::write_file(options_.folder / "demo.json", json::indent(json::print(file_)) + "\n");
  }

  void greet() const {
    fmt::print(
        R"(The demo is running, with {gpus}.

  Storefront and console  {url}  {email}  {password}
  Operator console        {operator_url}  {operator_email}  {operator_password}{history}

Mail, such as the link that verifies a sign-up, is in the operator console's outbox.
Or, in another terminal:

  export PATH="{bin}:$PATH"
  export SUBLET_URL={url} SUBLET_API_KEY={key}
  export SUBLET_OPERATOR_URL={operator_url} SUBLET_OPERATOR_KEY={operator_key}

  sublet launch --image {image} --gpus {first_gpus} --name first
  sublet ssh first nvidia-smi -L
  sublet launch --image {image} --gpus 1/8 --name small
  sublet ssh small gpu-load alloc 8000
  sleep 15
  sublet rm first
  sublet rm small
  sublet admin invoices issue first-tenant

A second tenant's key and the logs are in {folder}. Ctrl-C ends the demo.
)",
        fmt::arg("gpus", simulated_ ? "SIMULATED GPUs and real containers" : "this machine's GPUs"),
        fmt::arg("bin", host::own_program().parent_path().native()), fmt::arg("url", file_.url),
        fmt::arg("key", file_.tenants.front().key), fmt::arg("operator_url", file_.operator_url),
        fmt::arg("operator_key", file_.operator_key), fmt::arg("image", file_.image),
        fmt::arg("email", file_.tenants.front().login.email),
        fmt::arg("password", file_.tenants.front().login.password),
        fmt::arg("operator_email", file_.operator_login.email),
        fmt::arg("operator_password", file_.operator_login.password),
        fmt::arg("history", file_.simulated_customer
                                ? fmt::format("\n  With a simulated past   {}  {}  {}", file_.url,
                                              file_.simulated_customer->email,
                                              file_.simulated_customer->password)
                                : ""),
        fmt::arg("first_gpus", simulated_ ? 2 : 1), fmt::arg("folder", options_.folder.native()));
    std::fflush(stdout);
  }

  Options options_;
  bool simulated_ = true;
  std::list<DemoNode> nodes_;
  host::Supervisor children_;
  DemoFile file_;
  std::vector<int> published_;
  std::string waiting_for_;
};

Result<> run_demo(const Given& given) {
  Options options = TRY(options_from(given));
  if (geteuid() != 0) return internal("the demo runs real containers, so it needs root; try sudo");
  host::hold_stop_signals();
  host::allow_many_files();
  if (!host::exists(options.folder)) TRY(host::make_folder(options.folder));
  options.folder = host::resolve(options.folder);
  const host::Descriptor lock = TRY(host::lock_file(options.folder / "lock"));
  TRY(host::remove_tree(options.folder / "demo.json"));
  Demo demo(options);
  const Result<> ran = demo.run();
  const Result<> cleaned = demo.clean_up();
  return ran || ran.error().code == "interrupted" ? cleaned : ran;
}

}  // namespace

Command demo_command() {
  return {
      "demo",
      "Run a whole cloud on this machine, as root",
      {{"--data", "DIR", "Where it keeps everything; it is reused next time",
        Option::Kind::required},
       {"--port", "PORT", "For tenants (8470); the operator and the agents get the next two"},
       {"--nodes", "N", "How many nodes (1)"},
       {"--history", "DAYS",
        "Give a new demo that many days of simulated customers, faults and invoices"},
       {"--database", "URL", "A PostgreSQL database, in place of SQLite"},
       {"--settings", "FILE", "More of the server's configuration, such as keys for Stripe"},
       {"--agent-settings", "FILE", "More of each agent's configuration"},
       flag("--host-network",
            "Route pods through this machine's network, so that they reach the internet")},
      &run_demo,
      "With no NVIDIA driver, each node has eight simulated H100s. DIR/demo.json has the URLs and\n"
      "keys once a lease can be launched."};
}

}  // namespace sublet::cli
