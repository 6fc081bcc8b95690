// What the actors of a simulation share.
#pragma once

#include <deque>

#include "planning/xid_table.hpp"
#include "simulation/hardware.hpp"
#include "simulation/server.hpp"

namespace sublet::simulation {

class Node;

struct World {
  const Scenario& scenario;
  Agenda& agenda;
  Dice& dice;
  Witness& witness;
  Server& server;
  planning::XidTable xids;
  Server::Client staff;
  std::deque<Node>& nodes;
  std::map<std::string, Node*> by_id;
  std::string signing_request;
  bool is_calm = false;  // Nothing new goes wrong, and nothing new is ordered.

  bool is_hostile() const { return scenario.mode == Mode::stress && !is_calm; }
  // Joins a node with a token, as its agent would.
  Result<NodeId> join(const std::string& token);
  void switch_on(const NodeId& id, const Card& card);
  // Makes an organisation, and a key for it.
  Result<std::pair<OrgId, Server::Client>> open_account(const std::string& name);
};

template <class Reply, class Body>
Result<Reply> post_as_staff(World& world, const std::string& path, const Body& body) {
  return json::parse<Reply>(
      TRY(world.server.call(world.staff, "POST", "/operator/v1" + path, json::print(body))));
}

}  // namespace sublet::simulation
