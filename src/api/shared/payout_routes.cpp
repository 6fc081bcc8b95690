// Suppliers' earnings and statements, and the runs that pay them.
#include "api/lookups.hpp"
#include "api/service.hpp"
#include "control/billing/payouts.hpp"
#include "control/metering/takings.hpp"

namespace sublet::api {

void add_payout_routes(Routes& routes, const Service& service) {
  using namespace control;
  using enum protocol::Permission;
  using protocol::Nothing;
  using protocol::Page;

  const Requirement reader = routes.either(read_invoices, read_cloud);
  const auto owned = [](Call& call, const protocol::SupplierQuery& query) -> Result<store::Where> {
    return store::Where().given("org = ?", TRY(org_asked_for(call, query.org)));
  };
  routes.add(
      "GET", routes.v1("/earnings"),
      {"listEarnings", "List a supplier's side of each charge", reader},
      [owned](Call& call, const protocol::SupplierQuery& query) -> Result<Page<protocol::Earning>> {
        return present(TRY(store::page<metering::StoredEarning>(call.tx, TRY(page_of(query)),
                                                                TRY(owned(call, query)))),
                       [](const metering::StoredEarning& stored) {
                         return json::parse<protocol::Earning>(stored.body.text);
                       });
      });
  routes.add(
      "GET", routes.v1("/payouts"), {"listPayouts", "List payout statements", reader},
      [owned](Call& call, const protocol::SupplierQuery& query) -> Result<Page<protocol::Payout>> {
        return present(TRY(store::page<billing::StoredPayout>(call.tx, TRY(page_of(query)),
                                                              TRY(owned(call, query)))),
                       &billing::StoredPayout::read);
      });
  routes.add("GET", routes.v1("/payouts/{id}"), {"getPayout", "Show a payout statement", reader},
             [](Call& call, const Nothing&) -> Result<protocol::Payout> {
               return TRY(billing::payout(call.tx, call.caller.org, call.id())).read();
             });
  routes.add("GET", routes.v1("/payouts/{id}/evidence"),
             {.name = "getPayoutEvidence",
              .summary = "Read all that is needed to recompute a statement",
              .needs = reader,
              .compressed = true},
             [](Call& call, const Nothing&) -> Result<protocol::PayoutEvidence> {
               return billing::evidence_for(
                   call.tx, TRY(billing::payout(call.tx, call.caller.org, call.id())));
             });
  if (!routes.for_staff()) return;

  routes.add("GET", "/operator/v1/payout-runs", {"listPayoutRuns", "List payout runs", read_cloud},
             [](Call& call, const protocol::PageQuery& query) -> Result<Page<protocol::PayoutRun>> {
               return present(TRY(
                   store::page<protocol::PayoutRun>(call.tx, TRY(page_of(query)), store::Where())));
             });
  routes.add(
      "POST", "/operator/v1/payout-runs",
      {"runPayouts", "Issue a statement to each supplier that is due one", manage_money, 201},
      [&](Visit& visit, const Nothing&) {
        const Result<protocol::PayoutRun> run =
            billing::run_payouts(visit.database, service.policy, service.keys);
        if (run) visit.trail.resource = run->id.text();
        return visit.commit([&](Tx&) { return run; });
      });
  routes.add("GET", "/operator/v1/payout-runs/{id}/bank.csv",
             {.name = "exportBankFile",
              .summary = "Export a run's transfers for the bank",
              .needs = manage_money,
              .trace = Trace::always,
              .media_type = kCsv},
             [](Call& call, const Nothing&) -> Result<Content> {
               return attachment(call.visit, "payouts.csv",
                                 TRY(billing::bank_file(call.tx, call.id())));
             });
}

}  // namespace sublet::api
