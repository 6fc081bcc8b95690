// Two nodes, a backup store, and short ways to ask for networks and storage.
#pragma once

#include "protocol/services.hpp"
#include "support/cloud.hpp"

namespace sublet {

class DepotTest : public CloudTest {
 public:
  using LeaseState = protocol::LeaseState;

  void SetUp() override {
    cloud.policy.storage.backups = {"https://s3.example.com/backups", "key", "secret"};
  }

  template <class T>
  static Result<T> call(const Party& party, const std::string& method, const std::string& path,
                        const std::string& body = "{}") {
    return json::parse<T>(TRY(party.fetch(method, path, method == "DELETE" ? "" : body)));
  }
  static std::string refused(const Party& party, const std::string& method, const std::string& path,
                             const std::string& body = "{}") {
    return refusal(call<RawJson>(party, method, path, body));
  }
  void set_price(protocol::ServiceKind service, std::string_view price,
                 const char* unit = "GiB-month") const {
    must(cloud.admin.send<protocol::ServicePrice>(
        "PUT", "/operator/v1/service-prices", protocol::ServicePrice{service, money(price), unit}));
  }
  void end(const Party& tenant, const LeaseId& lease) {
    must(cloud.ask(tenant, lease, "terminate"));
    cloud.settle();
  }
  // Of a new invoice: each line's amount by its description.
  std::map<std::string, std::string> invoiced(const Party& tenant) {
    std::map<std::string, std::string> lines;
    for (const protocol::InvoiceLine& line : must(cloud.invoice(tenant)).lines)
      lines[line.description] = line.amount.text();
    return lines;
  }
  FakeNode& node_of(const LeaseId& lease) {
    return cloud.lease(lease).node == node.id ? node : second;
  }
  FakeNode& other_than(const FakeNode& one) { return one.id == node.id ? second : node; }

  FakeNode& second = cloud.add_node("gpu-2");
};

}  // namespace sublet
