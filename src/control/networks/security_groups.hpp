// Named lists of what may come in to a lease. A lease keeps its groups by name.
#pragma once

#include "control/leases/fitted.hpp"

template <>
inline constexpr std::string_view sublet::store::kTableOf<sublet::protocol::SecurityGroup> =
    "security_groups";

namespace sublet::control::networks {

using protocol::SecurityGroup;

Result<SecurityGroup> create_group(Tx& tx, const identity::Tenant& tenant,
                                   const protocol::NewSecurityGroup& request);
Result<SecurityGroup> group(Tx& tx, const identity::Tenant& tenant, std::string_view reference);
Result<SecurityGroup> set_rules(Tx& tx, SecurityGroup group,
                                std::vector<protocol::InboundRule> rules);
Result<> remove_group(Tx& tx, const SecurityGroup& group);

// The names of the groups that a lease asks for by id or name. Needs the organisation's lock.
Result<std::vector<std::string>> group_names(Tx& tx, const leases::Lease& lease,
                                             std::span<const std::string> references);

}  // namespace sublet::control::networks
