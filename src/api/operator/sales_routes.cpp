// The operator's offers, and the leases and invoices that come of them.
#include "api/listings.hpp"
#include "base/text.hpp"
#include "control/billing/invoices.hpp"
#include "control/lifecycle/endings.hpp"
#include "control/lifecycle/lease_view.hpp"
#include "control/orders/stock.hpp"

namespace sublet::api {
namespace {

using namespace control;
using protocol::Nothing;
using protocol::PageQuery;

constexpr Needs kOperator = Needs::operator_key;

void add_offer_routes(Routes& routes, const Service& service) {
  const auto view = [&](Tx& tx, const Result<catalog::Offer>& offer) -> Result<protocol::Offer> {
    return orders::view_of(service.policy, TRY(offer), TRY(orders::fleet_stock(tx)));
  };
  routes.add("GET", "/operator/v1/offers", {"listOffers", "List offers, on sale or not", kOperator},
             [&](Call& call, const PageQuery& query) {
               return list_offers(call, service, catalog::Listing::all, query);
             });
  routes.add("POST", "/operator/v1/offers", {"createOffer", "Put an offer on sale", kOperator, 201},
             [view](Call& call, const protocol::NewOffer& request) {
               return view(call.tx, catalog::create_offer(call.tx, request));
             });
  routes.add("PATCH", "/operator/v1/offers/{id}",
             {"changeOffer", "Change an offer for new leases, or withdraw it", kOperator},
             [view](Call& call, const protocol::OfferChange& change) {
               return view(call.tx, catalog::change_offer(call.tx, call.id(), change));
             });
}

Result<protocol::Lease> terminate(Call& call, const Service& service) {
  const auto id = LeaseId::parse(call.id());
  const auto found = id ? TRY(leases::find(call.tx, *id)) : std::nullopt;
  if (!found) return not_found("there is no lease with the id \"{}\"", text::printable(call.id()));
  leases::Lease lease = TRY(leases::lock(call.tx, *found));
  TRY(lifecycle::release(call.tx, lease, "Terminated by the operator. Nothing more is billed."));
  return lifecycle::view_of(call.tx, service.policy, lease);
}

}  // namespace

void add_sales_routes(Routes& routes, const Service& service) {
  add_offer_routes(routes, service);
  routes.add("GET", "/operator/v1/leases",
             {"listLeases", "List every organisation's leases", kOperator},
             [&](Call& call, const protocol::LeaseListQuery& query) {
               return list_leases(call, service, std::nullopt, query);
             });
  routes.add("DELETE", "/operator/v1/leases/{id}",
             {"terminateLease", "Terminate a lease", kOperator},
             [&](Call& call, const Nothing&) { return terminate(call, service); });
  routes.add("POST", "/operator/v1/invoices",
             {"issueInvoice", "Issue an invoice now for all that is unbilled", kOperator, 201},
             [&](Call& call, const protocol::NewInvoice& request) -> Result<protocol::Invoice> {
               return billing::issue_invoice(call.tx, service.policy.billing, service.keys,
                                             TRY(identity::organisation(call.tx, request.org)));
             });
  routes.add("GET", "/operator/v1/invoices", {"listInvoices", "List all invoices", kOperator},
             [](Call& call, const PageQuery& query) { return list_invoices(call, query); });
  routes.add("GET", "/operator/v1/invoices/{id}/evidence",
             {"getInvoiceEvidence", "Download an invoice with its events", kOperator},
             [](Call& call, const Nothing&) { return invoice_evidence(call); });
}

}  // namespace sublet::api
