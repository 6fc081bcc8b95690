// What the server and `sublet cluster-worker` agree on. A worker has the version of Sublet that its
// image came with, so nothing here may change its meaning.
#pragma once

#include <array>

#include "base/addresses.hpp"
#include "base/shape.hpp"

namespace sublet::protocol::worker {

// From the range that RFC 2544 sets aside, which no private network may have. The worker whose
// address ends in N has the pods 198.18.N.0/24.
constexpr const char* kPods = "198.18.0.0/16";
constexpr const char* kServices = "198.19.0.0/17";
constexpr const char* kApiService = "198.19.0.1";
// Each worker has these two itself.
constexpr const char* kApiAddress = "198.19.255.1";
constexpr const char* kDnsAddress = "198.19.255.10";
constexpr int kApiPort = 6443;

constexpr const char* kPoolLabel = "sublet.local/pool";
constexpr const char* kGpuResource = "nvidia.com/gpu";
constexpr const char* kEighthResource = "sublet.local/gpu-eighth";
constexpr std::array<const char*, 3> kPrograms{"kubelet", "kube-proxy", "coredns"};

struct Order {
  std::string stamp;  // It changes whenever the worker is to be set up afresh.
  std::string name, pool, offer;
  IpRange address;
  bool shared_gpus = false;
  std::string authority;
  // Each is a certificate and its key, as PEM. `reader` is for DNS and the device plugin.
  std::string kubelet, serving, proxy, reader;
};
SUBLET_RECORD(Order, stamp, name, pool, offer, address, shared_gpus, authority, kubelet, serving,
              proxy, reader)

}  // namespace sublet::protocol::worker
