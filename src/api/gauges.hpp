// The metrics that are read from the database, and so are the same on every server.
#pragma once

#include "base/exposition.hpp"
#include "control/policy/policy.hpp"
#include "store/tx.hpp"

namespace sublet::api {

Result<> add_gauges(Exposition& all, Tx& tx, const control::Policy& policy);

}  // namespace sublet::api
