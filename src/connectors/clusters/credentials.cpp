#include "connectors/clusters/credentials.hpp"

#include "base/json.hpp"

namespace sublet::connectors::kube {

Result<ClusterKeys> ClusterKeys::make(const std::string& cluster, Time now, Random& random) {
  return ClusterKeys{TRY(net::make_authority(cluster, now)),
                     TRY(net::make_authority(cluster + " proxy", now)), TRY(net::make_key()),
                     crypto::to_base64(random.bytes(crypto::kKeyBytes)), TRY(net::make_key())};
}

Result<std::string> ClusterKeys::issue(const net::Subject& subject, Time now) const {
  const net::Credential made = TRY(net::make_credential(authority, subject, now));
  return made.certificate + made.key;
}

Result<std::string> ClusterKeys::issue_admin(const std::string& user, std::optional<Duration> life,
                                             Time now) const {
  return issue({.name = user, .group = "system:masters", .life = life}, now);
}

std::string kubeconfig_of(const std::string& name, const std::string& url,
                          const std::string& authority, const std::string& pem) {
  const size_t key = pem.rfind("-----BEGIN");
  return fmt::format(R"(apiVersion: v1
kind: Config
current-context: {0}
contexts:
  - name: {0}
    context: {{cluster: {0}, user: {0}}}
clusters:
  - name: {0}
    cluster:
      server: {1}
      certificate-authority-data: {2}
users:
  - name: {0}
    user:
      client-certificate-data: {3}
      client-key-data: {4}
)",
                     json::quote(name), json::quote(url), crypto::to_base64(authority),
                     crypto::to_base64(pem.substr(0, key)), crypto::to_base64(pem.substr(key)));
}

}  // namespace sublet::connectors::kube
