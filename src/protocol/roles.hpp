// Roles, and what each may do. This table is the whole of the access policy.
#pragma once

#include "base/shape.hpp"

namespace sublet::protocol {

// `support` and `finance` are for the operator's staff. `admin` is a role on both sides.
SUBLET_ENUM(Role, owner, admin, member, billing, viewer, support, finance)

// The first seven are tenants', and the rest are the staff's.
SUBLET_ENUM(Permission, read_account, read_leases, run_leases, read_invoices, use_support, pay,
            administer, read_cloud, serve_customers, manage_money, administer_cloud)

constexpr bool is_for_staff(Permission permission) { return permission >= Permission::read_cloud; }

// Whether a role in one project is enough, for that project's things.
constexpr bool applies_to_projects(Permission permission) {
  return permission != Permission::read_invoices && permission < Permission::pay;
}

constexpr bool grants(Role role, Permission permission) {
  using enum Role;
  if (role == admin) return true;
  if (role == owner) return !is_for_staff(permission);
  switch (permission) {
    case Permission::read_account:
      return role == member || role == billing || role == viewer;
    case Permission::read_leases:
      return role == member || role == viewer;
    case Permission::run_leases:
      return role == member;
    case Permission::read_invoices:
    case Permission::pay:
      return role == billing;
    case Permission::use_support:
      return role == member || role == billing;
    case Permission::read_cloud:
      return role == support || role == finance;
    case Permission::serve_customers:
      return role == support;
    case Permission::manage_money:
      return role == finance;
    case Permission::administer:
    case Permission::administer_cloud:
      break;
  }
  return false;
}

struct Access {
  bool operator==(const Access&) const = default;

  std::optional<Role> role;
  std::map<std::string, Role> projects;

  static constexpr Note kNotes[] = {
      {"role",
       "Across the whole organisation, or the whole cloud for staff. Null leaves only `projects`."},
      {"projects", "By project id: `member` or `viewer` in that project, on top of `role`."}};
};
SUBLET_RECORD(Access, role, projects)

}  // namespace sublet::protocol
