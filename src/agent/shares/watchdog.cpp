#include "agent/shares/watchdog.hpp"
#include "agent/gpus/survey.hpp"

#include <algorithm>

namespace sublet::agent {
namespace {

using protocol::Breach;
using protocol::Sanction;

// So that one odd reading ends nobody.
constexpr Duration kConfirmation = 400ms;
// NVML's figures for a process's use of the card are rough.
constexpr int kTolerancePercent = 15;
// The third freeze in this time ends a share's processes, and the third ending stops its lease.
constexpr Duration kMemory = 10min;
constexpr size_t kStrikes = 3;
// Lazily loaded kernels can take a full share past its margin, which harms nobody while there is
// room.
constexpr int64_t kMostOverrun = 512 * kMiB;

bool is_last_strike(std::deque<Duration>& strikes, Duration now) {
  std::erase_if(strikes, [&](Duration at) { return now - at > kMemory; });
  strikes.push_back(now);
  return strikes.size() >= kStrikes;
}

// Whether each share of the card can still have all that it was sold.
bool has_room(std::string_view gpu, std::span<const Activity> cards,
              std::span<const Holder> holders) {
  const auto card = std::ranges::find(cards, gpu, &Activity::uuid);
  if (card == cards.end()) return false;
  int64_t free = card->total_bytes - card->reserved_bytes - card->used_bytes;
  for (const Holder& holder : holders) {
    if (!holder.share || !holder.has(gpu)) continue;
    int64_t unused = holder.share->memory_bytes;
    for (const GpuProcess& process : card->processes)
      unused -= holder.owns(process) ? process.bytes : 0;
    free -= std::max<int64_t>(unused, 0);
  }
  return free >= 0;
}

}  // namespace

// One pod, at one reading.
class Watchdog::Hearing {
 public:
  Hearing(const Holder& holder, Record& record, Duration now, Duration patience,
          std::span<const Activity> cards)
      : holder_(holder), record_(record), now_(now), patience_(patience) {
    std::set<int> lingering, seen;
    for (const Activity& card : cards) {
      for (const GpuProcess& process : card.processes) {
        // One that has died stays listed, with its memory, for as long as a child that it forked.
        if (!holder.owns(process) && !(process.is_halted && process.cgroup.size() < 2 &&
                                       record.seen.contains(process.pid))) {
          neighbours_percent_ += holder.has(card.uuid) ? process.percent : 0;
          continue;
        }
        seen.insert(process.pid);
        if (record.killed.contains(process.pid)) {
          lingering.insert(process.pid);
        } else {
          (holder.has(card.uuid) ? own_ : astray_).push_back(process);
        }
      }
    }
    record.killed = std::move(lingering);
    record.seen = std::move(seen);
  }

  std::optional<Ruling> of_cards() {
    if (astray_.empty()) return std::nullopt;
    own_.insert(own_.end(), astray_.begin(), astray_.end());
    return end(Breach::wrong_card, "One of its processes was on a GPU that is not its own");
  }

  std::optional<Ruling> of_memory(bool card_has_room) {
    int64_t bytes = 0;
    for (const GpuProcess& process : own_) bytes += process.bytes;
    // The card keeps back this much of each share, for what the shim sees only afterwards.
    const int64_t limit = holder_.share->memory_bytes;
    if (bytes <= limit + std::max(limit / kMarginParts, card_has_room ? kMostOverrun : 0)) {
      record_.over_since.reset();
      return std::nullopt;
    }
    if (!record_.over_since) record_.over_since = now_;
    if (now_ - *record_.over_since < kConfirmation) return std::nullopt;
    return end(Breach::memory, fmt::format("It held {} of GPU memory, and its share is {}",
                                           describe_size(bytes), describe_size(limit)));
  }

  std::optional<Ruling> of_bypass(const std::set<pid_t>& callers) {
    std::map<int, Duration> suspects;
    for (const GpuProcess& process : own_) {
      // A process that cannot run cannot call an agent that has just restarted.
      if (!process.uses_cuda || process.is_halted || record_.restraint == Restraint::frozen ||
          callers.contains(process.pid))
        continue;
      suspects[process.pid] = record_.suspected_since.try_emplace(process.pid, now_).first->second;
    }
    record_.suspected_since = suspects;
    if (std::ranges::none_of(
            suspects, [&](const auto& suspect) { return now_ - suspect.second >= patience_; }))
      return std::nullopt;
    return end(Breach::bypass,
               "One of its processes used CUDA without going through "
               "/usr/local/nvidia/lib64/libcuda.so.1, which keeps it within its share");
  }

  std::optional<Ruling> of_compute(const Entitlement& entitlement) {
    const Nanoseconds elapsed = now_ - record_.judged_at;
    Entitlement before = std::exchange(record_.entitlement, entitlement);
    // The totals begin again when its container restarts.
    if (entitlement.fair < before.fair) before = {};
    const Nanoseconds due =
        std::max(entitlement.fair - before.fair, entitlement.granted - before.granted);
    int percent = 0;
    for (const GpuProcess& process : own_) percent += process.percent;
    Nanoseconds over = elapsed * (percent - kTolerancePercent) / 100 - due;
    // Time that nobody else was using is no loss to them.
    if (holder_.share->lends_idle_time && neighbours_percent_ == 0)
      over = std::min(over, -elapsed / 2);
    record_.excess = std::max(record_.excess + over, 0ns);

    const std::string cause = fmt::format("It kept the GPU {}% busy, and its share is {}%", percent,
                                          12.5 * static_cast<double>(holder_.share->eighths));
    if (record_.excess > 10 * patience_) return end(Breach::compute, cause);
    if (record_.restraint == Restraint::throttled && record_.excess > 2 * patience_) {
      if (is_last_strike(record_.freezes, now_))
        return end(Breach::compute, cause + ", after two freezes");
      record_.restraint = Restraint::frozen;
      return ruling(Breach::compute, Sanction::frozen,
                    cause + ". The pod is frozen until its neighbours have had that time back.");
    }
    if (record_.restraint == Restraint::none && record_.excess > patience_) {
      record_.restraint = Restraint::throttled;
      return ruling(
          Breach::compute, Sanction::throttled,
          cause +
              ". It is held to half of its share until its neighbours have had that time back.");
    }
    if (record_.restraint == Restraint::frozen && record_.excess < patience_)
      record_.restraint = Restraint::throttled;
    if (record_.excess == 0ns) record_.restraint = Restraint::none;
    return std::nullopt;
  }

 private:
  Ruling ruling(Breach breach, Sanction sanction, std::string detail) const {
    return {{holder_.lease, holder_.run, {}, breach, sanction, std::move(detail)}};
  }

  Ruling end(Breach breach, const std::string& cause) {
    Ruling ended =
        is_last_strike(record_.endings, now_)
            ? ruling(breach, Sanction::stopped,
                     cause +
                         ". Stopped, because its GPU processes had to be killed three times in ten "
                         "minutes.")
            : ruling(
                  breach, Sanction::ended,
                  cause + ". Its GPU processes were killed; the pod and its files are untouched.");
    for (const GpuProcess& process : own_) {
      ended.to_kill.push_back(process.pid);
      record_.killed.insert(process.pid);
    }
    record_.excess = 0ns;
    record_.restraint = Restraint::none;
    record_.over_since.reset();
    record_.freezes.clear();
    return ended;
  }

  const Holder& holder_;
  Record& record_;
  Duration now_, patience_;
  std::vector<GpuProcess> own_, astray_;
  int neighbours_percent_ = 0;
};

std::vector<Ruling> Watchdog::judge(Duration now, std::span<const Activity> cards,
                                    std::span<const Holder> holders,
                                    const std::map<LeaseId, Attendance>& attendance) {
  std::erase_if(records_, [&](const auto& record) {
    return std::ranges::none_of(holders, [&](const Holder& holder) {
      return holder.lease == record.first && holder.run == record.second.run;
    });
  });
  std::vector<Ruling> rulings;
  for (const Holder& holder : holders) {
    Record& record = records_.try_emplace(holder.lease, holder.run, now).first->second;
    // A reading says nothing of a long gap before it.
    record.judged_at = std::max(record.judged_at, now - 1s);
    Hearing hearing(holder, record, now, patience_, cards);
    std::optional<Ruling> ruling = hearing.of_cards();
    // Only a share under the shim has any. Under MPS, NVML cannot tell whose time is whose.
    if (const auto present = attendance.find(holder.lease);
        present != attendance.end() && holder.share) {
      if (!ruling) ruling = hearing.of_memory(has_room(holder.gpus.front(), cards, holders));
      if (!ruling) ruling = hearing.of_bypass(present->second.callers);
      if (!ruling && holder.share->isolation != protocol::Isolation::team)
        ruling = hearing.of_compute(present->second.entitlement);
    }
    record.judged_at = now;
    if (ruling) rulings.push_back(*std::move(ruling));
  }
  return rulings;
}

Restraint Watchdog::restraint_of(const LeaseId& lease) const {
  return records_.contains(lease) ? records_.at(lease).restraint : Restraint::none;
}

}  // namespace sublet::agent
