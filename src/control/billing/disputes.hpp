// A customer's objection to an invoice. While it is open, the invoice is not overdue.
#pragma once

#include "control/billing/invoices.hpp"
#include "control/tickets/tickets.hpp"

template <>
inline constexpr std::string_view sublet::store::kTableOf<sublet::protocol::Dispute> = "disputes";

namespace sublet::control::billing {

// Opens a ticket. An invoice can be disputed once, and only staff can close that.
Result<protocol::Dispute> open_dispute(Tx& tx, const StoredInvoice& invoice, Money due,
                                       const tickets::Author& author, const std::string& reason);
Result<protocol::Dispute> close_dispute(Tx& tx, const StoredInvoice& invoice);
Result<std::optional<protocol::Dispute>> dispute_of(Tx& tx, const InvoiceId& invoice);

}  // namespace sublet::control::billing
