// What the server and an agent say to each other. Each skips fields that it does not know.
#pragma once

#include "protocol/attribution.hpp"
#include "protocol/faults.hpp"
#include "protocol/fleet.hpp"
#include "protocol/leases.hpp"
#include "protocol/link_orders.hpp"
#include "protocol/pod_access.hpp"
#include "protocol/volume_orders.hpp"

namespace sublet::protocol {

// The name in the agent listener's certificate, whatever address leads to it.
constexpr std::string_view kAgentListenerName = "sublet-server";
// By which a server says for which node it passes a tunnel on to another.
constexpr std::string_view kForNodeHeader = "x-sublet-node";
// An agent gives up on a report after this long, so none arrives later than this.
constexpr Duration kReportTimeout = 20s;
// Reports at least this far apart are a large fleet's, for which both sides save what they can.
constexpr Duration kSeldomReports = 15s;

// What a join token holds.
struct Invitation {
  static Result<Invitation> from_token(std::string_view token);
  std::string token() const;

  Endpoint server;
  std::string authority_sha256;
  std::string secret;
};
SUBLET_RECORD(Invitation, server, authority_sha256, secret)

struct Authority {
  std::string certificate;
};
SUBLET_RECORD(Authority, certificate)

struct JoinRequest {
  std::string secret;
  std::string hostname;
  std::string signing_request;
};
SUBLET_RECORD(JoinRequest, secret, hostname, signing_request)

struct JoinReply {
  NodeId node;
  std::string name;
  std::string certificate;
};
SUBLET_RECORD(JoinReply, node, name, certificate)

struct CertificateRequest {
  std::string signing_request;  // For the key that the node has.
};
SUBLET_RECORD(CertificateRequest, signing_request)

constexpr int kSshPort = 22;

struct PortMapping {
  bool operator==(const PortMapping&) const = default;
  int port = 0;
  int host_port = 0;
};
SUBLET_RECORD(PortMapping, port, host_port)

struct PodAddress {
  int slot = 0;  // Unique on the node.
  IpRange ip;
  std::vector<PortMapping> ports;  // SSH comes first.
};
SUBLET_RECORD(PodAddress, slot, ip, ports)

struct PodOrder {
  std::string name;
  std::string image;
  std::optional<RegistryLogin> registry_login;
  std::optional<std::vector<std::string>> entrypoint;
  std::vector<std::string> command;
  Environment env;  // Secrets included.
  std::vector<std::string> authorized_keys;
  Resources resources;
  PodAddress address;
  bool may_send_mail = false;
  std::vector<Peer> members;              // By rank, this one included. Empty for one node.
  std::optional<std::string> member_key;  // The private key that opens them all, as PEM.
  std::optional<Interruption> interruption;
  std::optional<PodLinks> links;
  std::vector<Mount> volumes;
  std::optional<MachineOrder> machine;  // For a VM or a server.
};
SUBLET_RECORD(PodOrder, name, image, registry_login, entrypoint, command, env, authorized_keys,
              resources, address, may_send_mail, members, member_key, interruption, links, volumes,
              machine)

SUBLET_ENUM(Goal, running, stopped, wiped)

struct WorkloadOrder {
  LeaseId lease;
  std::optional<OrgId> org;
  int64_t run = 0;  // Counts the lease's starts.
  Goal goal{};
  std::vector<std::string> gpus;
  bool has_disk = false;         // It has run here before, so it must not be started from nothing.
  std::optional<PodOrder> pod;   // Set when the goal is `running`.
  std::optional<Share> share;    // Of its one GPU.
  std::optional<Failure> pause;  // Its container is to stay down for a repair, and this is why.
};
SUBLET_RECORD(WorkloadOrder, lease, org, run, goal, gpus, has_disk, pod, share, pause)

struct Desired {
  int64_t generation = 0;
  std::vector<WorkloadOrder> workloads;
  std::vector<std::string> pre_pull;  // Images to fetch and keep.
  std::vector<Task> tasks;
  std::vector<VolumeOrder> volumes;
};
SUBLET_RECORD(Desired, generation, workloads, pre_pull, tasks, volumes)

SUBLET_ENUM(Phase, pulling, starting, checking, ready, impaired, failed, stopped, wiped, fenced)

struct Observed {
  LeaseId lease;
  int64_t run = 0;
  Phase phase{};
  std::optional<std::string> progress;
  std::optional<Failure> failure;
  std::string host_key;
  std::optional<int> exit_status;
  // When stopped or wiped, the GPUs not seen to be empty. When fenced, those that it holds.
  std::vector<std::string> gpus_in_use;
  std::vector<Erasure> erasures;  // Of the last attempt at a wipe.

  // Set for a pod that runs at a source, which gives it addresses of its own.
  std::optional<std::string> remote_host;
  std::vector<PortMapping> remote_ports;
  bool operator==(const Observed&) const = default;
};
SUBLET_RECORD(Observed, lease, run, phase, progress, failure, host_key, exit_status, gpus_in_use,
              erasures, remote_host, remote_ports)

// The lease was in its contracted state over this interval of one boot's monotonic clock.
struct Evidence {
  LeaseId lease;
  int64_t run = 0;
  std::string boot;
  int64_t from_ms = 0;
  int64_t to_ms = 0;
};
SUBLET_RECORD(Evidence, lease, run, boot, from_ms, to_ms)

// Each report is complete: it repeats whatever has not been acknowledged.
struct Report {
  int64_t sequence = 0;
  std::string boot;
  int64_t sent_ms = 0;
  HostFacts host;
  std::vector<GpuFacts> gpus;
  std::vector<std::string> busy_gpus;  // In use, other than by the shares that belong on them.
  std::vector<std::string> problems;   // Any of these takes the node off sale.
  std::vector<Observed> workloads;
  std::vector<Evidence> evidence;
  std::vector<CardReading> readings;
  std::vector<Incident> incidents;  // Oldest first.
  std::vector<Fault> faults;  // All that are open, and those whose end is not yet acknowledged.
  std::vector<TaskResult> results;
  std::vector<HandOver> hand_overs;
  std::vector<VolumeSeen> volumes;
  std::vector<EgressReading> egress;
};
SUBLET_RECORD(Report, sequence, boot, sent_ms, host, gpus, busy_gpus, problems, workloads, evidence,
              readings, incidents, faults, results, hand_overs, volumes, egress)

struct Receipt {
  bool accepted = false;  // False if the server had already seen this sequence number or a later.
  int64_t sequence = 0;
  Duration report_every{};
  std::vector<std::string> refused;  // The evidence that was not taken, and why.
};
SUBLET_RECORD(Receipt, accepted, sequence, report_every, refused)

struct PodOutput {
  LeaseId lease;
  int64_t offset = 0;
  std::string text;
};
SUBLET_RECORD(PodOutput, lease, offset, text)

// Asks the agent to join a tunnel to a pod.
struct Dial {
  std::string tunnel;
  LeaseId lease;
  std::optional<int> port;  // With none, a terminal. A probe has a lease that does not exist.
};
SUBLET_RECORD(Dial, tunnel, lease, port)

constexpr Duration kLongestWaitForNews = 1min;

struct NewsQuery {
  std::optional<int64_t> generation;  // Of the desired state that the agent has.
  std::optional<int64_t> after;       // The `last_dial` of the reply before.
  std::optional<Duration> wait;       // For as long as there is nothing new.
};
SUBLET_RECORD(NewsQuery, generation, after, wait)

struct News {
  std::optional<Desired> desired;  // Unless the agent has this generation.
  std::vector<Dial> dials;
  int64_t last_dial = 0;
};
SUBLET_RECORD(News, desired, dials, last_dial)

}  // namespace sublet::protocol
