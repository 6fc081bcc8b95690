// A client of Prometheus's query API, which Thanos and Mimir also have.
#pragma once

#include "net/http_client.hpp"

namespace sublet::connectors {

class Prometheus {
 public:
  struct Series {
    std::string label(const std::string& name) const {
      return labels.contains(name) ? labels.at(name) : "";
    }

    std::map<std::string, std::string> labels;
    std::vector<std::pair<Time, double>> points;  // One, for an instant.
  };

  Prometheus(net::ClientSettings settings, net::Headers headers)
      : client_(std::move(settings)), headers_(std::move(headers)) {}

  // A partial answer is an error.
  Result<std::vector<Series>> at(Time time, const std::string& query);
  // Both ends are included.
  Result<std::vector<Series>> over(Time first, Time last, Duration step, const std::string& query);

 private:
  Result<std::vector<Series>> ask(const std::string& path, net::Form form);

  net::HttpClient client_;
  net::Headers headers_;
};

}  // namespace sublet::connectors
