// What a pod needs in order to use a GPU, as a Container Device Interface document. It has only
// device files and read-only mounts: no hook runs as root against a tenant's image.
#pragma once

#include "agent/gpus/survey.hpp"
#include "host/process.hpp"

namespace sublet::agent::cdi {

struct DeviceNode {
  std::string path;
};
SUBLET_RECORD(DeviceNode, path)

struct Mount {
  std::string hostPath;
  std::string containerPath;
  std::vector<std::string> options;
};
SUBLET_RECORD(Mount, hostPath, containerPath, options)

struct Edits {
  std::vector<DeviceNode> deviceNodes;
  std::vector<Mount> mounts;
};
SUBLET_RECORD(Edits, deviceNodes, mounts)

struct Device {
  std::string name;
  Edits containerEdits;
};
SUBLET_RECORD(Device, name, containerEdits)

struct Spec {
  std::string cdiVersion = "0.3.0";  // The oldest that has all of this, so old Podmans read it.
  std::string kind;
  std::vector<Device> devices;
  Edits containerEdits;
};
SUBLET_RECORD(Spec, cdiVersion, kind, devices, containerEdits)

// `name` is relative to /dev.
void add_device(Edits& edits, const host::Path& root, const std::string& name);
// From the driver's files as they are now.
Spec describe(std::string kind, const host::Path& driver_root, const Survey& survey);
// Every name of the two libraries then leads to the shim, and only the shim knows the real files.
void insert_shim(Edits& edits, const host::Path& shims);

// Podman's flags for those GPUs: by name from the saved document, or spelled out for a Podman
// that cannot read one.
host::Arguments flags_by_name(const Spec& spec, std::span<const std::string> gpus);
host::Arguments flags_in_full(const Spec& spec, std::span<const std::string> gpus);

}  // namespace sublet::agent::cdi
