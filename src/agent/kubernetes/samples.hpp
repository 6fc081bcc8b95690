// What the exporter reads from the driver: each card's activity, its MIG instances and its engines.
#pragma once

#include "agent/gpus/activity.hpp"

namespace sublet::agent::kubernetes {

// Since the sample before, in millionths. Only Hopper and later say.
struct Engines {
  std::optional<int64_t> sm_activity;
  std::optional<int64_t> memory_bandwidth;
};
SUBLET_RECORD(Engines, sm_activity, memory_bandwidth)

struct InstanceSample {
  int id = 0;
  std::vector<std::string> uuids;  // One for each compute instance. They share its memory.
  int64_t bytes = 0;
  Engines engines;
};
SUBLET_RECORD(InstanceSample, id, uuids, bytes, engines)

struct CardSample {
  Activity activity;
  int index = 0;
  int minor = 0;
  std::string model;
  Engines engines;
  std::vector<InstanceSample> instances;
};
SUBLET_RECORD(CardSample, activity, index, minor, model, engines, instances)

struct NodeSample {
  std::vector<CardSample> cards;
  std::vector<std::string> silent_cards;  // What is wrong with each.
  bool simulated = false;
};
SUBLET_RECORD(NodeSample, cards, silent_cards, simulated)

// The child's side of a `Readings<NodeSample>`.
Result<> print_samples(const host::Path& driver_root);

}  // namespace sublet::agent::kubernetes
