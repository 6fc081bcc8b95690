// What a lease has besides its GPUs and its disk: a private network, a public address and volumes.
#pragma once

#include "base/addresses.hpp"
#include "base/ids.hpp"
#include "base/shape.hpp"

namespace sublet::protocol {

// What a node must be able to do for them, or for a product. With `vms` alone, a VM has all of its
// GPUs. A `metal` node runs no pods.
SUBLET_ENUM(Feature, networks, public_addresses, volumes, shared_files, vms, split_vms, metal)
SUBLET_ENUM(VolumeClass, block, shared)

struct MountRequest {
  std::string volume;
  std::optional<std::string> path;
  bool read_only = false;

  static constexpr Note kNotes[] = {{"volume", "An id or a name, in the lease's project."},
                                    {"path", "Where the pod has it; `/workspace` unless given."}};
};
SUBLET_RECORD(MountRequest, volume, path, read_only)

struct Mount {
  bool operator==(const Mount&) const = default;

  VolumeId volume;
  std::string name;
  VolumeClass class_{};
  std::string path;
  bool read_only = false;
};
SUBLET_RECORD(Mount, volume, name, class_, path, read_only)

struct NetworkPort {
  NetworkId network;
  std::string name;
  IpRange address;

  static constexpr Note kNotes[] = {{"name", "The network's."},
                                    {"address", "It is the lease's until the lease ends."}};
};
SUBLET_RECORD(NetworkPort, network, name, address)

struct Fittings {
  std::optional<NetworkPort> port;
  std::vector<std::string> security_groups;
  std::optional<IpRange> public_address;
  std::vector<Mount> volumes;
};
SUBLET_RECORD(Fittings, port, security_groups, public_address, volumes)

struct Bandwidth {
  bool operator==(const Bandwidth&) const = default;

  std::optional<int64_t> internet_mbit;
  std::optional<int64_t> private_mbit;

  static constexpr Note kNotes[] = {
      {"internet_mbit", "Megabits a second each way. Null is no limit."},
      {"private_mbit", "Megabits a second that it may send on its private network."}};
};
SUBLET_RECORD(Bandwidth, internet_mbit, private_mbit)

// Lists what an organisation has. Staff see everybody's unless they name one.
struct OwnedQuery {
  std::optional<std::string> after;
  std::optional<int> limit;
  bool newest_first = false;
  std::optional<ProjectId> project;
  std::optional<std::string> org;

  static constexpr Note kNotes[] = {{"org", "For staff: an id or a name."}};
};
SUBLET_RECORD(OwnedQuery, after, limit, newest_first, project, org)

constexpr Note kProjectNote{"project", "An id or a name; `default` unless given."};
constexpr Note kRegionNote{"region", "It may be left out if the cloud has only one."};

}  // namespace sublet::protocol
