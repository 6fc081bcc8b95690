// Prometheus metrics: request counts kept in memory, with the gauges.
#pragma once

#include <array>
#include <map>
#include <mutex>
#include <string>

#include "base/exposition.hpp"
#include "control/policy/policy.hpp"
#include "store/tx.hpp"

namespace sublet::api {

class Metrics {
 public:
  // The labels must come from the program, never from a request.
  void count_request(std::string_view listener, std::string_view route, int status);
  void time_handler(std::string_view listener, double seconds);
  Result<std::string> render(Tx& tx, const control::Policy& policy);

  std::function<std::string()> of_process;  // Set it before other threads start.

 private:
  static constexpr std::array kBounds{0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10.0};
  struct Histogram {
    std::array<int64_t, kBounds.size()> within{};
    int64_t count = 0;
    double sum = 0;
  };

  void add_requests(Exposition& all);

  std::mutex mutex_;
  std::map<std::tuple<std::string, std::string, int>, int64_t> requests_;
  std::map<std::string, Histogram> handler_times_;
};

}  // namespace sublet::api
