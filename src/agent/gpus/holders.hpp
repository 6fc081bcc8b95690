// Which pods have each GPU. The server already sees to this, unless it was restored from a backup.
#pragma once

#include <map>
#include <mutex>

#include "agent/gpus/activity.hpp"
#include "protocol/shares.hpp"

namespace sublet::agent {

struct Holder {
  bool has(std::string_view gpu) const;
  bool owns(const GpuProcess& process) const;

  LeaseId lease;
  int64_t run = 0;
  std::optional<OrgId> org;
  std::vector<std::string> gpus;
  std::optional<protocol::Share> share;
  std::string cgroup;  // Empty until its container runs.
};

class GpuHolders {
 public:
  // All of its GPUs or none.
  bool take(const Holder& holder);
  void set_cgroup(const LeaseId& lease, std::string cgroup);
  void give_up(const LeaseId& lease);
  std::vector<Holder> all() const;

 private:
  mutable std::mutex mutex_;
  std::map<LeaseId, Holder> holders_;
};

}  // namespace sublet::agent
