#include "control/products/pod.hpp"

#include <algorithm>
#include <set>

#include "base/json.hpp"
#include "base/text.hpp"
#include "control/identity/ssh_keys.hpp"
#include "control/leases/members.hpp"
#include "control/products/machine.hpp"
#include "control/products/relay_ports.hpp"
#include "control/products/secrets.hpp"
#include "net/certificates.hpp"
#include "protocol/image_name.hpp"
#include "protocol/pod_contract.hpp"

namespace sublet::control::products {
namespace {

constexpr size_t kMostPorts = 16;
constexpr size_t kMostOrderBytes = 120 * kKiB;

Result<> check_names(const protocol::Environment& variables) {
  for (const auto& [name, value] : variables) {
    if (!text::is_word(name, "_.-") || text::to_integer(name.substr(0, 1))) {
      return invalid("\"{}\" is not a variable name; use letters, digits and underscores",
                     text::printable(name));
    }
  }
  return {};
}

Result<> check_ports(const std::vector<int>& ports) {
  if (ports.size() > kMostPorts) return invalid("a pod lists at most {}", kMostPorts);
  for (const int port : ports) {
    if (port < 1 || port > 65535) return invalid("{} is not a port; use 1 to 65535", port);
    if (port == protocol::kSshPort) return invalid("22 is always published, for SSH; leave it out");
    if (std::ranges::count(ports, port) > 1) return invalid("{} is listed twice", port);
  }
  return {};
}

// Takes a number from `first` to `first + count - 1` that is not in `taken`.
Result<int> take_free(Random& random, int first, int count, std::set<int>& taken) {
  const auto start = static_cast<int>(random.below(count));
  for (int step = 0; step < count; ++step) {
    const int candidate = first + (start + step) % count;
    if (taken.insert(candidate).second) return candidate;
  }
  return internal("placement chose a node with no free port or address");
}

// The customer's own variables stand, then the operator's. torchrun reads those that begin PET_.
Result<> add_members(Tx& tx, const Policy& policy, const leases::Lease& lease,
                     protocol::PodOrder& order) {
  for (const leases::Lease& member : TRY(leases::members_of(tx, lease))) {
    const fleet::Node node = *TRY(tx.find<fleet::Node>("WHERE id = ?", member.node));
    order.members.push_back({member.name, member.address.value().ip, node.peer_address()});
  }
  order.env.insert(policy.placement.member_env.begin(), policy.placement.member_env.end());
  const protocol::Environment launcher{{"MASTER_ADDR", order.members.front().ip.text()},
                                       {"MASTER_PORT", "29500"},
                                       {"NNODES", std::to_string(lease.needs.nodes)},
                                       {"NODE_RANK", std::to_string(lease.rank)},
                                       {"NPROC_PER_NODE", std::to_string(lease.eighths.whole())}};
  for (const auto& [name, value] : launcher) {
    const std::string chosen = order.env.try_emplace(name, value).first->second;
    order.env.try_emplace("PET_" + name, chosen);
  }
  const std::string host_file =
      fmt::format("{}/{}", protocol::pod::kFiles, protocol::pod::kHostFile);
  order.env.insert({{"WORLD_SIZE", std::to_string(lease.needs.nodes * lease.eighths.whole())},
                    {"NCCL_SOCKET_IFNAME", "eth0"},
                    {"GLOO_SOCKET_IFNAME", "eth0"},
                    {"HOSTFILE", host_file},
                    {"OMPI_MCA_orte_default_hostfile", host_file}});
  return {};
}

Result<> check_all_ports(const protocol::LeaseOrder& order) {
  TRY(about("ports", check_ports(order.ports)));
  return about("http_ports", check_ports(order.http_ports));
}

Result<> check_labels(const protocol::Labels& labels) {
  if (labels.size() > 32) return invalid("a lease has at most 32");
  for (const auto& [key, value] : labels) {
    if (key.size() > 64 || !text::is_word(key, "._:/-") || value != text::printable(value, 256))
      return invalid(
          "a key has up to 64 letters, digits and ._:/-, and a value is a line of up to 256");
  }
  return {};
}

}  // namespace

Result<leases::PodSpec> pod_spec(const protocol::LeaseOrder& order) {
  if (order.user_data || order.hostname)
    return invalid("{}: that is for VMs and servers, and this offer sells pods",
                   order.user_data ? "user_data" : "hostname");
  TRY(about("env", check_names(order.env)));
  TRY(about("secrets", check_names(order.secrets)));
  TRY(check_all_ports(order));
  if (!order.image)
    return fail(ErrorKind::invalid, "missing_field", "image: give one, or a `template`");
  if (const auto& login = order.registry_login;
      login &&
      (login->username.empty() || login->username.contains(':') || login->password.empty())) {
    return invalid("registry_login: give a user name with no colon in it, and a password");
  }
  if (json::print(order).size() > kMostOrderBytes) {
    return invalid("the command, environment and secrets together are over {}",
                   describe_size(kMostOrderBytes));
  }
  leases::PodSpec pod{.image = TRY(about("image", protocol::ImageName::parse(*order.image))).text(),
                      .entrypoint = order.entrypoint,
                      .command = order.command,
                      .env = order.env,
                      .ports = order.ports,
                      .min_cuda = order.min_cuda,
                      .on_exit = order.on_exit.value_or(protocol::OnExit::keep),
                      .http_ports = order.http_ports};
  for (const auto& [name, value] : order.secrets) {
    if (order.env.contains(name)) return invalid("secrets: {} is in `env` as well", name);
    pod.secret_names.push_back(name);
  }
  return pod;
}

Result<leases::PodSpec> spec_of(Tx& tx, const leases::Lease& lease,
                                const protocol::LeaseOrder& order) {
  TRY(about("labels", check_labels(order.labels)));
  TRY(check_all_ports(order));
  leases::PodSpec spec =
      TRY(lease.terms.product == protocol::Product::pod ? pod_spec(order)
                                                        : machine_spec(tx, lease, order));
  spec.labels = order.labels;
  spec.without_saved_keys = order.without_saved_keys;
  return spec;
}

Result<std::string> seal_secrets(Tx& tx, const crypto::Sealer& sealer, const leases::Lease& lease,
                                 const protocol::LeaseOrder& order) {
  Secrets secrets{
      .env = order.secrets, .registry_login = order.registry_login, .user_data = order.user_data};
  if (lease.pod.machine) secrets.host_key = TRY(net::make_key());
  if (order.nodes > 1) secrets.member_key = TRY(net::make_key());
  return sealer.seal(json::print(secrets), tx.random());
}

Result<protocol::PodAddress> pick_address(Tx& tx, const Policy& policy, const fleet::Node& node,
                                          std::span<const leases::Lease> neighbours,
                                          const leases::Lease& lease) {
  std::set<int> slots, ports;
  for (const leases::Lease& other : neighbours) {
    if (!other.address) continue;
    slots.insert(other.address->slot);
    for (const protocol::PortMapping& mapping : other.address->ports)
      ports.insert(mapping.host_port);
  }
  // The first and last of a block are left out, since programs mistake them for special addresses.
  protocol::PodAddress address{.slot =
                                   TRY(take_free(tx.random(), 1, kAddressesPerNode - 2, slots))};
  address.ip = policy.fleet.pod_network.at(std::max<int64_t>(node.ordinal, 0) * kAddressesPerNode +
                                           address.slot);
  address.ports.push_back({.port = protocol::kSshPort});
  for (const int port : lease.pod.ports) address.ports.push_back({.port = port});
  const PortRange range = fleet::port_range(node, policy);
  if (node.host.behind_nat) {
    TRY(take_relay_ports(tx, range, lease.id, address.ports));
    return address;
  }
  for (protocol::PortMapping& mapping : address.ports) {
    mapping.host_port = TRY(take_free(tx.random(), range.first, range.size(), ports));
  }
  return address;
}

Result<protocol::PodOrder> pod_order(Tx& tx, const Policy& policy, const crypto::Sealer& sealer,
                                     const leases::Lease& lease) {
  Secrets secrets = TRY(json::parse<Secrets>(TRY(sealer.open(*lease.sealed))));
  secrets.env.insert(lease.pod.env.begin(), lease.pod.env.end());
  protocol::PodOrder order{
      .name = lease.name,
      .image = lease.pod.image,
      .registry_login = secrets.registry_login,
      .entrypoint = lease.pod.entrypoint,
      .command = lease.pod.command,
      .env = secrets.env,
      .authorized_keys = TRY(identity::authorized_keys(tx, lease.org, lease.project, lease.id,
                                                       !lease.pod.without_saved_keys)),
      .resources = lease.hardware.resources,
      .address = *lease.address,
      .may_send_mail = TRY(identity::organisation(tx, lease.org.text())).may_send_mail,
      .interruption = lease.interruption,
      .volumes = lease.fittings.volumes};
  if (lease.pod.machine)
    order.machine = {*lease.pod.machine, *secrets.host_key, secrets.user_data.value_or("")};
  if (lease.leader && !lease.exporting) {
    order.member_key = secrets.member_key;
    TRY(add_members(tx, policy, lease, order));
  }
  if (lease.exporting) {
    order.entrypoint.emplace();
    order.command.clear();
    order.resources.cpu_millis = std::min<int64_t>(order.resources.cpu_millis, 1000);
    order.resources.memory_bytes = std::min(order.resources.memory_bytes, 2 * kGiB);
  }
  return order;
}

}  // namespace sublet::control::products
