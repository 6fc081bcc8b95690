// What the agent remembers of a pod across restarts and reboots. It holds no secrets, and is
// written before anything else is made, so that nothing can be orphaned.
#pragma once

#include "agent/gpus/holders.hpp"
#include "agent/networks/firewall.hpp"
#include "agent/pods/image.hpp"
#include "agent/vms/passthrough.hpp"

namespace sublet::agent {

struct VmRecord {
  int64_t reboots = 0;      // That have been done.
  Passthrough passthrough;  // What may be away from the host's drivers.
};
SUBLET_RECORD(VmRecord, reboots, passthrough)

struct PodRecord {
  Holder holder(std::string cgroup = {}) const {
    return {lease, run, org, gpus, share, std::move(cgroup)};
  }

  Attachment attachment(bool may_send_mail = false) const {
    return {*org, *address, may_send_mail, members, links.value_or(protocol::PodLinks())};
  }

  LeaseId lease;
  std::optional<OrgId> org;
  int64_t first_uid = 0;
  std::optional<Image> image;  // Fixed at the first start, since the disk lies over it.
  std::string host_key;
  bool ever_served = false;

  // Of the current run.
  int64_t run = 0;
  std::vector<std::string> gpus;
  std::optional<protocol::PodAddress> address;
  std::optional<protocol::Share> share;
  bool handed_over = false;
  std::optional<protocol::Failure> failure;  // Why it never got that far.
  std::vector<protocol::Peer> members;
  std::optional<std::string> member_public_key;
  std::optional<protocol::HandOver> receipt;
  std::optional<protocol::PodLinks> links;
  bool in_partition = false;   // The node may be in its tenant's partition of the fabric.
  std::optional<VmRecord> vm;  // Set once a VM has its disk.
};
SUBLET_RECORD(PodRecord, lease, org, first_uid, image, host_key, ever_served, run, gpus, address,
              share, handed_over, failure, members, member_public_key, receipt, links, in_partition,
              vm)

}  // namespace sublet::agent
