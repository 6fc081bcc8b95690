#include "control/metering/usage.hpp"

#include <algorithm>

#include "base/escaping.hpp"
#include "control/ledger/ledger.hpp"
#include "control/metering/meters.hpp"
#include "planning/rating.hpp"

namespace sublet::control::metering {
namespace {

namespace chrono = std::chrono;

struct LeaseTime {
  int64_t day = 0;
  LeaseId lease;
  int64_t millis = 0;
};
SUBLET_RECORD(LeaseTime, day, lease, millis)

// By day, and then by lease.
using Times = std::map<std::pair<Time, LeaseId>, Duration>;

Time start_of_month(Time time) {
  const chrono::year_month_day date(chrono::floor<chrono::days>(time));
  return chrono::sys_days(date.year() / date.month() / 1);
}

// Slices divide a day, so none lies across midnight.
Result<Times> times_of(Tx& tx, const OrgId& org, Time from, Time to) {
  Times times;
  for (const LeaseTime& cut : TRY(tx.select<LeaseTime>(
           "SELECT began_at / 86400000, lease, SUM(CASE WHEN ended_at > ? THEN ? ELSE ended_at END "
           "- "
           "CASE WHEN began_at < ? THEN ? ELSE began_at END) FROM slices "
           "WHERE org = ? AND ended_at > ? AND began_at < ? GROUP BY began_at / 86400000, lease",
           to, to, from, from, org, from, to))) {
    times[{Time(24h * cut.day), cut.lease}] += Duration(cut.millis);
  }
  for (const Meter& meter : TRY(unsettled(tx, org))) {
    const Duration within = std::min(meter.uncut_to(), to) - std::max(meter.uncut_from, from);
    if (within > 0s) times[{chrono::floor<chrono::days>(meter.uncut_from), meter.lease}] += within;
  }
  return times;
}

struct Entry {
  Time day;
  std::string project_name;
  protocol::LeaseUsage used;
  Money price_per_gpu_hour;
};

// One for each lease on each day, in that order.
Result<std::vector<Entry>> entries_of(Tx& tx, const identity::Tenant& tenant, Time from, Time to) {
  std::map<LeaseId, leases::Lease> known;
  std::map<ProjectId, std::string> projects;
  std::vector<Entry> entries;
  for (const auto& [key, span] : TRY(times_of(tx, tenant.org, from, to))) {
    const auto& [day, id] = key;
    if (!known.contains(id)) known[id] = *TRY(leases::find(tx, id));
    const leases::Lease& lease = known[id];
    if (!tenant.covers(lease.project)) continue;
    if (!projects.contains(lease.project))
      projects[lease.project] = TRY(identity::project(tx, tenant, lease.project.text())).name;
    const Money price = lease.terms.price_per_gpu_hour;
    entries.push_back({day,
                       projects[lease.project],
                       {id, lease.name, lease.project, lease.terms.offer, lease.eighths, span / 1s,
                        planning::charge(price, lease.eighths, span / 1s)},
                       price});
  }
  return entries;
}

void add(std::vector<protocol::ProjectUsage>& projects, const Entry& entry) {
  const auto known =
      std::ranges::find(projects, entry.used.project, &protocol::ProjectUsage::project);
  (known == projects.end() ? projects.emplace_back(entry.used.project, entry.project_name) : *known)
      .amount += entry.used.amount;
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

Result<std::pair<Time, Time>> period_of(const protocol::UsageQuery& query, Time now) {
  const Time from = chrono::floor<chrono::seconds>(query.from.value_or(start_of_month(now)));
  const Time to = chrono::floor<chrono::seconds>(query.to.value_or(now));
  if (to < from)
    return invalid("to: {} is before `from`, which is {}", format_time(to), format_time(from));
  return std::pair(from, to);
}

Result<protocol::Usage> usage(Tx& tx, const BillingPolicy& policy, const identity::Tenant& tenant,
                              const protocol::UsageQuery& query) {
  const auto [from, to] = TRY(period_of(query, tx.now()));
  protocol::Usage usage{.from = from, .to = to, .currency = policy.currency};
  std::map<LeaseId, Entry> by_lease;
  for (const Entry& entry : TRY(entries_of(tx, tenant, from, to))) {
    if (usage.days.empty() || usage.days.back().day != entry.day) usage.days.push_back({entry.day});
    usage.days.back().amount += entry.used.amount;
    add(usage.days.back().projects, entry);
    if (const auto [whole, is_new] = by_lease.try_emplace(entry.used.lease, entry); !is_new)
      whole->second.used.seconds += entry.used.seconds;
  }
  for (auto& [id, whole] : by_lease) {
    whole.used.amount =
        planning::charge(whole.price_per_gpu_hour, whole.used.gpu_count, whole.used.seconds);
    usage.leases.push_back(whole.used);
    usage.amount += whole.used.amount;
    add(usage.projects, whole);
  }
  return usage;
}

Result<std::string> usage_csv(Tx& tx, const BillingPolicy& policy, const identity::Tenant& tenant,
                              const protocol::UsageQuery& query) {
  const auto [from, to] = TRY(period_of(query, tx.now()));
  std::string csv(text::kByteOrderMark);
  csv += text::csv_line({"day", "project", "lease", "name", "offer", "gpus", "seconds",
                         "price_per_gpu_hour", "amount", "currency"});
  for (const auto& [day, project, used, price] : TRY(entries_of(tx, tenant, from, to))) {
    csv += text::csv_line({format_time(day).substr(0, 10), project, used.lease.text(), used.name,
                           used.offer, used.gpu_count.text(), std::to_string(used.seconds),
                           price.text(), used.amount.text(), policy.currency});
  }
  return csv;
}

}  // namespace sublet::control::metering
