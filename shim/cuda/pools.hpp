// Memory pools, and the pool that backs graphs. A pool is charged for what it has reserved, since
// a free gives memory back to the pool and not to the card.
#pragma once

#include <cstdint>

namespace shim::pools {

struct Reserved {
  int64_t visible = 0;
  int64_t managed = 0;
};

// As the driver gives it now.
Reserved reserved();
void trim();
// From here on, graphs' memory counts too.
void watch_graphs();

}  // namespace shim::pools
