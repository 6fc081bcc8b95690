// One organisation's money: a tenant's own, or for staff the one in the path.
#include "api/service.hpp"
#include "control/billing/credit.hpp"
#include "control/billing/promotions.hpp"
#include "control/metering/budgets.hpp"
#include "control/metering/usage.hpp"

namespace sublet::api {
namespace {

using namespace control;
using protocol::BillingAccount;
using protocol::Nothing;
using protocol::Page;
using protocol::PageQuery;
using protocol::Permission;

Result<BillingAccount> shown(Tx& tx, const Result<contracts::Account>& account) {
  return view_of(tx, TRY(account));
}

void add_tenant_routes(Routes& routes, const BillingPolicy& policy) {
  routes.add("GET", "/v1/usage.csv",
             {.name = "exportUsage",
              .summary = "Export usage, a row for each line on each day",
              .needs = Permission::read_account,
              .media_type = kCsv},
             [&](Call& call, const protocol::UsageQuery& query) -> Result<Content> {
               return attachment(call.visit, "usage.csv",
                                 TRY(metering::usage_csv(call.tx, policy, call.tenant(), query)));
             });
  routes.add("PUT", "/v1/billing/alerts",
             {"setBillingAlerts", "Set the low-credit warning and the default budget",
              Permission::pay, 200, Trace::with_input},
             [&](Call& call, const protocol::BillingAlerts& alerts) {
               return shown(call.tx,
                            contracts::set_alerts(call.tx, policy, *call.caller.org, alerts));
             });
  routes.add(
      "PUT", "/v1/projects/{id}/budget",
      {"setBudget", "Set a project's monthly budget", Permission::pay, 200, Trace::with_input},
      [&](Call& call, const protocol::NewBudget& budget) -> Result<protocol::Budget> {
        return metering::set_budget(
            call.tx, policy, TRY(identity::project(call.tx, call.tenant(), call.id())), budget);
      });
}

void add_staff_routes(Routes& routes, const BillingPolicy& policy) {
  constexpr Permission kFinance = Permission::manage_money;
  routes.add("POST", "/operator/v1/organisations/{org}/credits",
             {"postCredit", "Add or take away credit", kFinance, 201, Trace::with_input},
             [&](Call& call, const protocol::NewCredit& request) -> Result<protocol::Credit> {
               return billing::post_credit(call.tx, policy, TRY(org_in(call)), request);
             });
  routes.add("POST", "/operator/v1/organisations/{org}/fees",
             {"postFee", "Charge a one-off fee", kFinance, 201, Trace::with_input},
             [&](Call& call, const protocol::Fee& fee) -> Result<protocol::Credit> {
               return billing::post_fee(call.tx, policy, TRY(org_in(call)), fee);
             });
  routes.add("PATCH", "/operator/v1/organisations/{org}/contract",
             {"changeContract", "Change the terms that a customer buys on", kFinance, 200,
              Trace::with_input},
             [&](Call& call, const protocol::ContractChange& change) -> Result<BillingAccount> {
               return shown(call.tx,
                            contracts::change_contract(call.tx, policy, TRY(org_in(call)), change));
             });
}

}  // namespace

void add_billing_routes(Routes& routes, const Service& service) {
  const BillingPolicy& policy = service.policy.billing;
  const std::string own = routes.v1(routes.for_staff() ? "/organisations/{org}" : "");
  const Requirement reader = routes.either(Permission::read_account, Permission::read_cloud);
  routes.add("GET", own + "/balance",
             {"getBalance", "Show the credit that is left, and how long it will last", reader},
             [&](Call& call, const Nothing&) -> Result<protocol::Balance> {
               return metering::balance(call.tx, service.policy, TRY(tenant_in(call)).org);
             });
  routes.add("GET", own + "/usage",
             {"getUsage", "Show usage by day, project, lease and line", reader},
             [&](Call& call, const protocol::UsageQuery& query) -> Result<protocol::Usage> {
               return metering::usage(call.tx, policy, TRY(tenant_in(call)), query);
             });
  routes.add("GET", own + "/promotions", {"listPromotions", "List promotional credit", reader},
             [](Call& call, const PageQuery& query) -> Result<Page<protocol::Promotion>> {
               return present(TRY(
                   billing::promotions(call.tx, TRY(tenant_in(call)).org, TRY(page_of(query)))));
             });
  routes.add("GET", own + "/budgets",
             {"listBudgets", "List each project's budget and what it has spent", reader},
             [](Call& call, const PageQuery& query) -> Result<Page<protocol::Budget>> {
               const identity::Tenant tenant = TRY(tenant_in(call));
               const metering::Funds funds = TRY(metering::Funds::of(call.tx, tenant.org));
               return present(TRY(identity::projects(call.tx, tenant, TRY(page_of(query)))),
                              [&](const identity::Project& project) {
                                return metering::budget_of(call.tx, funds, project.id);
                              });
             });
  routes.add("GET", own + "/billing",
             {"getBillingAccount", "Show the billing details, the contract and the taxes",
              routes.either(Permission::read_invoices, Permission::read_cloud)},
             [](Call& call, const Nothing&) -> Result<BillingAccount> {
               return shown(call.tx, contracts::account(call.tx, TRY(tenant_in(call)).org));
             });
  routes.add("PUT", own + "/billing/details",
             {"setBillingDetails", "Set the details that stand on new invoices",
              routes.either(Permission::pay, Permission::manage_money), 200, Trace::with_input},
             [](Call& call, const protocol::LegalDetails& details) -> Result<BillingAccount> {
               return shown(call.tx,
                            contracts::set_details(call.tx, TRY(tenant_in(call)).org, details));
             });
  (routes.for_staff() ? add_staff_routes : add_tenant_routes)(routes, policy);
}

}  // namespace sublet::api
