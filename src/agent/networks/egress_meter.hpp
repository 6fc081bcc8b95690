// Counts what each pod sends beyond its node, after the firewall has let it through.
//
// The counters are the kernel's, in a table that is never replaced, so they outlive the agent and
// each change of rules. One goes only when the server has its last value. All calls are made in the
// node's network namespace, one at a time.
#pragma once

#include "protocol/link_orders.hpp"

namespace sublet::agent {

class EgressMeter {
 public:
  explicit EgressMeter(const std::string& agent) : table_(agent + "-egress") {}

  // Takes the link of each pod that there is now.
  Result<> count(std::map<LeaseId, std::string> links);
  // Puts back any counter that something has removed.
  Result<std::vector<protocol::EgressReading>> read();
  Result<> acknowledge(std::span<const protocol::EgressReading> sent);
  Result<> remove() const;

 private:
  Result<std::vector<protocol::EgressReading>> counters() const;
  Result<> apply();

  const std::string table_;
  std::optional<std::map<LeaseId, std::string>> links_;
  bool may_have_counters_ = true;
};

}  // namespace sublet::agent
