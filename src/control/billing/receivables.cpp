#include "control/billing/receivables.hpp"

#include "control/billing/credit_notes.hpp"
#include "control/billing/disputes.hpp"
#include "control/contracts/accounts.hpp"
#include "control/ledger/ledger.hpp"
#include "control/notifications/notices.hpp"

namespace sublet::control::billing {
namespace {

using protocol::InvoiceState;
using protocol::Settlement;

constexpr std::string_view kDisputed =
    "id IN (SELECT invoice FROM disputes WHERE closed_at IS NULL)";

// An invoice without its body.
struct Heading {
  static constexpr std::string_view kTable = "invoices";

  InvoiceId id;
  int64_t number = 0;
  OrgId org;
  std::string customer;
  Money total;
  Time due_at;
};
SUBLET_RECORD(Heading, id, number, org, customer, total, due_at)

// Takes the invoice's part from `debt`.
Result<Settlement> settle(Tx& tx, const Heading& invoice, Money& debt) {
  Settlement settlement{invoice.id,
                        invoice.number,
                        invoice.org,
                        invoice.customer,
                        InvoiceState::paid,
                        invoice.due_at,
                        invoice.total,
                        invoice.total,
                        TRY(credit_notes_on(tx, invoice.id)),
                        TRY(dispute_of(tx, invoice.id))};
  for (const protocol::CreditNote& note : settlement.credit_notes)
    settlement.amount_due -= note.total;
  // Service credits can make an invoice's total negative.
  settlement.amount_due = std::min(std::max(settlement.amount_due, Money()), debt);
  debt -= settlement.amount_due;
  if (settlement.amount_due > Money())
    settlement.state = invoice.due_at < tx.now() ? InvoiceState::overdue : InvoiceState::open;
  if (settlement.dispute && !settlement.dispute->closed_at)
    settlement.state = InvoiceState::disputed;
  return settlement;
}

// Newest first. Money pays the oldest, so a debt lies on the newest, apart from what a customer
// withholds in a dispute.
Result<std::vector<Settlement>> unpaid(Tx& tx, const OrgId& org) {
  std::vector<Settlement> found;
  Money debt = -TRY(ledger::balance(tx, org, ledger::Account::wallet));
  if (debt <= Money()) return found;
  std::map<InvoiceId, Money> withheld;
  for (const Heading& invoice : TRY(tx.all<Heading>(
           fmt::format("WHERE org = ? AND {} ORDER BY number DESC", kDisputed), org))) {
    Money most = std::min(debt, TRY(dispute_of(tx, invoice.id))->withheld);
    debt -= withheld[invoice.id] = TRY(settle(tx, invoice, most)).amount_due;
  }
  for (const Heading& invoice : TRY(tx.all<Heading>("WHERE org = ? ORDER BY number DESC", org))) {
    if (const auto own = withheld.extract(invoice.id)) debt += own.mapped();
    Settlement settlement = TRY(settle(tx, invoice, debt));
    if (settlement.amount_due > Money()) found.push_back(std::move(settlement));
    if (debt == Money() && withheld.empty()) break;
  }
  return found;
}

Result<Settlement> as_paid(Tx& tx, const InvoiceId& id) {
  Money none;
  return settle(tx, *TRY(tx.find<Heading>("WHERE id = ?", id)), none);
}

struct Arrears {
  bool is_news_to(const contracts::Account& account) const {
    return account.overdue != past_grace ||
           (newest && newest->number > account.reminded_of_invoice);
  }

  std::optional<Settlement> newest;
  bool past_grace = false;
};

Result<Arrears> arrears_of(Tx& tx, const BillingPolicy& policy, const OrgId& org) {
  Arrears arrears;
  for (const Settlement& invoice : TRY(unpaid(tx, org))) {
    if (invoice.state != InvoiceState::overdue) continue;
    if (!arrears.newest) arrears.newest = invoice;
    arrears.past_grace |= invoice.due_at + policy.overdue_grace < tx.now();
  }
  return arrears;
}

}  // namespace

Result<Settlement> settlement_of(Tx& tx, const StoredInvoice& invoice) {
  const auto open = TRY(unpaid(tx, invoice.org));
  const auto found = std::ranges::find(open, invoice.id, &Settlement::invoice);
  return found == open.end() ? as_paid(tx, invoice.id) : *found;
}

Result<std::vector<Settlement>> open_invoices(Tx& tx, const std::optional<OrgId>& org) {
  std::map<InvoiceId, Settlement> found;
  for (const OrgId& debtor : org ? std::vector{*org} : TRY(debtors(tx))) {
    for (const Settlement& invoice : TRY(unpaid(tx, debtor))) found[invoice.invoice] = invoice;
  }
  for (const Heading& invoice : TRY(tx.all<Heading>(fmt::format("WHERE {}", kDisputed)))) {
    if (org.value_or(invoice.org) == invoice.org && !found.contains(invoice.id))
      found[invoice.id] = TRY(as_paid(tx, invoice.id));
  }
  std::vector<Settlement> all;
  all.reserve(found.size());
  for (auto& [id, invoice] : found) all.push_back(std::move(invoice));
  return all;
}

Result<std::vector<OrgId>> debtors(Tx& tx) {
  return tx.select<OrgId>(
      "SELECT org FROM ledger_balances WHERE account = 'wallet' AND balance LIKE '-%' "
      "UNION SELECT org FROM billing_accounts WHERE overdue = 1");
}

Result<bool> has_arrears_to_review(Tx& tx, const BillingPolicy& policy, const OrgId& org) {
  return TRY(arrears_of(tx, policy, org)).is_news_to(TRY(contracts::account(tx, org)));
}

Result<> review_arrears(Tx& tx, const BillingPolicy& policy, const OrgId& org) {
  TRY(identity::lock(tx, org));
  const Arrears arrears = TRY(arrears_of(tx, policy, org));
  if (!arrears.is_news_to(TRY(contracts::account(tx, org)))) return {};
  TRY(contracts::change_account(tx, org, [&](contracts::Account& account) -> Result<> {
    const bool restored = std::exchange(account.overdue, arrears.past_grace) && !arrears.past_grace;
    if (!arrears.newest || restored) return {};
    const Settlement& invoice = *arrears.newest;
    account.reminded_of_invoice = std::max(account.reminded_of_invoice, invoice.number);
    const bool postpaid = account.contract.mode == protocol::PaymentMode::postpaid;
    const notifications::News news{
        protocol::NoticeType::invoice_overdue,
        org,
        std::nullopt,
        invoice.invoice.text(),
        fmt::format("Invoice {} to {} is overdue", invoice.number, invoice.customer),
        fmt::format(
            "{} was due on {}.{}", describe(policy, invoice.amount_due),
            format_date(invoice.due_at),
            !postpaid ? ""
            : arrears.past_grace
                ? " The credit limit is withdrawn until it is paid, and on-demand leases stop."
                : fmt::format(" Unless it is paid by {}, on-demand leases stop.",
                              format_date(invoice.due_at + policy.overdue_grace))),
        "/invoices/" + invoice.invoice.text()};
    TRY(notifications::tell_tenant(tx, news));
    return notifications::tell_staff(tx, news);
  }));
  return {};
}

}  // namespace sublet::control::billing
