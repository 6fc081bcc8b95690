// sublet plan pack
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/money_commands.hpp"
#include "cli/printing.hpp"
#include "planning/pack.hpp"

namespace sublet::cli {
namespace {

constexpr size_t kLargestFile = 64 * kMiB;

struct Placement {
  std::string node;
  std::vector<int> gpus;
};
SUBLET_RECORD(Placement, node, gpus)

struct PackReport {
  std::vector<std::optional<Placement>> placements;
  int64_t placed = 0;
  int64_t capacity_gpu_millis = 0;
  int64_t requested_gpu_millis = 0;
  int64_t allocated_gpu_millis = 0;
};
SUBLET_RECORD(PackReport, placements, placed, capacity_gpu_millis, requested_gpu_millis,
              allocated_gpu_millis)

template <class Read>
auto read_with(const Given& given, const std::string& option, Read read) -> decltype(read("", {})) {
  const csv::Options options{TRY(given.get<csv::DecimalMark>("--decimal-mark"))};
  return about(given.text(option),
               read(TRY(read_input(given.text(option), kLargestFile)), options));
}

void print_report(const PackReport& report, std::span<const planning::NamedRequest> requests,
                  bool each) {
  std::vector<Row> rows{{"REQUEST", "NODE", "GPUS"}};
  for (size_t index = 0; each && index < requests.size(); ++index) {
    const auto& placement = report.placements[index];
    Row& row = rows.emplace_back(
        Row{requests[index].name, placement ? placement->node : "did not fit", ""});
    for (const int gpu : placement.value_or(Placement()).gpus)
      row.back() += fmt::format("{} ", gpu);
  }
  if (each) print_rows(rows);
  const auto gpus = [&](int64_t millis) {
    const double whole = static_cast<double>(millis) / planning::kWholeCard;
    return fmt::format("{:.3f} GPUs, {:.2f}% of capacity", whole,
                       100 * static_cast<double>(millis) /
                           static_cast<double>(std::max<int64_t>(report.capacity_gpu_millis, 1)));
  };
  print_rows(
      {{"Placed",
        fmt::format("{} of {}", report.placed, text::count_of(std::ssize(requests), "request"))},
       {"Capacity", text::count_of(report.capacity_gpu_millis / planning::kWholeCard, "GPU")},
       {"Requested", gpus(report.requested_gpu_millis)},
       {"Allocated", gpus(report.allocated_gpu_millis)}});
}

Result<> plan_pack(const Given& given) {
  const auto nodes = TRY(read_with(given, "--nodes", &planning::read_nodes));
  const auto requests = TRY(read_with(given, "--requests", &planning::read_requests));
  PackReport report;
  std::vector<planning::Space> spaces;
  spaces.reserve(nodes.size());
  for (const planning::NamedNode& node : nodes) {
    spaces.push_back(node.space);
    report.capacity_gpu_millis += std::ssize(node.space.cards) * planning::kWholeCard;
  }
  planning::Pack pack(std::move(spaces));
  for (const auto& [name, request] : requests) {
    std::optional<Placement>& placement = report.placements.emplace_back();
    report.requested_gpu_millis += request.millis_in_all();
    const auto packed = pack.place(request);
    if (!packed) continue;
    placement = {nodes[packed->node].name, packed->cards};
    ++report.placed;
    report.allocated_gpu_millis += request.millis_in_all();
  }
  return show(given, Result<PackReport>(std::move(report)),
              [&](const PackReport& done) { print_report(done, requests, given.has("--each")); });
}

}  // namespace

Command pack_command() {
  constexpr Option::Kind kRequired = Option::Kind::required;
  return {"pack",
          "Place a list of requests on a list of nodes, as the server would",
          {{"--nodes", "CSV", "sn, cpu_milli, memory_mib, gpu, [model, disk_mib, cuda]", kRequired},
           {"--requests", "CSV",
            "cpu_milli, memory_mib, num_gpu, [name, gpu_milli, gpu_spec, disk_mib, min_cuda]",
            kRequired},
           flag("--each", "List where each request went"),
           decimal_mark_option(),
           json_flag()},
          &plan_pack,
          "Requests arrive in the file's order and never leave. Each that fits anywhere is placed. "
          "`gpu_milli` is\n"
          "thousandths of one card, and `gpu_spec` lists models with | between them."};
}

}  // namespace sublet::cli
