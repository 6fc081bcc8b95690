// What the operator sells: offers, templates and support tiers.
#include "api/service.hpp"
#include "control/capacity/rooms.hpp"
#include "control/catalog/templates.hpp"
#include "control/orders/offer_view.hpp"
#include "control/products/pod.hpp"
#include "control/tickets/tiers.hpp"

namespace sublet::api {
namespace {

using namespace control;
using protocol::Nothing;
using protocol::Permission;
using protocol::SupportTier;
using protocol::Template;

constexpr Permission kAdmin = Permission::administer_cloud;

Result<> check_same_id(const Call& call, const std::string& id) {
  return id == call.id() ? Result<>() : invalid("id: it cannot be changed");
}

void add_offer_routes(Routes& routes, const Service& service) {
  const auto view = [&](Tx& tx, const Result<catalog::Offer>& offer) -> Result<protocol::Offer> {
    return orders::view_of(service.policy, TRY(offer),
                           TRY(catalog::prices_at(tx, TRY(offer).id, tx.now())),
                           TRY(capacity::sample_fleet(tx)));
  };
  routes.add(
      "POST", "/operator/v1/offers",
      {"createOffer", "Put an offer on sale", Permission::manage_money, 201, Trace::with_input},
      [view](Call& call, const protocol::NewOffer& request) {
        return view(call.tx, catalog::create_offer(call.tx, request));
      });
  routes.add(
      "GET", "/operator/v1/offers/{id}/prices",
      {"listPrices", "List the versions of an offer's prices", Permission::read_cloud},
      [](Call& call,
         const protocol::PageQuery& query) -> Result<protocol::Page<protocol::PriceVersion>> {
        return present(TRY(catalog::price_history(call.tx, call.id(), TRY(page_of(query)))));
      });
  routes.add("PATCH", "/operator/v1/offers/{id}",
             {"changeOffer", "Change an offer for new leases, or withdraw it",
              Permission::manage_money, 200, Trace::with_input},
             [view](Call& call, const protocol::OfferChange& change) {
               return view(call.tx, catalog::change_offer(call.tx, call.id(), change));
             });
}

Result<Template> save_template(Tx& tx, Template given, Result<> (*save)(Tx&, const Template&)) {
  given.image = TRY(products::pod_spec({.image = given.image,
                                        .command = given.command,
                                        .env = given.env,
                                        .http_ports = given.http_ports}))
                    .image;
  TRY(save(tx, given));
  TRY(fleet::all_desired_changed(tx));
  return given;
}

void add_template_routes(Routes& routes) {
  routes.add("POST", "/operator/v1/templates",
             {"createTemplate", "Create a template", kAdmin, 201, Trace::with_input},
             [](Call& call, const Template& given) {
               return save_template(call.tx, given, &catalog::create_template);
             });
  routes.add("PUT", "/operator/v1/templates/{id}",
             {"replaceTemplate", "Replace a template", kAdmin, 200, Trace::with_input},
             [](Call& call, const Template& given) -> Result<Template> {
               TRY(check_same_id(call, given.id));
               return save_template(call.tx, given, &catalog::replace_template);
             });
  routes.add("DELETE", "/operator/v1/templates/{id}",
             {"removeTemplate", "Remove a template", kAdmin},
             [](Call& call, const Nothing&) -> Result<Template> {
               TRY(fleet::all_desired_changed(call.tx));
               return catalog::remove_template(call.tx, call.id());
             });
}

void add_tier_routes(Routes& routes) {
  routes.add("POST", "/operator/v1/support-tiers",
             {"createSupportTier", "Create a support tier", kAdmin, 201, Trace::with_input},
             [](Call& call, const SupportTier& given) -> Result<SupportTier> {
               TRY(tickets::create_tier(call.tx, given));
               return given;
             });
  routes.add("PUT", "/operator/v1/support-tiers/{id}",
             {"replaceSupportTier", "Replace a support tier, for new tickets", kAdmin, 200,
              Trace::with_input},
             [](Call& call, const SupportTier& given) -> Result<SupportTier> {
               TRY(check_same_id(call, given.id));
               TRY(tickets::replace_tier(call.tx, given));
               return given;
             });
  routes.add("DELETE", "/operator/v1/support-tiers/{id}",
             {"removeSupportTier", "Remove a support tier that nobody is on", kAdmin},
             [](Call& call, const Nothing&) { return tickets::remove_tier(call.tx, call.id()); });
}

}  // namespace

void add_catalog_routes(Routes& routes, const Service& service) {
  add_offer_routes(routes, service);
  add_template_routes(routes);
  add_tier_routes(routes);
}

}  // namespace sublet::api
