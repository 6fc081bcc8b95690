// Finds what a path or a query names, among the things that the caller may see.
#pragma once

#include "api/visit.hpp"
#include "control/leases/lease.hpp"
#include "control/tickets/tickets.hpp"

namespace sublet::api {

// For staff, by id or name.
Result<OrgId> org_in(Call& call);
// A tenant itself, or for staff the whole of the organisation in the path.
Result<control::identity::Tenant> tenant_in(Call& call);
Result<control::leases::Lease> lease_in(Call& call);

// For what sends something to the outside world. Staff always pass.
Result<> check_standing(Call& call);

// A tenant always gets its own. Staff get the one that they name, or none, which means all.
Result<std::optional<OrgId>> org_asked_for(Call& call, const std::optional<std::string>& reference);
Result<std::optional<control::identity::Tenant>> scope_asked_for(
    Call& call, const std::optional<std::string>& reference);

control::tickets::Author author_of(const Caller& caller);

}  // namespace sublet::api
