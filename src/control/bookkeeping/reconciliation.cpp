#include "control/bookkeeping/reconciliation.hpp"

#include "base/calendar.hpp"
#include "base/text.hpp"
#include "control/capacity/spans.hpp"
#include "control/metering/meters.hpp"
#include "control/metering/till.hpp"
#include "control/notifications/notices.hpp"
#include "planning/stretches.hpp"

namespace sublet::control::bookkeeping {
namespace {

using capacity::Span;
using planning::Stretch;
using planning::Stretches;
using protocol::Mismatch;
using protocol::Reconciliation;

constexpr size_t kMostFindings = 1000;

struct Stored {
  static constexpr std::string_view kTable = "reconciliations";

  std::string date;
  int64_t flagged = 0;
  bool is_whole = false;
  Reconciliation body;
};
SUBLET_RECORD(Stored, date, flagged, is_whole, body)

struct LeaseDay {
  Stretches billed;
  int64_t eighths = 0;
  std::map<std::string, std::vector<Span>> spans;  // By GPU.
};

class Checker {
 public:
  // A node reports a change at its next check, and a meter skips parts of seconds.
  Checker(const Policy& policy, Stretch day)
      : day_(day), tolerance_(std::max<Duration>(3 * policy.fleet.report_every, 10s)) {}

  Result<> check(Tx& tx, const OrgId& org) {
    std::map<LeaseId, LeaseDay> leases;
    const auto bill = [&](const LeaseId& lease, int64_t eighths, Time from, Time to) {
      leases[lease].billed.push_back(within_day(from, to));
      leases[lease].eighths = eighths;
    };
    for (const auto& charge : TRY(tx.all<metering::Charge>(
             "WHERE org = ? AND began_at >= ? AND began_at < ? AND item = 'gpu'", org, day_.from,
             day_.to)))
      bill(*charge.lease, charge.eighths, charge.began_at, charge.ended_at);
    for (const metering::Meter& meter : TRY(metering::unsettled(tx, org)))
      bill(meter.lease, meter.eighths.count, meter.uncut_from, meter.uncut_to());
    for (Span& span :
         TRY(tx.all<Span>("WHERE org = ? AND ended_at > ? AND began_at < ? ORDER BY began_at", org,
                          day_.from, day_.to)))
      leases[*span.lease].spans[span.gpu].push_back(span);
    for (auto& [id, lease] : leases) compare(org, id, lease);
    return {};
  }

  Reconciliation result(Time now) {
    constexpr int64_t kGpuHour = Eighths::kPerGpu * 3'600'000;
    return {day_.from,
            now,
            Decimal::ratio(active_, kGpuHour, 3),
            Decimal::ratio(billed_, kGpuHour, 3),
            flagged_,
            std::move(findings_)};
  }

 private:
  Stretch within_day(Time from, Time to) const {
    return {std::max(from, day_.from), std::min(to, day_.to)};
  }

  void compare(const OrgId& org, const LeaseId& id, const LeaseDay& lease) {
    const Stretches billed = planning::joined(lease.billed);
    for (const Stretch& stretch : billed) billed_ += lease.eighths * stretch.length().count();
    Stretches held;
    for (const auto& [gpu, spans] : lease.spans) {
      for (const Span& span : spans) {
        const Stretch stretch = within_day(span.began_at, span.ended_at);
        held.push_back(stretch);
        const bool is_metered = span.gpu_use <= protocol::CapacityUse::maintenance;
        if (is_metered) active_ += span.eighths * stretch.length().count();
        flag({is_metered ? Mismatch::active_but_unbilled : Mismatch::billed_but_inactive,
              org,
              id,
              span.node,
              gpu,
              {},
              {},
              span.gpu_use},
             is_metered ? planning::without({stretch}, billed)
                        : planning::common_to({stretch}, billed));
      }
    }
    flag({Mismatch::billed_but_inactive, org, id},
         planning::without(billed, planning::joined(held)));
  }

  void flag(protocol::Finding finding, const Stretches& stretches) {
    for (const Stretch& stretch : stretches) {
      if (stretch.length() <= tolerance_) continue;
      finding.from = stretch.from;
      finding.to = stretch.to;
      ++flagged_;
      if (findings_.size() < kMostFindings) findings_.push_back(finding);
    }
  }

  Stretch day_;
  Duration tolerance_;
  int64_t active_ = 0, billed_ = 0, flagged_ = 0;
  std::vector<protocol::Finding> findings_;
};

Result<> store_result(Tx& tx, const BillingPolicy& policy, const Reconciliation& result) {
  const std::string date = format_date(result.day);
  const auto before = TRY(tx.find<Stored>("WHERE date = ?", date));
  const Stored stored{date, result.flagged,
                      result.checked_at >= result.day + 24h + policy.close_after, result};
  TRY(before ? tx.update(stored) : tx.insert(stored));
  if (result.flagged <= (before ? before->flagged : 0)) return {};
  return notifications::tell_staff(
      tx, {protocol::NoticeType::reconciliation_flagged, std::nullopt, std::nullopt, date,
           fmt::format("The bill for {} differs from the capacity accounts", date),
           fmt::format("There are {}. {} GPU-hours were active, and {} were billed.",
                       text::count_of(result.flagged, "finding"), result.active_gpu_hours,
                       result.billed_gpu_hours),
           "/capacity"});
}

}  // namespace

Result<Reconciliation> reconcile(store::Database& database, const Policy& policy,
                                 std::optional<Time> day) {
  Reconciliation result = TRY(database.read([&](Tx& tx) -> Result<Reconciliation> {
    const Time now = tx.now(), from = start_of_day(day.value_or(now - 24h));
    if (from > now) return invalid("day: {} has not come yet", format_date(from));
    Checker checker(policy, {from, std::min(from + 24h, now)});
    for (const OrgId& org : TRY(tx.select<OrgId>("SELECT id FROM organisations ORDER BY id")))
      TRY(checker.check(tx, org));
    return checker.result(now);
  }));
  TRY(database.write([&](Tx& tx) { return store_result(tx, policy.billing, result); }));
  return result;
}

Result<std::optional<Time>> day_to_reconcile(Tx& tx, const BillingPolicy& policy) {
  const auto last = TRY(tx.select<std::string>(
      "SELECT date FROM reconciliations WHERE is_whole = 1 ORDER BY date DESC LIMIT 1"));
  const auto first_span =
      TRY(tx.select<Time>("SELECT began_at FROM gpu_spans ORDER BY id LIMIT 1"));
  if (first_span.empty()) return std::nullopt;
  const Time next = std::max(last.empty() ? Time() : TRY(parse_time(last.front())) + 24h,
                             start_of_day(first_span.front()));
  return next + 24h + policy.close_after <= tx.now() ? std::optional(next) : std::nullopt;
}

Result<store::PageOf<Reconciliation>> reconciliations(Tx& tx, const store::PageRequest& page) {
  auto found = TRY(store::page<Stored>(tx, page, store::Where()));
  store::PageOf<Reconciliation> bodies{.next = found.next};
  for (Stored& stored : found.rows) bodies.rows.push_back(std::move(stored.body));
  return bodies;
}

}  // namespace sublet::control::bookkeeping
