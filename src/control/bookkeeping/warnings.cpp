#include "control/bookkeeping/warnings.hpp"

#include "base/wording.hpp"
#include "control/metering/budgets.hpp"
#include "control/notifications/notices.hpp"

namespace sublet::control::bookkeeping {
namespace {

using protocol::NoticeType;

struct Warnings {
  bool any() const { return is_low || !budgets.empty(); }

  protocol::Balance balance;
  std::optional<bool> is_low;  // Set when that has changed.
  std::vector<std::pair<protocol::Budget, int>> budgets;
};

Result<Warnings> due_for(Tx& tx, const Policy& policy, const OrgId& org) {
  Warnings due{TRY(metering::balance(tx, policy, org))};
  const metering::Funds funds = TRY(metering::Funds::of(tx, org));
  const int64_t least = funds.account.alerts.warn_before / 1s;
  // Stopping a lease for a while does not earn a second warning. More credit does.
  if (const auto left = due.balance.seconds_left;
      left && (funds.account.warned ? *left > least + (least / 10) : due.balance.low))
    due.is_low = !funds.account.warned;

  for (const ProjectId& project :
       TRY(tx.select<ProjectId>("SELECT id FROM projects WHERE org = ? AND (? = 1 OR id IN (SELECT "
                                "project FROM budgets))",
                                org, funds.account.alerts.default_budget.has_value()))) {
    const protocol::Budget budget = TRY(metering::budget_of(tx, funds, project));
    if (const auto mark = TRY(metering::unannounced_mark(tx, budget)))
      due.budgets.emplace_back(budget, *mark);
  }
  return due;
}

Result<> give(Tx& tx, const Policy& policy, const OrgId& org, const Warnings& due) {
  for (const auto& [budget, mark] : due.budgets) {
    TRY(metering::mark_announced(tx, budget, mark));
    TRY(notifications::tell_tenant(
        tx, {NoticeType::budget_reached, org, std::nullopt, budget.project.text(),
             fmt::format("Project {} has used {}% of its budget", budget.name, mark),
             fmt::format("It has spent {} of {} in {}.{}", describe(policy.billing, budget.spent),
                         describe(policy.billing, *budget.amount), budget.month,
                         budget.warn_only ? "" : " At the budget, its on-demand leases stop."),
             "/projects"}));
  }
  if (!due.is_low) return {};
  TRY(contracts::set_warned(tx, org, *due.is_low));
  if (!*due.is_low) return {};
  const protocol::Balance& balance = due.balance;
  return notifications::tell_tenant(
      tx, {NoticeType::balance_low, org, std::nullopt, org.text(), "Your credit is running out",
           fmt::format("You have {} left, and your leases cost {} an hour. At about {} they stop, "
                       "and their disks are kept for {}.",
                       describe(policy.billing, balance.available + balance.credit_limit),
                       describe(policy.billing, balance.spend_per_hour),
                       in_words(tx.now() + 1s * *balance.seconds_left),
                       in_words(balance.data_kept_for)),
           "/billing"});
}

}  // namespace

Result<> warn(store::Database& database, const Policy& policy, const OrgId& org) {
  if (!TRY(database.read([&](Tx& tx) { return due_for(tx, policy, org); })).any()) return {};
  return database.write([&](Tx& tx) -> Result<> {
    TRY(identity::lock(tx, org));
    return give(tx, policy, org, TRY(due_for(tx, policy, org)));
  });
}

Result<std::vector<OrgId>> orgs_to_watch(Tx& tx) {
  return tx.select<OrgId>(
      "SELECT org FROM leases WHERE ended_at IS NULL UNION SELECT org FROM token_use WHERE charged "
      "= 0");
}

}  // namespace sublet::control::bookkeeping
