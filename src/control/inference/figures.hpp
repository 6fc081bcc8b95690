// What each model earns and costs, and how fast it answers, hour by hour.
#pragma once

#include "control/inference/models.hpp"
#include "protocol/billing.hpp"

namespace sublet::control::inference {

// Counts of spans, in buckets that each reach a tenth further than the one before.
struct Spread {
  void add(Duration span);
  Spread& operator+=(const Spread& more);
  protocol::Percentiles percentiles() const;

  std::vector<int64_t> counts;
};
SUBLET_RECORD(Spread, counts)

// Requests that shared their replica with about as many others.
struct Crowd {
  int64_t requests = 0;
  int64_t tokens = 0;
  int64_t replica_micros = 0;  // Each instant is divided among the requests in flight.
};
SUBLET_RECORD(Crowd, requests, tokens, replica_micros)

struct Activity {
  Activity& operator+=(const Activity& more);

  int64_t refused = 0;
  int64_t failed = 0;
  Spread first_token, latency, queue_time, cold_starts;
  std::vector<Crowd> crowds;  // Of 1, of 2 or 3, of 4 to 7, and so on.
  int64_t replica_millis = 0;
  Money cost;
};
SUBLET_RECORD(Activity, refused, failed, first_token, latency, queue_time, cold_starts, crowds,
              replica_millis, cost)

// Kept by the model's name, for the market's figures.
struct ModelWeek {
  static constexpr std::string_view kTable = "model_weeks";
  std::string id;
  std::string model;
  int64_t week = 0;
  Spread first_token;
};
SUBLET_RECORD(ModelWeek, id, model, week, first_token)

// Does nothing for a model that has been removed.
Result<> record_activity(Tx& tx, const ModelId& model, const Activity& activity);
// Counts the time of a locked model's replicas up to now. The caller saves the model.
Result<> record_cost(Tx& tx, StoredModel& model);
Result<> forget_old_activity(Tx& tx);

Result<protocol::ModelFigures> figures_of(Tx& tx, const BillingPolicy& policy,
                                          const StoredModel& model,
                                          const protocol::UsageQuery& query);

}  // namespace sublet::control::inference
