#include "control/metering/solvency.hpp"

#include "control/catalog/offers.hpp"
#include "control/metering/budgets.hpp"

namespace sublet::control::metering {
namespace {

constexpr size_t kManyMeters = 16;
constexpr Duration kLeftAloneFor = 1min, kSafeDistance = 5min;

Result<bool> is_far_from_any_limit(Tx& tx, const Funds& funds) {
  Money margin;
  std::set<ProjectId> projects;
  std::set<std::string> offers;
  for (const Meter& meter : funds.meters) {
    margin += meter.cost_of(kSafeDistance / 1s);
    projects.insert(meter.project);
    offers.insert(meter.offer);
  }
  for (const ProjectId& project : projects) {
    const protocol::Budget budget = TRY(budget_of(tx, funds, project));
    if (budget.amount && !budget.warn_only && budget.spent + margin >= *budget.amount) return false;
  }
  for (const std::string& id : offers) {
    if (const auto offer = TRY(catalog::find_offer(tx, id)); offer && offer->pilot) return false;
  }
  return funds.left_before_tax() >= margin;
}

}  // namespace

Result<std::optional<Funds>> funds_to_check(Tx& tx, const OrgId& org) {
  if (TRY(tx.value<int64_t>(
          "SELECT COUNT(*) FROM solvency WHERE org = ? AND found_at BETWEEN ? AND ?", org,
          tx.now() - kLeftAloneFor, tx.now())) > 0)
    return std::nullopt;
  Funds funds = TRY(Funds::of(tx, org));
  if (funds.meters.size() >= kManyMeters && TRY(is_far_from_any_limit(tx, funds)))
    TRY(
        tx.execute("INSERT INTO solvency (org, found_at) VALUES (?, ?) ON CONFLICT (org) DO UPDATE "
                   "SET found_at = excluded.found_at",
                   org, tx.now()));
  return funds;
}

}  // namespace sublet::control::metering
