// Takes in what a gateway has spooled, and renews its allowances, in one transaction.
#pragma once

#include "control/metering/allowances.hpp"
#include "control/metering/tokens.hpp"

namespace sublet::control::inference {

// One file of a spool. Their numbers rise, so one that comes again is known.
struct Parcel {
  int64_t number = 0;
  std::vector<metering::TokenUse> uses;
};

struct Want {
  OrgId org;
  ProjectId project;
  Money needed;  // For requests that have been admitted or are waiting to be.
  Money spare;   // Beyond that, if it leaves most of the credit to others.
};

struct Grant {
  Money amount;
  metering::Room room;
};

// Returns a grant for each want.
Result<std::vector<Grant>> post(Tx& tx, const BillingPolicy& policy, const std::string& gateway,
                                std::span<const Parcel> parcels, std::span<const Want> wants);
Result<int64_t> last_posted(Tx& tx, const std::string& gateway);

}  // namespace sublet::control::inference
