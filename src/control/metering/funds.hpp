// How much an organisation has left to spend.
#pragma once

#include "control/contracts/accounts.hpp"
#include "control/metering/meters.hpp"
#include "control/metering/tokens.hpp"
#include "protocol/billing.hpp"

namespace sublet::control::metering {

struct Allowance {
  static constexpr std::string_view kTable = "allowances";

  std::string gateway;
  OrgId org;
  ProjectId project;
  Money amount;
  Time expires_at;
};
SUBLET_RECORD(Allowance, gateway, org, project, amount, expires_at)

// One organisation's money at one instant. Nothing in it is stored apart from the ledger, so no
// hold can outlive its lease.
struct Funds {
  static Result<Funds> of(Tx& tx, const OrgId& org);

  // If `more` were set aside too.
  Money tax(Money more = {}) const {
    return tax_rate.of(std::max(unbilled + held + more - promotional, Money()));
  }
  Money available(Money more = {}) const {
    return wallet + promotional - unbilled - held - more - tax(more);
  }
  Money spendable(Money more = {}) const { return available(more) + account.credit_limit(); }
  // The charges that `spendable` would pay for, with their tax.
  Money left_before_tax() const;
  // What gateways may spend on tokens. It is still available, but no order can count on it.
  Money allowed(const std::optional<ProjectId>& project = {}) const;

  contracts::Account account;
  Percent tax_rate;
  Money wallet;
  Money promotional;
  Money unbilled;
  Money held;
  std::vector<Meter> meters;
  std::vector<leases::Lease> rentals;
  std::vector<TokenUse> tokens;  // Those that are not yet events.
  std::vector<Allowance> allowances;
};

Result<protocol::Balance> balance(Tx& tx, const Policy& policy, const OrgId& org);

}  // namespace sublet::control::metering
