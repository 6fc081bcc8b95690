// The operator's own side of the books: who sells, tax rates, costs, imports and outside meters.
#include "api/service.hpp"
#include "control/contracts/costs.hpp"
#include "control/contracts/legal_details.hpp"
#include "control/contracts/taxes.hpp"
#include "control/imports/imports.hpp"
#include "control/metering/measurements.hpp"

namespace sublet::api {

void add_finance_routes(Routes& routes, const Service& service) {
  using namespace control;
  using enum protocol::Permission;
  using protocol::Nothing;
  routes.add("GET", "/operator/v1/seller", {"getSeller", "Show the seller's details", read_cloud},
             [](Call& call, const Nothing&) { return contracts::seller(call.tx); });
  routes.add("PUT", "/operator/v1/seller",
             {"setSeller", "Set the seller's details for new invoices", manage_money, 200,
              Trace::with_input},
             [](Call& call, const protocol::Seller& seller) {
               return contracts::set_seller(call.tx, seller);
             });
  routes.add("GET", "/operator/v1/tax-rates", {"listTaxRates", "List tax rates", read_cloud},
             [](Call& call,
                const protocol::PageQuery& query) -> Result<protocol::Page<protocol::TaxRate>> {
               return present(TRY(contracts::tax_rates(call.tx, TRY(page_of(query)))));
             });
  routes.add("POST", "/operator/v1/tax-rates",
             {"setTaxRate", "Set a jurisdiction's tax rate for new invoices", manage_money, 200,
              Trace::with_input},
             [](Call& call, const protocol::TaxRate& rate) {
               return contracts::set_tax_rate(call.tx, rate);
             });
  routes.add("DELETE", "/operator/v1/tax-rates/{jurisdiction}",
             {"removeTaxRate", "Remove a tax rate", manage_money}, [](Call& call, const Nothing&) {
               return contracts::remove_tax_rate(call.tx, call.id());
             });
  routes.add("GET", "/operator/v1/costs", {"getCosts", "List the fleet's costs", manage_money},
             [](Call& call, const Nothing&) -> Result<protocol::Costs> {
               return protocol::Costs{TRY(contracts::costs(call.tx))};
             });
  routes.add("PUT", "/operator/v1/costs", {"setCosts", "Replace the fleet's costs", manage_money},
             [](Call& call, const protocol::Costs& given) -> Result<protocol::Costs> {
               TRY(contracts::replace_costs(call.tx, given.costs));
               return protocol::Costs{TRY(contracts::costs(call.tx))};
             });
  // Each is an event of its customer's chain, which says more than an audit entry would.
  routes.add("POST", "/operator/v1/usage-events",
             {"recordUsage", "Charge for what was measured outside Sublet", manage_money, 200,
              Trace::never},
             [](Call& call, const protocol::Measurements& batch) {
               return metering::record_measurements(call.tx, batch);
             });

  const auto add_import = [&](const std::string& kind, std::string_view name,
                              std::string_view summary, auto* load) {
    routes.add("POST", "/operator/v1/imports/" + kind, {name, summary, manage_money},
               [&service, load](Call& call, const protocol::Import& request) {
                 Result<protocol::ImportReport> report =
                     load(call.tx, service.policy.billing, request);
                 if (report)
                   call.visit.trail.detail = fmt::format("{} rows{}", report->rows.size(),
                                                         report->applied ? "" : ", as a dry run");
                 return report;
               });
  };
  add_import("prices", "importPrices", "Import prices from a CSV file", &imports::import_prices);
  add_import("costs", "importCosts", "Import costs from a CSV file", &imports::import_costs);
  add_import("inventory", "importInventory", "Import delivered servers from a CSV file",
             &imports::import_inventory);
}

}  // namespace sublet::api
