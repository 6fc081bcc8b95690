// CSV files for an accountant. With no `org`, they cover every customer.
#pragma once

#include "control/billing/invoices.hpp"

namespace sublet::control::exports {

// A row for each line and each tax. The amounts add up to the total.
std::string invoice_csv(const protocol::Invoice& invoice);
// A row for each invoice and credit note that was issued in the period.
Result<std::string> register_csv(Tx& tx, const std::optional<OrgId>& org,
                                 const protocol::ExportQuery& query);
// The ledger's transfers, with each customer's usage summed for each day.
Result<std::string> ledger_csv(Tx& tx, const BillingPolicy& policy, const std::optional<OrgId>& org,
                               const protocol::ExportQuery& query);

}  // namespace sublet::control::exports
