// What handlers work with, and the routes of each listener.
#pragma once

#include "api/metrics.hpp"
#include "api/routes.hpp"
#include "control/identity/keyring.hpp"
#include "store/database.hpp"

namespace sublet::api {

struct Service {
  store::Database& database;
  const control::Policy& policy;
  const control::identity::Keyring& keys;
  Metrics& metrics;
  Endpoint agent_endpoint;  // Where nodes reach the agent listener.
};

// The routes refer to `service`, which must outlive them.
Routes routes_of(Listener listener, const Service& service);

void add_account_routes(Routes& routes);
void add_lease_routes(Routes& routes, const Service& service);
void add_billing_routes(Routes& routes, const Service& service);
void add_fleet_routes(Routes& routes, const Service& service);
void add_sales_routes(Routes& routes, const Service& service);
void add_customer_routes(Routes& routes, const Service& service);
void add_agent_routes(Routes& routes, const Service& service);

}  // namespace sublet::api
