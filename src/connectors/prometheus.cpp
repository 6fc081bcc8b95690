#include "connectors/prometheus.hpp"

#include <cmath>

#include "base/json.hpp"
#include "base/json_view.hpp"
#include "base/text.hpp"

namespace sublet::connectors {
namespace {

// [1767225600.5, "0.25"]
Result<std::pair<Time, double>> point_in(std::string_view pair) {
  std::array<double, 2> numbers{};
  json::Cursor cursor(pair);
  for (double& number : numbers) {
    const std::string digits =
        cursor.next() ? json::as_text(cursor.value).value_or(std::string(cursor.value)) : "";
    const std::optional<double> read = text::to_number(digits);
    if (!read || std::abs(*read) >= 1e15)
      return internal("Prometheus gave {} as a sample", text::printable(pair));
    number = *read;
  }
  return std::pair(Time(Duration(std::llround(numbers[0] * 1000))), numbers[1]);
}

Result<> check_answer(const net::Response& response) {
  if (response.status == 401 || response.status == 403)
    return fail(ErrorKind::unauthenticated, "prometheus_refused",
                "Prometheus answered {}; check --token-file, or --user and --password-file",
                response.status);
  if (const auto error = json::as_text(json::member_of(response.body, "error")))
    return internal("Prometheus refused a query: {}", text::printable(*error, 400));
  if (json::as_text(json::member_of(response.body, "status")) != "success")
    return internal("that is not Prometheus's query API, and it answered {}: {}", response.status,
                    text::printable(response.body, 100));
  for (json::Cursor warnings(json::member_of(response.body, "warnings")); warnings.next();) {
    // Thanos passes on remarks about a query's style among its warnings.
    if (!warnings.value.contains("PromQL info"))
      return internal("Prometheus's answer may be partial: {}",
                      text::printable(warnings.value, 400));
  }
  return {};
}

}  // namespace

Result<std::vector<Prometheus::Series>> Prometheus::ask(const std::string& path, net::Form form) {
  // For Thanos: raw samples, and from every store or none.
  form.insert({{"partial_response", "false"}, {"max_source_resolution", "0s"}});
  net::Request request{
      .method = "POST", .target = path, .headers = headers_, .body = net::encode(form)};
  request.headers["content-type"] = "application/x-www-form-urlencoded";
  const net::Response response = TRY(client_.send(request));
  TRY(check_answer(response));
  std::vector<Series> all;
  for (json::Cursor results(json::member_of(json::member_of(response.body, "data"), "result"));
       results.next();) {
    Series& series = all.emplace_back();
    series.labels =
        TRY(json::parse<decltype(series.labels)>(json::member_of(results.value, "metric")));
    if (const std::string_view one = json::member_of(results.value, "value"); !one.empty())
      series.points.push_back(TRY(point_in(one)));
    for (json::Cursor points(json::member_of(results.value, "values")); points.next();)
      series.points.push_back(TRY(point_in(points.value)));
    if (series.points.empty()) all.pop_back();
  }
  return all;
}

Result<std::vector<Prometheus::Series>> Prometheus::at(Time time, const std::string& query) {
  return ask("/api/v1/query", {{"query", query}, {"time", format_time(time)}});
}

Result<std::vector<Prometheus::Series>> Prometheus::over(Time first, Time last, Duration step,
                                                         const std::string& query) {
  return ask("/api/v1/query_range", {{"query", query},
                                     {"start", format_time(first)},
                                     {"end", format_time(last)},
                                     {"step", std::to_string(step / 1s)}});
}

}  // namespace sublet::connectors
