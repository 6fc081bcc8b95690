#include "control/billing/payouts.hpp"

#include "base/escaping.hpp"
#include "control/billing/invoices.hpp"
#include "control/billing/payout_statement.hpp"
#include "control/catalog/listings.hpp"
#include "control/contracts/legal_details.hpp"
#include "control/events/chain.hpp"
#include "control/metering/takings.hpp"
#include "control/notifications/notices.hpp"
#include "control/storefront/settings.hpp"

namespace sublet::control::billing {
namespace {

using metering::StoredEarning;
using protocol::Payout;

Result<Payout> blank_payout(Tx& tx, const Policy& policy, const catalog::Supplier& supplier,
                            const protocol::PayoutRun& run) {
  const protocol::Brand brand = TRY(storefront::brand(tx, policy.billing));
  Payout payout{
      .id = tx.new_id<PayoutId>(),
      .run = run.id,
      .org = supplier.org,
      .supplier = supplier.name,
      .issuer =
          TRY(contracts::seller(tx)).details.name.value_or(brand.legal_name.value_or(brand.name)),
      .payee = supplier.payee,
      .issued_at = tx.now(),
      .earned_until = run.at - policy.market.hold,
      .currency = policy.billing.currency,
      .currency_decimals = policy.billing.currency_decimals,
      .previous_head = events::Head().hash};
  if (const auto last =
          TRY(tx.find<StoredPayout>("WHERE org = ? ORDER BY number DESC LIMIT 1", supplier.org))) {
    payout.previous_payout = last->id;
    payout.previous_head = TRY(last->read()).head;
  }
  return payout;
}

// Returns the run as it then stands.
Result<protocol::PayoutRun> pay(Tx& tx, const Policy& policy, const identity::Keyring& keys,
                                const OrgId& org, protocol::PayoutRun run) {
  TRY(identity::lock(tx, org));
  const catalog::Supplier supplier = TRY(catalog::supplier(tx, org));
  Payout payout = TRY(blank_payout(tx, policy, supplier, run));
  const auto earnings = TRY(tx.all<StoredEarning>(
      "WHERE org = ? AND payout IS NULL AND earned_at <= ? ORDER BY id", org, payout.earned_until));
  std::vector<RawJson> bodies;
  Money accrued;
  for (const StoredEarning& earning : earnings)
    accrued += TRY(json::parse<protocol::Earning>(bodies.emplace_back(earning.body).text)).earned;
  if (const Result<> composed = compose(payout, bodies); !composed)
    return internal("the stored earnings are unsound: {}", composed.error().detail);
  if (supplier.state != protocol::SupplierState::approved ||
      payout.total < policy.market.minimum_payout)
    return run;

  for (const protocol::PayoutLine& line : payout.lines)
    payout.node_names[line.listing.text()] =
        TRY(catalog::find_listing(tx, line.listing.text()))->name;
  payout.number = TRY(next_number(tx, "payout"));
  payout.public_key = keys.invoice_signer.public_key();
  run.total += payout.total;
  TRY(++run.payouts == 1 ? tx.insert(run) : tx.update(run));
  const RawJson body = json::canonical_of(payout);
  TRY(tx.insert(StoredPayout{payout.id, org, run.id, payout.number, payout.total, body,
                             keys.invoice_signer.sign(signed_payout(body))}));
  TRY(metering::settle_earnings(tx, earnings, payout.id));
  using enum ledger::Account;
  TRY(ledger::post(tx, {{payout.id.text(), org, ledger::Cause::payout, payable, cash, payout.total},
                        {payout.id.text() + "/rounding", org, ledger::Cause::payout, rounding,
                         payable, payout.total - accrued}}));
  TRY(notifications::tell_tenant(
      tx, {protocol::NoticeType::payout_issued, org, std::nullopt, payout.id.text(),
           fmt::format("Payout {} from {}", payout.number, payout.issuer),
           fmt::format("{} is to be sent to {}.", describe(policy.billing, payout.total),
                       payout.payee.name),
           "/supplier"}));
  return run;
}

}  // namespace

Result<Payout> StoredPayout::read() const { return json::parse<Payout>(body.text); }

Result<protocol::Supplier> view_of(Tx& tx, const Policy& policy,
                                   const catalog::Supplier& supplier) {
  const auto unpaid_until = [&](Time until) -> Result<Money> {
    return Money::of(TRY(tx.value<int64_t>("SELECT COALESCE(SUM(micros), 0) FROM earnings WHERE "
                                           "org = ? AND payout IS NULL AND earned_at <= ?",
                                           supplier.org, until)),
                     6);
  };
  const Money payable = TRY(unpaid_until(tx.now() - policy.market.hold));
  protocol::Supplier view{supplier.org,
                          supplier.name,
                          supplier.state,
                          supplier.reason,
                          supplier.rate_under(policy.market),
                          supplier.payee,
                          supplier.created_at,
                          TRY(tx.value<int64_t>("SELECT COUNT(*) FROM listings JOIN nodes ON "
                                                "nodes.id = node WHERE org = ? AND removed = 0",
                                                supplier.org)),
                          TRY(unpaid_until(Time::max())) - payable,
                          payable};
  for (const Money total :
       TRY(tx.select<Money>("SELECT total FROM payouts WHERE org = ?", supplier.org)))
    view.paid += total;
  return view;
}

Result<protocol::PayoutRun> run_payouts(store::Database& database, const Policy& policy,
                                        const identity::Keyring& keys) {
  protocol::PayoutRun run;
  for (const OrgId& org : TRY(database.read([&](Tx& tx) {
         run = {tx.new_id<PayoutRunId>(), tx.now()};
         return tx.select<OrgId>(
             "SELECT org FROM suppliers WHERE state = 'approved' AND EXISTS (SELECT 1 FROM "
             "earnings WHERE earnings.org = suppliers.org AND payout IS NULL) ORDER BY org");
       })))
    run = TRY(database.write([&](Tx& tx) { return pay(tx, policy, keys, org, run); }));
  if (run.payouts > 0) return run;
  return fail(ErrorKind::conflict, "nothing_to_pay",
              "no approved supplier has {} of earnings that have waited {}",
              describe(policy.billing, policy.market.minimum_payout),
              format_duration(policy.market.hold));
}

Result<StoredPayout> payout(Tx& tx, const std::optional<OrgId>& org, std::string_view id) {
  auto found = TRY(tx.find<StoredPayout>("WHERE id = ?", id));
  if (!found || (org && found->org != *org))
    return not_found("there is no payout \"{}\"", text::printable(id));
  return *std::move(found);
}

Result<protocol::PayoutEvidence> evidence_for(Tx& tx, const StoredPayout& payout) {
  return protocol::PayoutEvidence{
      .payout = payout.body,
      .signature = payout.signature,
      .earnings = TRY(
          tx.select<RawJson>("SELECT body FROM earnings WHERE payout = ? ORDER BY id", payout.id))};
}

Result<std::string> bank_file(Tx& tx, std::string_view run) {
  const auto payouts = TRY(tx.all<StoredPayout>("WHERE run = ? ORDER BY number", run));
  if (payouts.empty()) return not_found("there is no payout run \"{}\"", text::printable(run));
  std::string csv =
      text::csv_line({"name", "account", "bank_code", "amount", "currency", "reference"});
  for (const StoredPayout& stored : payouts) {
    const Payout payout = TRY(stored.read());
    csv += text::csv_line({payout.payee.name, payout.payee.account,
                           payout.payee.bank_code.value_or(""),
                           payout.total.text(payout.currency_decimals), payout.currency,
                           fmt::format("Payout {}", payout.number)});
  }
  return csv;
}

}  // namespace sublet::control::billing
