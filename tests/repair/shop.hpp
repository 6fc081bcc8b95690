// A cloud whose offer has a service level, and ways to look at its repairs.
#pragma once

#include "protocol/outages.hpp"
#include "protocol/repairs.hpp"
#include "support/cloud.hpp"

namespace sublet {

class Shop : public CloudTest {
 public:
  using Repair = protocol::Repair;

  std::vector<Repair> repairs(const std::string& query = "") {
    return cloud.admin.get<protocol::Page<Repair>>("/operator/v1/repairs?" + query).items;
  }
  Repair repair() {
    const auto all = repairs();
    EXPECT_THAT(all, SizeIs(1));
    return all.at(0);
  }
  Result<Repair> act(const Repair& on, protocol::RepairVerb verb) {
    auto done =
        cloud.admin.send<Repair>("POST", fmt::format("/operator/v1/repairs/{}/actions", on.id),
                                 protocol::RepairAction{verb});
    cloud.settle();
    return done;
  }
  std::vector<protocol::Outage> outages(const Party& tenant) {
    return tenant.get<protocol::Page<protocol::Outage>>("/v1/outages").items;
  }
  protocol::Node view(const FakeNode& of) {
    return cloud.admin.get<protocol::Node>("/operator/v1/nodes/" + of.id.text());
  }
  // The number on its node of the lease's first GPU.
  int gpu_of(const LeaseId& lease) { return cloud.lease(lease).gpus.at(0).uuid.back() - '0'; }
  int64_t count_done(protocol::TaskKind kind) { return std::ranges::count(node.tasks_done, kind); }

  LeaseId launch_replaceable(int gpus, int nodes = 1) {
    protocol::LeaseOrder order = Cloud::order(gpus);
    order.nodes = nodes;
    order.on_fault = protocol::OnFault::replace;
    return cloud.launch(alice, order);
  }
  void set_level(const std::string& objective, const std::string& credit, const std::string& cap) {
    must(cloud.admin.fetch(
        "PATCH", "/operator/v1/offers/h100",
        fmt::format(R"({{"service_level": {{"objective": "{}", "credit": "{}", "cap": "{}"}}}})",
                    objective, credit, cap)));
  }
  void set_halted(bool halted) {
    must(cloud.admin.send<protocol::Automation>("PUT", "/operator/v1/automation",
                                                protocol::AutomationChange{halted}));
    cloud.settle();
  }
  // With a report each minute.
  void pass(Duration span) { cloud.run_until(cloud.clock.now() + span, 1min); }
};

namespace protocol {
inline void PrintTo(RepairState state, std::ostream* out) { *out << name_of(state); }
inline void PrintTo(TaskKind kind, std::ostream* out) { *out << name_of(kind); }
inline void PrintTo(GpuState state, std::ostream* out) { *out << name_of(state); }
}  // namespace protocol

}  // namespace sublet
