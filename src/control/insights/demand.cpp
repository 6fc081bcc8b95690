#include "control/insights/percentile.hpp"
#include "control/insights/schedule.hpp"
#include "control/leases/asks.hpp"

namespace sublet::control::insights {
namespace {

using leases::AskOutcome;

struct Tally {
  void take(const leases::Ask& ask) {
    ++line.orders;
    ++(ask.outcome == AskOutcome::placed    ? line.placed
       : ask.outcome == AskOutcome::waiting ? line.waiting
       : ask.outcome == AskOutcome::refused ? line.refused
                                            : line.gave_up);
    if (ask.obstacle) ++line.constraints[std::string(name_of(*ask.obstacle))];
    if (ask.obstacle && ask.outcome != AskOutcome::refused) ++line.queued;
    if (leases::is_unmet(ask.outcome)) unmet.insert(ask.org);
    if (ask.fulfilled_at)
      seconds.push_back(std::max(*ask.fulfilled_at - ask.wanted_at, Duration()) / 1s);
  }

  protocol::DemandLine finish() {
    line.unmet_customers = std::ssize(unmet);
    line.median_fulfilment_s = percentile(seconds, 50);
    line.p95_fulfilment_s = percentile(seconds, 95);
    return line;
  }

  protocol::DemandLine line;
  std::set<OrgId> unmet;
  std::vector<int64_t> seconds;
};

}  // namespace

Result<protocol::DemandReport> demand(Tx& tx, const protocol::PeriodQuery& query) {
  constexpr int64_t kAtOnce = 5000;
  protocol::DemandReport report{.to = query.to.value_or(tx.now() + 1s)};
  report.from = query.from.value_or(report.to - 30 * 24h);
  if (report.to <= report.from) return invalid("to: it must be after `from`");
  std::map<std::tuple<std::string, Eighths, int64_t>, Tally> tallies;
  // Ids sort by time and are unique, so they both find the start and mark each page.
  for (std::string after = LeaseId::make(std::max(report.from - 1s, Time()), tx.random()).text();
       ;) {
    const auto asks = TRY(tx.all<leases::Ask>("WHERE id > ? ORDER BY id LIMIT ?", after, kAtOnce));
    for (const leases::Ask& ask : asks) {
      if (ask.at < report.from || ask.at >= report.to) continue;
      tallies
          .try_emplace({ask.offer, ask.eighths, ask.nodes},
                       protocol::DemandLine{ask.offer, ask.eighths, ask.nodes})
          .first->second.take(ask);
    }
    if (std::ssize(asks) < kAtOnce || asks.back().at > report.to + 1s) break;
    after = asks.back().id.text();
  }
  report.lines.reserve(tallies.size());
  for (auto& [key, tally] : tallies) report.lines.push_back(tally.finish());
  return report;
}

}  // namespace sublet::control::insights
