#include "control/bookkeeping/restoring.hpp"

#include "base/text.hpp"
#include "control/billing/invoices.hpp"
#include "control/capacity/spans.hpp"
#include "control/fleet/nodes.hpp"
#include "control/servers/roll.hpp"

namespace sublet::control::bookkeeping {
namespace {

int64_t series_of_day(Time now) {
  std::string date = format_time(now).substr(2, 8);
  std::erase(date, '-');
  return *text::to_integer(date);
}

}  // namespace

Result<int64_t> begin_epoch(Tx& tx, const Policy& policy, std::optional<int64_t> series) {
  TRY(servers::forget_all(tx));
  for (const NodeId& id : TRY(fleet::nodes_silent_since(tx, Time::max()))) {
    const fleet::Node node = TRY(fleet::lock(tx, id));
    TRY(fleet::mark_silent(tx, id));
    TRY(capacity::observe(tx, policy, id, node.last_seen_at));
  }
  const int64_t least = TRY(billing::highest_number(tx)) / kNumbersInSeries + 1;
  if (series && (*series < least || *series >= 1'000'000'000))
    return invalid("the series is from {} to 999999999", least);
  const int64_t chosen = series.value_or(std::max(series_of_day(tx.now()), least));
  TRY(billing::number_after(tx, chosen * kNumbersInSeries));
  return chosen;
}

}  // namespace sublet::control::bookkeeping
