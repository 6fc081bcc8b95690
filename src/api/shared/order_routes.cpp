// Ordering, extending, stopping and starting leases. Staff can order and extend for a customer.
#include "api/service.hpp"
#include "control/leases/members.hpp"
#include "control/leases/timeline.hpp"
#include "control/lifecycle/endings.hpp"
#include "control/lifecycle/lease_view.hpp"
#include "control/lifecycle/rentals.hpp"
#include "control/lifecycle/resales.hpp"
#include "control/orders/fittings.hpp"
#include "control/orders/restarts.hpp"
#include "control/products/machine.hpp"
#include "control/repair/requests.hpp"

namespace sublet::api {
namespace {

using namespace control;
using protocol::Permission;

// A handler that makes one change to the locked lease, and replies with the lease. Only an export
// is of one member; all else is asked of the leader.
template <class Input, class Change>
auto changing(const Service& service, Change change) {
  return [&service, change](Call& call, const Input& input) -> Result<protocol::Lease> {
    leases::Lease lease = TRY(leases::lock(call.tx, TRY(lease_in(call))));
    bool is_export = lease.exporting.has_value();
    if constexpr (std::is_same_v<Input, protocol::LeaseStart>) is_export = input.for_export;
    if constexpr (std::is_same_v<Input, protocol::Extension> ||
                  std::is_same_v<Input, protocol::Renewal> ||
                  std::is_same_v<Input, protocol::LeaseGroups>)
      is_export = false;
    if (!is_export) lease = TRY(leases::leader_of(call.tx, lease));
    TRY(change(call.tx, lease, input));
    return lifecycle::view_of(call.tx, service.policy, lease);
  };
}

}  // namespace

void add_order_routes(Routes& routes, const Service& service) {
  const Requirement buyer = routes.either(Permission::run_leases, Permission::manage_money);
  routes.add(
      "POST", routes.v1(routes.for_staff() ? "/organisations/{org}/leases" : "/leases"),
      {"orderLease", "Order a lease", buyer, 201},
      [&](Call& call, const protocol::LeaseOrder& order) -> Result<protocol::Lease> {
        const identity::Tenant tenant = TRY(tenant_in(call));
        market::Review review;
        const auto placed = market::place(call.tx, service.counter(), tenant, order, review);
        if (review)
          call.visit.review_shortage = [&service, review] { return review(service.database); };
        const leases::Lease lease = TRY(placed);
        if (call.caller.is_staff)
          TRY(leases::note(call.tx, lease, "The operator's staff ordered it for you."));
        call.visit.trail.detail = fmt::format(
            "{}: {} × {}{}, {}", lease.name, lease.eighths, lease.terms.offer,
            lease.leader ? fmt::format(" on {} nodes", lease.needs.nodes) : "", lease.pod.image);
        return lifecycle::view_of(call.tx, service.policy, lease);
      });
  routes.add("POST", routes.v1("/leases/{id}/extend"),
             {"extendLease", "Buy another term; one that has ended starts again", buyer, 200,
              Trace::with_input},
             changing<protocol::Extension>(
                 service, [&](Tx& tx, leases::Lease& lease, const protocol::Extension& extension) {
                   return orders::extend(tx, service.policy, lease, extension.term);
                 }));
  routes.add("PUT", routes.v1("/leases/{id}/renewal"),
             {"setRenewal", "Set whether a term renews by itself", buyer, 200, Trace::with_input},
             changing<protocol::Renewal>(
                 service, [&](Tx& tx, leases::Lease& lease, const protocol::Renewal& renewal) {
                   return lifecycle::set_renewal(tx, service.policy, lease, renewal.auto_renew);
                 }));
  if (routes.for_staff()) return;
  routes.add("PUT", "/v1/leases/{id}/security-groups",
             {"setLeaseGroups", "Replace a lease's security groups", buyer, 200, Trace::with_input},
             changing<protocol::LeaseGroups>(
                 service, [](Tx& tx, leases::Lease& lease, const protocol::LeaseGroups& request) {
                   return orders::set_groups(tx, lease, request.security_groups);
                 }));
  routes.add(
      "PUT", "/v1/leases/{id}/volumes",
      {"setLeaseVolumes", "Replace a stopped lease's volumes", buyer, 200, Trace::with_input},
      changing<protocol::LeaseVolumes>(
          service, [&](Tx& tx, leases::Lease& lease, const protocol::LeaseVolumes& request) {
            return orders::set_volumes(tx, service.policy, lease, request.volumes);
          }));
  routes.add("PUT", "/v1/leases/{id}/relisting",
             {"relistLease", "Offer the rest of a term for sale", buyer, 200, Trace::with_input},
             changing<protocol::NewRelisting>(
                 service, [&](Tx& tx, leases::Lease& lease, const protocol::NewRelisting& request) {
                   return lifecycle::relist(tx, service.policy, lease, request);
                 }));
  routes.add("DELETE", "/v1/leases/{id}/relisting",
             {"withdrawRelisting", "Take the rest of a term off sale", buyer},
             changing<protocol::Nothing>(
                 service, [](Tx& tx, leases::Lease& lease, const protocol::Nothing&) -> Result<> {
                   if (TRY(lifecycle::relisting_of(tx, lease.id)))
                     TRY(leases::note(tx, lease, "Its term is no longer for sale."));
                   TRY(lifecycle::unlist(tx, lease.id));
                   return leases::save(tx, lease);
                 }));
  routes.add("POST", "/v1/leases/{id}/stop", {"stopLease", "Stop a lease and keep its disk", buyer},
             changing<protocol::Nothing>(
                 service, [&](Tx& tx, leases::Lease& lease, const protocol::Nothing&) -> Result<> {
                   if (lease.is_metal() && lease.is_up() && !lease.is_in_term())
                     return fail(
                         ErrorKind::conflict, "wrong_product",
                         "{} is a whole server, which is yours and billed until you terminate it",
                         lease.name);
                   return lifecycle::stop(tx, service.policy, lease, "Stopped at your request.");
                 }));
  routes.add("POST", "/v1/leases/{id}/reboot",
             {"rebootLease", "Reboot a VM, or power-cycle a server", buyer},
             changing<protocol::Nothing>(
                 service, [](Tx& tx, leases::Lease& lease, const protocol::Nothing&) {
                   return products::reboot(tx, lease);
                 }));
  routes.add("POST", "/v1/leases/{id}/reinstall",
             {"reinstallLease", "Write an image over a server's boot drive", buyer},
             changing<protocol::Reinstall>(
                 service,
                 [&](Tx& tx, leases::Lease& lease, const protocol::Reinstall& request) -> Result<> {
                   TRY(products::reinstall(tx, service.keys.sealer, lease, request));
                   return control::repair::count_request(tx, lease);
                 }));
  routes.add("POST", "/v1/leases/{id}/start", {"startLease", "Start a stopped lease", buyer},
             changing<protocol::LeaseStart>(
                 service, [&](Tx& tx, leases::Lease& lease, const protocol::LeaseStart& start) {
                   return orders::restart(tx, service.policy, lease, start);
                 }));
}

}  // namespace sublet::api
