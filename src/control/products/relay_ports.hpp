// The server's ports that lead to pods on nodes behind NAT. All those nodes share one range.
#pragma once

#include "control/leases/lease.hpp"

namespace sublet::control::products {

struct Relayed {
  leases::Lease lease;
  int pod_port = 0;
};

// A port is free again as soon as its lease's address no longer has it.
Result<std::optional<Relayed>> relayed_by(Tx& tx, int port);
// Up to `most` of them.
Result<std::vector<int>> free_relay_ports(Tx& tx, PortRange range, size_t most);
// Gives each mapping a port of the range.
Result<> take_relay_ports(Tx& tx, PortRange range, const LeaseId& lease,
                          std::span<protocol::PortMapping> mappings);

}  // namespace sublet::control::products
