#include "agent/networks/scripts.hpp"

#include <net/if.h>

#include "base/text.hpp"
#include "host/process.hpp"

namespace sublet::agent {
namespace {

Result<> run_script(host::Arguments arguments, std::string script) {
  TRY(host::run({.arguments = std::move(arguments), .input = std::move(script)}));
  return {};
}

}  // namespace

Result<> run_nft(std::string script) { return run_script({"nft", "-f", "-"}, std::move(script)); }
Result<> run_ip(std::string script) { return run_script({"ip", "-batch", "-"}, std::move(script)); }
Result<> run_bridge(std::string script) {
  return run_script({"bridge", "-batch", "-"}, std::move(script));
}

Result<> delete_link(const std::string& name) {
  if (if_nametoindex(name.c_str()) == 0) return {};
  const Result<> deleted = run_ip(fmt::format("link delete {}\n", name));
  // The kernel may be removing it at this moment, along with its pod's namespace.
  return if_nametoindex(name.c_str()) == 0 ? Result<>() : deleted;
}

// Finding none is a failure to conntrack, so its status says nothing.
Result<> forget_flows(const IpRange& address, std::initializer_list<const char*> sides) {
  for (const char* side : sides)
    TRY(host::execute({.arguments = {"conntrack", "--delete", side, address.text()}}));
  return {};
}

// A kernel that has no IPv6 refuses the request.
std::string without_ipv6(std::string_view link) {
  return host::exists("/proc/sys/net/ipv6") ? fmt::format("link set {} addrgenmode none\n", link)
                                            : "";
}

std::string hardware_address(const IpRange& address) {
  std::string all = "02:53";
  const std::string dotted = address.text();
  for (const std::string_view byte : text::split(dotted, '.'))
    all += fmt::format(":{:02x}", text::to_integer(byte).value_or(0));
  return all;
}

std::string set_of(std::span<const IpRange> ranges) {
  std::vector<std::string> each;
  for (const IpRange& range : std::set(ranges.begin(), ranges.end())) each.push_back(range.text());
  return fmt::format("{{ {} }}", text::join(each, ", "));
}

std::string match_for(const protocol::Admission& rule) {
  std::string match = "ip saddr " + set_of(rule.from);
  if (rule.protocol != protocol::IpProtocol::any)
    match += fmt::format(" meta l4proto {}", name_of(rule.protocol));
  if (rule.port > 0) match += fmt::format(" th dport {}", rule.port);
  if (rule.last_port > rule.port) match += fmt::format("-{}", rule.last_port);
  return match;
}

std::string match_over(int64_t mbit) {
  // The burst lets a few of the kernel's largest packets through at the lowest rate.
  return fmt::format("limit rate over {} kbytes/second burst 256 kbytes",
                     mbit * 1'000'000 / 8 / 1024);
}

}  // namespace sublet::agent
