#include "control/metering/meters.hpp"

#include "control/leases/claims.hpp"
#include "control/leases/pricing.hpp"
#include "control/metering/anchors.hpp"
#include "control/metering/outages.hpp"
#include "control/metering/till.hpp"
#include "planning/rating.hpp"

namespace sublet::control::metering {
namespace {

using leases::Lease;

Time next_second(Time time) { return std::chrono::ceil<std::chrono::seconds>(time); }
std::string id_of_run(const LeaseId& lease, int64_t run) {
  return fmt::format("{}/{}", lease, run);
}
bool is_standby(const Lease& lease) { return lease.rental && lease.rental->standby; }
Time end_of_term(const Lease& lease) {
  return lease.rental && lease.rental->started ? lease.rental->ends_at() : Time::max();
}

Result<std::optional<Meter>> meter_of(Tx& tx, const Lease& lease) {
  return tx.find<Meter>("WHERE lease = ? AND settled = 0", lease.id);
}

Result<> charge(Till& till, const Lease& lease, Meter& meter, Time to, int64_t seconds,
                std::optional<int64_t> rounds_up = std::nullopt) {
  const Time from = meter.uncut_from;
  const protocol::RentalPeriod bought = leases::period_at(lease, from);
  TRY(till.charge(protocol::UsageRecorded{.lease = lease.id,
                                          .lease_name = lease.name,
                                          .project = lease.project,
                                          .offer = lease.terms.offer,
                                          .gpu_eighths = meter.eighths.count,
                                          .price_per_gpu_hour = bought.price_per_gpu_hour,
                                          .from = from,
                                          .to = to,
                                          .seconds = seconds,
                                          .rounds_up = rounds_up,
                                          .list_price = bought.list_price,
                                          .term = bought.term}));
  for (const protocol::MeterPrice& priced : lease.terms.meters) {
    const int64_t quantity = leases::own_quantity(lease, priced.meter, (to - from) / 1s);
    if (quantity == 0) continue;
    TRY(till.charge({.meter = priced.meter,
                     .lease = lease.id,
                     .lease_name = lease.name,
                     .project = lease.project,
                     .offer = lease.terms.offer,
                     .from = from,
                     .to = to,
                     .quantity = quantity,
                     .unit_price = lease.terms.discounted(priced.price),
                     .list_price = priced.price},
                    priced.included));
  }
  meter.uncut_from = to;
  meter.cut_seconds += seconds;
  return {};
}

Result<> cut_slice(Till& till, const Lease& lease, Meter& meter, Time to) {
  const int64_t seconds = (to - meter.uncut_from) / 1s;
  return seconds > 0 ? charge(till, lease, meter, to, seconds) : Result<>();
}

Result<> save(Tx& tx, Till& till, const Lease& lease, Meter& meter) {
  meter.price_per_gpu_hour = leases::period_at(lease, meter.uncut_from).price_per_gpu_hour;
  TRY(till.close());
  return tx.update(meter);
}

// It outlasts the meter of the run that had the fault.
Result<> end_outage_of_a_move(Tx& tx, const Lease& lease) {
  Till till(tx, lease.org);
  TRY(end_outage(tx, till, lease, std::nullopt, tx.now()));
  return till.close();
}

// Moves the meter's watermark, and cuts a slice at each gap, boundary and change of price.
Result<> cover(Tx& tx, const BillingPolicy& policy, const Lease& lease, Meter& meter, Time from,
               Time to, bool continues) {
  from = std::max(from, meter.covered_until);
  // An anchor may run up to a second ahead; no time is billed before it has passed.
  to = std::min({to, meter.closed_at.value_or(Time::max()), end_of_term(lease), tx.now()});
  if (to <= from) return {};
  Till till(tx, lease.org);
  if (from > meter.covered_until && !(continues && from - meter.covered_until < 1s)) {
    TRY(cut_slice(till, lease, meter, meter.uncut_to()));
    meter.uncut_from = next_second(from);
    if (!is_standby(lease)) TRY(end_outage(tx, till, lease, meter.covered_until, from));
  } else {
    TRY(push_back_outage(tx, lease, to));
  }
  meter.covered_until = to;
  while (meter.uncut_from < to) {
    const Time boundary =
        std::min(Time((meter.uncut_from.time_since_epoch() / policy.slice + 1) * policy.slice),
                 leases::period_at(lease, meter.uncut_from).to);
    if (boundary > to) break;
    TRY(cut_slice(till, lease, meter, boundary));
  }
  return save(tx, till, lease, meter);
}

}  // namespace

Money Meter::cost_of(int64_t seconds) const {
  return planning::charge(price_per_gpu_hour, eighths, seconds) +
         other_per_hour.scaled(seconds, 3600);
}

Result<> open(Tx& tx, const Lease& lease) {
  const Time now = tx.now();
  TRY(end_outage_of_a_move(tx, lease));
  TRY(events::append(tx, lease.org,
                     protocol::MeterOpened{lease.id, now, TRY(leases::gpus_of(tx, lease.id)),
                                           lease.terms.by_the_minute, is_standby(lease)}));
  if (const Money fee = TRY(setup_fee_due(tx, lease)); fee > Money()) {
    Till till(tx, lease.org);
    TRY(till.charge(protocol::FeeCharged{lease.terms.setup_fee->description, lease.id, lease.name,
                                         lease.project, lease.terms.offer, now, fee}));
    *TRY(till.total(set_up_for(lease.terms.offer))) = fee;
    TRY(till.close());
  }
  return tx.insert(Meter{.id = is_standby(lease)
                                   ? fmt::format("{}/standby-{}", lease.id, lease.revision)
                                   : id_of_run(lease.id, lease.run),
                         .lease = lease.id,
                         .org = lease.org,
                         .project = lease.project,
                         .offer = lease.terms.offer,
                         .eighths = lease.eighths,
                         .price_per_gpu_hour = leases::period_at(lease, now).price_per_gpu_hour,
                         .other_per_hour = leases::meters_per_hour(lease),
                         .covered_until = now,
                         .uncut_from = next_second(now),
                         .opened_at = now});
}

Result<> close(Tx& tx, const Lease& lease) {
  auto meter = TRY(meter_of(tx, lease));
  if (!meter || meter->closed_at) return {};
  // Never before what is already covered, which only a step of the server's clock could cause.
  meter->closed_at = std::max(std::min(tx.now(), end_of_term(lease)), meter->covered_until);
  TRY(events::append(tx, lease.org, protocol::MeterClosed{lease.id, *meter->closed_at}));
  return tx.update(*meter);
}

Result<> settle(Tx& tx, const Lease& lease) {
  auto meter = TRY(meter_of(tx, lease));
  if (!meter) return lease.care.is_moving ? Result<>() : end_outage_of_a_move(tx, lease);
  Till till(tx, lease.org);
  TRY(cut_slice(till, lease, *meter, meter->uncut_to()));
  const Time evidence_ended = meter->covered_until;
  if (const int64_t run = meter->cut_seconds; lease.terms.by_the_minute && run % 60 != 0) {
    const Time end =
        TRY(tx.value<Time>("SELECT MAX(ended_at) FROM charges WHERE org = ? AND began_at >= ? AND "
                           "lease = ? AND item = 'gpu'",
                           lease.org, lease.created_at, lease.id));
    meter->uncut_from = meter->covered_until = end;
    TRY(charge(till, lease, *meter, end, 60 - (run % 60), run));
  }
  meter->settled = true;
  if (meter->closed_at && !meter->id.contains("standby") && !lease.care.is_moving)
    TRY(end_outage(tx, till, lease, evidence_ended, *meter->closed_at));
  return save(tx, till, lease, *meter);
}

Result<> cut(Tx& tx, const Lease& lease, Time before) {
  auto meter = TRY(meter_of(tx, lease));
  if (!meter || meter->uncut_from >= before) return {};
  Till till(tx, lease.org);
  TRY(cut_slice(till, lease, *meter, meter->uncut_to()));
  return save(tx, till, lease, *meter);
}

Result<> interrupt(Tx& tx, const Lease& lease) {
  const auto meter = TRY(meter_of(tx, lease));
  if (!meter) return {};
  TRY(cut(tx, lease));
  return open_outage(tx, lease, meter->covered_until);
}

Result<> stop_at(Tx& tx, const Lease& lease, Time fault_at) {
  auto meter = TRY(meter_of(tx, lease));
  if (!meter || meter->covered_until <= fault_at) return {};
  // Not past the start of this run, or time that was given back before.
  const Time from = std::max<Time>(
      std::chrono::floor<std::chrono::seconds>(fault_at),
      TRY(tx.value<std::optional<Time>>(
              "SELECT MAX(ended_at) FROM charges WHERE org = ? AND began_at >= ? AND lease "
              "= ? AND item = 'service_credit'",
              lease.org, lease.created_at, lease.id))
          .value_or(Time()));
  Till till(tx, lease.org);
  for (const Charge& slice : TRY(tx.all<Charge>(
           "WHERE org = ? AND began_at >= ? AND lease = ? AND item = 'gpu' AND "
           "ended_at > ? ORDER BY began_at",
           lease.org, std::max(start_of_day(from), meter->opened_at), lease.id, from))) {
    const Time began = std::max(slice.began_at, from);
    const int64_t seconds = (slice.ended_at - began) / 1s;
    TRY(till.give_back(
        protocol::UsageReversed{slice.event, lease.id, lease.name, lease.project, lease.terms.offer,
                                slice.eighths, slice.price, began, slice.ended_at,
                                planning::charge(slice.price, {slice.eighths}, seconds)}));
    meter->cut_seconds -= seconds;
  }
  meter->covered_until = std::max(fault_at, std::min(meter->uncut_from, meter->covered_until));
  return save(tx, till, lease, *meter);
}

Result<> record(Tx& tx, const BillingPolicy& policy, const Lease& lease,
                const protocol::Evidence& evidence, Time believed_from) {
  auto meter = TRY(meter_of(tx, lease));
  const std::optional<Time> zero = TRY(zero_of(tx, *lease.node, evidence.boot));
  if (!meter || meter->id != id_of_run(lease.id, evidence.run) || !zero) return {};
  const bool same_boot = evidence.boot == meter->boot;
  const int64_t from_ms = std::max(evidence.from_ms, same_boot ? meter->boot_covered_ms : 0);
  const bool continues = same_boot && from_ms == meter->boot_covered_ms;
  meter->boot = evidence.boot;
  meter->boot_covered_ms = evidence.to_ms;
  if (lease.waits_for_a_member()) return tx.update(*meter);
  return cover(tx, policy, lease, *meter, std::max(*zero + Duration(from_ms), believed_from),
               *zero + Duration(evidence.to_ms), continues);
}

Result<> record_standby(Tx& tx, const BillingPolicy& policy, const Lease& lease, Time since) {
  auto meter = TRY(meter_of(tx, lease));
  return meter ? cover(tx, policy, lease, *meter, since, tx.now(), true) : Result<>();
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

Result<Money> setup_fee_due(Tx& tx, const Lease& lease) {
  const auto& fee = lease.terms.setup_fee;
  if (!fee || TRY(tally(tx, lease.org, set_up_for(lease.terms.offer))) > Money()) return Money();
  return lease.terms.discounted(fee->amount);
}

}  // namespace sublet::control::metering
