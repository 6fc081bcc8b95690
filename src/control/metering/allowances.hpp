// Credit that a gateway may spend on a project's tokens without asking again.
#pragma once

#include "control/metering/funds.hpp"

namespace sublet::control::metering {

constexpr Duration kAllowanceLife = 2min;

struct Room {
  Money amount;
  bool is_the_budgets = false;  // Whether the project's budget sets it, and not the credit.
};

// The most that the gateway could be allowed for the project, in place of what it has.
Result<Room> room_for_tokens(Tx& tx, const std::string& gateway, const OrgId& org,
                             const ProjectId& project);
// Replaces the allowance. An amount of zero gives it back. Needs the organisation's lock.
Result<> allow(Tx& tx, const std::string& gateway, const OrgId& org, const ProjectId& project,
               Money amount);
// With those of any gateway that have expired.
Result<> return_allowances(Tx& tx, const std::string& gateway);

}  // namespace sublet::control::metering
