#include "api/relay.hpp"

#include "control/products/relay_ports.hpp"

namespace sublet::api {

net::Response Relay::handle(const net::Request& request) {
  const int port = static_cast<int>(text::to_integer(request.target).value_or(0));
  const auto running = [port](Tx& tx) -> Result<control::products::Relayed> {
    auto found = TRY(control::products::relayed_by(tx, port));
    if (!found || !is_delivered(found->lease.state)) return not_found("no pod has port {}", port);
    return *std::move(found);
  };
  net::Response response;
  // A stranger is told nothing.
  (void)service_.database.read([&](Tx& tx) -> Result<> {
    const auto [lease, pod_port] = TRY(running(tx));
    response.tunnel = {.end = net::Tunnel::End::plain,
                       .id = TRY(service_.dialler.dial(tx, lease, pod_port)),
                       .is_still_allowed = [&database = service_.database, running, id = lease.id] {
                         const auto now = database.read(running);
                         return now ? now->lease.id == id
                                    : now.error().kind == ErrorKind::unavailable;
                       }};
    return {};
  });
  service_.metrics.count_request("relay", "relay", response.tunnel ? 101 : 404);
  return response;
}

}  // namespace sublet::api
