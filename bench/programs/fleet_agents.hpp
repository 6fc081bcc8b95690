// Many simulated agents on one thread. Each has a certificate and a real TLS connection of its own,
// and keeps to it as a real agent does when reports are far apart: a report, and then a wait for
// news that ends as the next falls due. No pod runs: each is ready as soon as it is ordered.
#pragma once

#include <atomic>
#include <memory>
#include <stop_token>

#include "protocol/node_link.hpp"

namespace sublet {

struct AgentCounts {
  std::atomic<int64_t> reports = 0;    // That were accepted.
  std::atomic<int64_t> failures = 0;   // Of connections and requests.
  std::atomic<int64_t> back = 0;       // Agents with a report and their orders since `reconnect`.
  std::atomic<int64_t> latest_ms = 0;  // The longest that a report has come after it was due.
};

class FleetAgents {
 public:
  // All have the one key, to save making them.
  FleetAgents(const std::string& authority, const std::string& key,
              std::span<const protocol::JoinReply> nodes, Duration every);
  ~FleetAgents();

  void run(const std::stop_token& stop);
  // Every agent drops its connection, and comes back at once. Safe from any thread.
  void reconnect();

  AgentCounts counts;

 private:
  class Core;
  std::unique_ptr<Core> core_;
};

// Eight H100s, and a reading and evidence for each pod that has been ordered.
class SimulatedNode {
 public:
  explicit SimulatedNode(std::string name) : name_(std::move(name)) {}

  // Returns whether there is anything new to report.
  bool obey(const protocol::Desired& desired);
  protocol::Report report();
  void acknowledge(const protocol::Receipt& receipt);

 private:
  struct Pod {
    int64_t run = 0;
    std::vector<std::string> gpus;
    Duration since{};
  };

  std::string name_;
  std::map<LeaseId, Pod> pods_;
  int64_t sequence_ = 0;
  Duration sent_at_{};
};

}  // namespace sublet
