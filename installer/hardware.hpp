// What the kernel finds in the machine.
#pragma once

#include "installer/drives.hpp"

namespace sublet::installer {

protocol::SeenHardware find_hardware(const host::Path& root, std::span<const Drive> drives);

}  // namespace sublet::installer
