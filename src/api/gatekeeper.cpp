#include "api/gatekeeper.hpp"

#include "base/text.hpp"
#include "control/fleet/nodes.hpp"

namespace sublet::api {
namespace {

Result<NodeId> certified_node(Tx& tx, const net::Request& request) {
  if (!NodeId::parse(request.client_name)) {
    return fail(ErrorKind::unauthenticated, "missing_certificate",
                "this route needs a node's certificate; join with `sublet agent --join TOKEN`");
  }
  const auto node = control::fleet::node(tx, request.client_name);
  if (!node && node.error().kind == ErrorKind::not_found) {
    return fail(
        ErrorKind::unauthenticated, "unknown_node",
        "the server does not know this node, or it was removed; join again with a new token");
  }
  return TRY(node).id;
}

Result<control::identity::ApiKey> presented_key(Tx& tx, const net::Request& request, Needs needs) {
  const auto words = text::words(request.header("authorization"));
  if (words.size() != 2 || text::lower(words[0]) != "bearer") {
    return fail(ErrorKind::unauthenticated, "missing_key",
                "send an API key in the header `Authorization: Bearer KEY`");
  }
  auto key = TRY(control::identity::authenticate(tx, words[1]));
  if (key.org.has_value() != (needs == Needs::tenant_key || needs == Needs::organisation_key)) {
    return fail(ErrorKind::unauthenticated, "wrong_kind_of_key",
                "this is {} key, which works only on the {} listener",
                key.org ? "a tenant's" : "an operator's", key.org ? "tenant" : "operator");
  }
  return key;
}

bool is_local(const net::Request& request) {
  return is_loopback(request.peer_address) && request.header("x-forwarded-for").empty() &&
         request.header("forwarded").empty() && request.header("authorization").empty();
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

std::string principal_of(const Caller& caller) {
  if (caller.node) return caller.node->text();
  if (caller.key) return caller.key->org ? caller.key->org->text() : "operator";
  // One IPv6 customer has a whole /64.
  const auto network = IpRange::parse(caller.address + "/64");
  return network ? network->text() : caller.address;
}

Gatekeeper::Gatekeeper(store::Database& database, const Clock& clock, Gate gate)
    : database_(database),
      clock_(clock),
      trusted_proxies_(std::move(gate.trusted_proxies)),
      known_(gate.limits.requests_per_second),
      anonymous_(gate.limits.anonymous_requests_per_second) {}

Result<> Gatekeeper::identify(const net::Request& request, Needs needs, Caller& caller) {
  if (needs == Needs::nothing || (needs == Needs::operator_key_or_loopback && is_local(request))) {
    return {};
  }
  return database_.read([&](Tx& tx) -> Result<> {
    if (needs == Needs::node_certificate) {
      caller.node = TRY(certified_node(tx, request));
    } else {
      caller.key = TRY(presented_key(tx, request, needs));
    }
    return {};
  });
}

Result<> Gatekeeper::admit(const net::Request& request, Needs needs, Caller& caller) {
  caller.address = client_address(request, trusted_proxies_);
  const Result<> identified = identify(request, needs, caller);
  if (request.repeats == 0) {
    TRY((caller.key || caller.node ? known_ : anonymous_)
            .admit(principal_of(caller), clock_.now()));
  }
  TRY(identified);
  if (needs == Needs::organisation_key && caller.key->project) {
    return fail(ErrorKind::forbidden, "project_key",
                "this key is confined to one project; use a key for the whole organisation");
  }
  return {};
}

}  // namespace sublet::api
