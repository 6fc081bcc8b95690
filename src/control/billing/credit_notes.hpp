// Corrections to invoices. They have gapless numbers of their own, and never change.
#pragma once

#include "control/billing/invoices.hpp"

template <>
inline constexpr std::string_view sublet::store::kTableOf<sublet::protocol::CreditNote> =
    "credit_notes";

namespace sublet::control::billing {

// Also closes the invoice's dispute.
Result<protocol::CreditNote> issue_credit_note(Tx& tx, const BillingPolicy& policy,
                                               const StoredInvoice& invoice,
                                               const protocol::NewCreditNote& request);

// With no `org`, anybody's.
Result<protocol::CreditNote> credit_note(Tx& tx, const std::optional<OrgId>& org,
                                         std::string_view id);
Result<store::PageOf<protocol::CreditNote>> credit_notes(Tx& tx, const std::optional<OrgId>& org,
                                                         const store::PageRequest& page);
Result<std::vector<protocol::CreditNote>> credit_notes_on(Tx& tx, const InvoiceId& invoice);

}  // namespace sublet::control::billing
