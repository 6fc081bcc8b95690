#include "control/catalog/suppliers.hpp"

namespace sublet::control::catalog {

Result<Supplier> supplier(Tx& tx, const OrgId& org) {
  auto found = TRY(tx.find<Supplier>("WHERE org = ?", org));
  if (!found) return not_found("the organisation has not applied to be a supplier");
  return *std::move(found);
}

Result<Supplier> approved_supplier(Tx& tx, const OrgId& org) {
  auto found = TRY(tx.find<Supplier>("WHERE org = ?", org));
  if (found && found->state == protocol::SupplierState::approved) return *std::move(found);
  return fail(ErrorKind::forbidden, "not_a_supplier", "this is for approved suppliers, and {}",
              !found          ? "you have not applied; see `sublet supplier apply`"
              : found->reason ? "you are suspended: " + *found->reason
                              : "your application is waiting for the operator");
}

Result<std::optional<Partner>> find_partner(Tx& tx, const OrgId& org) {
  return tx.find<Partner>("WHERE org = ?", org);
}

}  // namespace sublet::control::catalog
