#include "control/leases/gpu_use.hpp"

#include <algorithm>
#include "control/leases/claims.hpp"

namespace sublet::control::leases {
namespace {

using protocol::GpuUse;
using protocol::UseSample;

constexpr int kMostPoints = 240;

Time floor_to(Time time, Duration step) { return Time(time.time_since_epoch() / step * step); }

std::vector<GpuUse> combine(std::span<const UseSample> samples) {
  struct Sum {
    GpuUse peak;
    int total = 0, count = 0;
  };
  std::map<std::string, Sum> sums;
  for (const UseSample& sample : samples) {
    for (const GpuUse& gpu : sample.gpus) {
      Sum& sum = sums[gpu.uuid];
      if (gpu.memory_used_bytes >= sum.peak.memory_used_bytes) sum.peak = gpu;
      sum.total += gpu.percent.value_or(0);
      sum.count += gpu.percent ? 1 : 0;
    }
  }
  std::vector<GpuUse> combined;
  combined.reserve(sums.size());
  for (const auto& [uuid, sum] : sums) {
    combined.push_back({uuid, sum.count > 0 ? std::optional(sum.total / sum.count) : std::nullopt,
                        sum.peak.memory_used_bytes, sum.peak.memory_bytes});
  }
  return combined;
}

}  // namespace

Result<> record_use(Tx& tx, const LeasePolicy& policy, const Lease& lease,
                    std::span<const protocol::CardReading> on_node) {
  std::vector<GpuUse> own;
  for (const std::string& uuid : TRY(gpus_of(tx, lease.id))) {
    const auto card = std::ranges::find(on_node, uuid, &protocol::CardReading::uuid);
    if (card == on_node.end()) continue;
    GpuUse use{uuid, card->percent, card->used_bytes, card->total_bytes};
    // A share must not be shown its neighbours' use.
    if (lease.hardware.share) {
      const auto part = std::ranges::find(card->leases, lease.id, &protocol::LeaseReading::lease);
      if (part == card->leases.end()) continue;
      use = {uuid, part->percent, part->used_bytes, part->reserved_bytes};
    }
    if (use.percent) use.percent = std::clamp(*use.percent, 0, 100);
    own.push_back(use);
  }
  if (own.empty()) return {};
  TRY(tx.execute("INSERT INTO gpu_use (lease, at, gpus) VALUES (?, ?, ?) ON CONFLICT DO NOTHING",
                 lease.id, floor_to(tx.now(), policy.sample_every), own));
  return {};
}

Result<protocol::LeaseUse> use_of(Tx& tx, const LeasePolicy& policy, const Lease& lease,
                                  const protocol::UseQuery& query) {
  if (query.span && *query.span < 1s) return invalid("span: use at least 1s");
  const Duration span = std::min(query.span.value_or(1h), policy.keep_samples);
  const Duration step =
      policy.sample_every * ((span / policy.sample_every + kMostPoints - 1) / kMostPoints +
                             (span < policy.sample_every ? 1 : 0));
  const Time to = lease.ended_at.value_or(tx.now());
  protocol::LeaseUse use{to - span, to, step / 1s};
  const auto samples = TRY(tx.select<UseSample>(
      "SELECT at, gpus FROM gpu_use WHERE lease = ? AND at >= ? ORDER BY at", lease.id, use.from));
  for (auto first = samples.begin(); first != samples.end();) {
    const Time at = floor_to(first->at, step);
    const auto last = std::find_if(first, samples.end(),
                                   [&](const UseSample& each) { return each.at >= at + step; });
    use.samples.push_back({at, combine({first, last})});
    first = last;
  }
  return use;
}

Result<> forget_old_use(Tx& tx, const LeasePolicy& policy) {
  TRY(tx.execute("DELETE FROM gpu_use WHERE at < ?", tx.now() - policy.keep_samples));
  return {};
}

}  // namespace sublet::control::leases
