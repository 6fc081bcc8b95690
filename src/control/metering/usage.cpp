#include "control/metering/usage.hpp"

#include <algorithm>

#include "control/ledger/ledger.hpp"
#include "control/metering/meters.hpp"
#include "planning/rating.hpp"

namespace sublet::control::metering {
namespace {

namespace chrono = std::chrono;

struct LeaseTime {
  LeaseId lease;
  int64_t millis = 0;
};
SUBLET_RECORD(LeaseTime, lease, millis)

Time start_of_month(Time time) {
  const chrono::year_month_day date(chrono::floor<chrono::days>(time));
  return chrono::sys_days(date.year() / date.month() / 1);
}

Result<std::map<LeaseId, Duration>> time_by_lease(Tx& tx, const OrgId& org, Time from, Time to) {
  std::map<LeaseId, Duration> times;
  for (const LeaseTime& cut : TRY(tx.select<LeaseTime>(
           "SELECT lease, SUM(CASE WHEN ended_at > ? THEN ? ELSE ended_at END - "
           "CASE WHEN began_at < ? THEN ? ELSE began_at END) FROM slices "
           "WHERE org = ? AND ended_at > ? AND began_at < ? GROUP BY lease",
           to, to, from, from, org, from, to))) {
    times[cut.lease] += Duration(cut.millis);
  }
  for (const Meter& meter : TRY(unsettled(tx, org))) {
    const Duration within = std::min(meter.uncut_to(), to) - std::max(meter.uncut_from, from);
    if (within > 0s) times[meter.lease] += within;
  }
  return times;
}

}  // namespace

Result<Money> available(Tx& tx, const OrgId& org) {
  Money left = TRY(ledger::balance(tx, org, ledger::Account::wallet));
  for (const Meter& meter : TRY(unsettled(tx, org))) {
    left += -planning::charge(meter.price_per_gpu_hour, meter.eighths, meter.uncut_seconds());
  }
  return left;
}

Result<protocol::Balance> balance(Tx& tx, const BillingPolicy& policy, const OrgId& org) {
  protocol::Balance balance{.available = TRY(available(tx, org)), .currency = policy.currency};
  for (const leases::Lease& lease : TRY(leases::live_of(tx, org))) {
    if (!lease.wants_gpus()) continue;
    balance.spend_per_hour += planning::charge(lease.terms.price_per_gpu_hour, lease.eighths, 3600);
  }
  return balance;
}

Result<protocol::Usage> usage(Tx& tx, const BillingPolicy& policy, const identity::Tenant& tenant,
                              const protocol::UsageQuery& query) {
  protocol::Usage usage{
      .from = chrono::floor<chrono::seconds>(query.from.value_or(start_of_month(tx.now()))),
      .to = chrono::floor<chrono::seconds>(query.to.value_or(tx.now())),
      .currency = policy.currency};
  if (usage.to < usage.from) {
    return invalid("to: {} is before `from`, which is {}", format_time(usage.to),
                   format_time(usage.from));
  }
  for (const auto& [id, span] : TRY(time_by_lease(tx, tenant.org, usage.from, usage.to))) {
    const leases::Lease lease = *TRY(leases::find(tx, id));
    if (!tenant.covers(lease.project)) continue;
    const Money amount = planning::charge(lease.terms.price_per_gpu_hour, lease.eighths, span / 1s);
    usage.leases.push_back(
        {id, lease.name, lease.project, lease.terms.offer, lease.eighths, span / 1s, amount});
    usage.amount += amount;
  }
  return usage;
}

}  // namespace sublet::control::metering
