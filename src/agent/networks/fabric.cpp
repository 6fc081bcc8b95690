#include "agent/networks/fabric.hpp"

#include "agent/gpus/cdi.hpp"

namespace sublet::agent {

Result<> change_partition(const RdmaSettings& settings, bool joins, const OrgId& org,
                          const LeaseId& lease) {
  host::Arguments arguments = settings.partition_command;
  if (arguments.empty())
    return internal(
        "the node is in a tenant's fabric partition, and rdma.partition_command is not set");
  arguments.insert(arguments.end(), {joins ? "join" : "leave", org.text(), lease.text()});
  arguments.insert(arguments.end(), settings.adapters.begin(), settings.adapters.end());
  TRY(host::run({.arguments = arguments, .timeout = 5min}));
  return {};
}

// The umad and issm devices are left out, since they speak to the subnet manager.
Result<host::Arguments> rdma_flags(const RdmaSettings& settings, const host::Path& root) {
  cdi::Spec spec;
  for (const std::string& adapter : settings.adapters) {
    const auto verbs =
        host::list_folder(root / "sys/class/infiniband" / adapter / "device/infiniband_verbs");
    if (verbs.empty() || !host::exists(root / "dev/infiniband" / verbs.front().filename()))
      return internal("the adapter {} has no device; is ib_uverbs loaded?", adapter);
    cdi::add_device(spec.containerEdits, root, "infiniband" / verbs.front().filename());
  }
  for (const char* name : {"infiniband/rdma_cm", "gdrdrv"})
    cdi::add_device(spec.containerEdits, root, name);
  return cdi::flags_in_full(spec, {});
}

}  // namespace sublet::agent
