#include "control/contracts/accounts.hpp"

#include "control/contracts/legal_details.hpp"
#include "control/contracts/taxes.hpp"
#include "control/identity/organisations.hpp"

namespace sublet::control::contracts {

Result<Account> account(Tx& tx, const OrgId& org) {
  return TRY(tx.find<Account>("WHERE org = ?", org)).value_or(Account{org});
}

Result<Account> change_account(Tx& tx, const OrgId& org,
                               const std::function<Result<>(Account&)>& change) {
  TRY(identity::lock(tx, org));
  const auto saved = TRY(tx.find<Account>("WHERE org = ?", org));
  Account changed = saved.value_or(Account{org});
  TRY(change(changed));
  TRY(saved ? tx.update(changed) : tx.insert(changed));
  return changed;
}

Result<Account> set_details(Tx& tx, const OrgId& org, const protocol::LegalDetails& details) {
  const protocol::LegalDetails tidy = TRY(tidied(details));
  return change_account(tx, org, [&](Account& changed) -> Result<> {
    if (tidy.tax_id != changed.details.tax_id || tidy.country != changed.details.country)
      changed.contract.tax_id_checked = false;
    changed.details = tidy;
    return {};
  });
}

Result<Account> set_alerts(Tx& tx, const BillingPolicy& policy, const OrgId& org,
                           const protocol::BillingAlerts& alerts) {
  if (alerts.warn_before > 90 * 24h) return invalid("warn_before: use at most 90d");
  if (alerts.default_budget)
    TRY(about("default_budget", check_payable(policy, *alerts.default_budget)));
  return change_account(tx, org, [&](Account& changed) -> Result<> {
    changed.alerts = alerts;
    return {};
  });
}

Result<Account> change_contract(Tx& tx, const BillingPolicy& policy, const OrgId& org,
                                const protocol::ContractChange& change) {
  return change_account(tx, org, [&](Account& changed) -> Result<> {
    protocol::Contract& contract = changed.contract;
    contract.mode = change.mode.value_or(contract.mode);
    contract.credit_limit = change.credit_limit.value_or(contract.credit_limit);
    contract.due_days = change.due_days.value_or(contract.due_days);
    contract.discount = change.discount.value_or(contract.discount);
    contract.use = change.use.value_or(contract.use);
    contract.tax_id_checked = change.tax_id_checked.value_or(contract.tax_id_checked);
    if (change.tax_exemption) contract.tax_exemption = change.tax_exemption;
    if (contract.tax_exemption == "") contract.tax_exemption.reset();

    if (contract.credit_limit != Money() || contract.mode == protocol::PaymentMode::postpaid)
      TRY(about("credit_limit", check_payable(policy, contract.credit_limit)));
    if (contract.due_days < 0 || contract.due_days > 365) return invalid("due_days: use 0 to 365");
    if (contract.tax_id_checked && !(changed.details.tax_id && changed.details.country))
      return invalid("tax_id_checked: the customer has not given both a tax id and a country");
    if (contract.tax_exemption) TRY(about("tax_exemption", check_label(*contract.tax_exemption)));
    return about("discount", check_share(contract.discount));
  });
}

Result<protocol::BillingAccount> view_of(Tx& tx, const Account& account) {
  return protocol::BillingAccount{account.org,
                                  account.details,
                                  account.contract,
                                  account.alerts,
                                  TRY(taxes_for(tx, account)),
                                  TRY(seller(tx)).bank_details};
}

Result<> set_warned(Tx& tx, const OrgId& org, bool warned) {
  TRY(change_account(tx, org, [&](Account& changed) -> Result<> {
    changed.warned = warned;
    return {};
  }));
  return {};
}

}  // namespace sublet::control::contracts
