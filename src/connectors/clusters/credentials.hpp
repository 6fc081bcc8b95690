// A managed cluster's own keys, and the certificates that come from them.
#pragma once

#include "base/crypto.hpp"
#include "net/certificates.hpp"

namespace sublet::connectors::kube {

struct ClusterKeys {
  static Result<ClusterKeys> make(const std::string& cluster, Time now, Random& random);

  // A certificate and its key, as one PEM text.
  Result<std::string> issue(const net::Subject& subject, Time now) const;
  // With every right, in this cluster and no other.
  Result<std::string> issue_admin(const std::string& user, std::optional<Duration> life,
                                  Time now) const;

  net::Credential authority;
  net::Credential proxy_authority;  // For the API server's calls to its extensions.
  std::string account_key;          // Signs service accounts' tokens.
  std::string secrets_key;          // Encrypts Secrets in etcd, and so in backups. Base64.
  std::string ssh_key;              // Opens its workers.
};
SUBLET_RECORD(ClusterKeys, authority, proxy_authority, account_key, secrets_key, ssh_key)

// `pem` is from `issue`.
std::string kubeconfig_of(const std::string& name, const std::string& url,
                          const std::string& authority, const std::string& pem);

}  // namespace sublet::connectors::kube
