// The share that this process belongs to, as the agent has described it.
#pragma once

#include <array>

#include "protocol/share_contract.hpp"

namespace shim {

namespace contract = sublet::protocol::share;

using Path = std::array<char, 512>;
Path beside_shim(const char* name);

// Null, after a complaint on standard error, if they cannot be read.
const contract::Limits* limits();

}  // namespace shim
