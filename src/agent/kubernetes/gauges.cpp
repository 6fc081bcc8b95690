#include "agent/kubernetes/gauges.hpp"

namespace sublet::agent::kubernetes {
namespace {

using Labels = Exposition::Labels;

// Samples that have their first labels in common.
struct Subject {
  Subject with(const Labels& more) const {
    Subject narrower = *this;
    narrower.labels.insert(narrower.labels.end(), more.begin(), more.end());
    return narrower;
  }
  void gauge(const std::string& name, std::string_view help, int64_t amount,
             int64_t unit = 1) const {
    page.gauge("sublet_" + name, help)
        .add(labels, static_cast<double>(amount) / static_cast<double>(unit));
  }

  Exposition& page;
  Labels labels;
};

void add_engines(const Subject& subject, const std::string& kind, const Engines& engines) {
  if (engines.sm_activity)
    subject.gauge(kind + "_sm_activity_ratio", "The part of its SMs that had work.",
                  *engines.sm_activity, 1'000'000);
  if (engines.memory_bandwidth)
    subject.gauge(kind + "_memory_bandwidth_ratio",
                  "The part of its memory bandwidth that was used.", *engines.memory_bandwidth,
                  1'000'000);
}

void add_pod(const Subject& pod, const PodTally& tally, const CardTally& card) {
  pod.gauge("pod_gpu_allocated_ratio", "The part of the card that the pod was given.",
            tally.allocated, kWholeCard);
  pod.gauge("pod_gpu_memory_requested_bytes", "The memory of the part that the pod was given.",
            tally.requested_bytes);
  pod.gauge("pod_gpu_memory_held_bytes", "What the pod's processes hold.", tally.used.bytes);
  pod.gauge("pod_gpu_memory_unused_bytes", "What the pod requested and nobody holds.",
            tally.reserved_idle.bytes);
  if (!tally.has_kernel_time) return;
  pod.gauge("pod_gpu_kernel_time_ratio",
            "An estimate of the time with a kernel of the pod's running.", tally.used.busy_us,
            card.account.observed_us);
  if (card.energy_mj)
    pod.gauge("pod_gpu_power_watts", "An estimate: the card's power times the pod's kernel time.",
              tally.used.energy_mj * 1000, card.account.observed_us);
}

void add_parts(const Subject& card, const CardTally& tally) {
  std::map<protocol::PartKind, int64_t> bytes{{protocol::PartKind::used, 0},
                                              {protocol::PartKind::reserved_idle, 0}};
  for (const protocol::CardPart& part : tally.account.parts) bytes[part.kind] += part.bytes;
  for (const auto& [kind, amount] : bytes)
    card.with({{"part", name_of(kind)}})
        .gauge("card_memory_bytes", "The card's memory, in parts that add up to its capacity.",
               amount);
  for (const auto& [cause, amount] : tally.mysteries)
    card.with({{"reason", name_of(cause)}})
        .gauge("card_unattributed_bytes", "Why memory that is in use has no pod.", amount);
  int64_t allocated = 0;
  for (const PodTally& pod : tally.pods) allocated += pod.allocated;
  for (const auto& [part, amount] :
       {std::pair{"allocated", allocated},
        {"unattributed", tally.unknown_allocation},
        {"unallocated", kWholeCard - allocated - tally.unknown_allocation}})
    card.with({{"part", part}})
        .gauge("card_allocation_ratio", "What the scheduler gave out, in parts that add up to 1.",
               amount, kWholeCard);
}

void add_activity(const Subject& card, const CardSample& sample, const CardTally& tally) {
  const protocol::CardPart& rest = tally.account.parts.back();
  const int64_t span = tally.account.observed_us;
  if (sample.activity.percent) {
    card.gauge("card_kernel_time_ratio", "The time with any kernel running, however small.",
               tally.account.busy_us, span);
    card.gauge("card_unattributed_kernel_time_ratio", "The card's kernel time, less its pods'.",
               rest.busy_us, span);
  }
  if (sample.activity.memory_percent)
    card.gauge("card_memory_time_ratio", "The time in which its memory was read or written.",
               *sample.activity.memory_percent, 100);
  if (tally.energy_mj) {
    card.gauge("card_power_watts", "The mean since the sample before.", *tally.energy_mj * 1000,
               span);
    card.gauge("card_unattributed_power_watts", "The card's power, less its pods'.",
               rest.energy_mj * 1000, span);
  }
  add_engines(card, "card", sample.engines);
  for (const InstanceSample& instance : sample.instances)
    add_engines(card.with({{"mig", instance.uuids.front()}}), "mig", instance.engines);
}

}  // namespace

void add_gauges(Exposition& page, const std::string& node_name, const NodeSample& node,
                const Roster& roster, const NodeTally& tally,
                const std::set<Trespass>& trespasses) {
  const Subject here{page, {{"node", node_name}}};
  const auto labels_of = [&](const std::string& uid) {
    const RosterPod& pod = roster.pods.at(uid);
    return Labels{{"namespace", pod.namespace_}, {"pod", pod.name}, {"team", pod.team}};
  };
  for (const auto& [label, value] : roster.node_labels)
    here.with({{"label", label}, {"value", value}})
        .gauge("node_label", "One of the node's labels, by which its cards can be priced.", 1);
  for (size_t number = 0; const CardTally& each : tally.cards) {
    const CardSample& sample = node.cards[number++];
    const Subject card = here.with({{"gpu", sample.activity.uuid}});
    card.with({{"index", std::to_string(sample.index)},
               {"model", sample.model},
               {"simulated", node.simulated ? "true" : "false"}})
        .gauge("card_capacity_bytes", "All of the card's memory.", each.account.bytes);
    add_parts(card, each);
    add_activity(card, sample, each);
    for (const PodTally& pod : each.pods) {
      const RosterPod& known = roster.pods.at(pod.uid);
      add_pod(card.with(labels_of(pod.uid)).with({{"engine", known.engine}}), pod, each);
    }
  }
  for (const Trespass& each : trespasses)
    here.with(labels_of(each.pod))
        .with({{"container", each.container},
               {"gpu", each.gpu},
               {"evidence", name_of(each.evidence)}})
        .gauge("pod_gpu_trespass", "A container uses or can see a GPU that it was not given.", 1);
}

}  // namespace sublet::agent::kubernetes
