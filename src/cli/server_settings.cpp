#include "cli/server_settings.hpp"
#include "base/text.hpp"
#include "net/url.hpp"

namespace sublet::cli {
namespace {

std::string url_of(const ListenerSettings& listener, const std::string& public_host) {
  if (const auto given = net::Url::parse_http(listener.public_url)) return given->origin();
  const auto& [host, port] = listener.address;
  const std::string url = fmt::format("{}://{}", listener.uses_tls() ? "https" : "http",
                                      Endpoint{is_loopback(host) ? host : public_host, port});
  const auto parsed = net::Url::parse_http(url);
  return parsed ? parsed->origin() : url;
}

Result<> check(const ListenerSettings& listener, const ServerSettings& settings) {
  if (!listener.public_url.empty() &&
      TRY(net::Url::parse_http(listener.public_url)).path.size() > 1)
    return invalid("it cannot have a path");
  const auto url = net::Url::parse_http(url_of(listener, settings.public_host));
  const std::string domain = text::lower(settings.port_links.domain);
  if (url && !domain.empty() && url->host.ends_with("." + domain))
    return invalid("{} is beneath port_links.domain, where pods' own pages are served", url->host);
  return {};
}

}  // namespace

control::Policy ServerSettings::policy() const {
  control::ClusterPolicy own_clusters = clusters;
  if (clusters.host.empty()) own_clusters.host = public_host;
  return {billing,
          leases,
          fleet,
          nodes,
          audit,
          webhooks,
          {url_of(listeners.tenant, public_host), url_of(listeners.operator_, public_host),
           text::lower(port_links.domain), !mail.url.empty()},
          placement,
          repair,
          network,
          {relay.ports, relay.listen, relay.host.empty() ? public_host : relay.host},
          storage,
          inference,
          images,
          metal,
          lambda,
          own_clusters,
          market};
}

Result<> check(const ServerSettings& settings) {
  if (!settings.database.empty() && !store::is_postgres_url(settings.database)) {
    return invalid("database: give a postgres:// URL, or leave it out to use SQLite");
  }
  if (!settings.public_host.empty()) TRY(about("public_host", check_host(settings.public_host)));
  if (settings.listeners.agent.proxy_protocol && settings.trusted_proxies.empty())
    return invalid("listeners.agent.proxy_protocol: list the load balancer in trusted_proxies too");
  if (settings.tls.certificate.empty() != settings.tls.key.empty()) {
    return invalid("tls: give both `certificate` and `key`, or neither");
  }
  for (const int rate :
       {settings.limits.requests_per_second, settings.limits.anonymous_requests_per_second,
        settings.limits.connections_per_address, settings.limits.changes_per_second}) {
    if (rate < 1 || rate > 1'000'000) return invalid("limits: each is from 1 to 1000000");
  }
  if (const std::string& domain = settings.port_links.domain;
      !domain.empty() && (!check_host(domain) || IpRange::parse(domain)))
    return invalid("port_links.domain: give a DNS name with no wildcard, such as example-pods.net");
  TRY(about("listeners.tenant.public_url", check(settings.listeners.tenant, settings)));
  TRY(about("listeners.operator.public_url", check(settings.listeners.operator_, settings)));
  TRY(connectors::check(settings.mail));
  TRY(connectors::stripe::check(settings.stripe));
  if (settings.oidc.tenant) TRY(about("oidc.tenant", connectors::check(*settings.oidc.tenant)));
  if (settings.oidc.operator_)
    TRY(about("oidc.operator", connectors::check(*settings.oidc.operator_)));
  return control::check(settings.policy());
}

}  // namespace sublet::cli
