// Becoming a supplier, and the operator's decisions about one.
#pragma once

#include "control/catalog/suppliers.hpp"

namespace sublet::control::market {

// For one that has applied already, it changes the payee.
Result<catalog::Supplier> apply(Tx& tx, const OrgId& org,
                                protocol::SupplierApplication application);
Result<catalog::Supplier> change_supplier(Tx& tx, const Policy& policy, const OrgId& org,
                                          const protocol::SupplierChange& change);

}  // namespace sublet::control::market
