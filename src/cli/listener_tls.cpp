#include "cli/listener_tls.hpp"

#include "host/files.hpp"
#include "net/url.hpp"
#include "protocol/node_link.hpp"

namespace sublet::cli {
namespace {

net::TlsSettings own_certificate(net::Subject subject, const net::Credential& authority,
                                 const Clock& clock) {
  subject.hosts.insert(subject.hosts.end(), {"localhost", "127.0.0.1", "::1"});
  return {.credential = [subject, authority, &clock,
                         held = net::Credential()]() mutable -> Result<net::Credential> {
    if (net::is_due_for_renewal(held.certificate, clock.now()))
      held = TRY(net::make_credential(authority, subject, clock.now()));
    return held;
  }};
}

}  // namespace

net::TlsSettings supplied_certificate(const CertificateFiles& files) {
  return {.credential = [files]() -> Result<net::Credential> {
    return net::Credential{TRY(host::read_file(files.certificate)),
                           TRY(host::read_file(files.key))};
  }};
}

std::optional<net::TlsSettings> tls_for(const ListenerSettings& listener,
                                        const ServerSettings& settings,
                                        const net::Credential& authority, const Clock& clock) {
  if (!listener.uses_tls()) return std::nullopt;
  if (!settings.tls.key.empty()) return supplied_certificate(settings.tls);
  std::vector hosts{settings.public_host};
  if (const auto url = net::Url::parse(listener.public_url)) hosts.push_back(url->host);
  if (!settings.port_links.domain.empty()) hosts.push_back("*." + settings.port_links.domain);
  return own_certificate(
      {"Sublet server", net::Purpose::server, hosts, "", settings.fleet.certificate_life},
      authority, clock);
}

net::TlsSettings tls_for_agents(const ServerSettings& settings, const net::Credential& authority,
                                const Clock& clock) {
  const std::string name(protocol::kAgentListenerName);
  net::TlsSettings tls = own_certificate(
      {name, net::Purpose::peer, {name}, "", settings.fleet.certificate_life}, authority, clock);
  tls.client_authority = authority.certificate;
  return tls;
}

}  // namespace sublet::cli
