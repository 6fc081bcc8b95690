// What an outage earns under an offer's service level. Granting and verifying both use it.
#pragma once

#include "protocol/billing_events.hpp"

namespace sublet::planning {

Result<> check(const protocol::ServiceLevel& level);

// The seconds of outage that the objective allows in the month of that time.
int64_t allowed_seconds(const protocol::ServiceLevel& level, Time time);

// From all of the event but its `amount`.
Money credit_for(const protocol::OutageCredited& outage);

}  // namespace sublet::planning
