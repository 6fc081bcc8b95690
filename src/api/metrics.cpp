#include "api/metrics.hpp"

#include "api/gauges.hpp"
#include "base/version.hpp"

namespace sublet::api {

void Metrics::count_request(std::string_view listener, std::string_view route, int status) {
  const std::scoped_lock lock(mutex_);
  ++requests_[{std::string(listener), std::string(route), status}];
}

void Metrics::time_handler(std::string_view listener, double seconds) {
  const std::scoped_lock lock(mutex_);
  Histogram& histogram = handler_times_[std::string(listener)];
  for (size_t i = 0; i < kBounds.size(); ++i) histogram.within[i] += seconds <= kBounds[i] ? 1 : 0;
  ++histogram.count;
  histogram.sum += seconds;
}

void Metrics::add_requests(Exposition& all) {
  const std::scoped_lock lock(mutex_);
  auto& answered = all.family("counter", "sublet_http_requests_total", "Requests answered.");
  for (const auto& [kind, count] : requests_) {
    const auto& [listener, route, status] = kind;
    answered.add({{"listener", listener}, {"route", route}, {"status", std::to_string(status)}},
                 count);
  }
  auto& times = all.family("histogram", "sublet_http_handler_seconds",
                           "Time spent on a request, leaving out long-poll waits.");
  for (const auto& [listener, histogram] : handler_times_) {
    for (size_t i = 0; i < kBounds.size(); ++i)
      times.add({{"listener", listener}, {"le", fmt::format("{}", kBounds[i])}},
                histogram.within[i], "_bucket");
    times.add({{"listener", listener}, {"le", "+Inf"}}, histogram.count, "_bucket");
    times.add({{"listener", listener}}, histogram.sum, "_sum");
    times.add({{"listener", listener}}, histogram.count, "_count");
  }
}

Result<std::string> Metrics::render(Tx& tx, const control::Policy& policy) {
  Exposition all;
  all.gauge("sublet_build_info", "The running version.").add({{"version", version()}}, 1);
  add_requests(all);
  TRY(add_gauges(all, tx, policy));
  return all.text() + (of_process ? of_process() : "");
}

}  // namespace sublet::api
