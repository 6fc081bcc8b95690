#include "simulation/world.hpp"

#include "simulation/node.hpp"

namespace sublet::simulation {

Result<NodeId> World::join(const std::string& token) {
  const protocol::JoinRequest request{TRY(protocol::Invitation::from_token(token)).secret,
                                      "simulated", signing_request};
  return TRY(json::parse<protocol::JoinReply>(TRY(server.call(
                 {api::Listener::agent}, "POST", "/agent/v1/join", json::print(request)))))
      .node;
}

void World::switch_on(const NodeId& id, const Card& card) {
  by_id[id.text()] = &nodes.emplace_back(*this, id, card);
}

Result<std::pair<OrgId, Server::Client>> World::open_account(const std::string& name) {
  const OrgId org = TRY(post_as_staff<protocol::Organisation>(
                            *this, "/organisations",
                            protocol::NewOrganisation{name, protocol::Quota{100'000, 100'000}}))
                        .id;
  const auto key = TRY(post_as_staff<protocol::ApiKey>(
      *this, fmt::format("/organisations/{}/api-keys", org),
      protocol::NewApiKey{.name = "simulator", .expires_in = 24h * (scenario.days + 1)}));
  return std::pair{org, Server::Client{api::Listener::tenant, *key.secret}};
}

}  // namespace sublet::simulation
