#include "control/metering/usage.hpp"

#include "base/escaping.hpp"
#include "control/leases/pricing.hpp"
#include "control/metering/meters.hpp"
#include "control/metering/tokens.hpp"
#include "planning/invoice_lines.hpp"
#include "planning/rating.hpp"

namespace sublet::control::metering {
namespace {

namespace chrono = std::chrono;
using protocol::InvoiceLine;
using protocol::Item;

struct DaySum {
  int64_t day = 0;
  Item item{};
  ProjectId project;
  std::optional<LeaseId> lease;
  std::optional<std::string> offer;
  std::optional<std::string> description;
  std::optional<protocol::Term> term;
  int64_t eighths = 0;
  Money price;
  Money list_price;
  int64_t quantity = 0;
  int64_t included = 0;
};
SUBLET_RECORD(DaySum, day, item, project, lease, offer, description, term, eighths, price,
              list_price, quantity, included)

// Slices divide a day, so none lies across midnight.
Result<std::vector<DaySum>> cut_sums(Tx& tx, const OrgId& org, Time from, Time to) {
  constexpr std::string_view kKey =
      "began_at / 86400000, item, project, lease, offer, description, term, eighths, price, "
      "list_price";
  return tx.select<DaySum>(
      fmt::format("SELECT {0}, SUM(CASE WHEN item = 'gpu' AND ended_at > began_at THEN eighths * "
                  "((CASE WHEN ended_at > ? THEN ? ELSE ended_at END - CASE WHEN began_at < ? THEN "
                  "? ELSE began_at END) / 1000) "
                  "ELSE quantity END), SUM(included) FROM charges WHERE org = ? AND began_at >= ? "
                  "AND began_at < ? "
                  "AND (began_at >= ? OR (item = 'gpu' AND ended_at > ?)) GROUP BY {0}, CASE WHEN "
                  "item IN ('fee', 'service_credit') THEN event END "
                  "ORDER BY MIN(event)",
                  kKey),
      to, to, from, from, org, start_of_day(from), to, from, from);
}

// What a meter has covered and not yet cut, as it will be charged.
void add_uncut(std::vector<DaySum>& sums, const Meter& meter, const leases::Lease& lease, Time from,
               Time to) {
  const int64_t seconds = (std::min(meter.uncut_to(), to) - std::max(meter.uncut_from, from)) / 1s;
  if (seconds <= 0) return;
  const int64_t day = meter.uncut_from.time_since_epoch() / 24h;
  const protocol::RentalPeriod bought = leases::period_at(lease, meter.uncut_from);
  sums.push_back({day,
                  Item::gpu,
                  lease.project,
                  lease.id,
                  lease.terms.offer,
                  {},
                  bought.term,
                  meter.eighths.count,
                  bought.price_per_gpu_hour,
                  bought.list_price,
                  meter.eighths.count * seconds});
  for (const protocol::MeterPrice& priced : lease.terms.meters) {
    const int64_t quantity = leases::own_quantity(lease, priced.meter, meter.uncut_seconds());
    if (quantity == 0 || priced.included > 0 || meter.uncut_from < from) continue;
    sums.push_back({day,
                    priced.meter,
                    lease.project,
                    lease.id,
                    lease.terms.offer,
                    {},
                    {},
                    0,
                    lease.terms.discounted(priced.price),
                    priced.price,
                    quantity});
  }
}

class ProjectNames {
 public:
  ProjectNames(Tx& tx, const OrgId& org) : tx_(tx), org_(org) {}

  Result<std::string> of(const ProjectId& id) {
    if (!names_.contains(id)) names_[id] = TRY(identity::project(tx_, {org_}, id.text())).name;
    return names_[id];
  }

  Result<> add(std::vector<protocol::ProjectUsage>& projects, const InvoiceLine& line) {
    const auto known = std::ranges::find(projects, *line.project, &protocol::ProjectUsage::project);
    (known == projects.end() ? projects.emplace_back(*line.project, TRY(of(*line.project)))
                             : *known)
        .amount += planning::amount_of(line);
    return {};
  }

 private:
  Tx& tx_;
  const OrgId& org_;
  std::map<ProjectId, std::string> names_;
};

}  // namespace

Result<std::pair<Time, Time>> period_of(const protocol::UsageQuery& query, Time now) {
  const Time from = chrono::floor<chrono::seconds>(query.from.value_or(Month::of(now).begins()));
  const Time to = chrono::floor<chrono::seconds>(query.to.value_or(now + 1s));
  if (to < from)
    return invalid("to: {} is before `from`, which is {}", format_time(to), format_time(from));
  return std::pair(from, to);
}

Result<std::vector<InvoiceLine>> daily_charges(Tx& tx, const identity::Tenant& tenant, Time from,
                                               Time to) {
  std::vector<DaySum> sums = TRY(cut_sums(tx, tenant.org, from, to));
  std::map<LeaseId, std::string> names;
  for (const Meter& meter : TRY(unsettled(tx, tenant.org)))
    add_uncut(sums, meter, *TRY(leases::find(tx, meter.lease)), from, to);
  for (const TokenUse& use : TRY(uncharged_tokens(tx, tenant.org))) {
    if (use.began_at < from || use.began_at >= to) continue;
    for (const protocol::QuantityRecorded& part : use.charges())
      sums.push_back({use.began_at.time_since_epoch() / 24h,
                      part.meter,
                      part.project,
                      {},
                      part.offer,
                      {},
                      {},
                      0,
                      part.unit_price,
                      part.list_price,
                      part.quantity});
  }
  std::map<int64_t, planning::InvoiceLines> days;
  for (const DaySum& sum : sums) {
    if (!tenant.covers(sum.project)) continue;
    const Time day(24h * sum.day);
    InvoiceLine part{.item = sum.item,
                     .description = sum.description.value_or(""),
                     .lease = sum.lease,
                     .project = sum.project,
                     .offer = sum.offer,
                     .term = sum.term,
                     .from = day,
                     .to = day + 24h,
                     .quantity = sum.quantity,
                     .included = sum.included,
                     .unit_price = sum.price,
                     .list_price = sum.list_price};
    if (sum.item == Item::gpu) part.gpu_eighths = sum.eighths;
    if (sum.lease) {
      if (!names.contains(*sum.lease))
        names[*sum.lease] =
            TRY(tx.value<std::string>("SELECT name FROM leases WHERE id = ?", *sum.lease));
      part.lease_name = names[*sum.lease];
    }
    TRY(days[sum.day].add(std::move(part)));
  }
  std::vector<InvoiceLine> all;
  for (const auto& [day, lines] : days)
    std::ranges::move(lines.rounded(Money::kDecimals), std::back_inserter(all));
  return all;
}

Result<protocol::Usage> usage(Tx& tx, const BillingPolicy& policy, const identity::Tenant& tenant,
                              const protocol::UsageQuery& query) {
  const auto [from, to] = TRY(period_of(query, tx.now()));
  protocol::Usage usage{.from = from, .to = to, .currency = policy.currency};
  ProjectNames projects(tx, tenant.org);
  planning::InvoiceLines lines;
  for (const InvoiceLine& part : TRY(daily_charges(tx, tenant, from, to))) {
    if (usage.days.empty() || usage.days.back().day != part.from) usage.days.push_back({part.from});
    usage.days.back().amount += part.amount;
    TRY(projects.add(usage.days.back().projects, part));
    TRY(lines.add(part));
  }
  std::map<LeaseId, protocol::LeaseUsage> by_lease;
  for (const InvoiceLine& line : lines.rounded(policy.currency_decimals)) {
    usage.lines.push_back({line.item, line.description, line.lease, *line.project,
                           Month::of(line.from), line.units, line.unit, line.unit_price,
                           line.amount});
    usage.subtotal += line.amount;
    usage.amount += planning::amount_of(line);
    TRY(projects.add(usage.projects, line));
    if (!line.lease) continue;
    const auto [whole, is_new] = by_lease.try_emplace(*line.lease);
    if (is_new) {
      const leases::Lease lease = *TRY(leases::find(tx, *line.lease));
      whole->second = {lease.id, lease.name, lease.project, lease.terms.offer, lease.eighths};
    }
    whole->second.seconds += line.seconds.value_or(0);
    whole->second.amount += planning::amount_of(line);
  }
  for (auto& [id, whole] : by_lease) usage.leases.push_back(std::move(whole));
  return usage;
}

Result<std::string> usage_csv(Tx& tx, const BillingPolicy& policy, const identity::Tenant& tenant,
                              const protocol::UsageQuery& query) {
  const auto [from, to] = TRY(period_of(query, tx.now()));
  ProjectNames projects(tx, tenant.org);
  std::string csv(text::kByteOrderMark);
  csv += text::csv_line({"day", "project", "lease", "name", "offer", "gpus", "seconds",
                         "price_per_gpu_hour", "amount", "currency", "item", "description", "units",
                         "unit", "unit_price"});
  for (const InvoiceLine& line : TRY(daily_charges(tx, tenant, from, to))) {
    const bool gpu = line.item == Item::gpu;
    csv +=
        text::csv_line({format_date(line.from), TRY(projects.of(*line.project)),
                        line.lease.value_or(LeaseId()).text(), line.lease_name.value_or(""),
                        line.offer.value_or(""), gpu ? Eighths{*line.gpu_eighths}.text() : "",
                        gpu ? std::to_string(*line.seconds) : "", gpu ? line.unit_price.text() : "",
                        line.amount.text(), policy.currency, std::string(name_of(line.item)),
                        line.description, line.units.text(), line.unit, line.unit_price.text()});
  }
  return csv;
}

}  // namespace sublet::control::metering
