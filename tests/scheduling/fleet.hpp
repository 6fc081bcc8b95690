// What the scheduling tests share: three nodes, an offer with every kind of price, and rich
// tenants.
#pragma once

#include "protocol/schedule.hpp"
#include "support/cloud.hpp"

namespace sublet {

class FleetTest : public CloudTest {
 public:
  void SetUp() override {
    set("PATCH", "offers/h100",
        R"({"early_end": "50", "terms": [{"term": "interruptible", "price_per_gpu_hour": "1"},
        {"term": "reserved", "price_per_gpu_hour": "2"}, {"term": "days_3", "price_per_gpu_hour": "2"}]})");
    for (const Party& tenant : {alice, bob}) cloud.add_credit(tenant, "99000");
    cloud.add_person(alice, "alice@example.com", {protocol::Role::owner});
    cloud.add_person(cloud.admin, "staff@example.com", {protocol::Role::support});
    cloud.clock.advance(std::chrono::ceil<std::chrono::minutes>(cloud.clock.now()) -
                        cloud.clock.now());
    began = cloud.clock.now();
    cloud.settle();
  }

  std::string set(const std::string& method, const std::string& path,
                  const std::string& body = "") {
    return must(cloud.admin.fetch(method, "/operator/v1/" + path, body));
  }

  static protocol::LeaseOrder order(int gpus, int nodes = 1) {
    protocol::LeaseOrder order = Cloud::order(gpus);
    order.nodes = nodes;
    return order;
  }
  static protocol::LeaseOrder on_term(protocol::Term term, protocol::LeaseOrder order) {
    order.term = term;
    return order;
  }
  static protocol::LeaseOrder spot(int gpus, int nodes = 1) {
    return on_term(protocol::Term::interruptible, order(gpus, nodes));
  }
  static protocol::LeaseOrder waiting(protocol::LeaseOrder order, Duration wait = 24h) {
    order.wait = wait;
    return order;
  }
  // Times count from the start of the test. With no `from`, it begins now.
  protocol::LeaseOrder during(std::optional<Duration> from, Duration to,
                              protocol::LeaseOrder order) const {
    if (from) order.starts_at = began + *from;
    order.ends_at = began + to;
    return order;
  }

  LeaseId placed(const Party& tenant, const protocol::LeaseOrder& order) {
    LeaseId id = must(cloud.place(tenant, order)).id;
    cloud.settle();
    return id;
  }
  void end(const Party& tenant, const LeaseId& lease) {
    must(tenant.fetch("DELETE", fmt::format("/v1/leases/{}?end_term=true", lease)));
    cloud.settle();
  }
  static protocol::Shortage shortage(const Party& tenant, const protocol::LeaseOrder& order) {
    return must(json::parse<protocol::Problem>(
                    tenant.raw("POST", "/v1/leases", json::print(order)).body))
        .shortage.value();
  }

  FakeNode& node_of(const std::optional<NodeId>& id) {
    return id == node.id ? node : id == second.id ? second : third;
  }
  // In long steps, and then in short ones over the last quarter of an hour.
  void run_to(Duration time) {
    cloud.run_until(began + time - 15min, 1h);
    cloud.run_until(began + time, 1min);
  }
  std::string mail(const std::string& to = "alice@example.com") {
    std::string subjects;
    for (const protocol::Mail& each :
         cloud.admin.get<protocol::Page<protocol::Mail>>("/operator/v1/mail?limit=1000").items)
      subjects += each.to == to ? each.subject + "\n" : "";
    return subjects;
  }

  FakeNode& second = cloud.add_node("gpu-2");
  FakeNode& third = cloud.add_node("gpu-3");
  Time began;
};

}  // namespace sublet
