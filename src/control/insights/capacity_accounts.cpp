#include "control/insights/capacity_accounts.hpp"

#include <array>

#include "base/calendar.hpp"
#include "base/escaping.hpp"
#include "base/text.hpp"
#include "control/capacity/spans.hpp"
#include "control/catalog/offers.hpp"
#include "control/fleet/deliveries.hpp"
#include "planning/gpu_models.hpp"
#include "planning/stretches.hpp"

namespace sublet::control::insights {
namespace {

using capacity::Span;
using planning::Stretch;
using protocol::CapacityFigures;
using protocol::CapacityGrouping;
using protocol::CapacityUse;

constexpr int64_t kMostSteps = 1000;
constexpr int64_t kMostFigures = 100'000;
constexpr size_t kLevels = 4;

// Delivered, healthy, reserved and active.
std::array<bool, kLevels> levels_of(CapacityUse use) {
  return {true, is_healthy(use), is_reserved(use), is_active(use)};
}

// In eighth-milliseconds and node-milliseconds.
struct Sums {
  CapacityFigures figures(Stretch period, Duration unit) const {
    const int64_t length = std::max<int64_t>(period.length().count(), 1);
    std::array<int64_t, kLevels> gpus{};
    int64_t paid = 0;
    CapacityFigures shown{period.from, period.to};
    for (const auto& [use, time] : uses) {
      shown.uses[std::string(name_of(use))] = Decimal::ratio(time, Eighths::kPerGpu * unit.count());
      paid += is_paid(use) ? time : 0;
      for (size_t level = 0; level < kLevels; ++level)
        gpus[level] += levels_of(use)[level] ? time : 0;
    }
    for (size_t level = 0; protocol::CapacityLevel* each :
                           {&shown.delivered, &shown.healthy, &shown.reserved, &shown.active}) {
      *each = {Decimal::ratio(nodes[level], length, 3),
               Decimal::ratio(gpus[level], Eighths::kPerGpu * length, 3)};
      ++level;
    }
    shown.paid_occupancy = Percent::between(paid, gpus[1]);
    return shown;
  }

  std::map<CapacityUse, int64_t> uses;
  std::array<int64_t, kLevels> nodes{};
};

struct Group {
  Sums now, whole;
  std::map<Time, Sums> steps;
};

class Accountant {
 public:
  Accountant(const protocol::CapacityQuery& query, std::optional<OrgId> org, Stretch period,
             Duration step)
      : query_(query), org_(std::move(org)), period_(period), step_(step) {}

  // All of one node's, so that a node counts once however many of its GPUs do.
  void add(const std::vector<Span>& spans) {
    std::map<std::pair<std::string, size_t>, planning::Stretches> counted;
    std::set<std::pair<std::string, size_t>> counted_now;
    for (const Span& span : spans) {
      if (!is_wanted(span)) continue;
      const std::string key = key_of(span);
      const Stretch stretch{std::max(span.began_at, period_.from),
                            std::min(span.ended_at, period_.to)};
      const bool is_open = span.ended_at == capacity::kOpen;
      if (is_open) groups_[key].now.uses[span.gpu_use] += span.eighths;
      spread(key, stretch,
             [&](Sums& sums, int64_t millis) { sums.uses[span.gpu_use] += span.eighths * millis; });
      for (size_t level = 0; level < kLevels; ++level) {
        if (!levels_of(span.gpu_use)[level]) continue;
        counted[{key, level}].push_back(stretch);
        if (is_open && counted_now.emplace(key, level).second) ++groups_[key].now.nodes[level];
      }
    }
    for (auto& [place, stretches] : counted) {
      for (const Stretch& stretch : planning::joined(std::move(stretches)))
        spread(place.first, stretch,
               [&](Sums& sums, int64_t millis) { sums.nodes[place.second] += millis; });
    }
  }

  Result<protocol::CapacityAccounts> finish(Tx& tx) {
    protocol::CapacityAccounts accounts{by()};
    if (by() == CapacityGrouping::fleet) groups_.try_emplace("");
    if (std::ssize(groups_) * (period_.length() / step_) > kMostFigures)
      return invalid("that is {} groups in {} steps; ask for a shorter period or longer steps",
                     groups_.size(), period_.length() / step_);
    for (auto& [key, group] : groups_) {
      auto& shown = accounts.groups.emplace_back(key, TRY(name_for(tx, key)),
                                                 group.now.figures({tx.now(), tx.now()}, 1ms),
                                                 group.whole.figures(period_, 1h));
      for (Time start = start_of_step(period_.from); start < period_.to; start += step_)
        shown.steps.push_back(group.steps[start].figures(
            {std::max(start, period_.from), std::min(start + step_, period_.to)}, 1h));
    }
    return accounts;
  }

 private:
  CapacityGrouping by() const { return query_.by.value_or(CapacityGrouping::fleet); }
  Time start_of_step(Time time) const { return Time(time.time_since_epoch() / step_ * step_); }

  bool is_wanted(const Span& span) const {
    return (!org_ || span.org == org_) && (!query_.project || span.project == query_.project) &&
           query_.region.value_or(span.region) == span.region &&
           (!query_.gpu_model || planning::is_model(*query_.gpu_model, span.gpu_model));
  }

  std::string key_of(const Span& span) const {
    if (by() == CapacityGrouping::org) return span.org.value_or(OrgId()).text();
    if (by() == CapacityGrouping::project) return span.project.value_or(ProjectId()).text();
    return by() == CapacityGrouping::region      ? span.region
           : by() == CapacityGrouping::gpu_model ? span.gpu_model
                                                 : "";
  }

  Result<std::string> name_for(Tx& tx, const std::string& key) const {
    if (key.empty()) return by() == CapacityGrouping::fleet ? "Fleet" : "Nobody";
    if (by() == CapacityGrouping::org) return TRY(identity::organisation(tx, key)).name;
    if (by() != CapacityGrouping::project) return key;
    return tx.value<std::string>(
        "SELECT organisations.name || ' / ' || projects.name FROM projects JOIN organisations ON "
        "organisations.id = org WHERE projects.id = ?",
        key);
  }

  template <class Add>
  void spread(const std::string& key, Stretch stretch, Add add) {
    if (stretch.to <= stretch.from) return;
    Group& group = groups_[key];
    add(group.whole, stretch.length().count());
    for (Time start = start_of_step(stretch.from); start < stretch.to; start += step_)
      add(group.steps[start],
          (std::min(start + step_, stretch.to) - std::max(start, stretch.from)).count());
  }

  const protocol::CapacityQuery& query_;
  std::optional<OrgId> org_;
  Stretch period_;
  Duration step_;
  std::map<std::string, Group> groups_;
};

// From its delivery until its node first reports.
Result<> add_unjoined(Tx& tx, Accountant& accountant) {
  for (const auto& entry :
       TRY(tx.all<protocol::InventoryEntry>("WHERE delivered_at <= ?", tx.now()))) {
    const auto joined = TRY(tx.value<std::optional<Time>>(
        "SELECT MIN(began_at) FROM gpu_spans WHERE node IN (SELECT id FROM nodes WHERE name = ?)",
        entry.name));
    accountant.add({{.region = entry.region,
                     .gpu_model = entry.gpu_model,
                     .gpu_use = CapacityUse::not_joined,
                     .eighths = Eighths::gpus(entry.gpus).count,
                     .began_at = entry.delivered_at,
                     .ended_at = joined.value_or(capacity::kOpen)}});
  }
  return {};
}

}  // namespace

Result<protocol::CapacityAccounts> capacity_accounts(Tx& tx, const protocol::CapacityQuery& query) {
  const Duration step = query.step == protocol::CapacityStep::hour ? 1h : 24h;
  const Time to = std::min(query.to.value_or(tx.now()), tx.now()),
             from = query.from.value_or(to - 30 * 24h);
  if (to < from) return invalid("from: {} is after {}", format_time(from), format_time(to));
  if (to - from > kMostSteps * step)
    return invalid("from: there can be {} steps of {}", kMostSteps, format_duration(step));
  std::optional<OrgId> org;
  if (query.org) org = TRY(about("org", identity::organisation(tx, *query.org))).id;

  Accountant accountant(query, org, {from, to}, step);
  for (const NodeId& node : TRY(tx.select<NodeId>("SELECT id FROM nodes WHERE supplier IS NULL")))
    accountant.add(
        TRY(tx.all<Span>("WHERE node = ? AND ended_at > ? AND (began_at < ? OR ended_at = ?)", node,
                         from, to, capacity::kOpen)));
  TRY(add_unjoined(tx, accountant));
  return accountant.finish(tx);
}

std::string capacity_csv(const protocol::CapacityAccounts& accounts) {
  std::vector<std::string> headings{std::string(name_of(accounts.by)), "name", "from", "to"};
  for (const std::string level : {"delivered", "healthy", "reserved", "active"})
    headings.insert(headings.end(), {level + "_nodes", level + "_gpus"});
  headings.emplace_back("paid_occupancy_percent");
  const auto& uses = shape_of<CapacityUse>().choices;
  for (const std::string_view use : uses) headings.push_back(fmt::format("{}_gpu_hours", use));
  std::string csv = std::string(text::kByteOrderMark) + text::csv_line(headings);
  for (const protocol::CapacityGroup& group : accounts.groups) {
    for (CapacityFigures step : group.steps) {
      std::vector cells{group.key, group.name, format_time(step.from), format_time(step.to)};
      for (const auto& level : {step.delivered, step.healthy, step.reserved, step.active})
        cells.insert(cells.end(), {level.nodes.text(), level.gpus.text()});
      cells.push_back(step.paid_occupancy.text());
      for (const std::string_view use : uses) cells.push_back(step.uses[std::string(use)].text());
      csv += text::csv_line(cells);
    }
  }
  return csv;
}

}  // namespace sublet::control::insights
