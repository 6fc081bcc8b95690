// Ordering, stopping and starting leases.
#include "api/service.hpp"
#include "control/lifecycle/endings.hpp"
#include "control/lifecycle/lease_view.hpp"
#include "control/orders/admission.hpp"

namespace sublet::api {
namespace {

using namespace control;

// A handler that makes one change to the locked lease, and replies with the lease.
template <class Input, class Change>
auto changing(const Service& service, Change change) {
  return [&service, change](Call& call, const Input& input) -> Result<protocol::Lease> {
    leases::Lease lease = TRY(leases::lock(call.tx, TRY(lease_in(call))));
    TRY(change(call.tx, lease, input));
    return lifecycle::view_of(call.tx, service.policy, lease);
  };
}

}  // namespace

void add_order_routes(Routes& routes, const Service& service) {
  constexpr auto kRunner = protocol::Permission::run_leases;
  routes.add("POST", "/v1/leases", {"orderLease", "Order a lease", kRunner, 201},
             [&](Call& call, const protocol::LeaseOrder& order) -> Result<protocol::Lease> {
               const leases::Lease lease = TRY(orders::place(
                   call.tx, service.policy, service.keys.sealer, call.tenant(), order));
               call.visit.trail.detail = fmt::format("{}: {} × {}, {}", lease.name, lease.eighths,
                                                     lease.terms.offer, lease.pod.image);
               return lifecycle::view_of(call.tx, service.policy, lease);
             });
  routes.add("POST", "/v1/leases/{id}/stop",
             {"stopLease", "Stop a lease and keep its disk", kRunner},
             changing<protocol::Nothing>(
                 service, [&](Tx& tx, leases::Lease& lease, const protocol::Nothing&) {
                   return lifecycle::stop(tx, service.policy, lease, "Stopped at your request.");
                 }));
  routes.add("POST", "/v1/leases/{id}/start", {"startLease", "Start a stopped lease", kRunner},
             changing<protocol::LeaseStart>(
                 service, [&](Tx& tx, leases::Lease& lease, const protocol::LeaseStart& start) {
                   return orders::restart(tx, service.policy, lease, start);
                 }));
}

}  // namespace sublet::api
