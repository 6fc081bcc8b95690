// Plain, pitched and managed allocations, and arrays. They end with their context.
#pragma once

#include "account.hpp"

namespace shim::allocations {

// Frees through `release`, and refunds it if it is one of these.
Status free(uint64_t key, Status (*release)(uint64_t key, Handle stream), Handle stream = nullptr);
void forget_context(Change& change, Handle context);

}  // namespace shim::allocations
