// What is shown to buyers: the brand, offers, templates and support tiers.
#include <mutex>
#include "api/service.hpp"
#include "control/capacity/rooms.hpp"
#include "control/catalog/templates.hpp"
#include "control/contracts/accounts.hpp"
#include "control/metering/till.hpp"
#include "control/orders/offer_view.hpp"
#include "control/storefront/settings.hpp"
#include "control/tickets/tiers.hpp"

namespace sublet::api {
namespace {

using namespace control;
using protocol::Nothing;
using protocol::PageQuery;
using protocol::Permission;

// Counting stock reads a node of each kind, so browsers and strangers share a recent count.
struct RecentOffers {
  static constexpr Duration kLife = 2s;

  std::mutex mutex;
  Time since;
  std::map<std::string, protocol::Offer> views;  // By the offer's whole row and price version.
};

Result<protocol::Page<protocol::Offer>> list_offers(Call& call, const Policy& policy,
                                                    RecentOffers& shared,
                                                    const std::optional<OrgId>& buyer,
                                                    const PageQuery& query) {
  RecentOffers own;
  RecentOffers& recent = call.caller.key || call.caller.is_staff ? own : shared;
  const std::scoped_lock lock(recent.mutex);
  if (std::chrono::abs(call.tx.now() - recent.since) >= RecentOffers::kLife) {
    recent.views.clear();
    recent.since = call.tx.now();
  }
  std::optional<std::vector<capacity::Stock>> fleet;
  const auto contract =
      buyer ? TRY(contracts::account(call.tx, *buyer)).contract : protocol::Contract();
  const store::PageRequest page = TRY(page_of(query));
  return present(
      TRY(call.caller.is_staff && !buyer ? catalog::all_offers(call.tx, page)
                                         : catalog::offers_on_sale(call.tx, buyer, page)),
      [&](const catalog::Offer& offer) -> Result<protocol::Offer> {
        const protocol::PriceVersion priced =
            TRY(catalog::prices_at(call.tx, offer.id, call.tx.now()));
        protocol::Offer& known = recent.views[json::print(offer) + std::to_string(priced.version)];
        if (known.id.empty()) {
          if (!fleet) fleet = TRY(capacity::sample_fleet(call.tx));
          known = orders::view_of(policy, offer, priced, *fleet);
        }
        protocol::Offer view = known;
        orders::take_off(offer.discount_under(contract), view);
        if (buyer && view.setup_fee &&
            TRY(metering::tally(call.tx, *buyer, metering::set_up_for(offer.id))) > Money())
          view.setup_fee.reset();
        return view;
      });
}

}  // namespace

void add_storefront_routes(Routes& routes, const Service& service) {
  routes.add("GET", routes.v1("/storefront"),
             {"getStorefront", "Show the operator's brand, and how to sign in", Needs::nothing},
             [&service, prefix = routes.v1("")](Call& call,
                                                const Nothing&) -> Result<protocol::Storefront> {
               const Policy& policy = service.policy;
               const auto& provider = service.oidc.of(call.caller.is_staff);
               return protocol::Storefront{TRY(storefront::brand(call.tx, policy.billing)),
                                           TRY(storefront::logo_path(call.tx, prefix)),
                                           policy.billing.currency,
                                           policy.billing.currency_decimals,
                                           TRY(storefront::sign_up_policy(call.tx)).mode,
                                           provider ? std::optional(provider->name) : std::nullopt,
                                           policy.site.sends_mail,
                                           !policy.site.port_domain.empty(),
                                           policy.site.tenant_url,
                                           service.stripe.is_on()};
             });
  routes.add("GET", routes.v1("/logo"),
             {.name = "getLogo",
              .summary = "Read the operator's logo",
              .needs = Needs::nothing,
              .media_type = "image/*"},
             [](Call& call, const protocol::LogoQuery& query) -> Result<Content> {
               auto [media_type, bytes] = TRY(storefront::logo(call.tx));
               net::Headers& headers = call.visit.response.headers;
               headers["content-type"] = media_type;
               // An SVG file that is opened by itself could run scripts on this origin.
               headers["content-security-policy"] =
                   "default-src 'none'; style-src 'unsafe-inline'; img-src data:; sandbox";
               if (query.version) headers["cache-control"] = "public, max-age=86400";
               return Content{std::move(bytes)};
             });
  routes.add(
      "GET", routes.v1("/offers"),
      {"listOffers", routes.for_staff() ? "List offers, on sale or not" : "List what is on sale",
       routes.either(Needs::anybody, Permission::read_cloud)},
      [&service, recent = std::make_shared<RecentOffers>()](Call& call, const PageQuery& query) {
        return list_offers(call, service.policy, *recent, call.caller.org, query);
      });
  if (routes.for_staff()) {
    routes.add(
        "GET", "/operator/v1/organisations/{org}/offers",
        {"listCustomerOffers", "List offers as a customer sees them", Permission::read_cloud},
        [&](Call& call, const PageQuery& query) -> Result<protocol::Page<protocol::Offer>> {
          RecentOffers none;
          return list_offers(call, service.policy, none, TRY(org_in(call)), query);
        });
  }
  routes.add("GET", routes.v1("/templates"),
             {"listTemplates", "List templates",
              routes.either(Permission::read_account, Permission::read_cloud)},
             [](Call& call, const PageQuery& query) -> Result<protocol::Page<protocol::Template>> {
               return present(TRY(catalog::templates(call.tx, TRY(page_of(query)))));
             });
  routes.add(
      "GET", routes.v1("/support-tiers"),
      {"listSupportTiers", "List support tiers",
       routes.either(Needs::anybody, Permission::read_cloud)},
      [](Call& call, const PageQuery& query) -> Result<protocol::Page<protocol::SupportTier>> {
        return present(TRY(tickets::tiers(call.tx, TRY(page_of(query)))));
      });
}

}  // namespace sublet::api
