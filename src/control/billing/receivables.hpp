// Which invoices are still to be paid. It all follows from the wallet, so none of it is stored.
#pragma once

#include "control/billing/invoices.hpp"

namespace sublet::control::billing {

Result<protocol::Settlement> settlement_of(Tx& tx, const StoredInvoice& invoice);
// Those with an amount due or an open dispute, in the order of their ids. With no `org`, anybody's.
Result<std::vector<protocol::Settlement>> open_invoices(Tx& tx, const std::optional<OrgId>& org);

// Those that owe money, or whose credit limit is withdrawn.
Result<std::vector<OrgId>> debtors(Tx& tx);
// Whether `review_arrears` would do anything.
Result<bool> has_arrears_to_review(Tx& tx, const BillingPolicy& policy, const OrgId& org);
// Reminds of an invoice that has become overdue, and withdraws or restores the credit limit.
Result<> review_arrears(Tx& tx, const BillingPolicy& policy, const OrgId& org);

}  // namespace sublet::control::billing
