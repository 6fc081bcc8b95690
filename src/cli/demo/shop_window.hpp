// Stocks the demo through the operator's API: an offer, a template, staff and customers.
#pragma once

#include "cli/session.hpp"
#include "protocol/accounts.hpp"

namespace sublet::cli {

struct DemoTenant {
  std::string org;
  std::string key;
  protocol::SignIn login;
};
SUBLET_RECORD(DemoTenant, org, key, login)

struct DemoAccounts {
  protocol::SignIn operator_login;
  std::vector<DemoTenant> tenants;
  std::optional<protocol::SignIn> simulated_customer;
};
SUBLET_RECORD(DemoAccounts, operator_login, tenants, simulated_customer)

// Each is safe to repeat. The keys and passwords are kept in `file`.
Result<DemoAccounts> open_accounts(Api& admin, Api& storefront, const host::Path& file);
Result<> open_offers(Api& admin, const std::string& gpu_model);

}  // namespace sublet::cli
