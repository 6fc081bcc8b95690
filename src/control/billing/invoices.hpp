// Issues invoices and serves them. An issued invoice never changes.
#pragma once

#include "control/identity/keyring.hpp"
#include "control/identity/organisations.hpp"
#include "protocol/invoices.hpp"

namespace sublet::control::billing {

struct StoredInvoice {
  static constexpr std::string_view kTable = "invoices";
  Result<protocol::Invoice> read() const;

  InvoiceId id;
  OrgId org;
  int64_t number = 0;
  RawJson body;
  std::string signature;
  std::optional<Month> period;
  std::string customer;
  Money total;
  Time issued_at;
  Time due_at;
};
SUBLET_RECORD(StoredInvoice, id, org, number, body, signature, period, customer, total, issued_at,
              due_at)

// The counter's row stays locked until the commit, so numbers have no gaps.
Result<int64_t> next_number(Tx& tx, std::string_view series);
// Both are of invoices, credit notes and payouts alike.
Result<int64_t> highest_number(Tx& tx);
Result<> number_after(Tx& tx, int64_t number);

// Covers every event since the last invoice. With a period, charges of later months are carried
// forward, and there is no invoice unless it has a line.
Result<protocol::Invoice> issue_invoice(Tx& tx, const BillingPolicy& policy,
                                        const identity::Keyring& keys,
                                        const identity::Organisation& customer,
                                        std::optional<Month> period = std::nullopt);

// With no `org`, anybody's.
Result<StoredInvoice> invoice(Tx& tx, const std::optional<OrgId>& org, std::string_view id);
Result<store::PageOf<StoredInvoice>> invoices(Tx& tx, const std::optional<OrgId>& org,
                                              const store::PageRequest& page);
Result<protocol::InvoiceEvidence> evidence_for(Tx& tx, const StoredInvoice& invoice);

// `line` counts from 1.
Result<protocol::Page<protocol::Event>> events_of_line(Tx& tx, const StoredInvoice& invoice,
                                                       std::string_view line,
                                                       const store::PageRequest& page);

}  // namespace sublet::control::billing
