// Holds trade on suppliers' nodes to the market's promises, once everything has ended.
#pragma once

#include "simulation/server.hpp"

namespace sublet::simulation {

Result<> audit_market(Tx& tx, const Server& server, Witness& witness, Duration slack);

}  // namespace sublet::simulation
