// What buyers and partners see of the market.
#include "api/lookups.hpp"
#include "api/service.hpp"
#include "control/capacity/shelf.hpp"
#include "control/insights/market/reports.hpp"
#include "control/lifecycle/lease_view.hpp"
#include "control/market/partners.hpp"

namespace sublet::api {

void add_market_routes(Routes& routes, const Service& service) {
  using namespace control;
  using enum protocol::Permission;
  using protocol::Nothing;
  using protocol::Page;

  routes.add(
      "GET", routes.v1("/market/listings"),
      {"searchListings", "Search what has room now", routes.either(Needs::anybody, read_cloud)},
      [](Call& call, const protocol::ListingQuery& query) {
        return capacity::search(call.tx, query);
      });
  routes.add(
      "GET", routes.v1("/market/terms"),
      {"getMarketTerms", "Show the terms for suppliers", routes.either(Needs::anybody, read_cloud)},
      [&](Visit&, const Nothing&) -> Result<protocol::MarketTerms> {
        const MarketPolicy& terms = service.policy.market;
        return protocol::MarketTerms{terms.take_rate,
                                     terms.hold,
                                     terms.minimum_payout,
                                     terms.least_notice,
                                     protocol::kBidStep,
                                     terms.service_level,
                                     service.policy.relay.ports.has_value()};
      });
  routes.add("GET", routes.v1("/market/prices"),
             {"listPriceGuides", "Suggest prices for each GPU model",
              routes.either(read_invoices, read_cloud)},
             [](Call& call, const protocol::PageQuery&) -> Result<Page<protocol::PriceGuide>> {
               if (!call.caller.is_staff)
                 TRY(catalog::approved_supplier(call.tx, *call.caller.org));
               return Page<protocol::PriceGuide>{TRY(insights::market::price_guides(call.tx))};
             });
  if (routes.for_staff()) return;

  routes.add(
      "GET", "/v1/leases/{id}/replacements",
      {"listReplacements", "List what could take the place of a lease on a third party's host",
       read_leases},
      [](Call& call, const Nothing&) -> Result<Page<protocol::Listing>> {
        return Page<protocol::Listing>{TRY(market::replacements_for(call.tx, TRY(lease_in(call))))};
      });
  routes.add("POST", "/v1/leases/{id}/reorder",
             {"reorderLease", "Terminate such a lease, and order the same elsewhere", run_leases,
              201, Trace::with_input},
             [&](Call& call, const protocol::Reorder& request) -> Result<protocol::Lease> {
               return lifecycle::view_of(call.tx, service.policy,
                                         TRY(market::reorder(call.tx, service.counter(),
                                                             TRY(lease_in(call)), request.offer)));
             });
  routes.add("GET", "/v1/federation/capacity",
             {"getSpareCapacity", "Show what a partner may order now", read_leases},
             [&](Call& call, const Nothing&) {
               return market::spare_capacity(call.tx, service.policy, *call.caller.org);
             });
}

}  // namespace sublet::api
