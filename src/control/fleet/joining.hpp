// How a machine becomes a node: a one-time token is exchanged for a client certificate.
#pragma once

#include "control/identity/keyring.hpp"
#include "protocol/node_link.hpp"
#include "store/tx.hpp"

namespace sublet::control::fleet {

// `server` is where agents reach the agent listener.
Result<protocol::JoinToken> create_join_token(Tx& tx, const identity::Keyring& keys,
                                              const Endpoint& server,
                                              const protocol::NewJoinToken& request);

// A token works for one key. That key may ask again, in case the first reply was lost.
Result<protocol::JoinReply> join(Tx& tx, const identity::Keyring& keys,
                                 const protocol::JoinRequest& request, std::string_view seen_from);

}  // namespace sublet::control::fleet
