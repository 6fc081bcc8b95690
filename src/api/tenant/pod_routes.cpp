// Looking inside a pod. Staff have none of these.
#include "api/pod_access.hpp"
#include "api/port_links.hpp"
#include "control/leases/gpu_use.hpp"
#include "control/leases/output.hpp"

namespace sublet::api {

using namespace control;
using protocol::Permission;

void add_pod_routes(Routes& routes, const Service& service) {
  routes.add(
      "GET", "/v1/leases/{id}/logs",
      {"getLeaseLogs", "Read a pod's output, or a serial console's", Permission::read_leases},
      [](Call& call, const protocol::LogQuery& query) -> Result<protocol::LogPiece> {
        const leases::Lease lease = TRY(lease_in(call));
        auto piece = TRY(leases::read_output(call.tx, lease, query.offset.value_or(0)));
        if (query.wait && piece.text.empty() && !piece.complete)
          call.wait_for(leases::topic_of(lease.id));
        return piece;
      });
  routes.add(
      "GET", "/v1/leases/{id}/gpu-use",
      {"getGpuUse", "Read how busy and how full a lease's GPUs have been", Permission::read_leases},
      [&](Call& call, const protocol::UseQuery& query) -> Result<protocol::LeaseUse> {
        return leases::use_of(call.tx, service.policy.leases, TRY(lease_in(call)), query);
      });
  routes.add("GET", "/v1/leases/{id}/terminal",
             {"openTerminal", "Open a pod's terminal, or a VM's serial console",
              Permission::run_leases, 101, Trace::always},
             [&](Call& call, const protocol::Nothing&) -> Result<Content> {
               const leases::Lease lease = TRY(pod_open_to(call.tx, call.caller, call.id()));
               const std::string upgrade = text::lower(call.visit.request.header("upgrade"));
               if (upgrade != "websocket" && upgrade != "tcp")
                 return invalid("this route takes only a WebSocket");
               call.visit.trail.resource = lease.id.text();
               call.visit.response.tunnel = TRY(open_tunnel(call.tx, service, call.visit.request,
                                                            call.caller, lease, std::nullopt));
               if (upgrade == "tcp") call.visit.response.tunnel->end = net::Tunnel::End::upgraded;
               return Content();
             });
  routes.add("POST", "/v1/leases/{id}/links",
             {"openPort", "Make a link to a pod's HTTP port", Permission::run_leases, 201},
             [&](Call& call, const protocol::NewPortLink& request) -> Result<protocol::PortLink> {
               const leases::Lease lease = TRY(pod_open_to(call.tx, call.caller, call.id()));
               call.visit.trail.resource = lease.id.text();
               call.visit.trail.detail = fmt::format("port {}", request.port);
               return make_port_link(call.tx, service.policy.site, call.caller, lease.id, request);
             });
}

}  // namespace sublet::api
