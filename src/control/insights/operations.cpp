#include "control/insights/operations.hpp"

#include "control/insights/capacity_accounts.hpp"
#include "control/insights/percentile.hpp"
#include "control/leases/asks.hpp"
#include "control/metering/outages.hpp"
#include "control/repair/automation.hpp"
#include "control/tickets/time_spent.hpp"

namespace sublet::control::insights {
namespace {

using protocol::Operations;

protocol::Timing timing_of(const std::vector<int64_t>& millis) {
  return {std::ssize(millis), percentile(millis, 50), percentile(millis, 95)};
}

Result<> add_orders(Tx& tx, Operations& figures) {
  const Time from = figures.from, to = figures.to;
  figures.provisioning = timing_of(TRY(tx.select<int64_t>(
      "SELECT fulfilled_at - at FROM asks WHERE at >= ? AND at < ? AND obstacle IS NULL "
      "AND wanted_at <= at + 1000 AND fulfilled_at IS NOT NULL",
      from, to)));
  for (const auto& [outcome, asks] : TRY(leases::count_asks(tx, from, to))) {
    figures.orders += asks;
    if (leases::is_unmet(outcome)) figures.refused_orders += asks;
  }
  // A lease's id is in the order of its time, and is what is indexed.
  const std::string first = make_id("lease", from - 1ms, tx.random());
  for (const leases::Lease& lease :
       TRY(tx.all<leases::Lease>("WHERE id > ? AND created_at >= ? AND created_at < ? AND state = "
                                 "'failed' AND rank = 0 AND node IS NOT NULL",
                                 first, from, to))) {
    const std::string& code = lease.failure->code;
    figures.failed_starts += lease.failure_is_of_its_image() || code == "cancelled" ||
                                     code == "organisation_suspended" || code == "interrupted"
                                 ? 0
                                 : 1;
  }
  return {};
}

Result<> add_outages(Tx& tx, Operations& figures) {
  std::map<std::pair<protocol::OutageCause, bool>, protocol::OutageTotal> totals;
  std::vector<int64_t> lengths;
  for (const protocol::Outage& outage :
       TRY(tx.all<protocol::Outage>("WHERE (ended_at >= ? OR ended_at IS NULL) AND began_at < ?",
                                    figures.from, figures.to))) {
    protocol::OutageTotal& total =
        totals
            .try_emplace({outage.cause, outage.counts}, std::string(name_of(outage.cause)),
                         outage.counts)
            .first->second;
    ++total.outages;
    total.seconds += (std::min(outage.ended_at.value_or(figures.to), figures.to) -
                      std::max(outage.began_at, figures.from)) /
                     1s;
    if (!outage.ended_at || *outage.ended_at >= figures.to) continue;
    figures.service_credits += outage.credit;
    if (outage.counts) lengths.push_back((*outage.ended_at - outage.began_at).count());
  }
  for (auto& [cause, total] : totals) figures.outages.push_back(std::move(total));
  figures.time_to_restore = timing_of(lengths);
  return {};
}

Result<> add_repairs(Tx& tx, Operations& figures) {
  // Only the kernel's log gives a fault's own time. A probe knows only when it found one.
  figures.time_to_detect = timing_of(TRY(tx.select<int64_t>(
      "SELECT opened_at - fault_at FROM repairs WHERE opened_at >= ? AND opened_at < ? AND "
      "reason = 'fault' AND (summary LIKE 'Xid %' OR summary LIKE 'SXid %')",
      figures.from, figures.to)));
  figures.time_to_repair = timing_of(TRY(tx.select<int64_t>(
      "SELECT closed_at - fault_at FROM repairs WHERE closed_at >= ? AND closed_at < ? AND "
      "reason = 'fault' AND outcome IN ('repaired', 'replaced')",
      figures.from, figures.to)));
  for (const std::string& state : TRY(tx.select<std::string>(
           "SELECT state FROM repairs WHERE closed_at IS NULL AND reason <> 'routine'")))
    ++figures.open_repairs[state];
  figures.overdue_repairs = TRY(
      tx.value<int64_t>("SELECT COUNT(*) FROM repairs WHERE closed_at IS NULL AND overdue = 1"));
  figures.automation = TRY(repair::automation(tx));
  return {};
}

Result<> add_customers(Tx& tx, Operations& figures) {
  const Time from = figures.from, to = figures.to;
  const auto renters =
      TRY(tx.select<OrgId>("SELECT id FROM organisations WHERE EXISTS (SELECT 1 FROM leases WHERE "
                           "org = organisations.id AND "
                           "created_at < ? AND (ended_at IS NULL OR ended_at >= ?))",
                           to, from));
  std::set<OrgId> customers(renters.begin(), renters.end());
  int64_t minutes = 0;
  for (const protocol::CustomerTime& customer :
       TRY(tickets::time_by_customer(tx, from, to)).customers) {
    customers.insert(customer.org);
    minutes += customer.minutes;
    if (figures.support.size() < 10) figures.support.push_back(customer);
  }
  figures.support_hours_per_customer =
      Decimal::ratio(minutes, 60 * std::max<int64_t>(std::ssize(customers), 1), 2);
  figures.invoices = TRY(tx.value<int64_t>(
      "SELECT COUNT(*) FROM invoices WHERE issued_at >= ? AND issued_at < ?", from, to));
  figures.disputes = TRY(tx.value<int64_t>(
      "SELECT COUNT(*) FROM disputes WHERE opened_at >= ? AND opened_at < ?", from, to));
  figures.open_disputes =
      TRY(tx.value<int64_t>("SELECT COUNT(*) FROM disputes WHERE closed_at IS NULL"));
  return {};
}

}  // namespace

Result<Operations> service_figures(Tx& tx, const Policy& policy, Time from, Time to) {
  Operations figures{.from = from, .to = to, .currency = policy.billing.currency};
  for (auto* add : {&add_orders, &add_outages, &add_repairs, &add_customers}) TRY(add(tx, figures));
  return figures;
}

Result<Operations> operations(Tx& tx, const Policy& policy, const protocol::PeriodQuery& query) {
  const Time to = std::min(query.to.value_or(Time::max()), tx.now() + 1ms),
             from = query.from.value_or(to - 30 * 24h);
  const protocol::CapacityFigures capacity =
      TRY(capacity_accounts(tx, {.from = from, .to = to})).groups.front().whole;
  Operations figures = TRY(service_figures(tx, policy, from, to));
  figures.healthy_capacity = Percent::between(capacity.healthy.gpus.value.count(3),
                                              capacity.delivered.gpus.value.count(3));
  figures.occupancy = capacity.paid_occupancy;
  return figures;
}

}  // namespace sublet::control::insights
