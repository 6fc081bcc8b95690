// The billing work that falls due with time. All that it knows is in the database.
#pragma once

#include <stop_token>

#include "control/identity/keyring.hpp"
#include "store/database.hpp"

namespace sublet::control::bookkeeping {

// Expires promotional credit, warns, chases overdue invoices, closes months and reconciles days.
// What fails is logged, and is tried again on the next round.
void make_round(store::Database& database, const Policy& policy, const identity::Keyring& keys,
                const std::stop_token& stop = {});

}  // namespace sublet::control::bookkeeping
