// The operator's settings that the business rules depend on. Each struct is a configuration table.
#pragma once

#include "base/addresses.hpp"
#include "base/money.hpp"
#include "base/shape.hpp"
#include "connectors/switches.hpp"
#include "protocol/pricing.hpp"
#include "protocol/volume_orders.hpp"

namespace sublet::control {

struct BillingPolicy {
  std::string issuer = "Sublet";
  std::string currency = "USD";
  int currency_decimals = 2;
  Duration slice = 1h;
  // An order needs credit for this much time on all of the organisation's running leases.
  Duration least_credit = 15min;
  Money least_payment = Money::of(5);  // By card.
  bool closes_months = true;
  Duration close_after = 2h;  // How long a month's or a day's last evidence is waited for.
  Duration overdue_grace = 7 * 24h;
};
SUBLET_RECORD(BillingPolicy, issuer, currency, currency_decimals, slice, least_credit,
              least_payment, closes_months, close_after, overdue_grace)

struct LeasePolicy {
  Duration start_timeout = 15min;  // Without progress.
  Duration keep_stopped = 7 * 24h;
  Duration keep_logs = 7 * 24h;
  Bytes log_size{4 * kMiB};
  Duration sample_every = 30s;
  Duration keep_samples = 24h;
  Duration export_time = 4h;
  std::vector<Duration> remind_before{7 * 24h, 24h, 1h};
};
SUBLET_RECORD(LeasePolicy, start_timeout, keep_stopped, keep_logs, log_size, sample_every,
              keep_samples, export_time, remind_before)

struct FleetPolicy {
  Duration report_every = 5s;
  Duration silent_after = 30s;
  bool sell_simulated = false;
  IpRange pod_network = *IpRange::parse("10.208.0.0/12");
  PortRange ports{20000, 20999};
  Duration keep_attribution = 35 * 24h;
  Duration certificate_life = 365 * 24h;  // Of nodes and listeners.
};
SUBLET_RECORD(FleetPolicy, report_every, silent_after, sell_simulated, pod_network, ports,
              keep_attribution, certificate_life)

struct PlacementPolicy {
  Duration turnaround = 10min;  // Planned between two leases of a GPU.
  Duration notice = 2min;
  Duration longest_wait = 24h;
  Duration patience = 1h;  // After each, a waiting order has twice as many nodes kept for it.
  Duration drain_ahead = 24h;
  Duration free_cancel = 24h;
  Duration book_ahead = 90 * 24h;
  std::map<std::string, std::string> member_env;
};
SUBLET_RECORD(PlacementPolicy, turnaround, notice, longest_wait, patience, drain_ahead, free_cancel,
              book_ahead, member_env)

struct RepairPolicy {
  Duration grace = 10min;  // Before a reboot, or before an impaired pod is shut down for a reset.
  Duration notice = 1h;    // To healthy leases, of a reboot.
  Duration move_after = 5min;  // For which a whole node is down before its leases are replaced.
  int64_t most_resets = 2;
  int64_t most_reboots = 2;
  int64_t most_repairs = 3;  // Of one part in a week.
  int64_t most_failed_starts = 3;
  Duration task_timeout = 30min;
  Duration patience = 7 * 24h;
  Duration validate_every = 7 * 24h;
  int64_t halt_nodes = 3;
  int64_t halt_percent = 10;
  Duration halt_window = 10min;
  Duration keep_bundles = 90 * 24h;  // After the repair is closed.
};
SUBLET_RECORD(RepairPolicy, grace, notice, move_after, most_resets, most_reboots, most_repairs,
              most_failed_starts, task_timeout, patience, validate_every, halt_nodes, halt_percent,
              halt_window, keep_bundles)

struct NetworkPolicy {
  std::vector<IpRange> reserved;  // No private network may overlap these.
  int64_t most_networks = 20;     // Of one organisation.
  int64_t most_addresses = 8;
  std::optional<int64_t> internet_mbit_per_gpu;
  std::optional<int64_t> private_mbit_per_gpu;
};
SUBLET_RECORD(NetworkPolicy, reserved, most_networks, most_addresses, internet_mbit_per_gpu,
              private_mbit_per_gpu)

// Where the server takes connections for the pods of nodes that are behind NAT.
struct RelayPolicy {
  std::optional<PortRange> ports;
  std::string listen = "0.0.0.0";
  std::string host;  // As customers reach it.
};
SUBLET_RECORD(RelayPolicy, ports, listen, host)

// A MinIO server, with a key that may administer it.
struct ObjectPolicy {
  std::string url;
  std::string public_url;
  std::string access_key;
  std::string secret_key;
  std::string client = "mc";
  Duration measure_every = 15min;
};
SUBLET_RECORD(ObjectPolicy, url, public_url, access_key, secret_key, client, measure_every)

// What the operator promises of a server of their own.
struct StoragePromise {
  std::string durability = "The operator has not said.";
  std::string backup = "None, unless the operator tells you otherwise.";
  std::string encryption = "None, unless the operator tells you otherwise.";
};
SUBLET_RECORD(StoragePromise, durability, backup, encryption)

struct StoragePolicy {
  Bytes most_per_org{10240 * kGiB};  // The sizes of volumes and snapshots, and buckets' quotas.
  Duration least_backup_interval = 1h;
  std::optional<protocol::BackupStore> backups;
  std::optional<ObjectPolicy> objects;
  StoragePromise shared_terms;
  StoragePromise object_terms;
};
SUBLET_RECORD(StoragePolicy, most_per_org, least_backup_interval, backups, objects, shared_terms,
              object_terms)

struct InferencePolicy {
  Bytes request_size{8 * kMiB};
  Bytes reply_size{64 * kMiB};
  Bytes memory{kGiB};        // For all the requests and replies that are held.
  Duration silence = 10min;  // From an engine, or from a client that has stopped reading.
  Bytes files_per_org{10 * kGiB};
};
SUBLET_RECORD(InferencePolicy, request_size, reply_size, memory, silence, files_per_org)

struct ImagePolicy {
  Bytes largest{100 * kGiB};  // A file, and the disk in it.
  int64_t most_per_org = 3;
};
SUBLET_RECORD(ImagePolicy, largest, most_per_org)

struct MetalPolicy {
  std::string installer_url() const { return "http://" + listen.value_or(Endpoint()).text(); }

  std::optional<Endpoint> listen;  // On the provisioning network.
  std::string installer = "/var/lib/sublet-installer";
  std::string kernel_options = "console=tty0 console=ttyS0,115200";
  std::vector<IpRange> dns;
  Duration bmc_timeout = 20s;
  Duration boot_timeout = 20min;
  int64_t most_attempts = 3;
  Duration keep_stopped = 24h;
  Duration turnaround = 4h;
  std::vector<std::string> console_command{"/usr/share/sublet/serial-over-lan"};
  std::map<std::string, connectors::SwitchSettings> switches;
};
SUBLET_RECORD(MetalPolicy, listen, installer, kernel_options, dns, bmc_timeout, boot_timeout,
              most_attempts, keep_stopped, turnaround, console_command, switches)

struct ClusterPolicy {
  std::string backups_folder(const std::string& data) const {
    return backups.empty() ? data + "/cluster-backups" : backups;
  }

  std::string programs;  // With none, no cluster is sold.
  PortRange ports{16443, 16542};
  std::string listen = "0.0.0.0";
  std::string host;     // As customers reach it.
  std::string backups;  // A folder; `cluster-backups` in the data folder unless given.
  Duration backup_every = 6h;
  int64_t keep_backups = 12;
  int64_t most_per_org = 3;
  Duration join_timeout = 10min;
  Duration unhealthy_after = 10min;
  Duration drain_timeout = 10min;
};
SUBLET_RECORD(ClusterPolicy, programs, ports, listen, host, backups, backup_every, keep_backups,
              most_per_org, join_timeout, unhealthy_after, drain_timeout)

struct LambdaPolicy {
  std::map<std::string, std::string> regions;  // From ours to one of Lambda's names.
  std::string image = "ubuntu-22-04";
  Bytes file_system_size{1024 * kGiB};
};
SUBLET_RECORD(LambdaPolicy, regions, image, file_system_size)

struct MarketPolicy {
  Percent take_rate{150'000};
  Duration hold = 7 * 24h;
  Money minimum_payout = Money::of(20);
  Duration least_notice = 1h;
  Duration probe_every = 30s;
  Duration give_up_after = 7 * 24h;  // A supplier's silent node is then removed.
  int64_t most_nodes = 1000;         // Of one supplier.
  std::optional<protocol::ServiceLevel> service_level;
};
SUBLET_RECORD(MarketPolicy, take_rate, hold, minimum_payout, least_notice, probe_every,
              give_up_after, most_nodes, service_level)

struct NodePolicy {
  std::optional<std::string> ssh_address;
  std::optional<PortRange> ports;
};
SUBLET_RECORD(NodePolicy, ssh_address, ports)

// Each node has a block of this many addresses from `pod_network`.
constexpr int kAddressesPerNode = 128;

struct AuditPolicy {
  Duration keep = 400 * 24h;
};
SUBLET_RECORD(AuditPolicy, keep)

// For tenants' webhooks. `allow` has the last word.
struct WebhookPolicy {
  std::vector<IpRange> allow;
  std::vector<IpRange> deny;
};
SUBLET_RECORD(WebhookPolicy, allow, deny)

// How the outside world reaches this deployment. It is worked out from several tables.
struct Site {
  const std::string& url_for(bool staff) const { return staff ? operator_url : tenant_url; }

  std::string tenant_url;
  std::string operator_url;
  std::string port_domain;  // Empty if there are no links to pods' ports.
  bool sends_mail = false;
};

struct Policy {
  BillingPolicy billing;
  LeasePolicy leases;
  FleetPolicy fleet;
  std::map<std::string, NodePolicy> nodes;  // By name.
  AuditPolicy audit;
  WebhookPolicy webhooks;
  Site site;
  PlacementPolicy placement;
  RepairPolicy repair;
  NetworkPolicy network;
  RelayPolicy relay;
  StoragePolicy storage;
  InferencePolicy inference;
  ImagePolicy images;
  MetalPolicy metal;
  LambdaPolicy lambda;
  ClusterPolicy clusters;
  MarketPolicy market;
};

Result<> check(const Policy& policy);

// Fails unless it is above zero, in whole minor units of the currency, and at most a trillion.
Result<> check_payable(const BillingPolicy& policy, Money amount);
// "12.50 USD", rounded to the currency's minor unit.
std::string describe(const BillingPolicy& policy, Money amount);

}  // namespace sublet::control
