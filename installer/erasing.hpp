// Erases a drive by the strongest method that it has and that proves to work.
#pragma once

#include "installer/drives.hpp"

namespace sublet::installer {

// `tools` is the folder that has nvme and hdparm.
protocol::Erasure erase(const Drive& drive, const host::Path& tools, const Progress& progress);

}  // namespace sublet::installer
