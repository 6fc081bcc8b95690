#include "api/gatekeeper.hpp"

#include "base/text.hpp"
#include "control/fleet/nodes.hpp"
#include "protocol/lambda.hpp"
#include "protocol/node_link.hpp"

namespace sublet::api {
namespace {

using namespace control;

Result<NodeId> certified_node(Tx& tx, const net::Request& request) {
  // Only a server has a certificate in this name.
  const bool is_passed_on = request.client.name == protocol::kAgentListenerName;
  const std::string_view name =
      is_passed_on ? request.header(protocol::kForNodeHeader) : request.client.name;
  if (!NodeId::parse(name)) {
    return fail(ErrorKind::unauthenticated, "missing_certificate",
                "this route needs a node's certificate; join with `sublet agent --join TOKEN`");
  }
  const auto key = TRY(
      tx.select<std::string>("SELECT key_digest FROM nodes WHERE id = ? AND removed = 0", name));
  if (key.empty() || key.front().empty()) {
    return fail(
        ErrorKind::unauthenticated, "unknown_node",
        "the server does not know this node, or it was removed; join again with a new token");
  }
  if (is_passed_on || key.front() == request.client.key_digest) return NodeId::parse(name);
  return fail(ErrorKind::unauthenticated, "revoked_certificate",
              "this node's certificate is revoked; join again with the token from `sublet admin "
              "nodes revoke`");
}

// Lambda's clients may send it as the user of Basic authentication.
std::string key_in(const net::Request& request) {
  const auto words = text::words(request.header("authorization"));
  if (!request.target.starts_with(protocol::lambda::kRoot) || words.size() != 2 ||
      text::lower(words[0]) != "basic")
    return std::string(bearer_key(request));
  const std::string pair = crypto::from_base64(words[1]).value_or("");
  return pair.substr(0, pair.find(':'));
}

bool is_local(const net::Request& request) {
  return is_loopback(request.peer_address) && request.header("x-forwarded-for").empty() &&
         request.header("forwarded").empty() && request.header("authorization").empty();
}

bool is_change(const net::Request& request) {
  return request.method != "GET" && request.method != "HEAD";
}

Result<> check_csrf_token(const net::Request& request, const accounts::Session& session) {
  if (!is_change(request) ||
      crypto::is_same_secret(request.header("x-csrf-token"), session.csrf_token()))
    return {};
  return fail(ErrorKind::forbidden, "stale_csrf_token",
              "X-CSRF-Token is missing or out of date; reload the page");
}

}  // namespace

std::string client_address(const net::Request& request, std::span<const IpRange> trusted_proxies) {
  Result<IpRange> client = IpRange::parse(request.peer_address);
  if (!client) return request.peer_address;
  auto hops = text::split(request.header("x-forwarded-for"), ',');
  for (; !hops.empty() && any_contains(trusted_proxies, *client); hops.pop_back()) {
    const Result<IpRange> hop = IpRange::parse(text::trim(hops.back()));
    if (!hop || hops.back().contains('/')) break;
    client = hop;
  }
  return client->text();
}

std::string_view bearer_key(const net::Request& request) {
  const auto words = text::words(request.header("authorization"));
  return words.size() == 2 && text::lower(words[0]) == "bearer" ? words[1] : "";
}

Gatekeeper::Gatekeeper(Listener listener, const Service& service, const Clock& clock, Gate gate)
    : listener_(listener),
      service_(service),
      clock_(clock),
      trusted_proxies_(std::move(gate.trusted_proxies)),
      known_(gate.limits.requests_per_second),
      changes_(gate.limits.changes_per_second),
      anonymous_(gate.limits.anonymous_requests_per_second) {}

Caller Gatekeeper::stranger(const net::Request& request) const {
  const std::string address = client_address(request, trusted_proxies_);
  // One IPv6 customer has a whole /64.
  const auto network = IpRange::parse(address + "/64");
  return {.is_staff = listener_ == Listener::operator_,
          .client = {address, network ? network->text() : address,
                     std::string(request.header("user-agent"))}};
}

// Browsers name the page behind every change and every WebSocket. This also covers signing in,
// when there is no CSRF token yet.
Result<> Gatekeeper::check_origin(const net::Request& request) const {
  if (!request.headers.contains("origin") || !bearer_key(request).empty() ||
      (!is_change(request) && !request.headers.contains("upgrade")))
    return {};
  const std::string& own = service_.policy.site.url_for(listener_ == Listener::operator_);
  const std::string_view origin = request.header("origin");
  // The second is for another name or an SSH tunnel. Cookies there are that host's own.
  if (origin == own ||
      origin == fmt::format("{}://{}", own.substr(0, own.find(':')), request.header("host")))
    return {};
  return fail(ErrorKind::forbidden, "wrong_origin",
              "this came from a page at {}, and the console is at {}; if both are the operator's, "
              "set the listener's `public_url`",
              text::printable(origin), own);
}

Result<> Gatekeeper::identify(Tx& tx, const net::Request& request, const Requirement& needs,
                              Caller& caller) const {
  if (needs == Requirement(Needs::node_certificate)) {
    caller.node = TRY(certified_node(tx, request));
    return {};
  }
  const std::string_view cookie = service_.cookie(caller.is_staff, "session").in(request);
  if (const std::string key = key_in(request); !key.empty()) {
    TRY(present_key(tx, caller, TRY(identity::authenticate(tx, key))));
  } else if (auto session =
                 cookie.empty() ? std::nullopt : TRY(accounts::session_by_cookie(tx, cookie))) {
    TRY(present_session(tx, caller, *std::move(session)));
    if (caller.session) TRY(check_csrf_token(request, *caller.session));
  }
  if (needs == Requirement(Needs::anybody)) return {};
  if (!caller.key && !caller.user)
    return fail(ErrorKind::unauthenticated, "missing_key",
                "sign in, or send an API key in the header `Authorization: Bearer KEY`");
  if (const auto* permission = std::get_if<protocol::Permission>(&needs))
    return authorise(tx, caller, *permission);
  if (needs != Requirement(Needs::person) || !caller.key) return {};
  return fail(ErrorKind::forbidden, "not_permitted",
              "this is for a person in the console, not for an API key");
}

Result<> Gatekeeper::pace(const Caller& caller, std::string_view purpose) {
  return (caller.key || caller.user || caller.node ? known_ : anonymous_)
      .admit(principal_of(caller).append(purpose), clock_.now());
}

Result<> Gatekeeper::admit(const net::Request& request, const Route::About& route, Caller& caller) {
  const Requirement& needs = route.needs;
  Result<> admitted = check_origin(request);
  if (admitted && needs != Requirement(Needs::nothing) &&
      !(needs == Requirement(Needs::staff_or_loopback) && is_local(request))) {
    admitted = service_.database.read([&](Tx& tx) { return identify(tx, request, needs, caller); });
  }
  if (request.repeats == 0 && (route.paced || !admitted)) TRY(pace(caller));
  // Each of these is kept in the audit log.
  if (is_change(request) && (route.paced || !admitted) && !caller.is_staff &&
      (caller.key || caller.user))
    TRY(changes_.admit(principal_of(caller), clock_.now()));
  return admitted;
}

}  // namespace sublet::api
