// Asks agents to connect to the server for a tunnel to a pod. Safe from any thread.
#pragma once

#include <mutex>

#include "control/leases/lease.hpp"
#include "protocol/node_link.hpp"

namespace sublet::api {

// Dials are kept in memory, since one is of no use once its client's connection has gone. Every
// server hears of each, because a node may be waiting at any.
class Dialler {
 public:
  explicit Dialler(const ServerId& server = {}) : prefix_(server.text() + ".") {}

  // Returns the tunnel's id. With no port, it leads to a terminal.
  Result<std::string> dial(Tx& tx, const control::leases::Lease& lease, std::optional<int> port);
  // A dial that leads nowhere, to learn whether the node answers. `answered` is called if it does.
  void knock(Tx& tx, const NodeId& node, std::function<void()> answered);
  // If the topic is a dial, returns the node that is to be woken.
  std::optional<NodeId> hear(std::string_view topic, Time now);

  // Without the desired state.
  protocol::News waiting(const NodeId& node, int64_t after, Time now);
  // The id of the server that has the tunnel's client, unless that is this one.
  std::optional<std::string> home_of(std::string_view tunnel) const;
  // Each dial can be answered once, by its own node. Returns false if it was only a knock.
  Result<bool> answer(const NodeId& node, std::string_view tunnel);

 private:
  struct Waiting {
    int64_t number;
    Time at;
    protocol::Dial dial;
    std::function<void()> answered;  // Set for a knock.
  };

  // These need the lock.
  std::vector<Waiting>& queue_of(const NodeId& node, Time now);
  void enqueue(const NodeId& node, protocol::Dial dial, Time now,
               std::function<void()> answered = {});
  std::string announce(Tx& tx, const NodeId& node, protocol::Dial dial,
                       std::function<void()> answered = {});

  const std::string prefix_;
  std::mutex mutex_;
  std::map<NodeId, std::vector<Waiting>> queues_;
  int64_t last_ = 0;
};

}  // namespace sublet::api
