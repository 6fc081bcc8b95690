#include "control/lifecycle/resales.hpp"

#include "base/calendar.hpp"
#include "base/wording.hpp"
#include "control/capacity/shelf.hpp"
#include "control/capacity/spans.hpp"
#include "control/catalog/offers.hpp"
#include "control/leases/holds.hpp"
#include "control/leases/pricing.hpp"
#include "control/leases/timeline.hpp"
#include "control/lifecycle/endings.hpp"
#include "control/metering/till.hpp"
#include "control/notifications/notices.hpp"
#include "planning/rating.hpp"

namespace sublet::control::lifecycle {
namespace {

using leases::Lease;
using protocol::Relisting;

constexpr Duration kShortestResale = 1h;

std::optional<std::string_view> why_not_resold(const Lease& lease) {
  if (!lease.rental || lease.rental->ended || lease.state >= protocol::LeaseState::releasing)
    return "it has no term left";
  if (!lease.rental->started && !(lease.rental->booked && lease.booking)) return "it is starting";
  if (lease.leader || lease.is_metal() || is_share(lease.terms.isolation))
    return "only whole GPUs on one node, in a pod or a VM, are resold";
  if (lease.rental->auto_renew) return "it renews by itself";
  if (lease.is_shut_out() || lease.state == protocol::LeaseState::impaired ||
      (lease.booking && lease.booking->risk))
    return "its GPUs are in doubt";
  return std::nullopt;
}

Result<> shorten(Tx& tx, const Policy& policy, Lease& lease, Time end) {
  lease.rental->periods.back().to = end;
  lease.rental->next_at = std::min(lease.rental->next_at, end);
  if (lease.booking) lease.deadline = end;
  for (leases::Hold pin : TRY(leases::holds_on(tx, *lease.node))) {
    if (pin.lease != lease.id) continue;
    TRY(leases::drop_hold(tx, pin.id));
    pin.ends_at = end + policy.placement.turnaround;
    TRY(leases::add_hold(tx, std::move(pin)));
  }
  return leases::save(tx, lease);
}

}  // namespace

Result<Resale> resale_of(Tx& tx, const Policy& policy, const Relisting& relisting) {
  Resale sale{relisting, *TRY(leases::find(tx, relisting.lease))};
  std::optional<std::string_view> why = why_not_resold(sale.seller);
  if (!why) {
    const protocol::RentalPeriod& period = sale.seller.rental->periods.back();
    const Time from = std::chrono::ceil<std::chrono::minutes>(
        std::max(relisting.from, tx.now() + policy.placement.notice));
    const bool is_whole =
        sale.seller.booking && std::max(relisting.from, tx.now() + 1min) <= period.from;
    sale.seller_ends_at = is_whole ? period.from : std::max<Time>(from, period.from + 1min);
    sale.starts_at = is_whole ? period.from : sale.seller_ends_at + policy.placement.turnaround;
    if (period.to != relisting.ends_at) why = "its term has changed";
    if (relisting.ends_at - sale.starts_at < kShortestResale)
      why = "less than an hour of it would be left";
  }
  if (!why) return sale;
  return fail(ErrorKind::conflict, "not_for_resale", "the term cannot be resold, because {}", *why);
}

Result<> relist(Tx& tx, const Policy& policy, Lease& lease, const protocol::NewRelisting& request) {
  const Relisting relisting{tx.new_id<ListingId>(), lease.id, request.price_per_gpu_hour,
                            request.from.value_or(tx.now()),
                            lease.rental ? lease.rental->ends_at() : Time()};
  const Resale sale = TRY(resale_of(tx, policy, relisting));
  if (TRY(catalog::find_offer(tx, lease.terms.offer))->private_to)
    return fail(ErrorKind::conflict, "not_for_resale",
                "the term cannot be resold, because its offer is private");
  const Money paid = lease.rental->periods.back().price_per_gpu_hour;
  if (relisting.price_per_gpu_hour <= Money() || relisting.price_per_gpu_hour > paid)
    return invalid("price_per_gpu_hour: it must be above zero, and at most the {} that you pay",
                   paid);
  TRY(unlist(tx, lease.id));
  TRY(tx.insert(relisting));
  TRY(leases::note(tx, lease,
                   fmt::format("Its term from {} is for sale at {} {} a GPU-hour. If it sells, the "
                               "lease stops then, or at {} notice.",
                               in_words(sale.seller_ends_at), relisting.price_per_gpu_hour,
                               policy.billing.currency, in_words(policy.placement.notice))));
  return leases::save(tx, lease);
}

Result<> unlist(Tx& tx, const LeaseId& lease) {
  TRY(tx.execute("DELETE FROM relistings WHERE lease = ?", lease));
  TRY(capacity::shelve(tx, lease.text(), {}));
  return {};
}

Result<std::optional<Relisting>> relisting_of(Tx& tx, const LeaseId& lease) {
  return tx.find<Relisting>("WHERE lease = ?", lease);
}

Result<std::optional<OrgId>> seller_to(Tx& tx, const Lease& bought) {
  if (!bought.terms.resold) return std::nullopt;
  return tx.value<std::optional<OrgId>>(
      "SELECT MAX(org) FROM leases WHERE id IN (SELECT lease FROM relistings WHERE id = ?)",
      bought.terms.resold);
}

Result<> close_resale(Tx& tx, const Policy& policy, const Lease& bought) {
  const auto listed = [&]() -> Result<Resale> {
    const auto relisting = TRY(tx.find<Relisting>("WHERE id = ?", bought.terms.resold));
    if (!relisting)
      return fail(ErrorKind::conflict, "not_for_resale",
                  "the term has just been sold or withdrawn");
    return resale_of(tx, policy, *relisting);
  };
  TRY(leases::lock(tx, TRY(listed()).seller));
  auto [relisting, seller, seller_ends_at, starts_at] = TRY(listed());
  const protocol::RentalPeriod period = seller.rental->periods.back();
  const Money shortfall =
      (planning::charge(period.price_per_gpu_hour, seller.eighths,
                        (period.to - seller_ends_at) / 1s) -
       planning::charge(relisting.price_per_gpu_hour, seller.eighths, (period.to - starts_at) / 1s))
          .rounded(policy.billing.currency_decimals);
  TRY(unlist(tx, seller.id));
  if (shortfall > Money())
    TRY(metering::charge_fee(
        tx, seller.org,
        {fmt::format("{}: the part of a term to {} that its resale did not cover", seller.name,
                     format_date(period.to)),
         seller.id, seller.name, seller.project, seller.terms.offer, tx.now(), shortfall}));
  const std::string message = fmt::format(
      "Its term from {} has been sold, and it ends then. You pay {} for that time, in place of its "
      "price.",
      in_words(seller_ends_at), describe(policy.billing, shortfall));
  if (seller_ends_at == period.from) {
    TRY(leases::drop_holds_of(tx, seller.id));
    TRY(release(tx, seller, message));
  } else {
    TRY(leases::note(tx, seller, message));
    TRY(shorten(tx, policy, seller, seller_ends_at));
  }
  TRY(capacity::observe(tx, policy, *seller.node));
  return notifications::tell_tenant(
      tx, {protocol::NoticeType::lease_expiring, seller.org, seller.project, seller.id.text(),
           fmt::format("The rest of lease {} has been sold", seller.name), message,
           "/leases/" + seller.id.text()});
}

Result<> forfeit(Tx& tx, const Policy& policy, Lease& bought) {
  const Money fee = bought.terms.early_end.value_or(Percent()).of(
      leases::committed(bought, tx.now()), policy.billing.currency_decimals);
  if (fee > Money())
    TRY(metering::charge_fee(tx, bought.org,
                             {fmt::format("{}: early end of a resold term", bought.name), bought.id,
                              bought.name, bought.project, bought.terms.offer, tx.now(), fee}));
  return release(tx, bought,
                 fmt::format("It could not start: {}. A resale is final, so ending it cost {}.",
                             bought.failure->detail, describe(policy.billing, fee)));
}

}  // namespace sublet::control::lifecycle
