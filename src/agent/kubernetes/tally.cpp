#include "agent/kubernetes/tally.hpp"

#include <algorithm>
#include <numeric>

#include "planning/attribution.hpp"
#include "planning/pod_cgroups.hpp"

namespace sublet::agent::kubernetes {
namespace {

// The ids under which one place is offered, with the pods that hold each. "" is an unknown pod.
struct Replicas {
  std::map<std::string, std::set<std::string>> holders;
  bool are_eighths = false;
};

struct Allotments {
  std::map<Place, Replicas> places;
  bool is_complete = true;
};

Allotments allotments_of(const NodeSample& node, const Roster& roster) {
  Allotments all{.is_complete = roster.grants.has_value()};
  for (const std::string& id : roster.offered) {
    if (const auto place = place_named(node, id)) all.places[*place].holders[id];
  }
  for (const Grant& grant : roster.grants.value_or(std::vector<Grant>())) {
    const auto place = place_named(node, grant.device);
    // The UUID of a card that does not answer says nothing against the others.
    all.is_complete &= place || (grant.device.starts_with("GPU-") && !node.silent_cards.empty());
    if (!place) continue;
    all.places[*place].holders[grant.device].insert(grant.pod);
    all.places[*place].are_eighths |= grant.is_eighth;
  }
  return all;
}

}  // namespace

// One card, at one sample.
class Tallier::Count {
 public:
  Count(const CardSample& card, size_t number, const Roster& roster)
      : card_(card), number_(number), roster_(roster) {}

  void allot(const Allotments& all) {
    const Activity& activity = card_.activity;
    const int64_t usable = std::max<int64_t>(activity.total_bytes - activity.reserved_bytes, 1);
    int64_t left = kWholeCard;
    for (const auto& [place, replicas] : all.places) {
      if (place.card != number_) continue;
      const int64_t bytes =
          place.instance
              ? std::ranges::find(card_.instances, *place.instance, &InstanceSample::id)->bytes
              : usable;
      const int64_t count = replicas.are_eighths ? Eighths::kPerGpu : std::ssize(replicas.holders);
      for (const auto& [id, holders] : replicas.holders) {
        for (const std::string& uid : holders) {
          const int64_t among = count * std::ssize(holders);
          const int64_t part = std::min(left, kWholeCard * bytes / usable / among);
          left -= part;
          if (uid.empty()) {
            tally_.unknown_allocation += part;
            continue;
          }
          pods_[uid].allocated += part;
          pods_[uid].reading.reserved_bytes += bytes / among;
        }
      }
    }
    if (!all.is_complete) tally_.unknown_allocation += left;
  }

  void join(CardMemory& memory, std::span<const std::string> system_namespaces,
            std::set<Use>& uses) {
    const auto before = std::exchange(memory.processes, {});
    const bool has_mps =
        std::ranges::count(card_.activity.processes, true, &GpuProcess::under_mps) > 0;
    for (const GpuProcess& process : card_.activity.processes) {
      // The driver lists a dead process while a fork of it lives, and its id may pass to another.
      // Only a live one's memory changes.
      const auto earlier = before.find(process.pid);
      const bool is_reused = earlier != before.end() && earlier->second.born != process.born &&
                             earlier->second.bytes == process.bytes;
      memory.processes[process.pid] =
          is_reused ? earlier->second : Seen{process.born, process.bytes};
      const planning::CgroupOwner owner = planning::owner_of_cgroup(process.cgroup);
      const auto pod = roster_.pods.find(owner.pod_uid.value_or(""));
      const bool is_system =
          !owner.pod_uid || (pod != roster_.pods.end() &&
                             std::ranges::count(system_namespaces, pod->second.namespace_) > 0);
      if (process.cgroup.empty()) {
        tally_.mysteries[Mystery::process_gone] += process.bytes;
      } else if (is_reused) {
        tally_.mysteries[Mystery::pid_reused] += process.bytes;
      } else if (process.is_mps_server && is_system) {
        mps_bytes_ += process.bytes;
      } else if (pod == roster_.pods.end()) {
        tally_.mysteries[owner.pod_uid ? Mystery::unknown_pod : Mystery::unknown_cgroup] +=
            process.bytes;
      } else {
        protocol::LeaseReading& reading = pods_[pod->first].reading;
        reading.used_bytes += process.bytes;
        reading.percent = reading.percent.value_or(0) + process.percent;
        uses.insert({pod->first, owner.container_id.value_or(""), {number_, process.instance}});
      }
    }
    // Under MPS the driver may credit all of the time to the server, and under MIG it gives none.
    knows_kernel_time_ = card_.activity.percent && !has_mps;
  }

  CardTally finish(CardMemory& memory, Duration span) {
    const Activity& activity = card_.activity;
    // The counter starts again when the driver is reloaded.
    if (const auto before = std::exchange(memory.energy_mj, activity.energy_mj);
        before && activity.energy_mj >= before)
      tally_.energy_mj = *activity.energy_mj - *before;
    protocol::CardReading reading{activity.uuid,
                                  card_.index,
                                  card_.minor,
                                  activity.total_bytes,
                                  activity.reserved_bytes + mps_bytes_,
                                  activity.used_bytes - mps_bytes_,
                                  activity.percent};
    for (auto& [uid, pod] : pods_) {
      if (!knows_kernel_time_) pod.reading.percent.reset();
      reading.leases.push_back(pod.reading);
    }
    tally_.account = planning::account_for(reading, span, tally_.energy_mj.value_or(0));
    for (auto part = tally_.account.parts.begin(); const auto& [uid, pod] : pods_) {
      tally_.pods.push_back(
          {uid, pod.allocated, pod.reading.reserved_bytes, part[0], part[1], knows_kernel_time_});
      part += 2;
    }
    explain(tally_.account.parts.back().bytes);
    return std::move(tally_);
  }

 private:
  struct Holding {
    int64_t allocated = 0;
    protocol::LeaseReading reading;
  };

  void explain(int64_t unattributed) {
    std::vector<int64_t> bytes(static_cast<size_t>(Mystery::no_process));
    for (int cause = 0; int64_t& part : bytes)
      part = tally_.mysteries[static_cast<Mystery>(cause++)];
    bytes.push_back(std::max<int64_t>(unattributed - std::reduce(bytes.begin(), bytes.end()), 0));
    for (int cause = 0; const int64_t part : planning::apportion(unattributed, bytes))
      tally_.mysteries[static_cast<Mystery>(cause++)] = part;
  }

  const CardSample& card_;
  size_t number_;
  const Roster& roster_;
  std::map<std::string, Holding> pods_;
  int64_t mps_bytes_ = 0;
  bool knows_kernel_time_ = false;
  CardTally tally_;
};

std::optional<Place> place_named(const NodeSample& node, std::string_view device) {
  const std::string_view name = device.substr(0, device.find("::"));
  for (size_t number = 0; number < node.cards.size(); ++number) {
    const CardSample& card = node.cards[number];
    const protocol::CardReading reading{card.activity.uuid, card.index, card.minor};
    const bool is_named = planning::card_named({&reading, 1}, device) != nullptr;
    for (const InstanceSample& instance : card.instances) {
      if (std::ranges::count(instance.uuids, name) > 0 ||
          (is_named && (fmt::format("{}/", name).contains(fmt::format("/gi{}/", instance.id)) ||
                        name.starts_with(fmt::format("MIG-{}/{}/", reading.uuid, instance.id)))))
        return Place{number, instance.id};
    }
    if (is_named && !name.starts_with("MIG-") && !name.contains("/gi")) return Place{number};
  }
  return std::nullopt;
}

NodeTally Tallier::take(const NodeSample& node, const Roster& roster, Duration span) {
  const Allotments allotments = allotments_of(node, roster);
  auto before = std::exchange(memory_, {});
  NodeTally tally;
  for (size_t number = 0; const CardSample& card : node.cards) {
    CardMemory& memory = memory_[card.activity.uuid] = std::move(before[card.activity.uuid]);
    Count count(card, number++, roster);
    count.allot(allotments);
    count.join(memory, system_namespaces_, tally.uses);
    tally.cards.push_back(count.finish(memory, span));
  }
  return tally;
}

}  // namespace sublet::agent::kubernetes
