#include "agent/pods/pod_files.hpp"

#include <algorithm>

#include <fcntl.h>

#include "agent/networks/private_dns.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "protocol/pod_contract.hpp"

namespace sublet::agent {
namespace {

namespace pod_contract = protocol::pod;
using host::Path;

Path folder_of(const Layout& layout, const PodRecord& record) {
  return layout.volatile_files(record.lease) / "files";
}

Result<> put(const Layout& layout, const PodRecord& record, const std::string& name,
             std::string_view content, mode_t mode = 0600) {
  return host::write_file(
      folder_of(layout, record) / name, content,
      {.mode = mode, .owner = static_cast<uid_t>(record.first_uid), .durable = false});
}

std::string list_of(std::span<const std::string> entries) {
  std::string list;
  for (const std::string& entry : entries) list += entry + '\0';
  return list;
}

Result<> write_launch_files(const Layout& layout, const PodRecord& record,
                            const protocol::PodOrder& order) {
  const Image& image = *record.image;
  std::vector<std::string> environment;
  for (const auto& [name, value] : environment_for(image, order)) {
    environment.push_back(fmt::format("{}={}", name, value));
  }
  const std::string folder = image.Config.WorkingDir.empty() ? "/" : image.Config.WorkingDir;
  TRY(put(layout, record, pod_contract::kEnvironment, list_of(environment)));
  TRY(put(layout, record, pod_contract::kCommand, list_of(command_for(image, order))));
  TRY(put(layout, record, pod_contract::kUser, image.Config.User + '\0'));
  TRY(put(layout, record, pod_contract::kFolder, folder + '\0'));
  return put(layout, record, pod_contract::kHostKey,
             TRY(host::read_file(layout.kept(record.lease) / "host_key")));
}

Result<> write_member_files(const Layout& layout, const PodRecord& record,
                            const protocol::PodOrder& order) {
  std::string hosts;
  for (const protocol::Peer& member : order.members)
    hosts += fmt::format("{} slots={}\n", member.name, record.gpus.size());
  TRY(put(layout, record, pod_contract::kHostFile, hosts, 0644));
  return put(layout, record, pod_contract::kMemberKey, order.member_key.value_or(""));
}

// Host keys are not checked, since the firewalls let only the member itself use its address.
std::string ssh_config_for(const protocol::PodOrder& order) {
  std::string config = "Host";
  for (const protocol::Peer& member : order.members)
    config += fmt::format(" {} {}", text::lower(member.name), member.ip);
  return fmt::format(
      "{}\n  User root\n  IdentityFile {}/{}\n  StrictHostKeyChecking no\n  UserKnownHostsFile "
      "/dev/null\n  LogLevel ERROR\n",
      config, pod_contract::kFiles, pod_contract::kMemberKey);
}

}  // namespace

Result<> write_list(const Layout& layout, const PodRecord& record, const std::string& name,
                    std::span<const std::string> entries) {
  return put(layout, record, name, list_of(entries));
}

Result<> write_interruption(const Layout& layout, const PodRecord& record,
                            const protocol::PodOrder& order) {
  const Path file = folder_of(layout, record) / pod_contract::kInterruption;
  const std::string notice = order.interruption ? json::print(*order.interruption) : "";
  if (host::read_value(file) == notice) return {};
  return notice.empty() ? host::remove_tree(file)
                        : put(layout, record, pod_contract::kInterruption, notice + "\n", 0644);
}

Result<std::string> make_host_key(const Layout& layout, const LeaseId& lease) {
  const Path file = layout.kept(lease) / "host_key";
  TRY(host::remove_tree(file));
  const std::string said = TRY(host::run({"dropbearkey", "-t", "ed25519", "-f", file}));
  const auto words = text::words(said);
  const auto type = std::ranges::find(words, "ssh-ed25519");
  if (words.end() - type < 2) return internal("dropbearkey printed no public key");
  return fmt::format("{} {}", type[0], type[1]);
}

Result<host::Arguments> write_pod_files(const Workshop& shop, const PodRecord& record,
                                        const protocol::PodOrder& order, const Disk& disk) {
  const Path folder = folder_of(shop.layout, record);
  TRY(host::make_folder(folder, 0711, static_cast<uid_t>(record.first_uid)));
  TRY(host::make_folder(folder / ".ssh", 0700, static_cast<uid_t>(record.first_uid)));
  TRY(write_launch_files(shop.layout, record, order));
  TRY(write_authorized_keys(shop.layout, record, order));

  std::string resolvers;
  if (const auto network = record.attachment().links.network)
    resolvers =
        fmt::format("search {}\nnameserver {}\n", protocol::kPrivateDomain, dns_address(*network));
  for (const IpRange& resolver : shop.network.resolvers())
    resolvers += fmt::format("nameserver {}\n", resolver);
  // A program that listens at its own name is then found there by the others on its network.
  const bool is_known_there = record.links && record.links->network && order.members.empty();
  const IpRange own_address = is_known_there ? record.links->network->address : order.address.ip;
  std::string hosts =
      fmt::format("127.0.0.1 localhost\n::1 ip6-localhost\n{} {}\n", own_address, order.name);
  for (const protocol::Peer& member : order.members) {
    if (member.ip != order.address.ip) hosts += fmt::format("{} {}\n", member.ip, member.name);
  }
  // Podman would put these in the host's /run, where a pod could make them any size.
  std::vector<std::pair<std::string_view, std::string>> on_disk{
      {"/etc/hosts", hosts},
      {"/etc/hostname", order.name + "\n"},
      {"/etc/resolv.conf", resolvers},
      {"/run/.containerenv", ""},
      {pod_contract::kStatus, std::string(pod_contract::kStatusBytes, '\n')}};
  if (!order.members.empty()) {
    TRY(write_member_files(shop.layout, record, order));
    on_disk.emplace_back(pod_contract::kSshConfig, ssh_config_for(order));
  }
  host::Arguments flags{
      fmt::format("--volume={}:{}:ro,nosuid", shop.toolbox.native(), pod_contract::kTools),
      fmt::format("--volume={}:{}:ro", folder.native(), pod_contract::kFiles)};
  for (const auto& [path, content] : on_disk) {
    flags.push_back(fmt::format(
        "--volume={}:{}", TRY(disk.put(Path(path).filename().native(), content)).native(), path));
  }
  return flags;
}

Result<> write_authorized_keys(const Layout& layout, const PodRecord& record,
                               const protocol::PodOrder& order) {
  if (record.vm) return {};
  // A member may wait long for the others, unbilled, so its owner is let in only after that.
  std::vector<std::string> all;
  if (record.members.empty() || record.handed_over) all = order.authorized_keys;
  if (record.member_public_key) all.push_back(*record.member_public_key);
  const std::string keys = text::join(all, "\n");
  if (!keys.empty() &&
      host::read_value(folder_of(layout, record) / pod_contract::kAuthorizedKeys) == keys)
    return {};
  return put(layout, record, pod_contract::kAuthorizedKeys, keys + "\n");
}

std::string read_status(const Disk& disk) {
  // Without O_NONBLOCK, a file lease taken in the pod would make this wait.
  const auto file = host::open_file(disk.path_of(Path(pod_contract::kStatus).filename().native()),
                                    O_RDONLY | O_NONBLOCK);
  const std::string status =
      file ? host::read_from(*file, pod_contract::kStatusBytes).value_or("") : "";
  return text::printable(status.substr(0, status.find('\n')), pod_contract::kStatusBytes);
}

}  // namespace sublet::agent
