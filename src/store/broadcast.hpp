// Carries topics between the servers that share a PostgreSQL.
#pragma once

#include <mutex>
#include <set>
#include <thread>

#include "base/result.hpp"
#include "store/database.hpp"

namespace sublet::store {

// Topics go after their commit and in batches, because NOTIFY inside a transaction makes all
// commits take turns. So one can be lost, and whatever waits for a topic must also poll.
class Broadcast {
 public:
  // `hear` is given the other servers' topics, on a thread of this object's.
  Broadcast(std::string url, Database::Listener hear);
  Broadcast(const Broadcast&) = delete;
  Broadcast& operator=(const Broadcast&) = delete;
  ~Broadcast();

  // Safe from any thread. A topic is one line.
  void send(const std::string& topic);

 private:
  Result<> converse(const std::stop_token& stop);
  std::vector<std::string> take_messages();

  const std::string url_;
  const Database::Listener hear_;
  const int bell_;
  std::mutex mutex_;
  std::set<std::string> unsent_;
  std::jthread thread_;
};

}  // namespace sublet::store
