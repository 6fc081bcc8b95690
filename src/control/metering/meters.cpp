#include "control/metering/meters.hpp"

#include <algorithm>

#include "control/events/chain.hpp"
#include "control/leases/claims.hpp"
#include "control/ledger/ledger.hpp"
#include "control/metering/anchors.hpp"
#include "planning/rating.hpp"

namespace sublet::control::metering {
namespace {

using leases::Lease;

Time next_second(Time time) { return std::chrono::ceil<std::chrono::seconds>(time); }

Result<std::optional<Meter>> meter_of(Tx& tx, const LeaseId& lease, int64_t run) {
  return tx.find<Meter>("WHERE id = ? AND settled = 0", fmt::format("{}/{}", lease, run));
}

Result<> charge(Tx& tx, const Lease& lease, Meter& meter, Time to, int64_t seconds,
                std::optional<int64_t> rounds_up = std::nullopt) {
  const protocol::UsageRecorded usage{
      .lease = lease.id,
      .lease_name = lease.name,
      .project = lease.project,
      .offer = lease.terms.offer,
      .gpu_eighths = meter.eighths.count,
      .price_per_gpu_hour = meter.price_per_gpu_hour,
      .from = meter.uncut_from,
      .to = to,
      .seconds = seconds,
      .amount = planning::charge(meter.price_per_gpu_hour, meter.eighths, seconds),
      .rounds_up = rounds_up};
  const EventId event = TRY(events::append(tx, lease.org, usage));
  TRY(ledger::post(tx, {.id = event.text(),
                        .org = lease.org,
                        .debit = ledger::Account::wallet,
                        .credit = ledger::Account::revenue,
                        .amount = usage.amount}));
  TRY(tx.execute(
      "INSERT INTO slices (event, org, lease, began_at, ended_at) VALUES (?, ?, ?, ?, ?)", event,
      lease.org, lease.id, to - 1s * seconds, to));
  meter.uncut_from = to;
  meter.cut_seconds += seconds;
  return {};
}

// The caller saves the meter.
Result<> cut_slice(Tx& tx, const Lease& lease, Meter& meter, Time to) {
  const int64_t seconds = (to - meter.uncut_from) / 1s;
  return seconds > 0 ? charge(tx, lease, meter, to, seconds) : Result<>();
}

Result<> cut_all(Tx& tx, const Lease& lease, bool last) {
  auto meter = TRY(meter_of(tx, lease.id, lease.run));
  if (!meter) return {};
  TRY(cut_slice(tx, lease, *meter, meter->uncut_to()));
  if (const int64_t run = meter->cut_seconds; last && lease.terms.by_the_minute && run % 60 != 0) {
    const Time end = TRY(tx.value<Time>(
        "SELECT MAX(ended_at) FROM slices WHERE org = ? AND lease = ?", lease.org, lease.id));
    meter->uncut_from = meter->covered_until = end;
    TRY(charge(tx, lease, *meter, end, 60 - run % 60, run));
  }
  meter->settled = last;
  return tx.update(*meter);
}

}  // namespace

Result<> open(Tx& tx, const Lease& lease) {
  const Time now = tx.now();
  TRY(events::append(tx, lease.org,
                     protocol::MeterOpened{lease.id, now, TRY(leases::gpus_of(tx, lease.id)),
                                           lease.terms.by_the_minute}));
  return tx.insert(Meter{.id = fmt::format("{}/{}", lease.id, lease.run),
                         .lease = lease.id,
                         .org = lease.org,
                         .eighths = lease.eighths,
                         .price_per_gpu_hour = lease.terms.price_per_gpu_hour,
                         .covered_until = now,
                         .uncut_from = next_second(now)});
}

Result<> close(Tx& tx, const Lease& lease) {
  auto meter = TRY(meter_of(tx, lease.id, lease.run));
  if (!meter || meter->closed_at) return {};
  // Never before what is already covered, which only a step of the server's clock could cause.
  meter->closed_at = std::max(tx.now(), meter->covered_until);
  TRY(events::append(tx, lease.org, protocol::MeterClosed{lease.id, *meter->closed_at}));
  return tx.update(*meter);
}

Result<> settle(Tx& tx, const Lease& lease) { return cut_all(tx, lease, true); }

Result<> cut(Tx& tx, const Lease& lease) { return cut_all(tx, lease, false); }

Result<> record(Tx& tx, const BillingPolicy& policy, const Lease& lease,
                const protocol::Evidence& evidence) {
  auto meter = TRY(meter_of(tx, lease.id, evidence.run));
  const std::optional<Time> zero = TRY(zero_of(tx, lease.node, evidence.boot));
  if (!meter || !zero) return {};

  const int64_t from_ms =
      std::max(evidence.from_ms, evidence.boot == meter->boot ? meter->boot_covered_ms : 0);
  const Time from = std::max(*zero + Duration(from_ms), meter->covered_until);
  const Time limit = meter->closed_at.value_or(Time::max());
  // An anchor may run up to a second ahead; no time is billed before it has passed.
  const Time claimed = *zero + Duration(evidence.to_ms);
  const Time to = std::min({claimed, limit, tx.now()});
  if (to <= from) return {};

  const bool continues = evidence.boot == meter->boot && from_ms == meter->boot_covered_ms &&
                         from - meter->covered_until < 1s;
  if (from > meter->covered_until && !continues) {
    TRY(cut_slice(tx, lease, *meter, meter->uncut_to()));
    meter->uncut_from = next_second(from);
  }
  meter->covered_until = to;
  meter->boot = evidence.boot;
  meter->boot_covered_ms = evidence.to_ms;
  for (;;) {
    const Time boundary((meter->uncut_from.time_since_epoch() / policy.slice + 1) * policy.slice);
    if (boundary > to) break;
    TRY(cut_slice(tx, lease, *meter, boundary));
  }
  return tx.update(*meter);
}

Result<std::vector<Meter>> unsettled(Tx& tx, const OrgId& org) {
  return tx.all<Meter>("WHERE org = ? AND settled = 0", org);
}

Result<int64_t> billed_seconds(Tx& tx, const LeaseId& lease) {
  int64_t seconds = 0;
  for (const Meter& meter : TRY(tx.all<Meter>("WHERE lease = ?", lease))) {
    seconds += meter.cut_seconds + meter.uncut_seconds();
  }
  return seconds;
}

}  // namespace sublet::control::metering
