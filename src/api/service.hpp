// What handlers work with, and the routes of each listener.
#pragma once

#include "api/console_files.hpp"
#include "api/dialler.hpp"
#include "api/lookups.hpp"
#include "api/metrics.hpp"
#include "api/routes.hpp"
#include "connectors/disk_images.hpp"
#include "connectors/oidc.hpp"
#include "connectors/stripe.hpp"
#include "control/identity/keyring.hpp"
#include "control/market/matching.hpp"
#include "control/scheduling/placer.hpp"
#include "net/cookies.hpp"
#include "store/database.hpp"

namespace sublet::api {

struct SingleSignOn {
  const std::optional<connectors::OidcSettings>& of(bool staff) const {
    return staff ? operator_ : tenant;
  }

  std::optional<connectors::OidcSettings> tenant;
  std::optional<connectors::OidcSettings> operator_;
};
SUBLET_RECORD(SingleSignOn, tenant, operator_)

struct Service {
  // Cookies are not kept apart by port, so each listener has its own names.
  net::Cookie cookie(bool staff, std::string_view name) const {
    return {fmt::format("sublet_{}{}", staff ? "staff_" : "", name),
            policy.site.url_for(staff).starts_with("https:")};
  }

  control::market::Counter counter() const { return {policy, *placer, keys.sealer}; }

  store::Database& database;
  const control::Policy& policy;
  const control::identity::Keyring& keys;
  Metrics& metrics;
  Dialler& dialler;
  Endpoint agent_endpoint;  // Where nodes reach the agent listener.
  SingleSignOn oidc;
  connectors::stripe::Settings stripe;
  ConsoleFiles console;
  connectors::ImageStore images{{}};
  std::shared_ptr<control::scheduling::Placer> placer =
      std::make_shared<control::scheduling::Placer>();
};

// The routes refer to `service`, which must outlive them.
Routes routes_of(Listener listener, const Service& service);

// On both the tenant and the operator listener.
void add_storefront_routes(Routes& routes, const Service& service);
void add_session_routes(Routes& routes, const Service& service);
void add_oidc_routes(Routes& routes, const Service& service);
void add_profile_routes(Routes& routes, const Service& service);
void add_cli_login_routes(Routes& routes, const Service& service);
void add_member_routes(Routes& routes, const Service& service);
void add_key_routes(Routes& routes);
void add_webhook_routes(Routes& routes, const Service& service);
void add_audit_routes(Routes& routes);
void add_lease_routes(Routes& routes, const Service& service);
void add_order_routes(Routes& routes, const Service& service);
void add_schedule_routes(Routes& routes, const Service& service);
void add_billing_routes(Routes& routes, const Service& service);
void add_payment_routes(Routes& routes, const Service& service);
void add_invoice_routes(Routes& routes, const Service& service);
void add_ticket_routes(Routes& routes);
void add_outage_routes(Routes& routes, const Service& service);
void add_network_routes(Routes& routes, const Service& service);
void add_volume_routes(Routes& routes, const Service& service);
void add_bucket_routes(Routes& routes, const Service& service);
void add_storage_terms_routes(Routes& routes, const Service& service);
void add_model_routes(Routes& routes, const Service& service);
void add_image_routes(Routes& routes, const Service& service);
void add_cluster_routes(Routes& routes, const Service& service);

void add_market_routes(Routes& routes, const Service& service);
void add_supplier_routes(Routes& routes, const Service& service);
void add_payout_routes(Routes& routes, const Service& service);

void add_batch_routes(Routes& routes, const Service& service);
void add_sign_up_routes(Routes& routes, const Service& service);
void add_account_routes(Routes& routes);

void add_pod_routes(Routes& routes, const Service& service);

void add_fleet_routes(Routes& routes, const Service& service);
void add_metal_routes(Routes& routes, const Service& service);
void add_catalog_routes(Routes& routes, const Service& service);
void add_customer_routes(Routes& routes, const Service& service);
void add_finance_routes(Routes& routes, const Service& service);
void add_capacity_routes(Routes& routes, const Service& service);
void add_pool_routes(Routes& routes, const Service& service);
void add_repair_routes(Routes& routes, const Service& service);
void add_federation_routes(Routes& routes, const Service& service);
void add_analytics_routes(Routes& routes, const Service& service);
void add_setting_routes(Routes& routes, const Service& service);
void add_server_routes(Routes& routes, const Service& service);

void add_agent_routes(Routes& routes, const Service& service);

}  // namespace sublet::api
