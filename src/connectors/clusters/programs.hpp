// The upstream programs that the operator has put in a folder, as VERSION/bin/NAME.
#pragma once

#include "host/files.hpp"

namespace sublet::connectors::kube {

inline host::Path programs_of(const host::Path& folder, Version version) {
  return folder / version.text();
}

// Those that have every program, oldest first.
std::vector<Version> versions_in(const host::Path& folder);

}  // namespace sublet::connectors::kube
