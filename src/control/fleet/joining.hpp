// How a machine becomes a node: a one-time token is exchanged for a client certificate.
#pragma once

#include "control/fleet/nodes.hpp"
#include "control/identity/keyring.hpp"
#include "protocol/node_link.hpp"
#include "store/tx.hpp"

namespace sublet::control::fleet {

// `server` is where agents reach the agent listener.
Result<protocol::JoinToken> create_join_token(Tx& tx, const identity::Keyring& keys,
                                              const Endpoint& server,
                                              const protocol::NewJoinToken& request);

// A token works for one key. That key may ask again, in case the first reply was lost.
Result<protocol::JoinReply> join(Tx& tx, const FleetPolicy& policy, const identity::Keyring& keys,
                                 const protocol::JoinRequest& request, std::string_view seen_from);

Result<protocol::JoinReply> renew(Tx& tx, const FleetPolicy& policy, const identity::Keyring& keys,
                                  const NodeId& id, const protocol::CertificateRequest& request);
// No certificate for its key is believed again. Needs the node's lock.
Result<> revoke(Tx& tx, const Node& node);
Result<Node> add_node(Tx& tx, const std::string& name, std::string key_digest,
                      std::string_view seen_from,
                      const std::optional<OrgId>& supplier = std::nullopt);
// For the agent that is to take over a node that has none.
Result<protocol::JoinToken> invite_back(Tx& tx, const identity::Keyring& keys,
                                        const Endpoint& server, const NodeId& node,
                                        Duration life = 30 * 24h);
Result<> withdraw_tokens(Tx& tx, const NodeId& node);

}  // namespace sublet::control::fleet
