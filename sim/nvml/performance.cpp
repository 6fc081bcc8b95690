// GPM in the simulated NVML. A simulated kernel fills half of the SMs and a quarter of the
// bandwidth.
#include "handles.hpp"

using namespace sim;

namespace {

struct Counters {
  Nanoseconds clock = 0, busy = 0;
};

Counters& counters_in(Device sample) { return *reinterpret_cast<Counters*>(sample); }

// Only Hopper and later have it.
bool has_gpm(Device device) { return card(device).nvlinks > 0; }

}  // namespace

Status nvmlGpmSampleAlloc(Device* out) { return give(out, reinterpret_cast<Device>(new Counters)); }

Status nvmlGpmSampleFree(Device sample) {
  delete &counters_in(sample);
  return kSuccess;
}

Status nvmlGpmSampleGet(Device device, Device sample) {
  const CardState state = look(device);
  if (!has_gpm(device) || state.mig) return kNotSupported;
  return give(&counters_in(sample), Counters{state.clock, state.busy});
}

Status nvmlGpmMigSampleGet(Device device, unsigned instance, Device sample) {
  const CardState state = look(device);
  if (!has_gpm(device) || !state.mig) return kNotSupported;
  Counters counters{state.clock};
  for (unsigned seat = 0; seat < state.count; ++seat)
    counters.busy += state.clients[seat].engine + 1U == instance ? state.clients[seat].done : 0;
  return give(&counters_in(sample), counters);
}

Status nvmlGpmMetricsGet(GpmMetrics* asked) {
  if (asked->version != kGpmVersion) return kArgumentVersionMismatch;
  const Counters &from = counters_in(asked->earlier), &to = counters_in(asked->later);
  if (to.clock <= from.clock) return kInvalidArgument;
  const double busy = static_cast<double>(std::max<Nanoseconds>(to.busy - from.busy, 0)) /
                      static_cast<double>(to.clock - from.clock);
  for (unsigned at = 0; at < asked->count; ++at) {
    GpmMetric& metric = asked->metrics[at];
    metric.status =
        metric.id == kSmActivity || metric.id == kMemoryBandwidth ? kSuccess : kNotSupported;
    metric.percent = busy * (metric.id == kSmActivity ? 50 : 25);
  }
  return kSuccess;
}
