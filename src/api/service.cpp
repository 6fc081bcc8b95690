#include "api/service.hpp"

#include "api/openapi.hpp"
#include "base/version.hpp"

namespace sublet::api {

using protocol::Nothing;

Routes routes_of(Listener listener, const Service& service) {
  Routes routes;
  routes.add("GET", "/healthz",
             {"getHealth", "Check that the server and its database answer", Needs::nothing},
             [](Call& call, const Nothing&) -> Result<protocol::Health> {
               TRY(call.tx.value<int64_t>("SELECT COUNT(*) FROM migrations"));
               return protocol::Health{"ok", std::string(version())};
             });
  if (listener == Listener::agent) {
    add_agent_routes(routes, service);
    return routes;
  }
  if (listener == Listener::tenant) {
    add_account_routes(routes);
    add_lease_routes(routes, service);
    add_billing_routes(routes, service);
  } else {
    add_fleet_routes(routes, service);
    add_sales_routes(routes, service);
    add_customer_routes(routes, service);
    routes.add("GET", "/metrics",
               {"getMetrics", "Read Prometheus metrics; no key is needed from loopback",
                Needs::operator_key_or_loopback},
               [&](Call& call, const Nothing&) -> Result<PlainText> {
                 return PlainText{TRY(service.metrics.render(call.tx, service.policy))};
               });
  }
  const auto document = std::make_shared<RawJson>();
  routes.add("GET", "/openapi.json", {"getOpenApi", "Read this document", Needs::nothing},
             [document](Call&, const Nothing&) -> Result<RawJson> { return *document; });
  *document = openapi_document(listener, routes);
  return routes;
}

}  // namespace sublet::api
