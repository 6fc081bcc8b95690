#include "control/products/relay_ports.hpp"

namespace sublet::control::products {

Result<std::optional<Relayed>> relayed_by(Tx& tx, int port) {
  auto lease = TRY(
      tx.find<leases::Lease>("WHERE id IN (SELECT lease FROM relay_ports WHERE port = ?)", port));
  if (!lease || !lease->address) return std::nullopt;
  const auto mapping =
      std::ranges::find(lease->address->ports, port, &protocol::PortMapping::host_port);
  if (mapping == lease->address->ports.end()) return std::nullopt;
  return Relayed{*lease, mapping->port};
}

Result<std::vector<int>> free_relay_ports(Tx& tx, PortRange range, size_t most) {
  std::vector<int> free;
  const auto start = static_cast<int>(tx.random().below(range.size()));
  for (int step = 0; step < range.size() && free.size() < most; ++step) {
    const int port = range.first + (start + step) % range.size();
    if (!TRY(relayed_by(tx, port))) free.push_back(port);
  }
  return free;
}

Result<> take_relay_ports(Tx& tx, PortRange range, const LeaseId& lease,
                          std::span<protocol::PortMapping> mappings) {
  TRY(tx.lock_placement());
  const std::vector<int> free = TRY(free_relay_ports(tx, range, mappings.size()));
  if (free.size() < mappings.size())
    return fail(
        ErrorKind::conflict, "insufficient_capacity",
        "there is no room: the server's relay is out of ports; publish fewer, or ask the operator");
  for (size_t index = 0; index < free.size(); ++index) {
    mappings[index].host_port = free[index];
    TRY(
        tx.execute("INSERT INTO relay_ports (port, lease) VALUES (?, ?) ON CONFLICT (port) DO "
                   "UPDATE SET lease = excluded.lease",
                   free[index], lease));
  }
  return {};
}

}  // namespace sublet::control::products
