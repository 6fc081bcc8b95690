#include "api/service.hpp"

#include <future>

#include "api/lambda/dialect.hpp"
#include "api/openapi.hpp"
#include "base/version.hpp"

namespace sublet::api {

using protocol::Nothing;

Routes routes_of(Listener listener, const Service& service) {
  Routes routes(listener);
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
  add_storefront_routes(routes, service);
  add_session_routes(routes, service);
  add_oidc_routes(routes, service);
  add_profile_routes(routes, service);
  add_cli_login_routes(routes, service);
  add_member_routes(routes, service);
  add_key_routes(routes);
  add_webhook_routes(routes, service);
  add_audit_routes(routes);
  add_lease_routes(routes, service);
  add_order_routes(routes, service);
  add_schedule_routes(routes, service);
  add_billing_routes(routes, service);
  add_payment_routes(routes, service);
  add_invoice_routes(routes, service);
  add_ticket_routes(routes);
  add_outage_routes(routes, service);
  add_network_routes(routes, service);
  add_volume_routes(routes, service);
  add_bucket_routes(routes, service);
  add_storage_terms_routes(routes, service);
  add_model_routes(routes, service);
  add_image_routes(routes, service);
  add_cluster_routes(routes, service);
  add_market_routes(routes, service);
  add_supplier_routes(routes, service);
  add_payout_routes(routes, service);
  if (listener == Listener::tenant) {
    add_batch_routes(routes, service);
    add_sign_up_routes(routes, service);
    add_account_routes(routes);
    add_pod_routes(routes, service);
    lambda::add_instance_routes(routes, service);
    lambda::add_resource_routes(routes, service);
    lambda::add_firewall_routes(routes, service);
  } else {
    add_fleet_routes(routes, service);
    add_metal_routes(routes, service);
    add_catalog_routes(routes, service);
    add_customer_routes(routes, service);
    add_finance_routes(routes, service);
    add_capacity_routes(routes, service);
    add_pool_routes(routes, service);
    add_repair_routes(routes, service);
    add_federation_routes(routes, service);
    add_analytics_routes(routes, service);
    add_setting_routes(routes, service);
    add_server_routes(routes, service);
    routes.add("GET", "/metrics",
               {.name = "getMetrics",
                .summary = "Read Prometheus metrics; no key is needed from loopback",
                .needs = Needs::staff_or_loopback,
                .media_type = "text/plain; version=0.0.4; charset=utf-8"},
               [&](Call& call, const Nothing&) -> Result<Content> {
                 return Content{TRY(service.metrics.render(call.tx, service.policy))};
               });
  }
  // Made when first asked for, since it costs far more than the routes do.
  const std::shared_future<RawJson> document = std::async(
      std::launch::deferred,
      [listener, &service] { return openapi_document(listener, routes_of(listener, service)); });
  routes.add("GET", "/openapi.json", {"getOpenApi", "Read this document", Needs::nothing},
             [document](Visit&, const Nothing&) -> Result<RawJson> { return document.get(); });
  return routes;
}

}  // namespace sublet::api
