// A simulated node's pods. Unlike the agent, it refuses no order that breaks a promise: it tells
// the witness, so that the server alone is on trial.
#pragma once

#include "agent/spool.hpp"
#include "simulation/hardware.hpp"
#include "simulation/witness.hpp"

namespace sublet::simulation {

class Pods {
 public:
  struct Host {
    Agenda& agenda;
    Dice& dice;
    Witness& witness;
    Hardware& hardware;
    agent::Spool& spool;
    agent::FaultLog& faults;
    std::function<Duration()> uptime;
    std::function<void(Time)> wake_at;
    std::function<void(const std::string& gpu)> on_wipe;  // Of a whole GPU.
  };

  explicit Pods(Host host) : host_(std::move(host)) {}

  // Both return whether there is anything new to report.
  bool converge(const std::vector<protocol::WorkloadOrder>& orders);
  bool sample();
  void lose_power(bool loses_evidence);
  void fill(protocol::Report& report) const;
  void acknowledge(const protocol::Report& report);
  // The first that runs on the GPU, or with no GPU on the node.
  std::optional<LeaseId> holder_of(const std::optional<std::string>& gpu) const;

 private:
  struct Pod {
    protocol::WorkloadOrder order;  // Of its current run.
    protocol::Observed seen;
    bool is_up = false;
    bool is_handed_over = false;
    bool has_disk = false;
    std::optional<Time> ready_at;
    std::optional<protocol::HandOver> receipt;
  };

  void take_down(Pod& pod);
  void end_run(Pod& pod, const protocol::WorkloadOrder& order);
  void run(Pod& pod, const protocol::WorkloadOrder& order);
  void start(Pod& pod);
  bool hand_over(Pod& pod);
  void check_neighbours(const protocol::WorkloadOrder& order);
  std::optional<protocol::Failure> fault_of(const Pod& pod) const;

  Host host_;
  std::map<LeaseId, Pod> pods_;
};

}  // namespace sublet::simulation
