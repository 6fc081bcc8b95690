// sublet plan
#include "cli/commands.hpp"
#include "cli/outlook.hpp"
#include "cli/printing.hpp"
#include "planning/cost_sheet.hpp"
#include "planning/economics.hpp"

namespace sublet::cli {
namespace {

using protocol::Cost;
using protocol::CostCategory;

Result<std::optional<Percent>> share_from(const Given& given, const std::string& option) {
  if (!given.has(option)) return std::nullopt;
  return about(option, Percent::parse_share(given.text(option)));
}

Result<std::vector<Cost>> costs_in(const Given& given, const std::string& file) {
  const csv::Table table = TRY(csv::read(TRY(read_input(file)), planning::kCostColumns,
                                         {TRY(given.get<csv::DecimalMark>("--decimal-mark"))}));
  std::vector<Cost> costs;
  csv::Problems problems(planning::kCostColumns);
  for (const csv::Row& row : table.rows) {
    const Result<Cost> cost = planning::cost_in(row);
    cost ? costs.push_back(*cost) : problems.add(row.number, cost.error().detail);
  }
  TRY(problems.check());
  for (const std::string& heading : table.ignored_columns)
    tell(fmt::format("The column \"{}\" is not known, and was left out.", heading));
  return costs;
}

Result<std::vector<Cost>> costs_from(const Given& given) {
  std::vector<Cost> costs;
  if (given.has("--costs"))
    costs = TRY(about(given.text("--costs"), costs_in(given, given.text("--costs"))));
  if (!given.has("--capital") && (given.has("--life-months") || given.has("--residual")))
    return invalid("--life-months and --residual go with --capital");
  for (size_t index = 0; const std::string_view name : shape_of<CostCategory>().choices) {
    const auto category = static_cast<CostCategory>(index++);
    const auto amount = TRY(given.get<Money>(fmt::format("--{}", name)));
    if (!amount) continue;
    Cost& cost = costs.emplace_back(std::string(name), category, *amount);
    if (category != CostCategory::capital) continue;
    cost.life_months = TRY(given.get<int64_t>("--life-months"));
    cost.residual = TRY(share_from(given, "--residual"));
  }
  return costs;
}

Result<> plan_capacity(const Given& given) {
  const protocol::CapacityPlan plan{
      *TRY(given.get<int64_t>("--gpus")),
      *TRY(given.get<int64_t>("--hours")),
      *TRY(share_from(given, "--health")),
      *TRY(share_from(given, "--occupancy")),
      *TRY(share_from(given, "--billable")),
      TRY(given.get<Money>("--price")),
      TRY(costs_from(given)),
      protocol::WeakYear{TRY(share_from(given, "--first-occupancy")),
                         TRY(share_from(given, "--last-occupancy")),
                         TRY(share_from(given, "--price-fall")),
                         TRY(given.get<Money>("--opening-cash")), given.has("--financed")}};
  if (plan.gpus < 1) return invalid("--gpus: use at least 1");
  return show(given, planning::outlook_of(plan),
              [&](const protocol::Outlook& outlook) { print_outlook(plan, outlook); });
}

}  // namespace

Option decimal_mark_option() {
  return {"--decimal-mark", "point|comma", "For a file whose numbers do not show which it has"};
}

Command plan_command() {
  constexpr Option::Kind kRequired = Option::Kind::required;
  return group(
      "plan", "Work things out before you buy",
      {{"capacity",
        "Billable hours, cost per hour, margin, break-even and cash",
        {{"--gpus", "N", "Installed GPUs", kRequired},
         {"--hours", "N", "In the period; one month's, with costs or a price", kRequired},
         {"--health", "SHARE", "The part of those hours that is healthy, such as 97% or 0.97",
          kRequired},
         {"--occupancy", "SHARE", "The part of those that customers hold", kRequired},
         {"--billable", "SHARE", "The part of those that they pay for", kRequired},
         {"--price", "AMOUNT", "For one GPU-hour"},
         {"--costs", "FILE", "CSV with name, category, amount, [life_months, residual]"},
         decimal_mark_option(),
         {"--capital", "AMOUNT", "What the hardware costs to buy"},
         {"--life-months", "N", "Over which that is recovered (48)"},
         {"--residual", "SHARE", "What it is worth after them (0)"},
         {"--facility", "AMOUNT", "Each month, as are the next six"},
         {"--network", "AMOUNT", "Transit and cross-connects"},
         {"--storage", "AMOUNT", "Shared storage and backups"},
         {"--software", "AMOUNT", "Licences and services"},
         {"--staff", "AMOUNT", "Pay"},
         {"--support", "AMOUNT", "Vendors' contracts and spares"},
         {"--finance", "AMOUNT", "Interest and insurance"},
         {"--variable", "AMOUNT", "For each billable GPU-hour"},
         {"--first-occupancy", "SHARE", "In a weak year's first month (a quarter of --occupancy)"},
         {"--last-occupancy", "SHARE", "In its twelfth (three quarters)"},
         {"--price-fall", "SHARE", "By its twelfth (20%)"},
         {"--opening-cash", "AMOUNT", "Before the purchase (0)"},
         flag("--financed", "Pay for the capital month by month"),
         json_flag()},
        &plan_capacity,
        "Example:\n  sublet plan capacity --gpus 64 --hours 720 --health 97% --occupancy 70% "
        "--billable 95% \\\n"
        "    --price 2.40 --capital 2000000 --facility 9000 --staff 12000 --variable 0.08"},
       pack_command(),
       memory_command(),
       trial_command()});
}

}  // namespace sublet::cli
