// Refuses hardware and readings that no node could have.
#pragma once

#include "protocol/node_link.hpp"

namespace sublet::control::fleet {

Result<> check_is_possible(const protocol::Report& report);

}  // namespace sublet::control::fleet
