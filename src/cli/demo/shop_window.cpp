#include "cli/demo/shop_window.hpp"

#include "control/catalog/offers.hpp"
#include "protocol/billing.hpp"
#include "protocol/identity.hpp"

namespace sublet::cli {
namespace {

constexpr std::string_view kOrganisations = "/operator/v1/organisations";

Result<DemoTenant> open_account(Api& admin, const std::string& name) {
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
  return DemoTenant{org->id.text(), *key.secret};
}

}  // namespace

Result<std::vector<DemoTenant>> open_accounts(Api& admin, const host::Path& file) {
  if (host::exists(file)) return host::read_json<std::vector<DemoTenant>>(file);
  std::vector tenants{TRY(open_account(admin, "first-tenant")),
                      TRY(open_account(admin, "second-tenant"))};
  TRY(host::write_file(file, json::print(tenants)));
  return tenants;
}

Result<> open_offer(Api& admin, const std::string& gpu_model) {
  if (!TRY(admin.list<protocol::Offer>("/operator/v1/offers")).items.empty()) return {};
  const protocol::NewOffer offer{control::catalog::is_model("H100", gpu_model) ? "h100" : "gpu",
                                 gpu_model, *Money::parse("2.40")};
  TRY(admin.send<protocol::Offer>("POST", "/operator/v1/offers", offer));
  return {};
}

}  // namespace sublet::cli
