#include "agent/pods/erasures.hpp"

#include "agent/pods/launch.hpp"

namespace sublet::agent {

using protocol::WipeResult;

Result<> erase_pod(const Workshop& shop, const PodRecord& record, const Result<>& torn_down,
                   std::vector<protocol::Erasure>& erasures) {
  Result<> outcome = torn_down;
  const auto note = [&](const char* thing, const char* method) {
    erasures.push_back({thing, method, outcome ? WipeResult::erased : WipeResult::failed});
  };
  note("Its processes, memory, secrets and connections",
       "The container was killed and removed, with its files in memory, its links and its place in "
       "any fabric partition.");
  if (outcome) outcome = disk_of(shop.layout, record).wipe();
  if (outcome) log_step(record.lease, "erased");
  note("Its scratch disk",
       "Its file was cut to nothing and deleted. The drive is not overwritten, and a later "
       "tenant's disk reads as zeros.");
  if (outcome) outcome = host::remove_tree(shop.layout.kept(record.lease));
  note("Its SSH host key, and its output on the node", "Their files were deleted.");
  return outcome;
}

protocol::Erasure gpu_erasure(const PodRecord& record, const std::string& gpu, bool is_empty) {
  if (record.vm && is_empty)
    return {"Its memory on " + gpu,
            "Any device that the VM had was reset over PCI, and the host's driver then showed the "
            "GPU empty."};
  return {"Its memory on " + gpu,
          is_empty ? "The driver showed none of its processes left. Clearing freed memory is left "
                     "to the driver."
                   : "The driver did not show the GPU empty, so it is off sale until it does.",
          is_empty ? WipeResult::erased : WipeResult::unconfirmed};
}

}  // namespace sublet::agent
