// Credit that expires. It comes off invoices before tax, soonest to expire first.
#pragma once

#include "control/billing/draft.hpp"
#include "protocol/billing.hpp"
#include "store/paging.hpp"

template <>
inline constexpr std::string_view sublet::store::kTableOf<sublet::protocol::Promotion> =
    "promotions";

namespace sublet::control::billing {

// These need the organisation's lock.
Result<EventId> grant_promotion(Tx& tx, const OrgId& org, const protocol::PromotionGranted& grant);
Result<> apply_promotions(Tx& tx, Draft& draft);

// What is about to lapse first pays for all that has been used so far.
Result<> expire_promotions(Tx& tx, const BillingPolicy& policy, const OrgId& org);
Result<std::vector<OrgId>> orgs_with_expired_promotions(Tx& tx);

Result<store::PageOf<protocol::Promotion>> promotions(Tx& tx, const OrgId& org,
                                                      const store::PageRequest& page);

}  // namespace sublet::control::billing
