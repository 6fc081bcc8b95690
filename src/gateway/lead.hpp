// Of several servers, only the lead scales deployments and runs batches.
#pragma once

#include "store/database.hpp"

namespace sublet::gateway {

struct Lead {
  store::Database& database;  // Its transactions fail on any other server.
  std::function<bool()> is_here = [] { return true; };
};

}  // namespace sublet::gateway
