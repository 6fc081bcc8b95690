#include "api/port_links.hpp"

#include <ranges>
#include "api/pod_access.hpp"
#include "base/text.hpp"
#include "control/accounts/tokens.hpp"
#include "net/url.hpp"

namespace sublet::api {
namespace {

using namespace control;

constexpr std::string_view kEntrance = "/.sublet/enter?ticket=";
constexpr Duration kCookieLife = 12h;

// In a one-time ticket, and then sealed in a cookie. It is worth only what its credential is.
struct Pass {
  static constexpr std::string_view kPurpose = "port";

  std::string origin;
  std::string credential;
  OrgId org;
  std::string path;
};
SUBLET_RECORD(Pass, origin, credential, org, path)

std::string origin_of(const Site& site, std::string_view lease, int64_t port) {
  net::Url url = *net::Url::parse(site.tenant_url);
  url.host = fmt::format("{}-{}.{}", port, lease, site.port_domain);
  return url.origin();
}

std::string host_of(const net::Request& request) {
  const std::string_view host = request.header("host");
  return text::lower(host.substr(0, host.find(':')));
}

net::Response redirect(std::string location) {
  return {.status = 303,
          .headers = {{"location", std::move(location)}, {"referrer-policy", "no-referrer"}}};
}

// Pods share a domain, so SameSite does not keep one pod's pages from using another's cookie.
Result<> check_sender(const net::Request& request, std::string_view origin) {
  const std::string_view site = request.header("sec-fetch-site");
  const bool followed_link =
      request.method == "GET" && request.header("sec-fetch-dest") == "document";
  if ((!request.headers.contains("origin") || request.header("origin") == origin) &&
      (site.empty() || site == "none" || site == "same-origin" || followed_link))
    return {};
  return fail(ErrorKind::forbidden, "wrong_origin",
              "only this port's own pages may use its cookie");
}

// A pod must not set anything for its neighbours' origins, nor steer a proxy in front.
bool is_harmless(std::string_view name, std::string_view value) {
  if (name != "set-cookie") {
    return name != "strict-transport-security" && name != "alt-svc" && name != "clear-site-data" &&
           !name.starts_with("x-accel-");
  }
  return std::ranges::none_of(
      text::split(value, ';') | std::views::drop(1), [](std::string_view attribute) {
        return text::lower(text::trim(attribute.substr(0, attribute.find('=')))) == "domain";
      });
}

net::Request for_the_pod(const net::Request& request, const Caller& caller,
                         const net::Cookie& cookie, std::string_view origin, bool by_key) {
  net::Request forwarded{
      .method = request.method, .target = request.target, .headers = request.headers};
  net::Headers& headers = forwarded.headers;
  for (const char* name : {"cookie", "forwarded", "keep-alive", "proxy-authorization"})
    headers.erase(name);
  if (by_key) headers.erase("authorization");
  if (std::string others = cookie.others_in(request); !others.empty())
    headers["cookie"] = std::move(others);
  if (text::lower(request.header("upgrade")) != "websocket") headers.erase("upgrade");
  headers["connection"] = headers.contains("upgrade") ? "Upgrade" : "close";
  headers["x-forwarded-for"] = caller.client.address;
  headers["x-forwarded-host"] = request.header("host");
  headers["x-forwarded-proto"] = origin.substr(0, origin.find(':'));
  return forwarded;
}

Result<net::Response> enter(const Service& service, const net::Cookie& cookie,
                            std::string_view origin, std::string_view ticket) {
  return service.database.write([&](Tx& tx) -> Result<net::Response> {
    Pass pass = TRY(accounts::tokens::spend<Pass>(tx, ticket));
    if (pass.origin != origin) return accounts::dead_link();
    net::Response response = redirect(pass.origin + std::exchange(pass.path, ""));
    cookie.set(response, service.keys.sealer.seal(json::print(pass), tx.random()), kCookieLife);
    return response;
  });
}

}  // namespace

Result<protocol::PortLink> make_port_link(Tx& tx, const Site& site, const Caller& caller,
                                          const LeaseId& lease,
                                          const protocol::NewPortLink& request) {
  if (site.port_domain.empty()) {
    return fail(ErrorKind::conflict, "no_port_links",
                "the operator has set no domain for links to ports; use `sublet ssh LEASE -L "
                "{0}:localhost:{0}`",
                request.port);
  }
  if (request.port < 1 || request.port > 65535) return invalid("port: use 1 to 65535");
  const std::string path = request.path.value_or("/");
  if (!net::is_own_path(path)) return invalid("path: start it with /, and percent-encode it");
  const std::string origin = origin_of(site, lease.text(), request.port);
  const std::string ticket =
      TRY(accounts::tokens::issue(tx, Pass{origin, caller.credential(), *caller.org, path}, 1min));
  return protocol::PortLink{fmt::format("{}{}{}", origin, kEntrance, ticket), origin};
}

bool is_for_a_port(const Site& site, const net::Request& request) {
  return !site.port_domain.empty() && host_of(request).ends_with("." + site.port_domain);
}

Result<net::Response> serve_port(const Service& service, Gatekeeper& gatekeeper,
                                 const net::Request& request, Caller& caller) {
  const Site& site = service.policy.site;
  const std::string host = host_of(request);
  const std::string label = host.substr(0, host.size() - site.port_domain.size() - 1);
  const int64_t port = text::to_integer(label.substr(0, label.find('-'))).value_or(0);
  const std::string lease = label.substr(label.find('-') + 1);
  if (port < 1 || port > 65535 || !LeaseId::parse(lease) || !request.target.starts_with('/'))
    return not_found("this is not the address of a pod's port");
  const std::string origin = origin_of(site, lease, port);
  const net::Cookie cookie = service.cookie(false, "port");
  if (request.target.starts_with(kEntrance)) {
    TRY(gatekeeper.pace(caller));
    return enter(service, cookie, origin,
                 std::string_view(request.target).substr(kEntrance.size()));
  }

  // Any other Authorization header is for the program in the pod.
  const bool by_key = bearer_key(request).starts_with("sublet_");
  const Result<> known = service.database.read([&](Tx& tx) -> Result<> {
    if (by_key)
      return present_key(tx, caller, TRY(identity::authenticate(tx, bearer_key(request))));
    const auto pass = json::parse<Pass>(service.keys.sealer.open(cookie.in(request)).value_or(""));
    if (!pass || pass->origin != origin) {
      return fail(ErrorKind::unauthenticated, "missing_key",
                  "open this port from the lease's page, or send an API key in the header "
                  "`Authorization: Bearer KEY`");
    }
    TRY(check_sender(request, origin));
    const accounts::Client client = caller.client;
    caller = TRY(recall(tx, pass->credential, pass->org));
    caller.client = client;
    return {};
  });
  TRY(gatekeeper.pace(caller, "ports"));
  if (!known && known.error().kind == ErrorKind::unauthenticated && !by_key &&
      request.method == "GET" && request.header("accept").contains("text/html")) {
    return redirect(fmt::format(
        "{}/open-port?{}", site.tenant_url,
        net::encode({{"lease", lease}, {"port", std::to_string(port)}, {"path", request.target}})));
  }
  TRY(known);
  net::Tunnel tunnel = TRY(service.database.read([&](Tx& tx) -> Result<net::Tunnel> {
    return open_tunnel(tx, service, request, caller, TRY(pod_open_to(tx, caller, lease)),
                       static_cast<int>(port));
  }));
  tunnel.forwarded = for_the_pod(request, caller, cookie, origin, by_key);
  tunnel.keeps_header = &is_harmless;
  return net::Response{.tunnel = std::move(tunnel)};
}

}  // namespace sublet::api
