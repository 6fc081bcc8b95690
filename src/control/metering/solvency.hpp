// Adding up a customer's funds reads every meter that it has. Doing so at each report of each of
// its nodes would cost the square of its size, so a large one that is far from any limit is left
// for a minute.
#pragma once

#include "control/metering/funds.hpp"

namespace sublet::control::metering {

// Empty if there is no need to look now. Needs the organisation's lock.
Result<std::optional<Funds>> funds_to_check(Tx& tx, const OrgId& org);

}  // namespace sublet::control::metering
