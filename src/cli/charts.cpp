#include "cli/charts.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "cli/printing.hpp"

namespace sublet::cli {
namespace {

using protocol::GpuUse;

constexpr int64_t kColumns = 60;

// A column for each stretch of time, as tall as its highest value. Time with no report is blank.
std::string spark_line(const protocol::LeaseUse& use, const std::string& gpu,
                       const std::function<std::optional<double>(const GpuUse&)>& height_of) {
  constexpr std::array kBars{" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  const int64_t columns = std::clamp<int64_t>(
      (use.to - use.from) / 1s / std::max<int64_t>(use.step_seconds, 1), 1, kColumns);
  std::vector<long> bars(columns);
  for (const protocol::UseSample& sample : use.samples) {
    const auto own = std::ranges::find(sample.gpus, gpu, &GpuUse::uuid);
    const std::optional<double> height = own == sample.gpus.end() ? std::nullopt : height_of(*own);
    if (!height) continue;
    long& bar = bars[std::clamp<int64_t>((sample.at - use.from) * columns / (use.to - use.from), 0,
                                         columns - 1)];
    bar = std::max(bar, 1 + std::lround(7 * std::clamp(*height, 0.0, 1.0)));
  }
  std::string line;
  for (const long bar : bars) line += kBars.at(bar);
  return "|" + line + "|";
}

Row row_of(const protocol::CardAccount& card, const protocol::CardPart& part) {
  constexpr std::array kKinds{"used", "reserved, idle", "unallocated", "driver", "unattributed"};
  const bool computes =
      part.kind == protocol::PartKind::used || part.kind == protocol::PartKind::unattributed;
  Row row{"",
          part.lease ? fmt::format("{}/{}", part.organisation.value_or(""),
                                   part.lease_name.value_or(part.lease->text()))
                     : "",
          kKinds.at(static_cast<size_t>(part.kind)),
          describe_size(part.bytes),
          percent_of(part.memory_us, card.observed_us),
          computes ? percent_of(part.busy_us, card.observed_us) : ""};
  if (part.cost) row.push_back(fine_amount(*part.cost));
  return row;
}

}  // namespace

std::string percent_of(int64_t part, int64_t whole) {
  return fmt::format("{:.1f}%", 100 * static_cast<double>(part) /
                                    static_cast<double>(std::max<int64_t>(whole, 1)));
}

void print_use(const protocol::Lease& lease, const protocol::LeaseUse& use) {
  if (use.samples.empty()) return tell("Its node has reported no use in that time.");
  print_line(fmt::format("From {} to {} UTC", clock_time(use.from), clock_time(use.to)));
  for (const GpuUse& now : use.samples.back().gpus) {
    print_line("");
    print_line(now.uuid + (lease.share ? fmt::format(", {} of it", percent_of(lease.share->eighths,
                                                                              Eighths::kPerGpu))
                                       : ""));
    print_line(fmt::format("Memory   {} {} of {}",
                           spark_line(use, now.uuid,
                                      [](const GpuUse& gpu) {
                                        return static_cast<double>(gpu.memory_used_bytes) /
                                               static_cast<double>(
                                                   std::max<int64_t>(gpu.memory_bytes, 1));
                                      }),
                           describe_size(now.memory_used_bytes), describe_size(now.memory_bytes)));
    if (!now.percent) continue;
    print_line(fmt::format("Compute  {} {}% of the card's time{}",
                           spark_line(use, now.uuid,
                                      [](const GpuUse& gpu) {
                                        return gpu.percent ? std::optional(*gpu.percent / 100.0)
                                                           : std::nullopt;
                                      }),
                           *now.percent, lease.share ? " (an estimate; not billed)" : ""));
  }
}

void print_attribution(const protocol::Attribution& attribution) {
  std::vector<Row> rows{
      {"GPU", "LEASE", "PART", "MEMORY NOW", "MEMORY-TIME", "COMPUTE (ESTIMATE)"}};
  if (attribution.price_per_gpu_hour) rows[0].emplace_back("COST");
  for (const protocol::CardAccount& card : attribution.gpus) {
    rows.push_back({std::to_string(card.index), "",
                    "all, over " + elapsed(card.observed_us / 1'000'000), describe_size(card.bytes),
                    percent_of(card.observed_us, card.observed_us),
                    percent_of(card.busy_us, card.observed_us)});
    if (card.cost) rows.back().push_back(fine_amount(*card.cost));
    for (const protocol::CardPart& part : card.parts) rows.push_back(row_of(card, part));
  }
  print_rows(rows);
}

}  // namespace sublet::cli
