// Fills a new demo's database with a simulated past.
#pragma once

#include "host/files.hpp"

namespace sublet::cli {

// Does nothing once the demo has had a node or a customer. The server must not be running.
Result<> write_demo_history(const host::Path& server_settings, int64_t days);

}  // namespace sublet::cli
