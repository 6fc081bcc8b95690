// The node's identity: getting it with a join token, and using it to reach the server.
#pragma once

#include <mutex>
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

  // All copies share it, so that clients which were made before a renewal go on with the new one.
  struct Renewed {
    std::mutex mutex;
    std::string certificate;
  };
  std::shared_ptr<Renewed> renewed = std::make_shared<Renewed>();
};
SUBLET_RECORD(Identity, node, name, server, authority, credential, token_digest)

Result<std::optional<Identity>> saved_identity(const Settings& settings);
// The private key never leaves the node. Safe to repeat with the same token.
Result<Identity> join(const Settings& settings, const protocol::Invitation& invitation);

// Gets a new certificate once a third of the old one's life has passed. Returns when to ask again.
Result<Duration> renew_if_due(const Settings& settings, const Identity& identity, Time now,
                              const std::stop_token& stop);

net::ClientSettings route_of(const Settings& settings, const Identity& identity, Duration timeout);
protocol::ApiClient connect(const Settings& settings, const Identity& identity, Duration timeout);

std::string hostname();

}  // namespace sublet::agent
