// What all of a node's pods share.
#pragma once

#include "agent/pods/gpu_holders.hpp"
#include "agent/pods/images.hpp"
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
  host::Path toolbox;
};

}  // namespace sublet::agent
