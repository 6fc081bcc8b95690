// Tokens that have been used. They gather in one row for each key, model, price and slice, which
// becomes events when the slice ends or an invoice is drawn up. Changes need the organisation's
// lock.
#pragma once

#include "control/identity/organisations.hpp"
#include "control/policy/policy.hpp"
#include "protocol/billing_events.hpp"
#include "protocol/tokens.hpp"

namespace sublet::control::metering {

struct TokenUse {
  static constexpr std::string_view kTable = "token_use";
  Money amount() const { return prices.cost_of(counts); }
  // One for each class of token that it has any of.
  std::vector<protocol::QuantityRecorded> charges() const;

  std::string id;  // Empty until it is recorded.
  OrgId org;
  ProjectId project;
  std::string key;
  ModelId model_id;
  std::string model;
  protocol::Tier tier{};
  protocol::TokenPrices prices;
  protocol::TokenPrices list_prices;
  Time began_at;
  Time ended_at;
  protocol::TokenCounts counts;
  bool charged = false;
};
SUBLET_RECORD(TokenUse, id, org, project, key, model_id, model, tier, prices, list_prices, began_at,
              ended_at, counts, charged)

// It counts in the slice in which it began.
Result<> record_tokens(Tx& tx, const BillingPolicy& policy, TokenUse use);
Result<std::vector<TokenUse>> uncharged_tokens(Tx& tx, const OrgId& org);
Result<> charge_tokens(Tx& tx, const OrgId& org, Time begun_before = Time::max());
Result<std::vector<OrgId>> orgs_with_tokens_before(Tx& tx, Time time);

Result<protocol::TokenUsage> token_usage(Tx& tx, const BillingPolicy& policy,
                                         const identity::Tenant& tenant,
                                         const protocol::TokenQuery& query);

}  // namespace sublet::control::metering
