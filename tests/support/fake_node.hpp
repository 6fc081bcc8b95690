// A simulated node: it speaks the agent's protocol, with the agent's own spool, and runs nothing.
#pragma once

#include <functional>
#include <set>

#include "agent/health/fault_log.hpp"
#include "agent/spool.hpp"
#include "net/http.hpp"
#include "support/fake_volumes.hpp"
#include "support/scratch.hpp"

namespace sublet {

class FakeNode {
 public:
  using Link =
      std::function<Result<std::string>(std::string method, std::string target, std::string body)>;

  FakeNode(NodeId id, const std::string& name, int gpus, Link link);

  // Fetches orders, moves each pod on one phase, and reports. Returns whether any pod moved.
  bool sync();
  protocol::Report next_report();
  void reboot();
  // As the agent takes it from the kernel's log, `ago` after it happened.
  void log_xid(int gpu, int xid, Duration ago = 0s);

  NodeId id;
  Link link;
  net::ClientIdentity certificate;
  protocol::HostFacts host;
  std::vector<protocol::GpuFacts> gpus;
  Duration uptime = 1000s;
  protocol::Desired desired;
  std::map<LeaseId, protocol::Observed> pods;

  FakeVolumes volumes;
  std::vector<protocol::EgressReading> egress;

  bool powered = true;
  bool reaches_server = true;
  std::optional<Duration> answers_probes_in = 20ms;
  bool network_up = true;
  std::set<std::string> busy_gpus;
  std::vector<protocol::CardReading> readings;
  std::vector<protocol::Incident> incidents;
  agent::FaultLog faults{{}, "boot-1"};
  std::set<std::string> failing_gpus;       // Under load.
  std::set<protocol::TaskKind> never_ends;  // Such tasks are left unanswered.
  std::vector<protocol::TaskKind> tasks_done;
  std::function<void(const protocol::Task&)> on_task;
  std::optional<protocol::Phase> stuck_at;
  std::optional<std::pair<protocol::Phase, protocol::Failure>> fails_at;

 private:
  void advance(const protocol::WorkloadOrder& order, protocol::Observed& pod);
  void sample();
  bool do_tasks();

  Scratch scratch_;
  std::map<std::string, protocol::TaskResult> results_;
  std::set<std::pair<LeaseId, int64_t>> receipts_;  // That the server has.
  int boots_ = 1;
  std::optional<agent::Spool> spool_;
};

}  // namespace sublet
