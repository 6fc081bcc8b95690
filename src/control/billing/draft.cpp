#include "control/billing/draft.hpp"

#include "control/billing/invoices.hpp"
#include "control/events/chain.hpp"
#include "control/metering/egress.hpp"
#include "control/metering/holdings.hpp"
#include "control/metering/meters.hpp"
#include "control/metering/tokens.hpp"

namespace sublet::control::billing {

Result<Draft> Draft::of(Tx& tx, const BillingPolicy& policy, const OrgId& org,
                        std::optional<Month> period) {
  for (const leases::Lease& lease : TRY(leases::live_of(tx, org))) {
    TRY(metering::cut(tx, lease, period ? period->ends() : Time::max()));
    TRY(metering::charge_egress(tx, lease));
  }
  TRY(metering::charge_holdings(tx, org, period ? period->ends() : Time::max()));
  TRY(metering::charge_tokens(tx, org, period ? period->ends() : Time::max()));
  Draft draft(tx, org, period, policy.currency_decimals);
  protocol::ChainRange before{.head = events::Head().hash};
  if (const auto previous =
          TRY(tx.find<StoredInvoice>("WHERE org = ? ORDER BY number DESC LIMIT 1", org))) {
    before = TRY(previous->read()).chain;
    draft.previous_invoice = previous->id;
  }
  draft.chain = {before.last_sequence + 1, before.last_sequence, before.head, before.head,
                 before.carried_forward};
  for (const protocol::EventMark& mark : before.carried_forward)
    TRY(draft.take(TRY(events::event(tx, mark.id)), true));
  TRY(draft.catch_up());
  return draft;
}

Result<> Draft::catch_up() {
  constexpr int64_t kAtOnce = 2000;
  for (;;) {
    const auto page =
        TRY(events::range(*tx_, org, chain.last_sequence + 1, chain.last_sequence + kAtOnce));
    for (const RawJson& event : page) TRY(take(event, false));
    chain.last_sequence += std::ssize(page);
    if (!page.empty()) chain.head = events::hash_of(page.back());
    if (std::ssize(page) < kAtOnce) return {};
  }
}

Result<> Draft::take(const RawJson& event, bool brought_forward) {
  const Result<> taken = composer_.take(event, brought_forward);
  return taken ? taken : internal("the stored events are unsound: {}", taken.error().detail);
}

}  // namespace sublet::control::billing
