#include "control/leases/asks.hpp"
#include "base/calendar.hpp"
#include "planning/gpu_models.hpp"

namespace sublet::control::leases {
namespace {

std::string model_asked_for(const Lease& lease) {
  return planning::short_name(lease.node ? lease.hardware.gpu_model : lease.terms.gpu_model);
}

std::string region_asked_for(const Lease& lease) {
  return lease.hardware.topology ? lease.hardware.topology->location.region
                                 : lease.needs.region.value_or("");
}

}  // namespace

Result<> record_ask(Tx& tx, const Lease& lease, AskOutcome outcome,
                    std::optional<protocol::Constraint> obstacle) {
  const Time now = tx.now();
  if (lease.is_self_rented()) return {};
  if (outcome == AskOutcome::refused &&
      TRY(tx.find<Ask>("WHERE outcome = 'refused' AND org = ? AND at > ? AND offer = ? AND eighths "
                       "= ? AND nodes = ? LIMIT 1",
                       lease.org, now - 10min, lease.terms.offer, lease.eighths,
                       lease.needs.nodes)))
    return {};
  const bool is_booked = lease.rental && lease.rental->booked;
  return tx.insert(Ask{lease.id, now, lease.org, lease.terms.offer, lease.terms.gpu_model,
                       lease.eighths, lease.needs.nodes, lease.needs.disk_bytes, lease.pod.min_cuda,
                       outcome, obstacle, is_booked ? lease.rental->periods.back().from : now,
                       std::nullopt, week_of(now), model_asked_for(lease), region_asked_for(lease),
                       lease.terms.list_price.transform([](Money price) { return price.count(6); }),
                       outcome == AskOutcome::placed ? std::nullopt : std::optional(kUnfilled)});
}

Result<> end_wait(Tx& tx, const LeaseId& lease, AskOutcome outcome) {
  TRY(tx.execute("UPDATE asks SET outcome = ?, wait_s = ? WHERE id = ?", outcome,
                 outcome == AskOutcome::placed ? std::nullopt : std::optional(kUnfilled), lease));
  return {};
}

Result<> record_fulfilment(Tx& tx, const Lease& lease) {
  auto ask = TRY(tx.find<Ask>("WHERE id = ? AND fulfilled_at IS NULL", lease.whole()));
  if (!ask) return {};
  ask->fulfilled_at = tx.now();
  ask->model = model_asked_for(lease);
  ask->region = region_asked_for(lease);
  ask->wait_s = std::max(tx.now() - ask->wanted_at, Duration()) / 1s;
  return tx.update(*ask);
}

Result<> record_let_down(Tx& tx, const LeaseId& lease) {
  TRY(tx.execute("UPDATE asks SET wait_s = ? WHERE id = ? AND fulfilled_at IS NULL", kUnfilled,
                 lease));
  return {};
}

Result<std::vector<AskCount>> count_asks(Tx& tx, Time from, Time to) {
  return tx.select<AskCount>(
      "SELECT outcome, COUNT(*) FROM asks WHERE at >= ? AND at < ? GROUP BY outcome", from, to);
}

Result<> forget_old_asks(Tx& tx) {
  TRY(tx.execute("DELETE FROM asks WHERE at < ?", tx.now() - 800 * 24h));
  return {};
}

}  // namespace sublet::control::leases
