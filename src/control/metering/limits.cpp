#include "control/metering/limits.hpp"

#include "base/wording.hpp"
#include "control/catalog/offers.hpp"
#include "control/leases/pricing.hpp"
#include "control/leases/totals.hpp"
#include "control/metering/budgets.hpp"
#include "control/metering/till.hpp"

namespace sublet::control::metering {
namespace {

using leases::Lease;
using protocol::Failure;

struct Lapse {
  static constexpr std::string_view kTable = "promotions";

  Money remaining;
  Time expires_at;
};
SUBLET_RECORD(Lapse, remaining, expires_at)

struct PilotState {
  protocol::Pilot pilot;
  Money spent;
};

// The caps are the offer's of today, so that the operator can set or widen them under running
// leases.
Result<std::optional<PilotState>> pilot_of(Tx& tx, const Funds& funds, const Lease& lease) {
  const std::string& offer = lease.terms.offer;
  if (lease.terms.supply) return std::nullopt;
  const auto pilot = TRY(catalog::find_offer(tx, offer))->pilot;
  if (!pilot) return std::nullopt;
  PilotState state{*pilot, TRY(tally(tx, lease.org, spent_on(offer)))};
  for (const Meter& meter : funds.meters) {
    if (meter.offer == offer) state.spent += meter.cost_of(meter.uncut_seconds());
  }
  return state;
}

Result<> check_pilot(Tx& tx, const BillingPolicy& policy, const Funds& funds, const Lease& lease,
                     Money needed) {
  const auto state = TRY(pilot_of(tx, funds, lease));
  if (!state) return {};
  const auto& [pilot, spent] = *state;
  if (pilot.ends_at <= (lease.rental ? lease.rental->ends_at() : tx.now())) {
    return fail(ErrorKind::conflict, "pilot_ended",
                "the pilot {} {}; ask the operator to extend it",
                pilot.ends_at <= tx.now() ? "ended at" : "would end before the term, at",
                in_words(pilot.ends_at));
  }
  if (spent < pilot.spend_cap && spent + needed <= pilot.spend_cap) return {};
  return fail(
      ErrorKind::unpaid, "pilot_spent",
      "the pilot has used {} of its {}, and this needs {}; ask the operator to raise its cap",
      describe(policy, spent), describe(policy, pilot.spend_cap), describe(policy, needed));
}

Result<> check_budget(Tx& tx, const BillingPolicy& policy, const Funds& funds, const Lease& lease,
                      Money needed) {
  const protocol::Budget budget = TRY(budget_of(tx, funds, lease.project));
  if (!budget.amount || budget.warn_only ||
      (budget.spent < *budget.amount && budget.spent + needed <= *budget.amount))
    return {};
  return fail(ErrorKind::unpaid, "budget_exceeded",
              "project {} has spent {} of this month's {}, and its leases would need {} more; have "
              "the budget raised",
              budget.name, describe(policy, budget.spent), describe(policy, *budget.amount),
              describe(policy, needed));
}

// `needed` takes the place of what is held now.
Result<> check_credit(const BillingPolicy& policy, const Funds& funds, const Lease& lease,
                      Money needed) {
  const Money left = funds.spendable(needed - funds.held);
  if (left >= Money() && (lease.rental || funds.spendable() > Money())) return {};
  const bool postpaid = funds.account.contract.mode == protocol::PaymentMode::postpaid;
  return fail(
      ErrorKind::unpaid, "insufficient_credit", "you have {} of credit and need {}, enough {}; {}",
      describe(policy, funds.spendable()), describe(policy, funds.spendable() - left),
      lease.rental ? "for the whole term"
                   : fmt::format("to run all your leases for {}", in_words(policy.least_credit)),
      funds.account.overdue ? "pay your overdue invoice to have your credit limit back"
      : postpaid            ? "pay an invoice, or ask for a higher credit limit"
                            : "add credit");
}

// Promotional credit pays only for the part of a term that comes before it expires.
Result<> check_outlasting(Tx& tx, const BillingPolicy& policy, Funds funds,
                          std::span<const Lease> all) {
  const Time now = tx.now();
  funds.unbilled = {};
  for (const Lapse& lapse :
       TRY(tx.all<Lapse>("WHERE org = ? AND spent = 0 ORDER BY expires_at", all.front().org))) {
    funds.promotional -= lapse.remaining;
    funds.held = {};
    for (const Lease& each : all)
      funds.held += leases::committed(each, now) - leases::committed(each, now, lapse.expires_at);
    if (funds.held == Money() || funds.spendable() >= Money()) continue;
    return fail(ErrorKind::unpaid, "insufficient_credit",
                "promotional credit expires at {}, and you need {} more for your terms after that; "
                "add credit",
                in_words(lapse.expires_at), describe(policy, -funds.spendable()));
  }
  return {};
}

}  // namespace

Result<> check_affordable(Tx& tx, const BillingPolicy& policy, std::span<const Lease> members) {
  const Time now = tx.now();
  const Lease& lease = members.front();
  const Funds funds = TRY(Funds::of(tx, lease.org));
  const std::vector<Lease> all = TRY(leases::rentals_with(tx, members));

  // What leases will cost before they can be stopped.
  const Money fee = TRY(setup_fee_due(tx, lease));
  Money hourly, needed = fee + funds.allowed(), in_project = fee + funds.allowed(lease.project),
                in_pilot = fee;
  const auto add = [&](const ProjectId& project, const std::string& offer, Money least,
                       Money this_month) {
    needed += least;
    if (project == lease.project) in_project += this_month;
    if (offer == lease.terms.offer) in_pilot += least;
  };
  for (const leases::Total& total : TRY(leases::totals_with(tx, members))) {
    const Money least = total.counted.hourly.scaled(policy.least_credit / 1s, 3600);
    hourly += total.counted.hourly;
    add(total.project, total.offer, least, least);
  }
  for (const Lease& each : all) {
    if (each.wants_gpus() && leases::may_overlap(each, lease, now))
      hourly += leases::price_per_hour(each, now);
    add(each.project, each.terms.offer, leases::committed(each, now),
        leases::committed(each, now, Month::of(now).ends()));
  }
  TRY(check_pilot(tx, policy, funds, lease, in_pilot));
  if (fee + leases::price_per_hour(lease, now) + leases::committed(lease, now) == Money())
    return {};
  if (const auto cap = TRY(identity::organisation(tx, lease.org.text())).quota.spend_per_hour;
      cap && hourly > *cap) {
    return fail(ErrorKind::conflict, "spend_cap_exceeded",
                "your leases would cost {0} {2} an hour, and your cap is {1} {2}; stop some, or "
                "have the cap raised",
                hourly, *cap, policy.currency);
  }
  TRY(check_credit(policy, funds, lease, needed));
  if (lease.rental) TRY(check_outlasting(tx, policy, funds, all));
  return check_budget(tx, policy, funds, lease, in_project);
}

Result<std::optional<protocol::Failure>> reason_to_stop(Tx& tx, const BillingPolicy& policy,
                                                        const Funds& funds, const Lease& lease) {
  if (lease.rental || lease.exporting) return std::nullopt;
  if (const auto state = TRY(pilot_of(tx, funds, lease))) {
    const auto& [pilot, spent] = *state;
    if (pilot.ends_at <= tx.now()) return Failure{"pilot_ended", "the pilot has ended"};
    if (spent >= pilot.spend_cap)
      return Failure{"pilot_spent",
                     fmt::format("the pilot has used its {}", describe(policy, pilot.spend_cap))};
  }
  const bool is_free = lease.terms.price_per_gpu_hour == Money() &&
                       std::ranges::all_of(lease.terms.meters, [&](auto& meter) {
                         return lease.terms.discounted(meter.price) == Money();
                       });
  if (is_free) return std::nullopt;
  if (funds.spendable() <= Money()) {
    return Failure{"out_of_credit", funds.account.overdue ? "an invoice is overdue"
                                    : funds.account.credit_limit() > Money()
                                        ? "the credit limit was reached"
                                        : "the credit ran out"};
  }
  const protocol::Budget budget = TRY(budget_of(tx, funds, lease.project));
  if (!budget.amount || budget.warn_only || budget.spent < *budget.amount) return std::nullopt;
  return Failure{"budget_exceeded", fmt::format("project {} has spent its budget of {}",
                                                budget.name, describe(policy, *budget.amount))};
}

}  // namespace sublet::control::metering
