// Reading and ending leases. In a tenant's path, a lease's name will do for its id.
#include "api/service.hpp"
#include "control/leases/members.hpp"
#include "control/leases/timeline.hpp"
#include "control/lifecycle/endings.hpp"
#include "control/lifecycle/lease_view.hpp"
#include "control/lifecycle/rentals.hpp"

namespace sublet::api {

using namespace control;
using protocol::Permission;

void add_lease_routes(Routes& routes, const Service& service) {
  const Requirement reader = routes.either(Permission::read_leases, Permission::read_cloud);
  routes.add("GET", routes.v1("/leases"), {"listLeases", "List leases", reader},
             [&](Call& call,
                 const protocol::LeaseListQuery& query) -> Result<protocol::Page<protocol::Lease>> {
               return present(TRY(leases::list(call.tx, TRY(scope_asked_for(call, query.org)),
                                               query, TRY(page_of(query)))),
                              [&](const leases::Lease& lease) {
                                call.visit.trail.orgs.insert(lease.org);
                                return lifecycle::view_of(call.tx, service.policy, lease);
                              });
             });
  routes.add("GET", routes.v1("/leases/{id}"), {"getLease", "Show a lease", reader},
             [&](Call& call, const protocol::LeaseQuery& query) -> Result<protocol::Lease> {
               protocol::Lease lease =
                   TRY(lifecycle::view_of(call.tx, service.policy, TRY(lease_in(call))));
               if (query.after_revision >= lease.revision)
                 call.wait_for(leases::topic_of(lease.id));
               return lease;
             });
  routes.add(
      "GET", routes.v1("/leases/{id}/timeline"),
      {"getLeaseTimeline", "Read what has happened to a lease", reader},
      [](Call& call,
         const protocol::PageQuery& query) -> Result<protocol::Page<protocol::TimelineEntry>> {
        return present(TRY(leases::timeline(call.tx, TRY(lease_in(call)).id, TRY(page_of(query)))),
                       &leases::TimelineRow::view);
      });
  routes.add("DELETE", routes.v1("/leases/{id}"),
             {"terminateLease", "Terminate a lease and wipe its disk",
              routes.either(Permission::run_leases, Permission::serve_customers)},
             [&](Call& call, const protocol::LeaseTermination& how) -> Result<protocol::Lease> {
               leases::Lease lease =
                   TRY(leases::lock(call.tx, TRY(leases::leader_of(call.tx, TRY(lease_in(call))))));
               TRY(call.caller.is_staff
                       ? lifecycle::release(call.tx, lease,
                                            "Terminated by the operator. Nothing more is billed.")
                       : lifecycle::terminate(call.tx, service.policy, lease, how.end_term));
               return lifecycle::view_of(call.tx, service.policy, lease);
             });
}

}  // namespace sublet::api
