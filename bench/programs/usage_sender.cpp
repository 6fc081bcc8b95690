// Sends last month's usage events to a server from 16 clients, for ./dev bench metering. It prints
// how many were recorded, how many were repeats, and the seconds that it took.
#include <atomic>
#include <mutex>
#include <thread>

#include "base/json.hpp"
#include "base/text.hpp"
#include "net/http_client.hpp"
#include "protocol/billing.hpp"

namespace {

using namespace sublet;

constexpr int kClients = 16;

struct Load {
  std::string url;
  std::string key;
  std::string name;  // Loads with one name have the same events.
  int64_t events = 0;
  int64_t in_request = 1;
  int64_t customers = 1;
  int64_t in_a_row = 1;  // One customer's events, before the next customer's.
};
SUBLET_RECORD(Load, url, key, name, events, in_request, customers, in_a_row)

// A customer's events alternate between an hour's egress of 1 GB and an hour of one address.
protocol::Measurement event_of(const Load& load, Month month, int64_t number) {
  const int64_t turn = number / load.in_a_row;
  const int64_t own = (turn / load.customers * load.in_a_row) + (number % load.in_a_row);
  const Time from = month.begins() + 1h * (own / 2 % 672);
  const bool is_egress = own % 2 == 0;
  return {.id = fmt::format("{}-{}", load.name, number),
          .org = fmt::format("customer-{}", (turn % load.customers) + 1),
          .meter = is_egress ? protocol::Item::egress : protocol::Item::address,
          .quantity = is_egress ? 1'000'000'000 : 1,
          .from = from,
          .to = from + 1h,
          .offer = "metered"};
}

class Sender {
 public:
  explicit Sender(Load load) : load_(std::move(load)) {}

  Result<> run() {
    const auto began = std::chrono::steady_clock::now();
    std::vector<Result<>> outcomes(kClients);
    std::vector<std::jthread> clients;
    clients.reserve(kClients);
    for (Result<>& outcome : outcomes) clients.emplace_back([&] { outcome = send_all(); });
    for (std::jthread& client : clients) client.join();
    for (const Result<>& outcome : outcomes) TRY(outcome);
    fmt::print("{} {} {:.3f}\n", recorded_.load(), repeated_.load(),
               std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count());
    return {};
  }

 private:
  Result<> send_all() {
    net::HttpClient client({.base_url = load_.url, .timeout = 600s});
    for (int64_t first = 0; (first = next_.fetch_add(load_.in_request)) < load_.events;) {
      protocol::Measurements batch;
      for (int64_t number = first; number < std::min(first + load_.in_request, load_.events);
           ++number)
        batch.events.push_back(event_of(load_, month_, number));
      const net::Response response =
          TRY(client.send({.method = "POST",
                           .target = "/operator/v1/usage-events",
                           .headers = {{"authorization", "Bearer " + load_.key}},
                           .body = json::print(batch)}));
      if (response.status != 200) return internal("the server answered {}", response.body);
      const auto receipt = TRY(json::parse<protocol::MeasurementReceipt>(response.body));
      recorded_ += receipt.recorded;
      repeated_ += receipt.repeated;
    }
    return {};
  }

  Load load_;
  Month month_ = Month::of(SystemClock().now()).plus(-1);
  std::atomic<int64_t> next_ = 0, recorded_ = 0, repeated_ = 0;
};

}  // namespace

int main(int count, char** values) {
  const auto load = json::parse<Load>(count > 1 ? values[1] : "");
  const Result<> ran = load ? Sender(*load).run() : std::unexpected(load.error());
  if (!ran) fmt::print(stderr, "{}\n", ran.error().detail);
  return ran ? 0 : 1;
}
