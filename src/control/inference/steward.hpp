// Keeps each deployment at the replicas that its load calls for, at its latest revision.
#pragma once

#include "control/inference/models.hpp"
#include "control/scheduling/placer.hpp"
#include "store/database.hpp"

namespace sublet::control::inference {

// What the gateway has seen of a model since the last round.
struct Load {
  struct OfReplica {
    bool is_ready = false;
    int64_t in_flight = 0;
  };

  int64_t peak = 0;   // Requests in flight and waiting, at their most.
  Duration waited{};  // The longest that a request waited for a slot. Batches do not count.
  std::map<LeaseId, OfReplica> replicas;
};
using Loads = std::map<ModelId, Load>;

class Steward {
 public:
  Steward(store::Database& database, const Context& context, scheduling::Placer& placer)
      : database_(database), context_(context), placer_(placer) {}

  // It writes only when there is something to do.
  void make_round(const Loads& loads);

 private:
  struct Step;
  // Only in memory, so a restart puts off scaling down and giving up, and never hastens them.
  struct Memory {
    std::optional<Time> needed_at;  // When all its replicas last were.
    std::map<LeaseId, Time> unready_since;
  };

  Result<> tend(const ModelId& id, const Load& load);
  Result<std::optional<Step>> next_step(Tx& tx, const StoredModel& model, const Load& load);
  Result<> take_step(Tx& tx, StoredModel& model, const Step& step);
  Result<> order_replica(Tx& tx, const StoredModel& model, bool interruptible);
  Result<> record_refusal(Tx& tx, const ModelId& id, const Error& error);

  store::Database& database_;
  Context context_;
  scheduling::Placer& placer_;
  std::map<ModelId, Memory> memories_;
};

}  // namespace sublet::control::inference
