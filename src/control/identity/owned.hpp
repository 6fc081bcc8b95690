// Finds and names what a project owns: rows with an `id`, an `org`, a `project` and a `name`.
#pragma once

#include "base/text.hpp"
#include "control/identity/organisations.hpp"

namespace sublet::control::identity {

constexpr std::string_view kAnyRow = "1 = 1";

// By id, or else the newest with that name. Another tenant's is not found.
template <class T>
Result<T> owned(Tx& tx, const Tenant& tenant, std::string_view noun, std::string_view reference,
                std::string_view name_column = "name") {
  const store::Where where =
      tenant.rows().add(fmt::format("id = ? OR {} = ?", name_column), reference, reference);
  auto found = TRY(tx.matching<T>(where.sql() + " ORDER BY id DESC LIMIT 1", where.values()));
  if (found.empty()) return not_found("you have no {} \"{}\"", noun, text::printable(reference));
  return std::move(found.front());
}

// With no tenant, everybody's.
inline store::Where rows_of(const std::optional<Tenant>& tenant) {
  return tenant ? tenant->rows() : store::Where();
}

// Checks the name and the number of a new row among those that `live` picks. Needs the
// organisation's lock.
Result<> check_addition(Tx& tx, const OrgId& org, std::string_view table, std::string_view noun,
                        const std::string& name, int64_t most, std::string_view live = kAnyRow);

}  // namespace sublet::control::identity
