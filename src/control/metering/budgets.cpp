#include "control/metering/budgets.hpp"

#include "control/metering/till.hpp"

namespace sublet::control::metering {
namespace {

struct StoredBudget {
  static constexpr std::string_view kTable = "budgets";

  ProjectId project;
  std::optional<Money> amount;
  bool warn_only = false;
  std::string warned;
};
SUBLET_RECORD(StoredBudget, project, amount, warn_only, warned)

Result<StoredBudget> stored(Tx& tx, const ProjectId& project) {
  return TRY(tx.find<StoredBudget>("WHERE project = ?", project)).value_or(StoredBudget{project});
}

Result<> save(Tx& tx, const StoredBudget& budget) {
  TRY(tx.execute("DELETE FROM budgets WHERE project = ?", budget.project));
  return tx.insert(budget);
}

// A new month or a new amount is announced afresh.
std::string warning(const protocol::Budget& budget, int mark) {
  return fmt::format("{} {} {}", budget.month, *budget.amount, mark);
}

}  // namespace

Result<protocol::Budget> budget_of(Tx& tx, const Funds& funds, const ProjectId& project) {
  const OrgId& org = funds.account.org;
  const StoredBudget own = TRY(stored(tx, project));
  const auto& usual = funds.account.alerts.default_budget;
  protocol::Budget budget{project,
                          TRY(identity::project(tx, {org}, project.text())).name,
                          own.amount ? own.amount : usual,
                          own.warn_only,
                          !own.amount && usual,
                          Month::of(tx.now())};
  budget.spent = TRY(tally(tx, org, spent_in(project, budget.month)));
  for (const Meter& meter : funds.meters) {
    if (meter.project == project && Month::of(meter.uncut_from) == budget.month)
      budget.spent += meter.cost_of(meter.uncut_seconds());
  }
  for (const TokenUse& use : funds.tokens) {
    if (use.project == project && Month::of(use.began_at) == budget.month)
      budget.spent += use.amount();
  }
  return budget;
}

Result<protocol::Budget> set_budget(Tx& tx, const BillingPolicy& policy,
                                    const identity::Project& project,
                                    const protocol::NewBudget& budget) {
  if (budget.amount) TRY(about("amount", check_payable(policy, *budget.amount)));
  TRY(identity::lock(tx, project.org));
  TRY(save(tx, {project.id, budget.amount, budget.warn_only, TRY(stored(tx, project.id)).warned}));
  return budget_of(tx, TRY(Funds::of(tx, project.org)), project.id);
}

Result<std::optional<int>> unannounced_mark(Tx& tx, const protocol::Budget& budget) {
  for (const int mark : {100, 80}) {
    if (!budget.amount || budget.spent < budget.amount->scaled(mark, 100)) continue;
    return TRY(stored(tx, budget.project)).warned == warning(budget, mark) ? std::nullopt
                                                                           : std::optional(mark);
  }
  return std::nullopt;
}

Result<> mark_announced(Tx& tx, const protocol::Budget& budget, int mark) {
  StoredBudget own = TRY(stored(tx, budget.project));
  own.warned = warning(budget, mark);
  return save(tx, own);
}

}  // namespace sublet::control::metering
