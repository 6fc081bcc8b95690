// Reaches suppliers' nodes as their buyers would: at their ports, or through the relay's dials.
#pragma once

#include "api/dialler.hpp"
#include "control/market/probing.hpp"

namespace sublet::api {

// It refers to both, which must outlive it.
control::market::Prober prober_for(store::Database& database, Dialler& dialler);

}  // namespace sublet::api
