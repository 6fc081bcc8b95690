// Keeps looking at whether the node can deliver what it sells. Safe from any thread.
#pragma once

#include <memory>
#include <mutex>

#include "agent/gpus/cdi.hpp"
#include "agent/gpus/driver_gate.hpp"
#include "agent/gpus/host_shares.hpp"
#include "agent/gpus/occupancy.hpp"
#include "agent/health/bests.hpp"
#include "agent/health/fault_log.hpp"
#include "agent/health/machine.hpp"
#include "agent/networks/pod_network.hpp"
#include "agent/shares/classes.hpp"
#include "agent/vms/hypervisor.hpp"
#include "agent/vms/loans.hpp"

namespace sublet::agent {

struct Condition {
  // Why a pod with these GPUs is not getting what was sold, if it is not.
  std::optional<protocol::Failure> fault_for(std::span<const std::string> gpus) const;
  // Those of the GPUs that were not seen to be empty, apart from the shares that belong on them.
  std::vector<std::string> in_use(std::span<const std::string> gpus) const;

  Duration at{};  // On the monotonic clock, when the checks began.
  Duration took{};
  Survey survey;  // The last that succeeded.
  std::optional<std::string> driver_fault;
  std::optional<std::string> network_fault;
  std::vector<std::string> problems;  // All that keeps the node off sale, those two included.
  protocol::HostFacts host;
  bool numa_local = false;
  cdi::Spec devices;
  std::map<std::string, Occupancy> occupancy;
  // The GPUs that can take no new lease. A process caught on its way out of a shared one is let
  // pass.
  std::set<std::string> busy;
  std::map<std::string, std::string> slots;  // The card that was last seen at each PCI address.
};

class Watch {
 public:
  Watch(const Layout& layout, const Settings& settings, PodNetwork& network,
        const GpuHolders& holders, FaultLog& faults, DriverGate& gate);

  // Looks afresh, and rewrites the CDI document if the driver's files have changed.
  std::shared_ptr<const Condition> look();
  std::shared_ptr<const Condition> latest() const;
  const Machine& machine() const { return machine_; }
  const Result<Hypervisor>& hypervisor() const { return hypervisor_; }
  const Loans& loans() const { return loans_; }

 private:
  Result<> share_out(Survey& found) const;
  Result<> take_survey(Condition& condition, Survey found) const;
  void find_occupants(Condition& condition, std::vector<Holder> holders) const;
  Result<bool> can_split(const Survey& survey) const;
  void offer_vms(Condition& condition) const;
  void check_cuda(const Condition& condition);
  void examine_cards(Condition& condition);

  const Layout& layout_;
  const Settings& settings_;
  PodNetwork& network_;
  const GpuHolders& holders_;
  FaultLog& faults_;
  DriverGate& gate_;
  const Machine machine_;
  const Result<Hypervisor> hypervisor_;
  const Loans loans_;
  Bests links_;
  Classes classes_;
  Duration next_cuda_check_{};
  HostTopology topology_;
  std::mutex looking_;
  mutable std::mutex mutex_;
  std::shared_ptr<const Condition> latest_;
};

}  // namespace sublet::agent
