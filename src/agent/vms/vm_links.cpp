#include "agent/vms/vm_links.hpp"

#include "agent/networks/host_network.hpp"
#include "agent/networks/scripts.hpp"
#include "base/text.hpp"
#include "host/namespaces.hpp"
#include "protocol/pod_contract.hpp"

namespace sublet::agent {
namespace {

// Not every image can take a gateway outside its subnet. So the guest has a /24, and its gateway is
// the end of its node's block, which no lease has, that lies in the middle of that.
IpRange gateway_for(const IpRange& address) {
  const std::string whole = address.text();
  const size_t dot = whole.rfind('.') + 1;
  return *IpRange::parse(whole.substr(0, dot) +
                         (text::to_integer(whole.substr(dot)) < 128 ? "127" : "128"));
}

}  // namespace

std::vector<connectors::cloud_init::Interface> guest_interfaces(const Workshop& shop,
                                                                const PodRecord& record) {
  const std::string own = crypto::sha256_hex(record.lease.text());
  const IpRange& address = record.address->ip;
  std::vector<connectors::cloud_init::Interface> all{
      {fmt::format("52:54:00:{}:{}:{}", own.substr(0, 2), own.substr(2, 2), own.substr(4, 2)),
       address.text() + "/24", gateway_for(address), shop.network.uplink_mtu()}};
  if (const auto network = record.attachment().links.network)
    all.push_back(
        {.mac = hardware_address(network->address),
         .address = fmt::format("{}/{}", network->address, network->range.prefix_length()),
         .mtu = shop.network.tunnel_mtu()});
  return all;
}

Result<> bridge_to_guest(const Workshop& shop, const PodRecord& record, pid_t init) {
  {
    const auto node = TRY(host::NetworkScope::enter(shop.settings.network.namespace_));
    TRY(run_ip(fmt::format("address replace {}/32 dev {}\n", gateway_for(record.address->ip),
                           link_name(shop.layout.name(), record.address->slot))));
  }
  const int links = record.attachment().links.network ? 2 : 1;
  const auto inside = TRY(host::NetworkScope::enter(fmt::format("/proc/{}/ns/net", init)));
  if (host::exists("/proc/sys/net/ipv6"))
    TRY(host::write_value("/proc/sys/net/ipv6/conf/default/disable_ipv6", "1"));
  std::string script;
  for (int index = 0; index < links; ++index) {
    if (!link_state(fmt::format("br{}", index)).up)
      script += fmt::format(
          "link add br{0} type bridge\ntuntap add tap{0} mode tap user {1}\n"
          "link set tap{0} mtu {2} master br{0} up\nlink set br{0} arp off up\n",
          index, record.first_uid + protocol::pod::kQemuUser,
          link_state(fmt::format("eth{}", index)).mtu);
    script += fmt::format(
        "address flush dev eth{0}\nlink set eth{0} address ee:ee:ee:ee:ee:0{0} master br{0}\n",
        index);
  }
  return run_ip(script);
}

}  // namespace sublet::agent
