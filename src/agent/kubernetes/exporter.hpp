// Samples a node's GPUs at a steady pace, and serves the latest tally to Prometheus.
#pragma once

#include <mutex>

#include "agent/kubernetes/audit.hpp"
#include "net/http_server.hpp"

namespace sublet::agent::kubernetes {

struct ExporterSettings {
  ClusterAccess cluster;
  host::Path driver_root = "/";
  Duration every = 10s;
  std::vector<std::string> system_namespaces;
};

class Exporter final : public net::Handler {
 public:
  explicit Exporter(ExporterSettings settings);

  void run(const std::stop_token& stop);
  net::Response handle(const net::Request& request) override;
  net::Response refuse(const net::Request& request, const net::Refusal& refusal) override;

 private:
  Result<NodeSample> read_driver();
  std::string take_sample();
  void note(const std::string& source, const std::optional<std::string>& trouble);

  const ExporterSettings settings_;
  Registrar registrar_;
  Tallier tallier_;
  Auditor auditor_;
  std::optional<Readings<NodeSample>> driver_;
  Duration read_at_{};
  std::map<std::string, std::optional<std::string>> troubles_;
  std::set<Trespass> trespasses_;

  std::mutex mutex_;
  std::string page_;
  Duration published_at_ = monotonic_now();
};

}  // namespace sublet::agent::kubernetes
