// What stands on the PDF of an invoice or a credit note. Only the logo and the colour can change.
#pragma once

#include "control/billing/invoices.hpp"
#include "protocol/printable.hpp"

namespace sublet::control::exports {

Result<protocol::Printable> printable(Tx& tx, const BillingPolicy& policy,
                                      const protocol::Invoice& invoice);
Result<protocol::Printable> printable(Tx& tx, const BillingPolicy& policy,
                                      const protocol::Invoice& invoice,
                                      const protocol::CreditNote& note);

}  // namespace sublet::control::exports
