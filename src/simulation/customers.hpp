// Simulated customers. They do all that they do through the tenant API.
#pragma once

#include "protocol/leases.hpp"
#include "simulation/node.hpp"

namespace sublet::simulation {

constexpr std::string_view kOffer = "simulated-h100";

class Customers {
 public:
  explicit Customers(World& world) : world_(world), dice_(world.dice.roll(INT64_MAX)) {}

  // Makes the offers and the accounts, and begins to order.
  Result<> open();
  void terminate_all();

 private:
  struct Customer {
    OrgId org;
    Server::Client client;
  };

  Result<> open_offers();
  Result<> open_account(const std::string& name);
  Duration mean_life() const;
  Duration mean_gap() const;
  protocol::LeaseOrder choose_order();
  protocol::LeaseOrder shop_around(protocol::LeaseOrder order);
  void arrive();
  void order(const Customer& customer);
  void live(const Customer& customer, const LeaseId& lease, Duration life);
  void meddle(const Customer& customer, const LeaseId& lease);
  void pry(const Customer& customer, const LeaseId& lease);
  void seek_support();
  void dispute_an_invoice();

  World& world_;
  Dice dice_;  // Its own, so that other settings meet the same orders.
  std::vector<Customer> customers_;
};

}  // namespace sublet::simulation
