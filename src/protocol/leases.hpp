// Orders and leases on the wire.
#pragma once

#include "base/addresses.hpp"
#include "base/ids.hpp"
#include "base/money.hpp"
#include "base/shape.hpp"
#include "protocol/envelope.hpp"
#include "protocol/fittings.hpp"
#include "protocol/machines.hpp"
#include "protocol/market.hpp"
#include "protocol/offers.hpp"
#include "protocol/outages.hpp"
#include "protocol/placement.hpp"

namespace sublet::protocol {

SUBLET_ENUM(LeaseState, queued, reserved, provisioning, verifying, active, impaired, stopped,
            releasing, ended, failed)
SUBLET_ENUM(OnExit, keep, stop, terminate)

constexpr bool is_final(LeaseState state) {
  return state == LeaseState::ended || state == LeaseState::failed;
}

// Whether the customer has the product: its meter is open.
constexpr bool is_delivered(LeaseState state) {
  return state == LeaseState::active || state == LeaseState::impaired;
}

using Environment = std::map<std::string, std::string>;
using Labels = std::map<std::string, std::string>;

struct RegistryLogin {
  std::string username;
  std::string password;
};
SUBLET_RECORD(RegistryLogin, username, password)

struct LeaseOrder {
  Wish wish() const {
    return {offer.value_or(""), gpus,       nodes, term, starts_at, ends_at, region, within,
            min_cuda,           auto_renew, bid};
  }

  std::optional<std::string> offer;
  Eighths gpus;
  std::optional<std::string> image;
  std::optional<std::string> ssh_public_key;
  std::optional<int> nodes;
  std::optional<std::string> name;
  std::optional<std::string> project;
  std::optional<std::vector<std::string>> entrypoint;
  std::vector<std::string> command;
  Environment env;
  Environment secrets;
  std::vector<int> ports;
  std::optional<RegistryLogin> registry_login;
  std::optional<Version> min_cuda;
  std::optional<OnExit> on_exit;
  std::optional<std::string> template_;
  std::vector<int> http_ports;
  bool without_ssh_key = false;
  std::optional<Term> term;
  bool auto_renew = false;
  std::optional<Time> starts_at;
  std::optional<Time> ends_at;
  std::optional<std::string> region;
  std::optional<Closeness> within;
  std::optional<Duration> wait;
  std::optional<OnFault> on_fault;
  std::optional<std::string> network;
  std::optional<IpRange> network_address;
  std::vector<std::string> security_groups;
  bool public_address = false;
  std::vector<MountRequest> volumes;
  std::optional<std::string> user_data;
  std::optional<std::string> hostname;
  Labels labels;
  bool without_saved_keys = false;
  std::optional<Money> bid;
  std::optional<ListingNeeds> needs;

  static constexpr Note kNotes[] = {
      {"offer", "From `/v1/offers` or `/v1/market/listings`. Give this or `needs`."},
      {"needs", "Takes the best listing that meets them and has room."},
      kBidNote,
      {"user_data", "For a VM or a server: up to 64 KiB for cloud-init. It is stored encrypted."},
      {"hostname", "For a VM or a server. The lease's name unless given."},
      {"labels", "Up to 32, for your own use."},
      {"without_saved_keys", "Only `ssh_public_key` opens it."},
      kTermNote,
      kStartsNote,
      kEndsNote,
      kWithinNote,
      kOnFaultNote,
      {"network", "A private network of the project, by id or name. The pod has it as `eth1`."},
      {"network_address", "Its address there. It is given a free one unless you choose."},
      {"security_groups",
       "What may reach it on its private network and its public address. With none, nothing may."},
      {"public_address",
       "Gives it an address of its own from the operator's pools, until it ends."},
      {"volumes",
       "Up to 8. A block volume draws the lease to its node, or is moved to the lease's."},
      {"wait", "If there is no room, it is `queued` for up to this long, at today's price."},
      {"auto_renew", "Buys the same term again an hour before each ends."},
      {"template_",
       "Supplies `image`, `command`, `env`, `http_ports` and `min_cuda` where the order does not."},
      {"http_ports",
       "Up to 16 ports to list with links that need a sign-in. They are not published."},
      {"without_ssh_key",
       "Allows an order when no SSH key would open the pod; the browser terminal still does."},
      {"gpus", "GPUs on each node: whole ones, or 0.125 to 1 in eighths under a share's offer."},
      {"image",
       "For a pod, an OCI image; with no registry in the name, it comes from Docker Hub. For a VM "
       "or a server, the id, name or family of one in `GET /v1/images`."},
      {"ssh_public_key", "One key or several, a line each. Your saved SSH keys work as well."},
      kNodesNote,
      {"name", "Unique among the organisation's live leases."},
      {"project", "An id or a name; `default` unless given."},
      {"entrypoint", "Replaces the image's entrypoint and drops its command."},
      {"command", "Replaces the image's command."},
      {"secrets", "Environment variables that are stored encrypted and never shown again."},
      {"ports", "Up to 16 TCP ports of the pod to publish. Anyone can connect to them."},
      {"min_cuda", "Place the pod only where the driver supports this CUDA version."},
      {"on_exit",
       "What the end of the command does. With `keep`, the default, the pod stays "
       "up and is billed."}};
};
SUBLET_RECORD(LeaseOrder, offer, gpus, image, ssh_public_key, nodes, name, project, entrypoint,
              command, env, secrets, ports, registry_login, min_cuda, on_exit, template_,
              http_ports, without_ssh_key, term, auto_renew, starts_at, ends_at, region, within,
              wait, on_fault, network, network_address, security_groups, public_address, volumes,
              user_data, hostname, labels, without_saved_keys, bid, needs)

struct Failure {
  std::string code;
  std::string detail;

  bool operator==(const Failure&) const = default;
};
SUBLET_RECORD(Failure, code, detail)

struct LeasedGpu {
  std::string uuid;
  int64_t eighths = 0;
};
SUBLET_RECORD(LeasedGpu, uuid, eighths)

struct SshAccess {
  std::string host;
  int port = 0;
  std::string user;
  std::string host_key;
  std::string command;
};
SUBLET_RECORD(SshAccess, host, port, user, host_key, command)

struct PublishedPort {
  int port = 0;
  std::string host;
  int host_port = 0;
};
SUBLET_RECORD(PublishedPort, port, host, host_port)

struct LeaseMember {
  LeaseId id;
  std::string name;
  int64_t rank = 0;
  LeaseState state{};
  std::optional<NodeId> node;
  std::vector<LeasedGpu> gpus;
  std::optional<IpRange> private_ip;
  std::optional<SshAccess> ssh;
  std::optional<Topology> topology;
  std::optional<std::string> progress;
  std::optional<Failure> failure;
};
SUBLET_RECORD(LeaseMember, id, name, rank, state, node, gpus, private_ip, ssh, topology, progress,
              failure)

struct Queueing {
  int64_t position = 0;
  Time until;

  static constexpr Note kNotes[] = {
      {"position", "From 1, among those that wait for the same GPU model."}};
};
SUBLET_RECORD(Queueing, position, until)

struct Booking {
  Time starts_at;
  std::optional<std::string> risk;
  std::optional<Time> free_to_cancel_until;

  static constexpr Note kNotes[] = {
      {"risk",
       "Set while its GPUs are in doubt and no others can be found. It is then free to cancel."}};
};
SUBLET_RECORD(Booking, starts_at, risk, free_to_cancel_until)

struct Lease {
  LeaseId id;
  std::string name;
  OrgId org;
  std::string organisation;
  ProjectId project;
  LeaseState state{};
  int64_t revision = 0;
  std::string offer;
  Product product{};
  Isolation isolation{};
  Money price_per_gpu_hour;
  std::string currency;
  Eighths gpu_count;
  std::string gpu_model;
  std::vector<LeasedGpu> gpus;
  std::optional<NodeId> node;
  bool simulated = false;
  Resources resources;
  std::string image;
  std::vector<std::string> command;
  Environment env;
  std::vector<std::string> secret_names;
  OnExit on_exit{};
  std::optional<SshAccess> ssh;
  std::vector<PublishedPort> ports;
  std::vector<int> http_ports;
  std::optional<IpRange> private_ip;
  std::optional<std::string> progress;
  std::optional<Failure> failure;
  std::optional<int> exit_status;
  int64_t billed_seconds = 0;
  std::string stop_keeps;
  std::optional<Time> kept_until;
  Time created_at;
  std::optional<Time> ended_at;
  BillingUnit billed_by{};
  std::optional<Share> share;
  std::optional<Incident> incident;
  Money price_per_hour;
  std::vector<MeterPrice> meters;
  std::optional<Rental> rental;
  bool exporting = false;
  Term term{};
  int64_t nodes = 1;
  int64_t rank = 0;
  std::optional<LeaseId> member_of;
  std::vector<LeaseMember> members;
  std::optional<Topology> topology;
  std::optional<Queueing> queue;
  std::optional<Booking> booking;
  std::optional<Interruption> interruption;
  LeaseCare care;
  Fittings fittings;
  Bandwidth bandwidth;
  int64_t egress_bytes = 0;
  std::optional<MachineSpec> machine;
  Labels labels;
  std::optional<ThirdParty> third_party;
  std::optional<Relisting> relisting;
  static constexpr Note kNotes[] = {
      {"machine", "Null for a pod."},
      {"third_party", "Set if the host is not the operator's. Its owner can read what runs there."},
      {"relisting", "Set while the rest of its term is for sale."},
      {"gpu_count", "On each node."},
      {"egress_bytes",
       "What it has sent beyond its node, other than to its own members and network."},
      {"node",
       "Null while it is queued. With several nodes, that of rank 0, as are `ssh` and "
       "`resources`."},
      {"member_of",
       "Set on the members after rank 0, which lists leave out. A change to one is made to all."},
      {"members", "By rank, with the lease itself first. Empty for one node."},
      {"queue", "Set while it is `queued`."},
      {"booking", "Set while GPUs are pinned for it and it has not yet taken them."},
      {"interruption", "Set once it has been given notice."},
      {"price_per_hour",
       "The GPUs of all its nodes, and any vCPUs, RAM and disk that the offer prices."},
      {"rental", "Null on demand."},
      {"exporting", "Whether this run is only for copying data out: free, with no GPU or command."},
      {"revision", "Grows whenever the lease changes, apart from `billed_seconds`."},
      {"price_per_gpu_hour", "Frozen when the lease was ordered, or its term was bought."},
      {"gpus", "The GPUs that it holds now, on all its nodes."},
      {"ssh", "Set while the lease is `active` or `impaired`."},
      {"progress", "What the node is doing while the lease starts."},
      {"failure", "Why the last start failed, why it is impaired, or which limit stopped it."},
      {"exit_status", "Set once the pod's command has ended."},
      {"share", "Null for whole GPUs."},
      {"incident", "What the node's watchdog last did to this run, and why."},
      {"stop_keeps", "What a stop keeps and what it gives up."},
      {"kept_until", "When a stopped lease is terminated and its disk wiped."}};
};
SUBLET_RECORD(Lease, id, name, org, organisation, project, state, revision, offer, product,
              isolation, price_per_gpu_hour, currency, gpu_count, gpu_model, gpus, node, simulated,
              resources, image, command, env, secret_names, on_exit, ssh, ports, http_ports,
              private_ip, progress, failure, exit_status, billed_seconds, stop_keeps, kept_until,
              created_at, ended_at, billed_by, share, incident, price_per_hour, meters, rental,
              exporting, term, nodes, rank, member_of, members, topology, queue, booking,
              interruption, care, fittings, bandwidth, egress_bytes, machine, labels, third_party,
              relisting)

struct LeaseStart {
  std::optional<OnExit> on_exit;
  bool for_export = false;

  static constexpr Note kNotes[] = {
      {"on_exit", "Replaces the order's, from this run on."},
      {"for_export",
       "Starts it for a few hours with no GPU and no command, free, to copy data out."}};
};
SUBLET_RECORD(LeaseStart, on_exit, for_export)

struct LeaseTermination {
  bool end_term = false;

  static constexpr Note kNotes[] = {
      {"end_term",
       "Accepts the `early_end_fee` of a term that has not ended. Staff never charge it."}};
};
SUBLET_RECORD(LeaseTermination, end_term)

struct LeaseListQuery {
  std::optional<std::string> after;
  std::optional<int> limit;
  bool newest_first = false;
  bool live = false;
  std::optional<std::string> search;
  std::optional<LeaseState> state;
  std::optional<ProjectId> project;
  std::optional<std::string> org;
  std::optional<NodeId> node;

  static constexpr Note kNotes[] = {kAfterNote,
                                    kLimitNote,
                                    kSearchNote,
                                    {"live", "Leaves out leases that have ended or failed."},
                                    {"org", "For staff: an id or a name."}};
};
SUBLET_RECORD(LeaseListQuery, after, limit, newest_first, live, search, state, project, org, node)

struct LeaseQuery {
  std::optional<int64_t> after_revision;

  static constexpr Note kNotes[] = {
      {"after_revision", "Waits up to 20 seconds for the lease to pass this revision."}};
};
SUBLET_RECORD(LeaseQuery, after_revision)

struct TimelineEntry {
  int64_t number = 0;
  Time at;
  LeaseState state{};
  std::string message;

  static constexpr Note kNotes[] = {{"number", "Counts from 1, and can be given as `after`."}};
};
SUBLET_RECORD(TimelineEntry, number, at, state, message)

struct LogQuery {
  std::optional<int64_t> offset;
  bool wait = false;

  static constexpr Note kNotes[] = {{"offset", "The `next_offset` of the piece before."},
                                    {"wait", "Waits up to 20 seconds if there is nothing new."}};
};
SUBLET_RECORD(LogQuery, offset, wait)

struct LogPiece {
  std::string text;
  int64_t offset = 0;
  int64_t next_offset = 0;
  bool complete = false;

  static constexpr Note kNotes[] = {
      {"offset", "Where `text` begins. It is past the one asked for if older output was dropped."},
      {"complete", "The pod is not running and all of its output has been read."}};
};
SUBLET_RECORD(LogPiece, text, offset, next_offset, complete)

}  // namespace sublet::protocol
