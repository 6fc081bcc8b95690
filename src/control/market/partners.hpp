// The selling side of federation: other operators that buy our spare capacity, as customers do.
#pragma once

#include "control/catalog/suppliers.hpp"

namespace sublet::control::market {

protocol::Partner view_of(const catalog::Partner& partner);
// Makes its organisation and its key.
Result<protocol::Partner> add_partner(Tx& tx, const protocol::NewPartner& request);
Result<protocol::Partner> change_partner(Tx& tx, const OrgId& org,
                                         const protocol::PartnerChange& change);
Result<protocol::SpareCapacity> spare_capacity(Tx& tx, const Policy& policy, const OrgId& org);

}  // namespace sublet::control::market
