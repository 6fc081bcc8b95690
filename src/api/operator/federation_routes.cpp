// The operators that buy our spare capacity, and those whose spare capacity we sell.
#include "api/lookups.hpp"
#include "api/service.hpp"
#include "control/market/partners.hpp"
#include "control/market/sources.hpp"

namespace sublet::api {

void add_federation_routes(Routes& routes, const Service& service) {
  using namespace control;
  using enum protocol::Permission;
  using protocol::Page;

  routes.add("GET", "/operator/v1/partners",
             {"listPartners", "List the operators that may buy spare capacity", read_cloud},
             [](Call& call, const protocol::PageQuery& query) -> Result<Page<protocol::Partner>> {
               return present(
                   TRY(store::page<catalog::Partner>(call.tx, TRY(page_of(query)), store::Where())),
                   [](const catalog::Partner& partner) { return market::view_of(partner); });
             });
  routes.add("POST", "/operator/v1/partners",
             {"addPartner", "Offer spare capacity to another operator", administer_cloud, 201,
              Trace::with_input},
             [](Call& call, const protocol::NewPartner& request) {
               return market::add_partner(call.tx, request);
             });
  routes.add("PATCH", "/operator/v1/partners/{org}",
             {"changePartner", "Change a partner's floor, or stop selling to it", manage_money, 200,
              Trace::with_input},
             [](Call& call, const protocol::PartnerChange& change) -> Result<protocol::Partner> {
               return market::change_partner(call.tx, TRY(org_in(call)), change);
             });

  routes.add("GET", "/operator/v1/sources",
             {"listSources", "List the operators whose capacity is sold here, with their books",
              read_cloud},
             [](Call& call, const protocol::PageQuery& query) -> Result<Page<protocol::Source>> {
               return present(
                   TRY(store::page<market::Source>(call.tx, TRY(page_of(query)), store::Where())),
                   [&](const market::Source& source) { return market::view_of(call.tx, source); });
             });
  routes.add("POST", "/operator/v1/sources",
             {"addSource", "Sell another operator's spare capacity", administer_cloud, 201},
             [&](Visit& visit, const protocol::NewSource& request) -> Result<protocol::Source> {
               const market::Introduction introduction = TRY(market::meet(service.policy, request));
               visit.trail.detail = request.name;
               return visit.commit([&](Tx& tx) -> Result<protocol::Source> {
                 return market::view_of(
                     tx, TRY(market::add_source(tx, service.keys.sealer, request, introduction)));
               });
             });
  routes.add(
      "PATCH", "/operator/v1/sources/{org}",
      {"changeSource", "Change a source's markup or key, or stop selling it", administer_cloud},
      [&](Call& call, const protocol::SourceChange& change) -> Result<protocol::Source> {
        return market::view_of(
            call.tx, TRY(market::change_source(call.tx, service.policy, service.keys.sealer,
                                               TRY(org_in(call)), change)));
      });
}

}  // namespace sublet::api
