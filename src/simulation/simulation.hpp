// Runs the real control code and store through simulated time. One seed always gives one outcome.
#pragma once

#include "control/identity/keyring.hpp"
#include "simulation/scenario.hpp"
#include "store/connection.hpp"

namespace sublet::simulation {

Result<> check(const Scenario& scenario);

// On an empty database.
Result<Outcome> run(const Scenario& scenario, store::Connection& connection);

// Gives a new deployment a past that ends a little before `now`, all of it or none. Its nodes are
// then removed and its offers withdrawn, and the deployment says until when it was simulated.
Result<Outcome> write_history(int64_t days, Time now, store::Connection& connection,
                              const control::Policy& policy,
                              const control::identity::Keyring& keys);

}  // namespace sublet::simulation
