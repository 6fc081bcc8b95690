// Simulated suppliers, who come and go through the tenant API, and the staff who deal with them.
#pragma once

#include "protocol/suppliers.hpp"
#include "simulation/node.hpp"

namespace sublet::simulation {

class Suppliers {
 public:
  explicit Suppliers(World& world) : world_(world), dice_(~world.scenario.seed) {}

  Result<> open();

 private:
  struct Supplier {
    OrgId org;
    Server::Client client;
    std::string name;
    Card card;
    std::optional<NodeId> node;
  };

  Duration pace() const { return world_.scenario.mode == Mode::stress ? 1h : 24h; }
  void keep_tending(Supplier& supplier, Duration wait);
  // Takes the next step from whatever the server says, so that a step which was lost is taken
  // again. Returns whether its node is ready to sell.
  Result<bool> tend(Supplier& supplier);
  Result<> bring_a_node(Supplier& supplier, const Result<protocol::SuppliedNode>& known);
  Result<> trade(Supplier& supplier, const protocol::SuppliedNode& node);
  Result<> ask(const Supplier& supplier, const protocol::SuppliedNode& node);
  void keep_market();
  void keep_paying();

  World& world_;
  Dice dice_;
  std::vector<Supplier> suppliers_;
};

}  // namespace sublet::simulation
