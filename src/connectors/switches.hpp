// Puts a metal node's ports on a network, by way of the switch that it is plugged into.
#pragma once

#include <stop_token>

#include "protocol/link_orders.hpp"

namespace sublet::connectors {

SUBLET_ENUM(SwitchDriver, linux_, program)

struct SwitchSettings {
  SwitchDriver driver{};
  // For `program`, the program. For `linux`, what goes before `ip` and `bridge`, such as ssh.
  std::vector<std::string> command;
  std::string provisioning_bridge;
  std::string tenant_bridge;
  std::string host_bridge;
  std::optional<IpRange> tunnel_address;
};
SUBLET_RECORD(SwitchSettings, driver, command, provisioning_bridge, tenant_bridge, host_bridge,
              tunnel_address)

SUBLET_ENUM(Segment, none, provisioning, tenant, host)

struct PortOrder {
  bool operator==(const PortOrder&) const = default;

  std::string node;
  std::string port;
  std::string mac;
  std::string address;
  std::optional<std::string> private_port;
  Segment segment{};
  std::optional<OrgId> org;
  std::optional<LeaseId> lease;
  std::optional<protocol::NetworkOrder> network;  // For the private port.
};
SUBLET_RECORD(PortOrder, node, port, mac, address, private_port, segment, org, lease, network)

Result<> check(const SwitchSettings& settings);

// Safe to repeat.
Result<> attach(const SwitchSettings& settings, const PortOrder& order,
                const std::stop_token& stop);
Result<bool> has_link(const SwitchSettings& settings, const PortOrder& order,
                      const std::stop_token& stop);

}  // namespace sublet::connectors
