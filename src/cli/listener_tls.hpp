// The certificate of each of the server's listeners.
#pragma once

#include "cli/server_settings.hpp"
#include "net/tls.hpp"

namespace sublet::cli {

// Read again whenever the files change.
net::TlsSettings supplied_certificate(const CertificateFiles& files);

// Those that the deployment's own authority signs are renewed while the server runs.
std::optional<net::TlsSettings> tls_for(const ListenerSettings& listener,
                                        const ServerSettings& settings,
                                        const net::Credential& authority, const Clock& clock);
net::TlsSettings tls_for_agents(const ServerSettings& settings, const net::Credential& authority,
                                const Clock& clock);

}  // namespace sublet::cli
