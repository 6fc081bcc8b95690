#include "agent/health/card_rules.hpp"

#include "base/text.hpp"

namespace sublet::agent {

std::vector<FaultLog::Condition> conditions_of(const Card& card, Bests& bests, Duration patience) {
  using enum protocol::Remedy;
  const Vitals& vitals = card.vitals;
  std::vector<FaultLog::Condition> found;
  const auto add = [&](const char* code, protocol::Remedy action, std::string detail,
                       Duration lasting = {}) {
    found.push_back(
        {{code, protocol::Component::gpu, card.facts.uuid, action, false, std::move(detail)},
         lasting});
  };
  if (vitals.uncorrected_errors > 0)
    add("ecc", reset_gpu, text::count_of(*vitals.uncorrected_errors, "uncorrected memory error"));
  if (vitals.remap_pending) add("remap_pending", reset_gpu, "a memory row waits to be remapped");
  if (vitals.remap_failed) add("remap_failed", inspect, "a memory row could not be remapped");
  // By its slot, which may have fewer lanes than the card.
  if (const int64_t best = bests.raise("lanes at " + card.facts.pci, vitals.pcie_lanes.value_or(0));
      vitals.pcie_lanes && *vitals.pcie_lanes < best)
    add("pcie_width", inspect,
        fmt::format("its PCIe link has {} of {} lanes", *vitals.pcie_lanes, best), patience);
  if (vitals.slowdown_celsius && vitals.celsius >= vitals.slowdown_celsius) {
    add("hot", inspect,
        fmt::format("it is at {} °C, and slows down from {} °C", *vitals.celsius,
                    *vitals.slowdown_celsius),
        patience);
  } else if (vitals.is_throttled) {
    add("throttled", inspect, "the hardware is slowing it down, for heat or power", patience);
  }
  // MIG mode switches NVLink off, and links come up with the fabric.
  if (const int64_t best = bests.raise(card.facts.uuid, vitals.nvlinks);
      vitals.nvlinks < best && !card.mig && card.fabric_ready != false)
    add("nvlink_down", reset_gpu, fmt::format("{} of its {} NVLinks are up", vitals.nvlinks, best),
        patience);
  return found;
}

std::string describe(const Vitals& vitals) {
  std::vector<std::string> parts;
  if (vitals.uncorrected_errors)
    parts.push_back(text::count_of(*vitals.uncorrected_errors, "uncorrected memory error"));
  if (vitals.pcie_lanes) parts.push_back(fmt::format("PCIe x{}", *vitals.pcie_lanes));
  if (vitals.nvlinks > 0) parts.push_back(text::count_of(vitals.nvlinks, "NVLink"));
  if (vitals.celsius) parts.push_back(fmt::format("{} °C", *vitals.celsius));
  return parts.empty() ? "the card has none" : text::join(parts, ", ");
}

}  // namespace sublet::agent
