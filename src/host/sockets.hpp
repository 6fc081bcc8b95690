// Stream sockets with a name in the file system.
#pragma once

#include "host/files.hpp"

namespace sublet::host {

// Replaces whatever has that name.
Result<Descriptor> listen_at(const Path& path);

}  // namespace sublet::host
