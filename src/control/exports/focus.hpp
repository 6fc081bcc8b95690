// Invoices and credit notes in FOCUS 1.2, the FinOps cost format, with later versions' names too.
#pragma once

#include "control/billing/invoices.hpp"

namespace sublet::control::exports {

// BilledCost adds up to the document's total, negated for a credit note.
Result<std::string> focus_csv(Tx& tx, const protocol::Invoice& invoice);
std::string focus_csv(const protocol::Invoice& invoice, const protocol::CreditNote& note);

}  // namespace sublet::control::exports
