// The GPUs that VMs have. The host's driver no longer shows those, and numbers the others afresh.
// Safe from any thread, and kept over a restart of the agent but not over a reboot.
#pragma once

#include "agent/vms/passthrough.hpp"
#include "base/ids.hpp"

namespace sublet::agent {

class Loans {
 public:
  explicit Loans(host::Path folder) : folder_(std::move(folder)) {}

  Result<> lend(const LeaseId& lease, const Survey& before, const Passthrough& passthrough) const;
  Result<> end(const LeaseId& lease) const { return host::remove_tree(folder_ / lease.text()); }

  // The survey as it would be with the cards that are lent, so long as those are on the bus. With
  // every card lent, the driver need not answer.
  Result<Survey> complete(Result<Survey> found) const;

 private:
  host::Path folder_;
};

}  // namespace sublet::agent
