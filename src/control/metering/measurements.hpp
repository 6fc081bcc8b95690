// Charges for what was measured outside Sublet, such as egress at the operator's routers.
#pragma once

#include "protocol/billing.hpp"
#include "store/tx.hpp"

namespace sublet::control::metering {

// An id that an organisation has already been charged for is counted as repeated, and left.
Result<protocol::MeasurementReceipt> record_measurements(Tx& tx,
                                                         const protocol::Measurements& batch);

}  // namespace sublet::control::metering
