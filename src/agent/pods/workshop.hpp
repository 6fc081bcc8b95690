// What all of a node's pods share.
#pragma once

#include "agent/networks/private_networks.hpp"
#include "agent/pods/images.hpp"
#include "agent/shares/shares.hpp"
#include "agent/vms/disk_cache.hpp"
#include "agent/volumes/volumes.hpp"
#include "agent/watch.hpp"

namespace sublet::agent {

struct Workshop {
  const Layout& layout;
  const Settings& settings;
  const Podman& podman;
  Images& images;
  PodNetwork& network;
  Watch& watch;
  GpuHolders& gpus;
  Shares& shares;
  FaultLog& faults;
  DriverGate& gate;
  PrivateNetworks& private_networks;
  Volumes& volumes;
  DiskCache& disks;
  host::Path toolbox;
};

}  // namespace sublet::agent
