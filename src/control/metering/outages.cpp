#include "control/metering/outages.hpp"

#include "control/leases/pricing.hpp"
#include "control/leases/timeline.hpp"
#include "planning/rating.hpp"
#include "planning/service_credit.hpp"

namespace sublet::control::metering {
namespace {

using leases::Lease;
using protocol::Outage;
using protocol::OutageCause;

// An agent that restarts leaves a gap of a few seconds, which is no outage unless a fault explains
// it.
constexpr Duration kShortestUnexplained = 10s;

// Beyond this, what was planned or asked for has gone wrong.
constexpr Duration kLongestPlanned = 1h;

OutageCause cause_of(const std::optional<protocol::Failure>& failure) {
  using enum OutageCause;
  static const std::map<std::string_view, OutageCause> causes{
      {"gpu_lost", gpu_fault},       {"gpu_fault", gpu_fault},
      {"network_down", network},     {"node_unreachable", network},
      {"node_silent", node_silent},  {"reboot", reboot},
      {"member_down", member},       {"pod_down", own_container},
      {"requested", requested},      {"upgrade", upgrade},
      {"server_off", own_container}, {"server_unreachable", own_container}};
  if (!failure) return no_evidence;
  const auto found = causes.find(failure->code);
  return found == causes.end() ? node_fault : found->second;
}

Result<std::optional<Outage>> open_outage_of(Tx& tx, const Lease& lease) {
  return tx.find<Outage>("WHERE lease = ? AND ended_at IS NULL", lease.id);
}

// A member is down for whatever reason the first one is. If that one was only cut off, its evidence
// has since moved its outage on.
Result<> judge(Tx& tx, Outage& outage, const Lease& lease) {
  outage.counts = counts_against_objective(outage.cause);
  if (outage.cause != OutageCause::member) return {};
  outage.counts = TRY(tx.value<int64_t>(
                      "SELECT COUNT(*) FROM outages WHERE began_at <= ? AND (ended_at IS NULL OR "
                      "ended_at >= ?) AND counts = 1 AND "
                      "cause <> 'member' AND lease IN (SELECT id FROM leases WHERE leader = ?)",
                      outage.began_at + kShortestUnexplained, outage.began_at, lease.leader)) > 0;
  return {};
}

Result<> explain(Tx& tx, Outage& outage, const Lease& lease) {
  outage.cause = cause_of(lease.failure);
  outage.detail = lease.failure ? lease.failure->detail : "its node could not vouch for this time";
  return judge(tx, outage, lease);
}

Result<Outage> add_outage(Tx& tx, const Lease& lease, Time from) {
  Outage outage{.id = tx.new_id<OutageId>(),
                .lease = lease.id,
                .lease_name = lease.name,
                .org = lease.org,
                .project = lease.project,
                .node = *lease.node,
                .began_at = from};
  TRY(explain(tx, outage, lease));
  TRY(tx.insert(outage));
  return outage;
}

Result<> forget_outage(Tx& tx, const Outage& outage) {
  TRY(tx.execute("DELETE FROM outages WHERE id = ?", outage.id));
  return {};
}

struct PricedTime {
  Money price;
  int64_t quantity = 0;
};
SUBLET_RECORD(PricedTime, price, quantity)

Result<Money> charged_for_gpus(Tx& tx, const Lease& lease) {
  Money sum;
  for (const auto& [price, quantity] : TRY(tx.select<PricedTime>(
           "SELECT price, SUM(quantity) FROM charges WHERE org = ? AND began_at >= ? AND "
           "lease = ? AND item = 'gpu' GROUP BY price",
           lease.org, lease.created_at, lease.id)))
    sum += planning::rate(protocol::Item::gpu, price, quantity);
  return sum;
}

Result<> grant_credit(Tx& tx, Till& till, const Lease& lease, Outage& outage) {
  if (!outage.counts || !lease.terms.service_level) return {};
  const Money charged = TRY(charged_for_gpus(tx, lease));
  Money& credited = *TRY(till.total(fmt::format("credited/{}", lease.id)));
  for (Time from = outage.began_at; from < *outage.ended_at; from = Month::of(from).ends()) {
    Money& down = *TRY(till.total(fmt::format("down/{}/{}", lease.id, Month::of(from))));
    protocol::OutageCredited credit{outage.id,
                                    lease.id,
                                    lease.name,
                                    lease.project,
                                    lease.terms.offer,
                                    lease.eighths.count,
                                    leases::period_at(lease, from).price_per_gpu_hour,
                                    *lease.terms.service_level,
                                    from,
                                    std::min(*outage.ended_at, Month::of(from).ends()),
                                    down.count(0),
                                    charged,
                                    credited};
    credit.amount = planning::credit_for(credit);
    down += Money::of((credit.to - from) / 1s);
    if (credit.amount == Money()) continue;
    TRY(till.give_back(credit));
    credited += credit.amount;
    outage.credit += credit.amount;
  }
  if (outage.credit == Money()) return {};
  return leases::note(
      tx, lease,
      fmt::format("The outage earned a service credit of {}, which comes off your next invoice.",
                  outage.credit.rounded(4)));
}

}  // namespace

Result<> open_outage(Tx& tx, const Lease& lease, Time from) {
  auto outage = TRY(open_outage_of(tx, lease));
  if (!outage) {
    TRY(add_outage(tx, lease, from));
    return {};
  }
  const OutageCause cause = cause_of(lease.failure);
  // A dead container is often the first sign of a fault, and a reboot takes its node off the air.
  const bool says_more =
      outage->cause == OutageCause::node_silent || outage->cause == OutageCause::own_container
          ? cause < OutageCause::node_silent
          : outage->cause == OutageCause::member && counts_against_objective(cause);
  if (!says_more) return {};
  TRY(explain(tx, *outage, lease));
  return tx.update(*outage);
}

Result<> push_back_outage(Tx& tx, const Lease& lease, Time until) {
  auto outage = TRY(open_outage_of(tx, lease));
  if (!outage) return {};
  if (lease.state == protocol::LeaseState::active) return forget_outage(tx, *outage);
  outage->began_at = until;
  return tx.update(*outage);
}

Result<> end_outage(Tx& tx, Till& till, const Lease& lease, std::optional<Time> from, Time to) {
  auto outage = TRY(open_outage_of(tx, lease));
  if (!outage && (!from || to - *from < kShortestUnexplained)) return {};
  if (!outage) outage = TRY(add_outage(tx, lease, *from));
  outage->began_at = std::chrono::ceil<std::chrono::seconds>(from.value_or(outage->began_at));
  outage->ended_at = std::chrono::floor<std::chrono::seconds>(to);
  if (outage->ended_at <= outage->began_at) return forget_outage(tx, *outage);
  const bool was_planned =
      outage->cause == OutageCause::requested || outage->cause == OutageCause::upgrade;
  if (const Time due = outage->began_at + kLongestPlanned; was_planned && due < outage->ended_at) {
    Outage planned = *outage;
    planned.ended_at = outage->began_at = due;
    TRY(tx.update(planned));
    outage->id = tx.new_id<OutageId>();
    outage->cause = OutageCause::node_fault;
    outage->detail = "it took more than an hour: " + outage->detail;
    TRY(tx.insert(*outage));
  }
  TRY(judge(tx, *outage, lease));
  TRY(grant_credit(tx, till, lease, *outage));
  return tx.update(*outage);
}

Result<store::PageOf<Outage>> outages(Tx& tx, const std::optional<identity::Tenant>& tenant,
                                      const std::optional<LeaseId>& lease,
                                      const store::PageRequest& page) {
  store::Where where = tenant ? tenant->rows() : store::Where();
  if (lease)
    where.add("lease IN (SELECT id FROM leases WHERE id = ? OR leader = ?)", *lease, *lease);
  return store::page<Outage>(tx, page, where);
}

}  // namespace sublet::control::metering
