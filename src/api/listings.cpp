#include "api/listings.hpp"

#include "control/billing/invoices.hpp"
#include "control/lifecycle/lease_view.hpp"
#include "control/orders/stock.hpp"

namespace sublet::api {

using namespace control;

Result<protocol::Page<protocol::Offer>> list_offers(Call& call, const Service& service,
                                                    catalog::Listing listing,
                                                    const protocol::PageQuery& query) {
  const auto fleet = TRY(orders::fleet_stock(call.tx));
  return present(TRY(catalog::offers(call.tx, listing, TRY(page_of(query)))),
                 [&](const catalog::Offer& offer) -> Result<protocol::Offer> {
                   return orders::view_of(service.policy, offer, fleet);
                 });
}

Result<protocol::Page<protocol::Lease>> list_leases(Call& call, const Service& service,
                                                    const std::optional<identity::Tenant>& tenant,
                                                    const protocol::LeaseListQuery& query) {
  return present(TRY(leases::list(call.tx, tenant, query.live, TRY(page_of(query)))),
                 [&](const leases::Lease& lease) {
                   return lifecycle::view_of(call.tx, service.policy, lease);
                 });
}

Result<protocol::Page<protocol::Invoice>> list_invoices(Call& call,
                                                        const protocol::PageQuery& query) {
  return present(TRY(billing::invoices(call.tx, call.caller.key->org, TRY(page_of(query)))),
                 &billing::StoredInvoice::read);
}

Result<protocol::InvoiceEvidence> invoice_evidence(Call& call) {
  return billing::evidence_for(call.tx,
                               TRY(billing::invoice(call.tx, call.caller.key->org, call.id())));
}

}  // namespace sublet::api
