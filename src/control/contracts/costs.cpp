#include "control/contracts/costs.hpp"

#include "planning/economics.hpp"
#include "planning/rating.hpp"

namespace sublet::control::contracts {

using protocol::Cost;

Result<std::vector<Cost>> costs(Tx& tx) { return tx.all<Cost>("ORDER BY name"); }

Result<> set_cost(Tx& tx, const Cost& cost) {
  TRY(planning::check(cost));
  TRY(tx.execute("DELETE FROM costs WHERE name = ?", cost.name));
  if (TRY(tx.value<int64_t>("SELECT COUNT(*) FROM costs")) >= planning::kMostCosts)
    return invalid("there can be {} costs", planning::kMostCosts);
  return tx.insert(cost);
}

Result<> replace_costs(Tx& tx, const std::vector<Cost>& all) {
  TRY(tx.execute("DELETE FROM costs"));
  std::set<std::string_view> names;
  for (size_t index = 0; const Cost& cost : all) {
    const Result<> set = names.insert(cost.name).second
                             ? set_cost(tx, cost)
                             : invalid("name: \"{}\" is there twice", cost.name);
    if (!set && set.error().kind == ErrorKind::invalid)
      return invalid("costs[{}].{}", index, set.error().detail);
    TRY(set);
    ++index;
  }
  return {};
}

Result<> set_acquisition_spend(Tx& tx, const protocol::AcquisitionSpend& spend) {
  if (spend.amount < Money() || spend.amount > planning::highest_price())
    return invalid("amount: use 0 to {}", planning::highest_price());
  TRY(tx.execute("DELETE FROM acquisition_spend WHERE month = ?", spend.month));
  return spend.amount == Money() ? Result<>() : tx.insert(spend);
}

}  // namespace sublet::control::contracts
