// What agents call. They always dial out; the server never connects to a node.
#include "api/rate_limiter.hpp"
#include "api/service.hpp"
#include "control/fleet/joining.hpp"
#include "control/lifecycle/reports.hpp"
#include "control/market/verification.hpp"
#include "control/servers/roll.hpp"

namespace sublet::api {

using namespace control;
using protocol::Nothing;

namespace {

// For each node. Its waits and dials are cheap and are not paced, but its whole state is not cheap.
constexpr int kOrdersPerSecond = 200;

Result<protocol::News> news_for(Call& call, const Service& service, RateLimiter& orders,
                                const protocol::NewsQuery& query) {
  const NodeId& node = *call.caller.node;
  protocol::News news = service.dialler.waiting(node, query.after.value_or(0), call.tx.now());
  if (query.generation !=
      TRY(call.tx.value<int64_t>("SELECT generation FROM nodes WHERE id = ?", node))) {
    TRY(orders.admit(node.text(), call.tx.now()));
    news.desired = TRY(market::desired_state(call.tx, service.policy, service.keys.sealer,
                                             TRY(fleet::node(call.tx, node.text()))));
  } else if (news.dials.empty()) {
    call.wait_for(fleet::topic_of(node), std::clamp<Duration>(query.wait.value_or(20s), 1s,
                                                              protocol::kLongestWaitForNews));
  }
  return news;
}

// A load balancer may give a node's connection to any server.
Result<net::Tunnel> onward_to(const std::string& home, const Visit& visit) {
  if (visit.request.client.name == protocol::kAgentListenerName)
    return not_found("nobody is waiting for this tunnel; two servers may have one peer_address");
  const servers::Server peer =
      TRY(visit.database.read([&](Tx& tx) { return servers::server(tx, home); }));
  return net::Tunnel{.end = net::Tunnel::End::onward,
                     .forwarded = {.method = "GET",
                                   .target = "/agent/v1/tunnels/" +
                                             net::percent_encode(visit.placeholders.front()),
                                   .headers = {{"host", std::string(protocol::kAgentListenerName)},
                                               {"connection", "upgrade"},
                                               {"upgrade", "tcp"},
                                               {std::string(protocol::kForNodeHeader),
                                                visit.caller.node->text()}}},
                     .peer = peer.peer_address,
                     .peer_name = std::string(protocol::kAgentListenerName)};
}

// A node is given only those of its own leases.
Result<ImageId> image_in(Visit& visit) {
  for (const leases::Lease& lease :
       TRY(visit.database.read([&](Tx& tx) { return leases::live_on(tx, *visit.caller.node); }))) {
    if (lease.pod.machine && lease.pod.machine->image.text() == visit.placeholders.front())
      return lease.pod.machine->image;
  }
  return not_found("no lease of this node has that image");
}

}  // namespace

void add_agent_routes(Routes& routes, const Service& service) {
  routes.add("GET", "/agent/v1/authority",
             {"getAuthority", "Read the certificate that a join token pins", Needs::nothing},
             [&](Call&, const Nothing&) -> Result<protocol::Authority> {
               return protocol::Authority{service.keys.authority.certificate};
             });
  routes.add(
      "POST", "/agent/v1/join", {"join", "Exchange a token for a certificate", Needs::nothing, 201},
      [&](Call& call, const protocol::JoinRequest& request) {
        Result<protocol::JoinReply> joined = fleet::join(
            call.tx, service.policy.fleet, service.keys, request, call.caller.client.address);
        if (joined) call.visit.trail.resource = joined->node.text();
        return joined;
      });
  routes.add(
      "POST", "/agent/v1/certificate",
      {"renewCertificate", "Get a new certificate for the same key", Needs::node_certificate, 201},
      [&](Call& call, const protocol::CertificateRequest& request) {
        return fleet::renew(call.tx, service.policy.fleet, service.keys, *call.caller.node,
                            request);
      });

  routes.add("GET", "/agent/v1/desired",
             {"getDesired", "Read the node's orders", Needs::node_certificate},
             [&](Call& call, const Nothing&) -> Result<protocol::Desired> {
               return market::desired_state(call.tx, service.policy, service.keys.sealer,
                                            TRY(fleet::node(call.tx, call.caller.node->text())));
             });

  routes.add("POST", "/agent/v1/reports",
             {"report", "Report state and evidence", Needs::node_certificate},
             [&](Call& call, const protocol::Report& report) {
               return market::accept_report(call.tx, service.policy, *call.caller.node, report,
                                            call.caller.client.address);
             });
  // These two follow tenants' requests, which are paced already, and must not crowd out reports.
  routes.add("GET", "/agent/v1/news",
             {.name = "getNews",
              .summary = "Wait for new orders, or for requests for a tunnel to a pod",
              .needs = Needs::node_certificate,
              .paced = false},
             [&, orders = std::make_shared<RateLimiter>(kOrdersPerSecond)](
                 Call& call, const protocol::NewsQuery& query) {
               return news_for(call, service, *orders, query);
             });

  routes.add(
      "GET", "/agent/v1/tunnels/{id}",
      {.name = "joinTunnel",
       .summary = "Become the far end of a tunnel",
       .needs = Needs::node_certificate,
       .status = 101,
       .paced = false},
      [&](Visit& visit, const Nothing&) -> Result<Content> {
        if (const auto home = service.dialler.home_of(visit.placeholders.front())) {
          visit.response.tunnel = TRY(onward_to(*home, visit));
        } else if (TRY(service.dialler.answer(*visit.caller.node, visit.placeholders.front()))) {
          visit.response.tunnel = net::Tunnel{.id = visit.placeholders.front()};
        } else {
          visit.response.status = 200;
          visit.response.headers["connection"] = "close";
        }
        return Content();
      });
  routes.add("GET", "/agent/v1/images/{id}",
             {"getImageMap", "List an image's pieces", Needs::node_certificate},
             [&](Visit& visit, const Nothing&) -> Result<protocol::ImageMap> {
               return service.images.map_of(TRY(image_in(visit)));
             });
  routes.add("GET", "/agent/v1/images/{id}/piece",
             {.name = "getImagePiece",
              .summary = "Read a piece of an image",
              .needs = Needs::node_certificate,
              .media_type = "application/octet-stream",
              .paced = false},
             [&](Visit& visit, const protocol::PieceQuery& query) -> Result<Content> {
               return Content{TRY(service.images.piece_of(TRY(image_in(visit)), query.offset))};
             });
  routes.add("GET", "/agent/v1/ballast",
             {"getBallast", "Fetch bytes, to time the link", Needs::node_certificate},
             [](Visit&, const Nothing&) -> Result<protocol::Ballast> {
               return protocol::Ballast{std::string(protocol::kBallastBytes, 'x')};
             });
  routes.add("POST", "/agent/v1/ballast",
             {"sendBallast", "Send bytes, to time the link", Needs::node_certificate},
             [](Visit&, const protocol::Ballast&) -> Result<Nothing> { return Nothing(); });
  routes.add("POST", "/agent/v1/output",
             {"sendOutput", "Send a pod's output", Needs::node_certificate},
             [&](Call& call, const protocol::PodOutput& output) -> Result<Nothing> {
               TRY(lifecycle::accept_output(call.tx, service.policy, *call.caller.node, output));
               return Nothing();
             });
}

}  // namespace sublet::api
