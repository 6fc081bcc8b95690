#include "control/metering/tokens.hpp"

#include "base/calendar.hpp"
#include "control/metering/holdings.hpp"
#include "control/metering/till.hpp"

namespace sublet::control::metering {

using protocol::Item;

std::vector<protocol::QuantityRecorded> TokenUse::charges() const {
  // It stands where a charge has its offer's id. Ids have no spaces, so it is never one of them.
  const std::string tariff = tier == protocol::Tier::standard
                                 ? fmt::format("model {}", model)
                                 : fmt::format("model {} ({})", model, name_of(tier));
  std::vector<protocol::QuantityRecorded> all;
  // A dedicated endpoint's tokens are only counted, and its own engine does the counting.
  if (list_prices == protocol::TokenPrices()) return all;
  const auto add = [&](Item item, int64_t quantity, Money protocol::TokenPrices::* price) {
    if (quantity == 0) return;
    all.push_back({.meter = item,
                   .source = fmt::format("{} {} {}", key, id, name_of(item)),
                   .project = project,
                   .offer = tariff,
                   .from = began_at,
                   .to = ended_at,
                   .quantity = quantity,
                   .unit_price = prices.*price,
                   .list_price = list_prices.*price});
  };
  add(Item::input_tokens, counts.input_tokens - counts.cached_tokens,
      &protocol::TokenPrices::input);
  add(Item::cached_tokens, counts.cached_tokens, &protocol::TokenPrices::cached_input);
  add(Item::output_tokens, counts.output_tokens, &protocol::TokenPrices::output);
  return all;
}

Result<> record_tokens(Tx& tx, const BillingPolicy& policy, TokenUse use) {
  use.began_at = std::chrono::floor<std::chrono::seconds>(use.began_at);
  use.ended_at = use.began_at + 1s;
  const Time slice = start_of_slice(policy, use.began_at);
  auto open = TRY(tx.find<TokenUse>(
      "WHERE org = ? AND charged = 0 AND project = ? AND \"key\" = ? AND model_id = ? AND tier = ? "
      "AND prices = ? AND list_prices = ? AND began_at >= ? AND began_at < ?",
      use.org, use.project, use.key, use.model_id, use.tier, use.prices, use.list_prices, slice,
      slice + policy.slice));
  if (!open) {
    use.id = tx.new_id<UsageId>().text();
    return tx.insert(use);
  }
  open->counts += use.counts;
  open->ended_at = std::max(open->ended_at, use.ended_at);
  return tx.update(*open);
}

Result<std::vector<TokenUse>> uncharged_tokens(Tx& tx, const OrgId& org) {
  return tx.all<TokenUse>("WHERE org = ? AND charged = 0 ORDER BY id", org);
}

Result<> charge_tokens(Tx& tx, const OrgId& org, Time begun_before) {
  Till till(tx, org);
  for (TokenUse& use : TRY(uncharged_tokens(tx, org))) {
    if (use.began_at >= begun_before) continue;
    use.charged = true;
    TRY(tx.update(use));
    for (const protocol::QuantityRecorded& part : use.charges())
      TRY(till.charge(part, std::nullopt));
  }
  return till.close();
}

Result<std::vector<OrgId>> orgs_with_tokens_before(Tx& tx, Time time) {
  return tx.select<OrgId>(
      "SELECT DISTINCT org FROM token_use WHERE charged = 0 AND began_at < ? ORDER BY 1", time);
}

Result<protocol::TokenUsage> token_usage(Tx& tx, const BillingPolicy& policy,
                                         const identity::Tenant& tenant,
                                         const protocol::TokenQuery& query) {
  const store::Where where = tenant.rows()
                                 .given("model = ?", query.model)
                                 .given("began_at >= ?", query.from)
                                 .given("began_at < ?", query.to);
  std::map<std::tuple<Time, std::string, protocol::Tier, ProjectId, std::string>,
           protocol::TokenLine>
      lines;
  protocol::TokenCounts all;
  protocol::TokenUsage usage{.currency = policy.currency};
  store::PageRequest page{.limit = 2000};
  for (bool more = true; more;) {
    const auto found = TRY(store::page<TokenUse>(tx, page, where));
    for (const TokenUse& use : found.rows) {
      const Time day = start_of_day(use.began_at);
      protocol::TokenLine& line = lines
                                      .try_emplace({day, use.model, use.tier, use.project, use.key},
                                                   day, use.model, use.tier, use.project, use.key)
                                      .first->second;
      line.counts += use.counts;
      line.amount += use.amount();
    }
    more = found.next.has_value();
    page.after = found.next.value_or("");
  }
  for (auto& [place, line] : lines) {
    for (std::string& name :
         TRY(tx.select<std::string>("SELECT name FROM api_keys WHERE id = ?", line.key)))
      line.key_name = std::move(name);
    all += line.counts;
    usage.amount += line.amount;
    usage.lines.push_back(std::move(line));
  }
  std::tie(usage.requests, usage.input_tokens, usage.cached_tokens, usage.output_tokens,
           usage.estimated_requests) = std::tie(all.requests, all.input_tokens, all.cached_tokens,
                                                all.output_tokens, all.estimated_requests);
  return usage;
}

}  // namespace sublet::control::metering
