// Lists that tenants and the operator both read, each with their own scope.
#pragma once

#include "api/service.hpp"
#include "control/catalog/offers.hpp"
#include "protocol/billing.hpp"
#include "protocol/leases.hpp"

namespace sublet::api {

Result<protocol::Page<protocol::Offer>> list_offers(Call& call, const Service& service,
                                                    control::catalog::Listing listing,
                                                    const protocol::PageQuery& query);
Result<protocol::Page<protocol::Lease>> list_leases(
    Call& call, const Service& service, const std::optional<control::identity::Tenant>& tenant,
    const protocol::LeaseListQuery& query);

// These act on the caller's own organisation, or for the operator on all.
Result<protocol::Page<protocol::Invoice>> list_invoices(Call& call,
                                                        const protocol::PageQuery& query);
Result<protocol::InvoiceEvidence> invoice_evidence(Call& call);

}  // namespace sublet::api
