#include "api/pod_access.hpp"

#include "api/problems.hpp"

namespace sublet::api {

using namespace control;

Result<leases::Lease> pod_open_to(Tx& tx, Caller caller, std::string_view reference) {
  TRY(authorise(tx, caller, protocol::Permission::run_leases));
  leases::Lease lease = TRY(leases::visible_to(tx, caller.tenant(), reference));
  if (lease.is_metal())
    return fail(ErrorKind::conflict, "wrong_product",
                "{} is a whole server; use SSH, and read its console in its logs", lease.name);
  if (lease.is_at_a_source())
    return fail(ErrorKind::conflict, "wrong_product",
                "{} runs at another operator; use SSH, or a published port", lease.name);
  if (is_delivered(lease.state)) return lease;
  return fail(ErrorKind::conflict, "wrong_state", "the lease {} is not running (it is {})",
              lease.name, name_of(lease.state));
}

Result<net::Tunnel> open_tunnel(Tx& tx, const Service& service, const net::Request& request,
                                const Caller& caller, const leases::Lease& lease,
                                std::optional<int> port) {
  const net::Refusal unanswered{502, "pod_unreachable",
                                port ? fmt::format("nothing answered HTTP on port {} of {}; it may "
                                                   "still be starting, so look at its logs",
                                                   *port, lease.name)
                                     : "the pod's node did not answer"};
  return net::Tunnel{
      .end = port ? net::Tunnel::End::proxy : net::Tunnel::End::websocket,
      .id = TRY(service.dialler.dial(tx, lease, port)),
      .if_unanswered = net::serialise(problem(request, unanswered), false),
      .is_still_allowed = [&database = service.database, credential = caller.credential(),
                           id = lease.id, org = lease.org] {
        const auto open = database.read([&](Tx& later) -> Result<leases::Lease> {
          return pod_open_to(later, TRY(recall(later, credential, org)), id.text());
        });
        return open || open.error().kind == ErrorKind::unavailable;
      }};
}

}  // namespace sublet::api
