#include "cli/demo/shop_window.hpp"

#include "cli/demo/demo_node.hpp"
#include "planning/gpu_models.hpp"
#include "protocol/billing.hpp"
#include "protocol/identity.hpp"
#include "protocol/storefront.hpp"
#include "protocol/templates.hpp"

namespace sublet::cli {
namespace {

constexpr std::string_view kOrganisations = "/operator/v1/organisations";

// Each attempt has an address of its own if the last was cut short, since a password is not kept
// until all are made.
Result<protocol::SignIn> make_login(Api& admin, const std::string& scope, Api& listener, Role side,
                                    const std::string& name) {
  const size_t known = TRY(admin.list<protocol::Member>(scope + "/members")).items.size();
  protocol::SignIn login{
      fmt::format("{}{}@example.com", name, known == 0 ? "" : std::to_string(known + 1)),
      SystemRandom().token(16)};
  const protocol::NewMemberInvitation request{
      login.email, {side == Role::tenant ? protocol::Role::owner : protocol::Role::admin}};
  const std::string link =
      *TRY(admin.send<protocol::MemberInvitation>("POST", scope + "/invitations", request)).link;
  TRY(listener.send<protocol::Session>(
      "POST", v1(side, "/invitations/accept"),
      protocol::Acceptance{link.substr(link.find('#') + 1), name, login.password}));
  return login;
}

Result<> stock_storefront(Api& admin) {
  TRY(admin.send<protocol::SignUpPolicy>("PUT", "/operator/v1/sign-up-policy",
                                         protocol::SignUpPolicy{protocol::SignUpMode::open}));
  const protocol::Template busybox{
      .id = "busybox",
      .name = "BusyBox",
      .description = "A shell and a small web server. It needs no registry.",
      .image = std::string(kDemoImage),
      .command = {"sh", "-c",
                  "cd /workspace; echo '<h1>Hello from your pod</h1>' >index.html; echo Serving on "
                  "port 8000; exec httpd -f -v -p 8000"},
      .http_ports = {8000},
      .pre_pull = true};
  const auto made = admin.send<protocol::Template>("POST", "/operator/v1/templates", busybox);
  if (!made && made.error().code != "name_taken") TRY(made);
  return {};
}

Result<DemoTenant> open_account(Api& admin, Api& storefront, const std::string& name) {
  auto org = admin.get<protocol::Organisation>(path_to(kOrganisations, name));
  if (!org) {
    org = admin.send<protocol::Organisation>(
        "POST", std::string(kOrganisations),
        protocol::NewOrganisation{name, protocol::Quota{1024, 1024}});
  }
  const std::string path = path_to(kOrganisations, TRY(org).id.text());
  if (TRY(admin.get<protocol::Balance>(path + "/balance")).available == Money()) {
    TRY(admin.send<protocol::Credit>("POST", path + "/credits",
                                     protocol::NewCredit{*Money::parse("1000"), "Demo credit"}));
  }
  const auto key = TRY(admin.send<protocol::ApiKey>(
      "POST", path + "/api-keys", protocol::NewApiKey{.name = "demo", .expires_in = 365 * 24h}));
  return DemoTenant{org->id.text(), *key.secret,
                    TRY(make_login(admin, path, storefront, Role::tenant, name))};
}

}  // namespace

Result<DemoAccounts> open_accounts(Api& admin, Api& storefront, const host::Path& file) {
  if (host::exists(file)) return host::read_json<DemoAccounts>(file);
  TRY(stock_storefront(admin));
  DemoAccounts accounts{TRY(make_login(admin, "/operator/v1", admin, Role::operator_, "operator")),
                        {TRY(open_account(admin, storefront, "first-tenant")),
                         TRY(open_account(admin, storefront, "second-tenant"))}};
  if (const std::string path = path_to(kOrganisations, "simulated-1"); admin.fetch("GET", path))
    accounts.simulated_customer =
        TRY(make_login(admin, path, storefront, Role::tenant, "simulated"));
  TRY(host::write_file(file, json::print(accounts)));
  return accounts;
}

Result<> open_offers(Api& admin, const std::string& gpu_model) {
  if (!std::ranges::all_of(
          TRY(admin.list<protocol::Offer>("/operator/v1/offers")).items,
          [](const protocol::Offer& offer) { return offer.id.starts_with("simulated-"); }))
    return {};
  protocol::NewOffer offer{planning::is_model("H100", gpu_model) ? "h100" : "gpu", gpu_model,
                           *Money::parse("2.40")};
  offer.terms = {{protocol::Term::interruptible, *Money::parse("0.96")}};
  offer.service_level = {*Percent::parse("99.9"), Percent::all(), *Percent::parse("30")};
  TRY(admin.send<protocol::Offer>("POST", "/operator/v1/offers", offer));
  offer.id += "-share";
  offer.isolation = protocol::Isolation::cooperative;
  TRY(admin.send<protocol::Offer>("POST", "/operator/v1/offers", offer));
  return {};
}

}  // namespace sublet::cli
