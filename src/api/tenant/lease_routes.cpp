// Offers, and a tenant's leases. In a path, a lease's name will do for its id.
#include "api/listings.hpp"
#include "control/leases/output.hpp"
#include "control/leases/timeline.hpp"
#include "control/lifecycle/endings.hpp"
#include "control/lifecycle/lease_view.hpp"
#include "control/orders/admission.hpp"

namespace sublet::api {
namespace {

using namespace control;
using protocol::Nothing;
using protocol::PageQuery;

Result<leases::Lease> lease_in(Call& call) {
  return leases::visible_to(call.tx, call.tenant(), call.id());
}

// A handler that makes one change to the locked lease, and replies with the lease.
template <class Input = Nothing, class Change>
auto changing(const Service& service, Change change) {
  return [&service, change](Call& call, const Input& input) -> Result<protocol::Lease> {
    leases::Lease lease = TRY(leases::lock(call.tx, TRY(lease_in(call))));
    TRY(change(call.tx, lease, input));
    return lifecycle::view_of(call.tx, service.policy, lease);
  };
}

void add_reading_routes(Routes& routes, const Service& service) {
  routes.add("GET", "/v1/leases", {"listLeases", "List leases, oldest first", Needs::tenant_key},
             [&](Call& call, const protocol::LeaseListQuery& query) {
               return list_leases(call, service, call.tenant(), query);
             });
  routes.add("GET", "/v1/leases/{id}", {"getLease", "Show a lease", Needs::tenant_key},
             [&](Call& call, const protocol::LeaseQuery& query) -> Result<protocol::Lease> {
               const leases::Lease lease = TRY(lease_in(call));
               if (query.after_revision >= lease.revision)
                 call.wait_for(leases::topic_of(lease.id));
               return lifecycle::view_of(call.tx, service.policy, lease);
             });
  routes.add(
      "GET", "/v1/leases/{id}/timeline",
      {"getLeaseTimeline", "Read what has happened to a lease", Needs::tenant_key},
      [](Call& call, const PageQuery& query) -> Result<protocol::Page<protocol::TimelineEntry>> {
        return present(TRY(leases::timeline(call.tx, TRY(lease_in(call)).id, TRY(page_of(query)))),
                       [](const leases::TimelineRow& row) -> Result<protocol::TimelineEntry> {
                         return protocol::TimelineEntry{row.number, row.at, row.state, row.message};
                       });
      });
  routes.add("GET", "/v1/leases/{id}/logs",
             {"getLeaseLogs", "Read a pod's output", Needs::tenant_key},
             [](Call& call, const protocol::LogQuery& query) -> Result<protocol::LogPiece> {
               const leases::Lease lease = TRY(lease_in(call));
               auto piece = TRY(leases::read_output(call.tx, lease, query.offset.value_or(0)));
               if (query.wait && piece.text.empty() && !piece.complete) {
                 call.wait_for(leases::topic_of(lease.id));
               }
               return piece;
             });
}

}  // namespace

void add_lease_routes(Routes& routes, const Service& service) {
  routes.add("GET", "/v1/offers", {"listOffers", "List what is on sale", Needs::tenant_key},
             [&](Call& call, const PageQuery& query) {
               return list_offers(call, service, catalog::Listing::on_sale, query);
             });
  routes.add(
      "POST", "/v1/leases", {"orderLease", "Order a lease", Needs::tenant_key, 201},
      [&](Call& call, const protocol::LeaseOrder& order) -> Result<protocol::Lease> {
        return lifecycle::view_of(
            call.tx, service.policy,
            TRY(orders::place(call.tx, service.policy, service.keys.sealer, call.tenant(), order)));
      });
  add_reading_routes(routes, service);
  routes.add(
      "POST", "/v1/leases/{id}/stop",
      {"stopLease", "Stop billing and give up the GPUs, but keep the disk", Needs::tenant_key},
      changing(service, [&](Tx& tx, leases::Lease& lease, const Nothing&) {
        return lifecycle::stop(tx, service.policy, lease, "Stopped at your request.");
      }));
  routes.add("POST", "/v1/leases/{id}/start",
             {"startLease", "Start a stopped lease, if its node has room", Needs::tenant_key},
             changing<protocol::LeaseStart>(
                 service, [&](Tx& tx, leases::Lease& lease, const protocol::LeaseStart& start) {
                   return orders::restart(tx, service.policy, lease, start);
                 }));
  routes.add("DELETE", "/v1/leases/{id}",
             {"terminateLease", "Stop billing and wipe the pod", Needs::tenant_key},
             changing(service, [](Tx& tx, leases::Lease& lease, const Nothing&) {
               return lifecycle::release(tx, lease,
                                         "Terminating at your request. Nothing more is billed.");
             }));
}

}  // namespace sublet::api
