#include "control/inference/figures.hpp"

#include <cmath>
#include <numeric>

#include "base/calendar.hpp"
#include "control/metering/tokens.hpp"
#include "control/metering/usage.hpp"
#include "planning/rating.hpp"

namespace sublet::control::inference {
namespace {

constexpr double kBucketRatio = 1.1;
constexpr Duration kKeepActivity = 400 * 24h;

struct ModelHour {
  static constexpr std::string_view kTable = "model_hours";

  std::string id;
  ModelId model;
  Time hour;
  Activity activity;
};
SUBLET_RECORD(ModelHour, id, model, hour, activity)

template <class T, class Add>
void merge(std::vector<T>& into, const std::vector<T>& more, Add add) {
  into.resize(std::max(into.size(), more.size()));
  for (size_t index = 0; index < more.size(); ++index) add(into[index], more[index]);
}

Result<> add_to_week(Tx& tx, const std::string& model, const Spread& first_token) {
  const ModelWeek week{fmt::format("{} {}", week_of(tx.now()), model), model, week_of(tx.now()),
                       first_token};
  auto known = TRY(tx.find<ModelWeek>("WHERE id = ?", week.id));
  if (!known) return tx.insert(week);
  known->first_token += first_token;
  return tx.update(*known);
}

Result<Activity> cost_not_recorded(Tx& tx, const StoredModel& model) {
  const int64_t millis = std::max((tx.now() - model.costed_at).count(), int64_t{0});
  int64_t replicas = std::ssize(model.spec.upstreams);
  Money hourly;
  for (const protocol::Replica& replica : TRY(replicas_of(tx, model.id))) {
    const leases::Lease lease = *TRY(leases::find(tx, replica.lease));
    if (!is_delivered(lease.state)) continue;
    ++replicas;
    hourly += planning::charge(*lease.terms.list_price, lease.eighths, 3600);
  }
  if (const auto& stated = model.spec.cost_per_replica_hour) hourly = stated->scaled(replicas, 1);
  return Activity{.replica_millis = replicas * millis, .cost = hourly.scaled(millis, 3'600'000)};
}

void add_costs(protocol::ModelFigures& figures, const Activity& all) {
  const auto per = [](Money cost, int64_t count, int64_t unit) {
    return count == 0 ? std::nullopt : std::optional(cost.scaled(unit, count, 8));
  };
  const protocol::TokenCounts& counts = figures.counts;
  figures.replica_hours = Decimal::ratio(all.replica_millis, 3'600'000, 3);
  figures.cost = all.cost;
  figures.margin = figures.revenue - all.cost;
  figures.cost_per_million = per(all.cost, counts.input_tokens + counts.output_tokens, 1'000'000);
  figures.cost_per_request = per(all.cost, counts.requests, 1);
  for (size_t index = 0; index < all.crowds.size() && all.replica_millis > 0; ++index) {
    const Crowd& crowd = all.crowds[index];
    if (crowd.tokens == 0) continue;
    const Money cost = all.cost.scaled(crowd.replica_micros, 1000 * all.replica_millis);
    figures.by_concurrency.push_back({int64_t{1} << index, crowd.requests, crowd.tokens,
                                      *per(cost, crowd.tokens, 1'000'000),
                                      *per(cost, crowd.requests, 1)});
  }
}

}  // namespace

// Bucket 0 is for under a millisecond, and bucket N reaches up to the ratio's Nth power.
void Spread::add(Duration span) {
  const auto bucket = span < 1ms
                          ? 0
                          : 1 + static_cast<size_t>(std::log(static_cast<double>(span.count())) /
                                                    std::log(kBucketRatio));
  if (counts.size() <= bucket) counts.resize(bucket + 1);
  ++counts[bucket];
}

Spread& Spread::operator+=(const Spread& more) {
  merge(counts, more.counts, [](int64_t& sum, int64_t count) { sum += count; });
  return *this;
}

protocol::Percentiles Spread::percentiles() const {
  const int64_t total = std::reduce(counts.begin(), counts.end());
  const auto at = [&](int64_t percent) -> std::optional<int64_t> {
    int64_t seen = 0;
    for (size_t bucket = 0; bucket < counts.size() && total > 0; ++bucket) {
      seen += counts[bucket];
      if (100 * seen >= percent * total)
        return bucket == 0 ? 0 : static_cast<int64_t>(std::pow(kBucketRatio, bucket));
    }
    return std::nullopt;
  };
  return {at(50), at(95), at(99)};
}

Activity& Activity::operator+=(const Activity& more) {
  refused += more.refused;
  failed += more.failed;
  first_token += more.first_token;
  latency += more.latency;
  queue_time += more.queue_time;
  cold_starts += more.cold_starts;
  merge(crowds, more.crowds, [](Crowd& sum, const Crowd& crowd) {
    sum = {sum.requests + crowd.requests, sum.tokens + crowd.tokens,
           sum.replica_micros + crowd.replica_micros};
  });
  replica_millis += more.replica_millis;
  cost += more.cost;
  return *this;
}

Result<> record_activity(Tx& tx, const ModelId& model, const Activity& activity) {
  TRY(tx.lock("models", model.text()));
  if (TRY(tx.select<ModelId>("SELECT id FROM models WHERE id = ?", model)).empty()) return {};
  if (!activity.first_token.counts.empty()) {
    for (const std::string& name :
         TRY(tx.select<std::string>("SELECT name FROM models WHERE id = ? AND org IS NULL", model)))
      TRY(add_to_week(tx, name, activity.first_token));
  }
  const Time hour = std::chrono::floor<std::chrono::hours>(tx.now());
  const std::string id = fmt::format("{} {}", model, format_time(hour));
  auto known = TRY(tx.find<ModelHour>("WHERE id = ?", id));
  if (!known) return tx.insert(ModelHour{id, model, hour, activity});
  known->activity += activity;
  return tx.update(*known);
}

Result<> record_cost(Tx& tx, StoredModel& model) {
  const Activity since = TRY(cost_not_recorded(tx, model));
  model.costed_at = tx.now();
  return since.replica_millis == 0 ? Result<>() : record_activity(tx, model.id, since);
}

Result<> forget_old_activity(Tx& tx) {
  TRY(tx.execute("DELETE FROM model_hours WHERE hour < ?", tx.now() - kKeepActivity));
  return {};
}

Result<protocol::ModelFigures> figures_of(Tx& tx, const BillingPolicy& policy,
                                          const StoredModel& model,
                                          const protocol::UsageQuery& query) {
  auto [from, to] = TRY(metering::period_of(query, tx.now()));
  from = std::chrono::floor<std::chrono::hours>(from);
  const Duration step = to - from > 73h ? 24h : 1h;
  std::map<int64_t, std::pair<protocol::ModelPeriod, Activity>> periods;
  protocol::ModelFigures figures{model.name, from, to, policy.currency};
  for (const metering::TokenUse& use : TRY(tx.all<metering::TokenUse>(
           "WHERE model_id = ? AND began_at >= ? AND began_at < ?", model.id, from, to))) {
    protocol::ModelPeriod& period = periods[use.began_at.time_since_epoch() / step].first;
    period.counts += use.counts;
    period.revenue += use.amount();
    figures.output_revenue += use.prices.cost_of({.output_tokens = use.counts.output_tokens});
  }
  for (const ModelHour& each :
       TRY(tx.all<ModelHour>("WHERE model = ? AND hour >= ? AND hour < ?", model.id, from, to)))
    periods[each.hour.time_since_epoch() / step].second += each.activity;
  if (from <= tx.now() && tx.now() < to)
    periods[tx.now().time_since_epoch() / step].second += TRY(cost_not_recorded(tx, model));
  Activity all;
  for (const auto& [number, both] : periods) {
    const auto& [sold, activity] = both;
    figures.periods.push_back({Time(number * step), sold.counts, sold.revenue, activity.cost,
                               activity.first_token.percentiles(), activity.latency.percentiles()});
    figures.counts += sold.counts;
    figures.revenue += sold.revenue;
    all += activity;
  }
  figures.input_revenue = figures.revenue - figures.output_revenue;
  figures.refused = all.refused;
  figures.failed = all.failed;
  figures.time_to_first_token = all.first_token.percentiles();
  figures.latency = all.latency.percentiles();
  figures.queue_time = all.queue_time.percentiles();
  figures.cold_starts = std::reduce(all.cold_starts.counts.begin(), all.cold_starts.counts.end());
  figures.cold_start_time = all.cold_starts.percentiles();
  add_costs(figures, all);
  std::vector<protocol::Competitor> sellers{{model.name, model.spec.price_per_million}};
  sellers.insert(sellers.end(), model.spec.competitors.begin(), model.spec.competitors.end());
  for (const auto& [name, prices] : sellers)
    figures.prices.push_back({name, prices, prices.cost_of(figures.counts)});
  return figures;
}

}  // namespace sublet::control::inference
