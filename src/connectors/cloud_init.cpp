#include "connectors/cloud_init.hpp"

#include "base/json.hpp"
#include "base/text.hpp"
#include "connectors/ssh.hpp"
#include "host/process.hpp"

// JSON is YAML, so every value is written with json::quote.
namespace sublet::connectors::cloud_init {
namespace {

std::string network_of(const Seed& seed) {
  std::vector<std::string> entries;
  for (const Interface& each : seed.interfaces) {
    std::string more;
    if (each.gateway)
      more = fmt::format(R"(, "gateway": "{}", "dns_nameservers": {}, "dns_search": {})",
                         *each.gateway, json::print(seed.resolvers), json::print(seed.search));
    entries.push_back(fmt::format(R"({{"type": "physical", "name": "eth{}", "mac_address": {}{}, )"
                                  R"("subnets": [{{"type": "static", "address": {}{}}}]}})",
                                  entries.size(), json::quote(each.mac),
                                  each.mtu ? fmt::format(R"(, "mtu": {})", *each.mtu) : "",
                                  json::quote(each.address), more));
  }
  return fmt::format(R"({{"version": 1, "config": [{}]}})", text::join(entries, ", "));
}

// A boot hook runs at every boot, before SSH, and no key of the user data can replace it. Paths
// were checked at the order to need no quoting.
std::string mounts_of(const Seed& seed) {
  std::string script = "#!/bin/sh\n";
  for (const protocol::Mount& mount : seed.volumes) {
    script += fmt::format("mkdir -p {0}\nmountpoint -q {0} || mount -t virtiofs -o {1} {2} {0}\n",
                          mount.path, mount.read_only ? "ro" : "rw", mount.volume);
    if (!mount.read_only)
      script += fmt::format("[ -n \"$(ls -A {0})\" ] || chmod 1777 {0}\n", mount.path);
  }
  return script;
}

Result<std::string> vendor_data_of(const Seed& seed) {
  const auto part = [](std::string_view type, std::string_view content) {
    return fmt::format(R"({{"type": "text/{}", "content": {}}})", type, json::quote(content));
  };
  // The address can differ from one start to the next, so the network is set up at each boot.
  std::vector parts{
      part("cloud-config",
           fmt::format(R"({{"ssh_keys": {{"ecdsa_private": {}, "ecdsa_public": {}}}, )"
                       R"("updates": {{"network": {{"when": ["boot-new-instance", "boot"]}}}}}})",
                       json::quote(seed.host_key),
                       json::quote(TRY(ssh::public_key_of(seed.host_key))))),
      part("cloud-boothook", mounts_of(seed)),
      // Keys are written only once, so a power cut must not find them still in the guest's cache.
      part("x-shellscript", "#!/bin/sh\nsync\n")};
  if (!seed.last_script.empty()) parts.push_back(part("x-shellscript", seed.last_script));
  return fmt::format("#cloud-config-archive\n[{}]\n", text::join(parts, ", "));
}

}  // namespace

Result<std::map<std::string, std::string>> files_of(const Seed& seed) {
  return std::map<std::string, std::string>{
      {"meta-data", fmt::format(R"({{"instance-id": {}, "local-hostname": {}, "public-keys": {}}})",
                                json::quote(seed.instance), json::quote(seed.hostname),
                                json::print(seed.authorized_keys))},
      {"network-config", network_of(seed)},
      {"vendor-data", TRY(vendor_data_of(seed))},
      {"user-data", seed.user_data}};
}

// The files hold secrets, so they exist only in memory.
Result<std::string> iso_of(const Seed& seed) {
  host::Arguments arguments{"genisoimage", "-quiet", "-volid",        "cidata",
                            "-joliet",     "-rock",  "-follow-links", "-graft-points"};
  std::vector<host::Descriptor> held;
  for (const auto& [name, content] : TRY(files_of(seed))) {
    held.push_back(TRY(host::memory_file(content)));
    arguments.push_back(fmt::format("{}={}", name, host::path_of(held.back()).native()));
  }
  return host::run(arguments);
}

}  // namespace sublet::connectors::cloud_init
