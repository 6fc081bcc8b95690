// Usage: bench-fleet fill WORK NODES
//        bench-fleet hold WORK SERVER_PID SECONDS
//
// The first gives the server on the default ports that many nodes, with four active leases on each.
// The second connects their agents, and prints what it measures as JSON.
#include <csignal>
#include <mutex>
#include <thread>

#include "base/text.hpp"
#include "fleet_agents.hpp"
#include "host/process.hpp"
#include "protocol/api_client.hpp"
#include "protocol/identity.hpp"
#include "protocol/leases.hpp"

namespace sublet {
namespace {

using protocol::ApiClient;

constexpr Duration kEvery = 30s;
constexpr int kLeasesOnANode = 4;

struct Customer {
  std::string key;
  LeaseId lease;
};
SUBLET_RECORD(Customer, key, lease)

struct Fleet {
  std::string key;
  std::vector<protocol::JoinReply> nodes;
  std::vector<Customer> customers;
};
SUBLET_RECORD(Fleet, key, nodes, customers)

struct Measured {
  int64_t nodes = 0, active_leases = 0, peak_mb = 0, cpu_us_per_node_second = 0;
  int64_t reports = 0, failures = 0, latest_report_ms = 0, reads = 0;
  std::map<std::string, int64_t> read_p99_us;
  int64_t reconnect_ms = 0, reconnect_failures = 0, active_after_reconnect = 0;
};
SUBLET_RECORD(Measured, nodes, active_leases, peak_mb, cpu_us_per_node_second, reports, failures,
              latest_report_ms, reads, read_p99_us, reconnect_ms, reconnect_failures,
              active_after_reconnect)

ApiClient as_staff(const host::Path& work) {
  return {{.base_url = "http://127.0.0.1:8471", .timeout = 5min},
          host::read_value(work / "data/operator.key")};
}

Result<> for_each_of(int64_t count, const std::function<Result<>(int64_t)>& work) {
  std::atomic<int64_t> next = 0;
  std::array<Result<>, 8> outcomes;
  std::vector<std::jthread> threads;
  threads.reserve(outcomes.size());
  for (Result<>& outcome : outcomes)
    threads.emplace_back([&] {
      for (int64_t number = 0; outcome && (number = next++) < count;) outcome = work(number);
    });
  threads.clear();
  for (const Result<>& outcome : outcomes) TRY(outcome);
  return {};
}

Result<int64_t> active_leases(const host::Path& work) {
  constexpr std::string_view kSeries = "\nsublet_leases{state=\"active\"} ";
  const std::string metrics = TRY(as_staff(work).fetch("GET", "/metrics"));
  return std::strtoll(&metrics.at(metrics.find(kSeries) + kSeries.size()), nullptr, 10);
}

Result<> await(std::string_view what, Duration most, Duration pause,
               const std::function<Result<bool>()>& holds) {
  for (const Duration deadline = monotonic_now() + most; !TRY(holds());
       std::this_thread::sleep_for(pause)) {
    if (monotonic_now() > deadline) return internal("never saw {}", what);
  }
  return {};
}

Result<> join_nodes(const host::Path& work, Fleet& fleet) {
  const std::string request = TRY(net::make_signing_request(fleet.key));
  return for_each_of(std::ssize(fleet.nodes), [&](int64_t number) -> Result<> {
    thread_local ApiClient staff = as_staff(work),
                           stranger({.base_url = "https://127.0.0.1:8472", .unverified = true}, "");
    const auto token = TRY(
        staff.send<protocol::JoinToken>("POST", "/operator/v1/join-tokens", protocol::Nothing()));
    fleet.nodes[number] = TRY(stranger.send<protocol::JoinReply>(
        "POST", "/agent/v1/join",
        protocol::JoinRequest{TRY(protocol::Invitation::from_token(token.token)).secret,
                              fmt::format("node-{}", number), request}));
    return {};
  });
}

Result<> add_customers(const host::Path& work, Fleet& fleet) {
  ApiClient staff = as_staff(work);
  TRY(staff.fetch("POST", "/operator/v1/offers",
                  R"({"id": "h100", "gpu_model": "H100", "price_per_gpu_hour": "2.40"})"));
  for (size_t number = 0; Customer& customer : fleet.customers) {
    const std::string name = fmt::format("customer-{}", number++),
                      path = "/operator/v1/organisations";
    TRY(staff.fetch(
        "POST", path,
        fmt::format(R"({{"name": "{}", "quota": {{"gpus": 100000, "leases": 100000}}}})", name)));
    TRY(staff.fetch("POST", fmt::format("{}/{}/credits", path, name), R"({"amount": "10000000"})"));
    customer.key =
        *TRY(json::parse<protocol::ApiKey>(TRY(staff.fetch(
                 "POST", fmt::format("{}/{}/api-keys", path, name), R"({"name": "bench"})"))))
             .secret;
  }
  return {};
}

// A tenth of the leases are the first customer's. They are of one GPU or two, and fill 94% of the
// fleet.
Result<> place_orders(Fleet& fleet) {
  std::mutex mutex;
  return for_each_of(kLeasesOnANode * std::ssize(fleet.nodes), [&](int64_t number) -> Result<> {
    thread_local net::HttpClient http({.base_url = "http://127.0.0.1:8470", .timeout = 5min});
    Customer& customer =
        fleet.customers[number % 10 == 0 ? 0 : (number - number / 10) % fleet.customers.size()];
    const protocol::LeaseOrder order{
        .offer = "h100",
        .gpus = Eighths::gpus(number % 8 == 1 ? 1 : 2),
        .image = "busybox",
        .ssh_public_key =
            "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIEdsvHHjDFMHqFRBK1pMKcRrDKHc3rFMlDpPOXWgN0Tp "
            "bench"};
    const net::Response reply =
        TRY(http.send({.method = "POST",
                       .target = "/v1/leases",
                       .headers = {{"authorization", "Bearer " + customer.key}},
                       .body = json::print(order)}));
    if (reply.status != 201) return internal("an order was refused: {}", reply.body);
    const std::scoped_lock lock(mutex);
    customer.lease = TRY(json::parse<protocol::Lease>(reply.body)).id;
    return {};
  });
}

Result<> fill(const host::Path& work, int64_t count) {
  Fleet fleet{TRY(net::make_key()), std::vector<protocol::JoinReply>(count),
              std::vector<Customer>(count * 2 / 25)};
  const Duration began = monotonic_now();
  const auto note = [&](std::string_view step) {
    fmt::print(stderr, "{} nodes: {} after {} s\n", count, step, (monotonic_now() - began) / 1s);
  };
  const auto with_agents = [&](const std::function<Result<bool>(FleetAgents&)>& is_done,
                               Duration pause) -> Result<> {
    FleetAgents agents(TRY(host::read_file(work / "data/authority.crt")), fleet.key, fleet.nodes,
                       kEvery);
    const std::jthread running([&](const std::stop_token& stop) { agents.run(stop); });
    return await("the fleet filled", 40min, pause, [&] { return is_done(agents); });
  };
  TRY(add_customers(work, fleet));
  TRY(join_nodes(work, fleet));
  TRY(with_agents([&](FleetAgents& agents) -> Result<bool> { return agents.counts.back == count; },
                  100ms));
  note("joined");
  TRY(place_orders(fleet));
  note("ordered");
  TRY(with_agents(
      [&](FleetAgents&) -> Result<bool> {
        return TRY(active_leases(work)) == kLeasesOnANode * count;
      },
      10s));
  note("active");
  return host::write_file(work / "fleet.json", json::print(fleet));
}

// Twenty a second, by customers and staff, each on a connection that is kept.
Result<> read_for(Duration span, const host::Path& work, const Fleet& fleet, Measured& measured) {
  net::HttpClient tenants({.base_url = "http://127.0.0.1:8470"}),
      staff({.base_url = "http://127.0.0.1:8471"});
  const std::string staff_key = host::read_value(work / "data/operator.key");
  SystemRandom random;
  std::map<std::string, std::vector<int64_t>> times;
  for (const Duration end = monotonic_now() + span; monotonic_now() < end;
       std::this_thread::sleep_for(50ms)) {
    const Customer& customer = fleet.customers[random.below(fleet.customers.size())];
    const std::array<std::pair<const char*, std::string>, 7> reads{
        {{"lease", "/v1/leases/" + customer.lease.text()},
         {"leases", "/v1/leases"},
         {"balance", "/v1/balance"},
         {"offers", "/v1/offers"},
         {"node", "/operator/v1/nodes/" + fleet.nodes[random.below(fleet.nodes.size())].name},
         {"nodes", "/operator/v1/nodes"},
         {"capacity", "/operator/v1/capacity"}}};
    const auto& [name, target] = reads[measured.reads++ % reads.size()];
    const bool is_staffs = target.starts_with("/operator");
    const auto began = std::chrono::steady_clock::now();
    const net::Response reply =
        TRY((is_staffs ? staff : tenants)
                .send({.method = "GET",
                       .target = target,
                       .headers = {{"authorization",
                                    "Bearer " + (is_staffs ? staff_key : customer.key)}}}));
    if (reply.status != 200) return internal("{} was refused: {}", target, reply.body);
    times["all"].push_back(
        times[name].emplace_back((std::chrono::steady_clock::now() - began) / 1us));
  }
  for (auto& [name, each] : times) {
    std::ranges::sort(each);
    measured.read_p99_us[name] = each[each.size() * 99 / 100];
  }
  return {};
}

Duration cpu_of(const host::Path& process) {
  const std::string stat = host::read_value(process / "stat");
  const auto fields = text::words(stat);
  return 1000ms * (*text::to_integer(fields.at(13)) + *text::to_integer(fields.at(14))) /
         sysconf(_SC_CLK_TCK);
}

Result<> hold(const host::Path& work, const host::Path& server, Duration span) {
  const auto fleet = TRY(host::read_json<Fleet>(work / "fleet.json"));
  Measured measured{std::ssize(fleet.nodes)};
  FleetAgents agents(TRY(host::read_file(work / "data/authority.crt")), fleet.key, fleet.nodes,
                     kEvery);
  const std::jthread running([&](const std::stop_token& stop) { agents.run(stop); });
  const auto await_all_back = [&] {
    return await("every agent back", 20min, 50ms,
                 [&]() -> Result<bool> { return agents.counts.back == measured.nodes; });
  };
  TRY(await_all_back());
  std::this_thread::sleep_for(kEvery);

  // With no reads, so that they are not counted as a cost of the nodes.
  fmt::print(stderr, "{} nodes: steady\n", measured.nodes);
  agents.counts.reports = agents.counts.failures = agents.counts.latest_ms = 0;
  const Duration cpu = cpu_of(server);
  std::this_thread::sleep_for(span);
  measured.cpu_us_per_node_second = (cpu_of(server) - cpu) / 1us / measured.nodes / (span / 1s);
  TRY(read_for(span, work, fleet, measured));
  measured.reports = agents.counts.reports;
  measured.failures = agents.counts.failures.exchange(0);
  measured.latest_report_ms = agents.counts.latest_ms;
  measured.active_leases = TRY(active_leases(work));

  fmt::print(stderr, "{} nodes: reconnecting\n", measured.nodes);
  const Duration dropped_at = monotonic_now();
  agents.reconnect();
  TRY(await_all_back());
  measured.reconnect_ms = (monotonic_now() - dropped_at).count();
  measured.reconnect_failures = agents.counts.failures;
  measured.active_after_reconnect = TRY(active_leases(work));
  const std::string status = host::read_value(server / "status");
  measured.peak_mb =
      std::strtoll(&status.at(status.find("VmHWM:") + 6), nullptr, 10) * 1024 / 1'000'000;
  fmt::print("{}\n", json::print(measured));
  return {};
}

}  // namespace
}  // namespace sublet

int main(int count, char** values) {
  using namespace sublet;
  host::allow_many_files();
  (void)std::signal(SIGPIPE, SIG_IGN);
  const std::vector<std::string> words(values + 1, values + count);
  const Result<> ran =
      words.size() == 3 && words[0] == "fill"
          ? fill(words[1], text::to_integer(words[2]).value_or(25))
      : words.size() == 4 && words[0] == "hold"
          ? hold(words[1], "/proc/" + words[2], 1s * text::to_integer(words[3]).value_or(60))
          : invalid("usage: bench-fleet fill WORK NODES, or hold WORK SERVER_PID SECONDS");
  if (!ran) fmt::print(stderr, "{}\n", ran.error().detail);
  return ran ? 0 : 1;
}
