#include "control/metering/allowances.hpp"

#include "control/metering/budgets.hpp"

namespace sublet::control::metering {

Result<Room> room_for_tokens(Tx& tx, const std::string& gateway, const OrgId& org,
                             const ProjectId& project) {
  const Funds funds = TRY(Funds::of(tx, org));
  Money others, others_in_project;
  for (const Allowance& each : funds.allowances) {
    if (each.gateway == gateway && each.project == project) continue;
    others += each.amount;
    if (each.project == project) others_in_project += each.amount;
  }
  Room room{funds.left_before_tax() - others};
  const protocol::Budget budget = TRY(budget_of(tx, funds, project));
  if (budget.amount && !budget.warn_only &&
      *budget.amount - budget.spent - others_in_project < room.amount)
    room = {*budget.amount - budget.spent - others_in_project, true};
  room.amount = std::max(room.amount, Money());
  return room;
}

Result<> allow(Tx& tx, const std::string& gateway, const OrgId& org, const ProjectId& project,
               Money amount) {
  TRY(tx.execute("DELETE FROM allowances WHERE org = ? AND project = ? AND gateway = ?", org,
                 project, gateway));
  if (amount <= Money()) return {};
  return tx.insert(Allowance{gateway, org, project, amount, tx.now() + kAllowanceLife});
}

Result<> return_allowances(Tx& tx, const std::string& gateway) {
  TRY(tx.execute("DELETE FROM allowances WHERE gateway = ? OR expires_at <= ?", gateway, tx.now()));
  return {};
}

}  // namespace sublet::control::metering
