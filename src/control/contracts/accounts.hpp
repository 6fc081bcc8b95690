// Each customer's billing details and the terms that it buys on.
#pragma once

#include "control/policy/policy.hpp"
#include "protocol/contracts.hpp"
#include "store/tx.hpp"

namespace sublet::control::contracts {

struct Account {
  static constexpr std::string_view kTable = "billing_accounts";

  Money credit_limit() const {
    return contract.mode == protocol::PaymentMode::postpaid && !overdue ? contract.credit_limit
                                                                        : Money();
  }

  OrgId org;
  protocol::LegalDetails details;
  protocol::Contract contract;
  protocol::BillingAlerts alerts;
  bool overdue = false;
  int64_t reminded_of_invoice = 0;  // The number of the newest that it was told is overdue.
  bool warned = false;              // That its credit is low.
};
SUBLET_RECORD(Account, org, details, contract, alerts, overdue, reminded_of_invoice, warned)

// An organisation that nothing was set for is prepaid.
Result<Account> account(Tx& tx, const OrgId& org);
// Locks the organisation, and saves what `change` makes of its account.
Result<Account> change_account(Tx& tx, const OrgId& org,
                               const std::function<Result<>(Account&)>& change);

Result<Account> set_details(Tx& tx, const OrgId& org, const protocol::LegalDetails& details);
Result<Account> set_alerts(Tx& tx, const BillingPolicy& policy, const OrgId& org,
                           const protocol::BillingAlerts& alerts);
Result<Account> change_contract(Tx& tx, const BillingPolicy& policy, const OrgId& org,
                                const protocol::ContractChange& change);

Result<protocol::BillingAccount> view_of(Tx& tx, const Account& account);

Result<> set_warned(Tx& tx, const OrgId& org, bool warned);

}  // namespace sublet::control::contracts
