// What the server tells a node of a pod's networks, and what the node counts on them.
#pragma once

#include "protocol/networks.hpp"

namespace sublet::protocol {

// Multi-node leases and private networks are carried by VXLAN, on this UDP port of their nodes.
constexpr int kTunnelPort = 8473;

// A pod that another reaches through the tunnel between their nodes.
struct Peer {
  bool operator==(const Peer&) const = default;

  std::string name;
  IpRange ip;
  IpRange node_address;
};
SUBLET_RECORD(Peer, name, ip, node_address)

// A rule of a security group, with its sources spelled out.
struct Admission {
  bool operator==(const Admission&) const = default;

  IpProtocol protocol{};
  int port = 0;  // 0 for every port.
  int last_port = 0;
  std::vector<IpRange> from;
};
SUBLET_RECORD(Admission, protocol, port, last_port, from)

struct NetworkOrder {
  bool operator==(const NetworkOrder&) const = default;

  NetworkId id;
  int64_t vni = 0;
  IpRange range;
  IpRange address;
  std::vector<Peer> members;  // This one included.
  std::vector<Admission> admits;
};
SUBLET_RECORD(NetworkOrder, id, vni, range, address, members, admits)

struct PodLinks {
  bool operator==(const PodLinks&) const = default;

  std::optional<NetworkOrder> network;
  std::optional<IpRange> public_address;
  std::vector<Admission> public_admits;
  std::optional<int64_t> internet_mbit;
  std::optional<int64_t> private_mbit;
};
SUBLET_RECORD(PodLinks, network, public_address, public_admits, internet_mbit, private_mbit)

// A counter only rises. One that is lost, as in a reboot, starts again under a new series.
struct EgressReading {
  bool operator==(const EgressReading&) const = default;

  LeaseId lease;
  std::string series;
  int64_t bytes = 0;
};
SUBLET_RECORD(EgressReading, lease, series, bytes)

}  // namespace sublet::protocol
