// How much an organisation has left to spend.
#pragma once

#include "control/contracts/accounts.hpp"
#include "control/metering/meters.hpp"
#include "protocol/billing.hpp"

namespace sublet::control::metering {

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

  contracts::Account account;
  Percent tax_rate;
  Money wallet;
  Money promotional;
  Money unbilled;
  Money held;
  std::vector<Meter> meters;
  std::vector<leases::Lease> rentals;
};

Result<protocol::Balance> balance(Tx& tx, const Policy& policy, const OrgId& org);

}  // namespace sublet::control::metering
