#include "control/lifecycle/rentals.hpp"

#include "base/calendar.hpp"
#include "base/text.hpp"
#include "base/wording.hpp"
#include "control/catalog/offers.hpp"
#include "control/leases/keeping.hpp"
#include "control/leases/members.hpp"
#include "control/leases/pricing.hpp"
#include "control/leases/timeline.hpp"
#include "control/lifecycle/bookings.hpp"
#include "control/lifecycle/endings.hpp"
#include "control/metering/limits.hpp"
#include "control/metering/quotas.hpp"
#include "control/metering/till.hpp"
#include "control/notifications/notices.hpp"

namespace sublet::control::lifecycle {
namespace {

using leases::Lease;
using leases::Rental;
using protocol::NoticeType;
using protocol::RentalPeriod;
using protocol::Term;

// Early, so that a refusal leaves time to add credit.
constexpr Duration kRenewBefore = 1h;
constexpr Duration kRenewAgainAfter = 5min;
constexpr Duration kMostAhead = 400 * 24h;

void place(Rental& rental, Time from) {
  RentalPeriod& period = rental.periods.back();
  period.from = from;
  if (period.term != Term::monthly) {
    period.to = from + 24h * (period.term == Term::days_3   ? 3
                              : period.term == Term::days_7 ? 7
                                                            : 30);
    return;
  }
  const Month month = Month::of(from);
  if (month.day(rental.anchor_day) != start_of_day(from)) rental.anchor_day = day_of_month(from);
  period.to = month.plus(1).day(rental.anchor_day) + (from - start_of_day(from));
}

void schedule(const Policy& policy, Rental& rental, Time now) {
  const Time end = rental.ends_at();
  rental.next_at = end;
  for (const Duration before : policy.leases.remind_before) {
    if (const Time at = end - before; at > std::max(now, rental.periods.back().from))
      rental.next_at = std::min(rental.next_at, at);
  }
  if (rental.auto_renew)
    rental.next_at = std::min(
        rental.next_at,
        std::max(end - kRenewBefore, rental.renewal_refused ? now + kRenewAgainAfter : now));
}

Result<> announce(Tx& tx, const Lease& lease, NoticeType type, std::string_view title,
                  std::string message) {
  TRY(leases::note(tx, lease, message));
  return notifications::tell_tenant(tx, {type, lease.org, lease.project, lease.id.text(),
                                         fmt::format("Lease {} {}", lease.name, title),
                                         std::move(message), "/leases/" + lease.id.text()});
}

// Gives each member the leader's term, and saves them all.
Result<> save_term(Tx& tx, const Policy& policy, Lease& leader) {
  return leases::each_member(tx, leader, [&](Lease& member) {
    Rental rental = *leader.rental;
    rental.standby = member.rental->standby;
    rental.impaired_at = member.rental->impaired_at;
    const bool is_longer = rental.ends_at() > member.rental->ends_at();
    if (is_longer && member.state == protocol::LeaseState::stopped && member.deadline)
      member.deadline = rental.ends_at() + leases::keep_stopped(policy, member);
    member.rental = std::move(rental);
    return leases::save(tx, member);
  });
}

Result<> check_not_reserved(Tx& tx, const Policy& policy, std::span<const Lease> members,
                            Time until) {
  const auto latest = TRY(next_reservation(tx, policy, members));
  if (!latest || until <= *latest) return {};
  return fail(ErrorKind::conflict, "insufficient_capacity",
              "its GPUs are reserved for another lease, so it must end by {}", in_words(*latest));
}

Result<> check_is_rental(const Lease& lease) {
  if (!lease.rental)
    return fail(ErrorKind::conflict, "no_term", "{} is rented on demand, so it has no term",
                lease.name);
  if (lease.state < protocol::LeaseState::releasing) return {};
  return fail(ErrorKind::conflict, "wrong_state", "{} is {}", lease.name, name_of(lease.state));
}

std::string what_follows(const Policy& policy, const Lease& lease) {
  return fmt::format(
      "Its term ends at {}. It then stops, and its disk is kept for {} for you to extend it or "
      "copy your data out.",
      in_words(lease.rental->ends_at()), in_words(leases::keep_stopped(policy, lease)));
}

Result<> remind(Tx& tx, const Policy& policy, const Lease& lease) {
  const auto terms = TRY(terms_on_sale(tx, lease));
  const auto next =
      std::ranges::find(terms, lease.rental->periods.back().term, &RentalPeriod::term);
  if (!lease.rental->auto_renew || next == terms.end())
    return announce(tx, lease, NoticeType::lease_expiring, "ends soon",
                    what_follows(policy, lease));
  return announce(tx, lease, NoticeType::lease_expiring, "renews soon",
                  fmt::format("At {} it renews for {}, at today's price of {} {} a GPU-hour.",
                              in_words(lease.rental->ends_at()), describe(next->term),
                              next->price_per_gpu_hour, policy.billing.currency));
}

// Returns whether it was renewed.
Result<bool> renew(Tx& tx, const Policy& policy, Lease& lease) {
  const Result<> renewed = extend(tx, policy, lease, std::nullopt);
  if (renewed) return true;
  if (renewed.error().kind >= ErrorKind::rate_limited) TRY(renewed);
  if (std::exchange(lease.rental->renewal_refused, true)) return false;
  TRY(announce(tx, lease, NoticeType::lease_expiring, "could not be renewed",
               fmt::format("It could not be renewed: {}. {}", renewed.error().detail,
                           what_follows(policy, lease))));
  return false;
}

Result<> expire(Tx& tx, const Policy& policy, Lease& lease) {
  lease.rental->ended = true;
  if (lease.leader) TRY(save_term(tx, policy, lease));
  if (is_delivered(lease.state) && !lease.exporting)
    return stop(tx, policy, lease, "Stopped, because its term has ended.");
  if (lease.wants_gpus()) return abandon(tx, policy, lease, {"term_ended", "its term has ended"});
  TRY(leases::note(tx, lease, "Its term has ended."));
  return leases::save(tx, lease);
}

}  // namespace

Result<std::vector<RentalPeriod>> terms_on_sale(Tx& tx, const Lease& lease) {
  std::vector<RentalPeriod> terms;
  if (!TRY(catalog::find_offer(tx, lease.terms.offer))->on_sale) return terms;
  const protocol::PriceVersion now = TRY(catalog::prices_at(tx, lease.terms.offer, tx.now()));
  terms.reserve(now.prices.terms.size());
  for (const auto& [term, list] : now.prices.terms) {
    if (is_fixed(term))
      terms.push_back({term, {}, {}, lease.terms.discounted(list), list, now.version});
  }
  return terms;
}

Result<> add_term(Tx& tx, Lease& lease, Term term) {
  const auto terms = TRY(terms_on_sale(tx, lease));
  const auto bought = std::ranges::find(terms, term, &RentalPeriod::term);
  if (bought == terms.end()) {
    std::vector<std::string> names;
    names.reserve(terms.size());
    for (const RentalPeriod& each : terms) names.emplace_back(name_of(each.term));
    return fail(ErrorKind::invalid, "unknown_term", "term: offer {} is not on sale as {}; {}",
                lease.terms.offer, name_of(term),
                names.empty() ? "it has no fixed terms" : "choose from " + text::join(names, ", "));
  }
  Rental& rental = lease.rental ? *lease.rental : lease.rental.emplace();
  const bool follows = rental.is_running();
  const Time from = follows ? rental.ends_at() : std::chrono::ceil<std::chrono::seconds>(tx.now());
  // One that never started gives way.
  if (!rental.started && !rental.periods.empty()) rental.periods.pop_back();
  rental.periods.push_back(*bought);
  place(rental, from);
  rental.started = follows;
  rental.ended = rental.renewal_refused = rental.booked = false;
  rental.free_to_cancel_until.reset();
  return {};
}

Result<> book_term(Tx& tx, const Policy& policy, Lease& lease, Term term, Time start,
                   std::optional<Time> end) {
  if (end) {
    const int64_t version = TRY(catalog::prices_at(tx, lease.terms.offer, tx.now())).version;
    lease.rental = {{{term, start, *end, lease.terms.discounted(*lease.terms.list_price),
                      *lease.terms.list_price, version}}};
  } else {
    TRY(add_term(tx, lease, term));
    place(*lease.rental, start);
  }
  lease.rental->booked = true;
  // A few minutes are always left, to put a mistake right.
  if (start > tx.now() + 1s)
    lease.rental->free_to_cancel_until =
        std::clamp<Time>(tx.now() + 5min, start - policy.placement.free_cancel, start);
  return {};
}

void start_term(const Policy& policy, Lease& lease, Time now, std::optional<Time> latest_end) {
  if (!lease.rental || lease.rental->started) return;
  Rental& rental = *lease.rental;
  rental.started = true;
  const Time from = std::chrono::ceil<std::chrono::seconds>(now);
  if (!rental.booked) place(rental, from);
  if (latest_end && *latest_end < rental.ends_at())
    rental.periods.back().to =
        std::max<Time>(std::chrono::floor<std::chrono::seconds>(*latest_end), from + 1s);
  schedule(policy, rental, now);
}

Result<> extend(Tx& tx, const Policy& policy, Lease& lease, std::optional<Term> term) {
  TRY(check_is_rental(lease));
  if (!lease.rental->is_running())
    return fail(ErrorKind::conflict, "wrong_state", "{} can be extended once it is running",
                lease.name);
  TRY(identity::check_standing(TRY(identity::organisation(tx, lease.org.text()))));
  if (lease.is_shut_out())
    return fail(ErrorKind::conflict, "wrong_state",
                "{} can be extended once it has been started again", lease.name);
  Lease longer = lease;
  TRY(add_term(tx, longer, term.value_or(lease.rental->periods.back().term)));
  const RentalPeriod added = longer.rental->periods.back();
  if (added.to > tx.now() + kMostAhead)
    return fail(ErrorKind::conflict, "limit_reached", "a lease can be extended up to {} ahead",
                in_words(kMostAhead));
  std::vector<Lease> members = TRY(leases::members_of(tx, lease));
  for (Lease& member : members) member.rental = longer.rental;
  TRY(check_not_reserved(tx, policy, members, added.to));
  TRY(metering::check_quotas_for_longer(tx, policy, lease, members));
  TRY(metering::check_affordable(tx, policy.billing, members));
  Money cost;
  for (const Lease& member : members) cost += leases::committed(member, added.from);
  lease.rental = longer.rental;
  if (lease.state == protocol::LeaseState::stopped && lease.deadline)
    lease.deadline = added.to + leases::keep_stopped(policy, lease);
  schedule(policy, *lease.rental, tx.now());
  TRY(save_term(tx, policy, lease));
  return announce(tx, lease, NoticeType::lease_extended, "was extended",
                  fmt::format("Extended by {} to {}, for {}.", describe(added.term),
                              in_words(added.to), describe(policy.billing, cost)));
}

Result<> set_renewal(Tx& tx, const Policy& policy, Lease& lease, bool auto_renew) {
  TRY(check_is_rental(lease));
  if (lease.rental->auto_renew == auto_renew) return {};
  if (auto_renew && (lease.booking || !is_fixed(lease.rental->periods.back().term)))
    return fail(ErrorKind::conflict, "wrong_state",
                "{} can renew by itself once it is running on a fixed term", lease.name);
  if (auto_renew) {
    std::vector<Lease> members = TRY(leases::members_of(tx, lease));
    for (Lease& member : members) member.rental->auto_renew = true;
    TRY(check_not_reserved(tx, policy, members, Time::max()));
    TRY(metering::check_quotas_for_longer(tx, policy, lease, members));
  }
  lease.rental->auto_renew = auto_renew;
  lease.rental->renewal_refused = false;
  schedule(policy, *lease.rental, tx.now());
  TRY(leases::note(tx, lease,
                   auto_renew ? "It will renew by itself." : "It will no longer renew by itself."));
  return save_term(tx, policy, lease);
}

Result<> terminate(Tx& tx, const Policy& policy, Lease& lease, bool accepts_fee) {
  Money fee;
  for (const Lease& member : TRY(leases::members_of(tx, lease)))
    fee += leases::early_end_fee(member, tx.now(), policy.billing.currency_decimals);
  if (fee == Money())
    return release(tx, lease, "Terminating at your request. Nothing more is billed.");
  if (!accepts_fee) {
    return fail(ErrorKind::conflict, "term_running",
                "{} is rented until {}, and ending it now costs {}; to accept that, add `end_term`",
                lease.name, in_words(lease.rental->ends_at()), describe(policy.billing, fee));
  }
  TRY(metering::charge_fee(
      tx, lease.org,
      {fmt::format("{}: early end of a term to {}", lease.name,
                   format_date(lease.rental->ends_at())),
       lease.id, lease.name, lease.project, lease.terms.offer, tx.now(), fee}));
  return release(tx, lease,
                 fmt::format("Terminating at your request. Ending the term early cost {}.",
                             describe(policy.billing, fee)));
}

Result<> keep_term(Tx& tx, const Policy& policy, Lease& lease) {
  const Time end = lease.rental->ends_at();
  const bool renewal_is_due = lease.rental->auto_renew && tx.now() >= end - kRenewBefore;
  if (renewal_is_due && TRY(renew(tx, policy, lease))) return {};
  if (tx.now() >= end) return expire(tx, policy, lease);
  if (!renewal_is_due) TRY(remind(tx, policy, lease));
  schedule(policy, *lease.rental, tx.now());
  return leases::save(tx, lease);
}

}  // namespace sublet::control::lifecycle
