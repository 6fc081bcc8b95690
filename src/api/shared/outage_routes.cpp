// A lease's outages and receipts, and what its owner can ask for after a fault.
#include "api/lookups.hpp"
#include "api/service.hpp"
#include "control/leases/hand_overs.hpp"
#include "control/leases/members.hpp"
#include "control/lifecycle/lease_view.hpp"
#include "control/metering/outages.hpp"
#include "control/repair/requests.hpp"

namespace sublet::api {

void add_outage_routes(Routes& routes, const Service& service) {
  using namespace control;
  using protocol::Page;
  using protocol::Permission;
  const Requirement reader = routes.either(Permission::read_leases, Permission::read_cloud);

  routes.add(
      "GET", routes.v1("/outages"),
      {"listOutages", "List outages, with their causes and credits", reader},
      [](Call& call, const protocol::OutageListQuery& query) -> Result<Page<protocol::Outage>> {
        auto found = TRY(metering::outages(call.tx, TRY(scope_asked_for(call, query.org)),
                                           query.lease, TRY(page_of(query))));
        for (const protocol::Outage& outage : found.rows) call.visit.trail.orgs.insert(outage.org);
        return present(std::move(found));
      });

  routes.add(
      "GET", routes.v1("/leases/{id}/receipts"),
      {"listReceipts", "Read the checks that a lease's GPUs passed at each hand-over", reader},
      [](Call& call, const protocol::Nothing&) -> Result<Page<protocol::HandOver>> {
        return Page<protocol::HandOver>{TRY(leases::hand_overs_of(call.tx, TRY(lease_in(call))))};
      });
  if (routes.for_staff()) return;

  const auto as_it_is_now = [&service](Call& call) -> Result<protocol::Lease> {
    return lifecycle::view_of(call.tx, service.policy,
                              TRY(leases::leader_of(call.tx, TRY(lease_in(call)))));
  };
  routes.add(
      "POST", "/v1/leases/{id}/reset-gpus",
      {"resetGpus", "Have a lease's GPUs reset and validated; its pod starts again with its disk",
       Permission::run_leases, 200, Trace::with_input},
      [&service, as_it_is_now](Call& call,
                               const protocol::GpuReset& request) -> Result<protocol::Lease> {
        TRY(repair::request_reset(call.tx, service.policy, TRY(lease_in(call)), request));
        return as_it_is_now(call);
      });

  routes.add(
      "POST", "/v1/leases/{id}/replace",
      {"replaceLease", "Start a lease again on other GPUs", Permission::run_leases, 200,
       Trace::with_input},
      [&service, as_it_is_now](Call& call,
                               const protocol::Replacement& request) -> Result<protocol::Lease> {
        TRY(repair::request_replacement(call.tx, service.policy, TRY(lease_in(call)), request));
        return as_it_is_now(call);
      });

  routes.add(
      "PUT", "/v1/leases/{id}/on-fault",
      {"setOnFault", "Set whether a lease is replaced after a fault", Permission::run_leases, 200,
       Trace::with_input},
      [as_it_is_now](Call& call, const protocol::FaultChoice& choice) -> Result<protocol::Lease> {
        TRY(repair::choose_on_fault(call.tx, TRY(lease_in(call)), choice.on_fault));
        return as_it_is_now(call);
      });
}

}  // namespace sublet::api
