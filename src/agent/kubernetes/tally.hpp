// Divides each card among the pods that were given it or use it. Nothing is dropped or guessed.
#pragma once

#include "agent/kubernetes/roster.hpp"
#include "agent/kubernetes/samples.hpp"
#include "protocol/attribution.hpp"

namespace sublet::agent::kubernetes {

// Allocations are in these parts of a card, of which up to sixteen replicas each get a whole
// number.
constexpr int64_t kWholeCard = 5'765'760;

// Why memory that is in use has no pod.
SUBLET_ENUM(Mystery, process_gone, pid_reused, unknown_cgroup, unknown_pod, no_process)

struct PodTally {
  std::string uid;
  int64_t allocated = 0;
  int64_t requested_bytes = 0;
  protocol::CardPart used, reserved_idle;
  bool has_kernel_time = false;
};

// A card, or one of its MIG instances.
struct Place {
  auto operator<=>(const Place&) const = default;

  size_t card = 0;
  std::optional<int> instance;
};

struct Use {
  auto operator<=>(const Use&) const = default;

  std::string pod, container_id;
  Place place;
};

struct CardTally {
  std::vector<PodTally> pods;
  protocol::CardAccount account;
  std::map<Mystery, int64_t> mysteries;  // They add up to the account's unattributed bytes.
  int64_t unknown_allocation = 0;
  std::optional<int64_t> energy_mj;
};

struct NodeTally {
  std::vector<CardTally> cards;  // In the sample's order.
  std::set<Use> uses;
};

std::optional<Place> place_named(const NodeSample& node, std::string_view device);

class Tallier {
 public:
  // An MPS server is the driver's only if it is in no pod, or in a pod of these namespaces.
  explicit Tallier(std::vector<std::string> system_namespaces)
      : system_namespaces_(std::move(system_namespaces)) {}

  // `span` is the time since the sample before.
  NodeTally take(const NodeSample& node, const Roster& roster, Duration span);

 private:
  struct Seen {
    int64_t born = 0, bytes = 0;
  };
  struct CardMemory {
    std::map<int, Seen> processes;
    std::optional<int64_t> energy_mj;
  };
  class Count;

  std::vector<std::string> system_namespaces_;
  std::map<std::string, CardMemory> memory_;
};

}  // namespace sublet::agent::kubernetes
