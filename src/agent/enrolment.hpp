// The node's identity: getting it with a join token, and using it to reach the server.
#pragma once

#include "agent/settings.hpp"
#include "protocol/api_client.hpp"
#include "protocol/node_link.hpp"

namespace sublet::agent {

struct Identity {
  NodeId node;
  std::string name;
  Endpoint server;
  std::string authority;
  net::Credential credential;
  std::string token_digest;
};
SUBLET_RECORD(Identity, node, name, server, authority, credential, token_digest)

Result<std::optional<Identity>> saved_identity(const Settings& settings);
// The private key never leaves the node. Safe to repeat with the same token.
Result<Identity> join(const Settings& settings, const protocol::Invitation& invitation);

protocol::ApiClient connect(const Settings& settings, const Identity& identity, Duration timeout);

std::string hostname();

}  // namespace sublet::agent
