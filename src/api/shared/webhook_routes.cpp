// An organisation's webhooks, or the operator's.
#include "api/service.hpp"
#include "control/notifications/webhooks.hpp"
#include "net/url.hpp"

namespace sublet::api {

using namespace control;
using protocol::Nothing;
using protocol::PageQuery;

void add_webhook_routes(Routes& routes, const Service& service) {
  const Requirement admin =
      routes.either(protocol::Permission::administer, protocol::Permission::administer_cloud);
  constexpr auto webhook_in = [](Call& call) {
    return notifications::webhook(call.tx, call.caller.org, call.id());
  };
  routes.add("GET", routes.v1("/webhooks"), {"listWebhooks", "List webhooks", admin},
             [](Call& call, const PageQuery& query) -> Result<protocol::Page<protocol::Webhook>> {
               return present(
                   TRY(notifications::webhooks(call.tx, call.caller.org, TRY(page_of(query)))),
                   &notifications::Webhook::view);
             });
  routes.add("POST", routes.v1("/webhooks"), {"createWebhook", "Create a webhook", admin, 201},
             [&](Call& call, const protocol::NewWebhook& request) -> Result<protocol::Webhook> {
               TRY(check_standing(call));
               // The rest of the URL may be a secret.
               if (const auto url = net::Url::parse(request.url))
                 call.visit.trail.detail = url->origin();
               return notifications::create_webhook(call.tx, service.policy, service.keys.sealer,
                                                    call.caller.org, request);
             });
  routes.add("DELETE", routes.v1("/webhooks/{id}"), {"removeWebhook", "Remove a webhook", admin},
             [=](Call& call, const Nothing&) -> Result<protocol::Webhook> {
               const notifications::Webhook webhook = TRY(webhook_in(call));
               TRY(notifications::remove_webhook(call.tx, webhook));
               return webhook.view();
             });
  routes.add("POST", routes.v1("/webhooks/{id}/ping"),
             {"pingWebhook", "Send a test delivery", admin, 202},
             [=](Call& call, const Nothing&) -> Result<protocol::Delivery> {
               TRY(check_standing(call));
               return TRY(notifications::ping(call.tx, TRY(webhook_in(call)))).view();
             });
  routes.add("GET", routes.v1("/webhooks/{id}/deliveries"),
             {"listDeliveries", "List a webhook's deliveries", admin},
             [=](Call& call, const PageQuery& query) -> Result<protocol::Page<protocol::Delivery>> {
               return present(TRY(notifications::deliveries(call.tx, TRY(webhook_in(call)),
                                                            TRY(page_of(query)))),
                              &notifications::Delivery::view);
             });
}

}  // namespace sublet::api
