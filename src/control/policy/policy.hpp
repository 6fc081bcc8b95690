// The operator's settings that the business rules depend on. Each struct is a configuration table.
#pragma once

#include "base/addresses.hpp"
#include "base/shape.hpp"

namespace sublet::control {

struct BillingPolicy {
  std::string issuer = "Sublet";
  std::string currency = "USD";
  int currency_decimals = 2;
  Duration slice = 1h;
  // An order needs credit for this much time on all of the organisation's running leases.
  Duration least_credit = 15min;
};
SUBLET_RECORD(BillingPolicy, issuer, currency, currency_decimals, slice, least_credit)

struct LeasePolicy {
  Duration start_timeout = 15min;  // Without progress.
  Duration keep_stopped = 7 * 24h;
  Duration keep_logs = 7 * 24h;
  Bytes log_size{4 * kMiB};
};
SUBLET_RECORD(LeasePolicy, start_timeout, keep_stopped, keep_logs, log_size)

struct FleetPolicy {
  Duration report_every = 5s;
  Duration silent_after = 30s;
  bool sell_simulated = false;
  IpRange pod_network = *IpRange::parse("10.208.0.0/12");
  PortRange ports{20000, 20999};
};
SUBLET_RECORD(FleetPolicy, report_every, silent_after, sell_simulated, pod_network, ports)

struct NodePolicy {
  std::optional<std::string> ssh_address;
  std::optional<PortRange> ports;
};
SUBLET_RECORD(NodePolicy, ssh_address, ports)

// Each node has a block of this many addresses from `pod_network`.
constexpr int kAddressesPerNode = 128;

struct Policy {
  BillingPolicy billing;
  LeasePolicy leases;
  FleetPolicy fleet;
  std::map<std::string, NodePolicy> nodes;  // By name.
};

Result<> check(const Policy& policy);

}  // namespace sublet::control
