#include "control/billing/disputes.hpp"

namespace sublet::control::billing {

using protocol::Dispute;

Result<Dispute> open_dispute(Tx& tx, const StoredInvoice& invoice, Money due,
                             const tickets::Author& author, const std::string& reason) {
  TRY(about("reason", check_prose(reason, 5000)));
  TRY(identity::lock(tx, invoice.org));
  if (const auto earlier = TRY(dispute_of(tx, invoice.id))) {
    return fail(ErrorKind::conflict, "already_disputed",
                "invoice {} has been disputed; reply on {}", invoice.number, earlier->ticket);
  }
  const tickets::Ticket ticket =
      TRY(tickets::open(tx, {invoice.org}, author,
                        {fmt::format("Dispute of invoice {}", invoice.number), reason,
                         protocol::TicketKind::billing}));
  Dispute dispute{invoice.id, ticket.id, tx.now(), std::nullopt, due};
  TRY(tx.insert(dispute));
  return dispute;
}

Result<Dispute> close_dispute(Tx& tx, const StoredInvoice& invoice) {
  TRY(identity::lock(tx, invoice.org));
  auto dispute = TRY(dispute_of(tx, invoice.id));
  if (!dispute) return not_found("invoice {} is not disputed", invoice.number);
  if (dispute->closed_at) return *dispute;
  dispute->closed_at = tx.now();
  TRY(tx.update(*dispute));
  tickets::Ticket ticket =
      TRY(tickets::lock(tx, TRY(tickets::ticket(tx, std::nullopt, dispute->ticket.text()))));
  TRY(tickets::reply(tx, ticket, {.name = "Billing", .is_staff = true},
                     {fmt::format("The dispute is closed. The page of invoice {} shows any credit "
                                  "note, and what is still due.",
                                  invoice.number)}));
  return *dispute;
}

Result<std::optional<Dispute>> dispute_of(Tx& tx, const InvoiceId& invoice) {
  return tx.find<Dispute>("WHERE invoice = ?", invoice);
}

}  // namespace sublet::control::billing
