#include "agent/networks/private_dns.hpp"

#include <csignal>

#include "base/text.hpp"
#include "host/process.hpp"

namespace sublet::agent {
namespace {

// A process id can be reused, so the folder must stand in its command too.
std::optional<host::Process> name_server(const host::Path& folder) {
  const auto pid = text::to_integer(host::read_value(folder / "dns.pid"));
  auto process = pid ? host::Process::find(static_cast<pid_t>(*pid)) : std::nullopt;
  if (!process || !process->is_running() ||
      !host::read_value(fmt::format("/proc/{}/cmdline", *pid)).contains(folder.native()))
    return std::nullopt;
  return process;
}

}  // namespace

Result<> serve_names(const host::Path& folder, const protocol::NetworkOrder& network) {
  std::string names;
  for (const protocol::Peer& member : network.members)
    names += fmt::format("{} {}.{}\n", member.ip, member.name, protocol::kPrivateDomain);
  TRY(host::write_file(folder / "names", names, {.mode = 0644, .durable = false}));
  if (const auto server = name_server(folder)) {
    server->signal(SIGHUP);
    return {};
  }
  TRY(host::run({"dnsmasq", "--conf-file=/dev/null", "--no-resolv", "--no-hosts", "--user=nobody",
                 "--log-facility=/dev/null", "--bind-interfaces",
                 "--listen-address=" + dns_address(network).text(),
                 fmt::format("--local=/{}/", protocol::kPrivateDomain),
                 "--addn-hosts=" + (folder / "names").native(),
                 "--pid-file=" + (folder / "dns.pid").native()}));
  return {};
}

bool is_serving_names(const host::Path& folder) { return name_server(folder).has_value(); }

void stop_serving_names(const host::Path& folder) {
  if (const auto server = name_server(folder)) {
    server->signal(SIGKILL);
    server->ends_within(5s);
  }
}

}  // namespace sublet::agent
