// One pod, with a thread that keeps making it what its order says. Every step is safe to repeat.
#pragma once

#include <thread>

#include "agent/pods/output.hpp"
#include "agent/pods/record.hpp"
#include "agent/pods/workshop.hpp"
#include "agent/spool.hpp"
#include "base/wakeup.hpp"

namespace sublet::agent {

// Where a pod's news goes.
struct Outlets {
  Spool& spool;
  OutputSender& output;
  Wakeup& report;
};

class Pod {
 public:
  // `is_new` means that nothing of it can exist yet. Otherwise a running container is adopted.
  Pod(const Workshop& shop, Outlets outlets, PodRecord record, bool is_new);

  // Until it is first told, a pod is left exactly as it is. An empty order means that the server
  // does not know it: it is cut off from the network and reported, but never destroyed.
  void tell(std::optional<protocol::WorkloadOrder> order);
  // Adds to the evidence, if the pod has been handed over.
  void sample(const Condition& node);
  // The same, but only if it has a fault, so that a stale look can vouch for nothing.
  void mind_faults(const Condition& node);
  std::optional<protocol::Observed> observed() const;
  // That of its hand-over, until the server has it.
  std::optional<protocol::HandOver> receipt() const;
  void acknowledge(const protocol::HandOver& sent);
  int64_t first_uid() const { return first_uid_; }
  bool has_container() const;
  // A stream socket in the pod's network namespace. There is none unless it is in service.
  host::Descriptor socket_inside(int family) const;
  // Where the node reaches a VM that is in service.
  std::optional<IpRange> guest_address() const;

 private:
  void work(const std::stop_token& stop);
  bool is_ahead_of(const protocol::WorkloadOrder& order) const;
  Result<> converge(const protocol::WorkloadOrder& order, const std::stop_token& stop);
  Result<> begin_run(const protocol::WorkloadOrder& order, const std::stop_token& stop);
  Result<> start(const protocol::WorkloadOrder& order, const std::stop_token& stop);
  Result<> pause(const protocol::Failure& why, const std::stop_token& stop);
  Duration grace() const;
  void note_death();
  void announce_down();
  Result<> tend(const protocol::PodOrder& order);
  Result<> end_run(const protocol::WorkloadOrder& order, const std::stop_token& stop);
  Result<> tear_down(Duration grace, const std::stop_token& stop);
  Result<> disconnect();
  bool is_connected(const PodRecord& record) const;
  Result<> fence();
  std::optional<int> read_exit_status() const;
  void serve(host::Process init, Duration since);
  void announce(const protocol::Observed& seen);
  protocol::Observed in_phase(protocol::Phase phase) const;

  const Workshop& shop_;
  Outlets outlets_;
  const int64_t first_uid_;

  // Only the pod's own thread touches these.
  PodRecord record_;
  bool may_have_container_;
  int failures_ = 0;
  static constexpr Duration kLongAgo = -24h;
  Duration restart_at_ = kLongAgo;
  Duration restart_delay_{};

  mutable std::mutex mutex_;
  bool told_ = false;
  std::optional<protocol::WorkloadOrder> order_;
  std::optional<protocol::Observed> observed_;
  std::optional<protocol::HandOver> receipt_;
  // Set from hand-over to tear-down. Only the pod's own thread changes it.
  struct Service {
    host::Process init;
    PodRecord record;
    Duration since;
    std::optional<int> exit_status;
    bool fenced = false;
  };
  std::unique_ptr<Service> service_;

  Wakeup wakeup_;
  std::jthread thread_;
};

}  // namespace sublet::agent
