// Asks agents to connect to the server for a tunnel to a pod. Safe from any thread.
#pragma once

#include <mutex>
#include "control/leases/lease.hpp"
#include "net/http.hpp"

namespace sublet::api {

// Dials are kept in memory: one is of use only to the process that holds the client's connection.
class Dialler {
 public:
  static std::string topic_of(const NodeId& node) { return "dials " + node.text(); }

  // Returns the tunnel's id. With no port, it leads to a terminal.
  Result<std::string> dial(Tx& tx, const control::leases::Lease& lease, std::optional<int> port);
  protocol::Dials waiting(const NodeId& node, int64_t after, Time now);
  // Each dial can be answered once, by its own node. Returns false if it was only a knock.
  Result<bool> answer(const NodeId& node, std::string_view tunnel);
  // A dial that leads nowhere, to learn whether the node answers. `answered` is called if it does.
  void knock(Tx& tx, const NodeId& node, std::function<void()> answered);

 private:
  struct Waiting {
    int64_t number;
    Time at;
    protocol::Dial dial;
    std::function<void()> answered;  // Set for a knock.
  };

  std::vector<Waiting>& queue_of(const NodeId& node, Time now);

  std::mutex mutex_;
  std::map<NodeId, std::vector<Waiting>> queues_;
  int64_t last_ = 0;
};

}  // namespace sublet::api
