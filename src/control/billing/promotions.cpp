#include "control/billing/promotions.hpp"

#include "control/events/chain.hpp"
#include "control/identity/organisations.hpp"
#include "control/ledger/ledger.hpp"

namespace sublet::control::billing {
namespace {

using ledger::Account;
using protocol::Promotion;

template <class Data>
Result<EventId> enter(Tx& tx, const OrgId& org, const Data& data, Account debit, Account credit) {
  EventId event = TRY(events::append(tx, org, data));
  TRY(ledger::post(tx,
                   {{event.text(), org, ledger::Cause::promotion, debit, credit, data.amount}}));
  return event;
}

// Month by month, so that none of it is carried to another invoice than the charges that it pays
// for.
Result<> apply(Tx& tx, Draft& draft, std::vector<Promotion>& promotions) {
  if (promotions.empty()) return {};
  struct Owed {
    Money amount;
    Time from;
  };
  std::map<Month, Owed> months;
  for (const protocol::InvoiceLine& line : draft.statement().lines) {
    Owed& owed = months[Month::of(line.from)];
    owed = {owed.amount + line.amount, std::max(owed.from, line.from)};
  }
  for (Promotion& promotion : promotions) {
    for (auto& [month, owed] : months) {
      const Money amount = std::min(promotion.remaining, owed.amount);
      if (amount <= Money()) continue;
      TRY(enter(tx, draft.org, protocol::PromotionApplied{promotion.id, amount, owed.from},
                Account::promotion, Account::unbilled));
      promotion.remaining -= amount;
      owed.amount -= amount;
    }
    promotion.spent = promotion.remaining == Money();
    TRY(tx.update(promotion));
  }
  return draft.catch_up();
}

Result<std::vector<Promotion>> expiring_by(Tx& tx, const OrgId& org, Time time) {
  return tx.all<Promotion>(
      "WHERE org = ? AND spent = 0 AND expires_at <= ? ORDER BY expires_at, id", org, time);
}

}  // namespace

Result<EventId> grant_promotion(Tx& tx, const OrgId& org, const protocol::PromotionGranted& grant) {
  if (grant.expires_at <= tx.now()) return invalid("expires_at: that time has passed");
  EventId event = TRY(enter(tx, org, grant, Account::promotion_cost, Account::promotion));
  TRY(tx.insert(Promotion{event, org, grant.amount, grant.amount, grant.note, grant.expires_at}));
  return event;
}

Result<> apply_promotions(Tx& tx, Draft& draft) {
  auto promotions = TRY(expiring_by(tx, draft.org, Time::max()));
  return apply(tx, draft, promotions);
}

Result<> expire_promotions(Tx& tx, const BillingPolicy& policy, const OrgId& org) {
  TRY(identity::lock(tx, org));
  auto promotions = TRY(expiring_by(tx, org, tx.now()));
  Draft draft = TRY(Draft::of(tx, policy, org, std::nullopt));
  TRY(apply(tx, draft, promotions));
  for (Promotion& promotion : promotions) {
    if (promotion.spent) continue;
    TRY(enter(tx, org,
              protocol::PromotionExpired{promotion.id, std::exchange(promotion.remaining, {})},
              Account::promotion, Account::promotion_cost));
    promotion.spent = true;
    TRY(tx.update(promotion));
  }
  return {};
}

Result<std::vector<OrgId>> orgs_with_expired_promotions(Tx& tx) {
  return tx.select<OrgId>("SELECT DISTINCT org FROM promotions WHERE spent = 0 AND expires_at <= ?",
                          tx.now());
}

Result<store::PageOf<Promotion>> promotions(Tx& tx, const OrgId& org,
                                            const store::PageRequest& page) {
  return store::page<Promotion>(tx, page, "org = ?", org);
}

}  // namespace sublet::control::billing
