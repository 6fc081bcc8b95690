#include "control/fleet/attribution.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "planning/attribution.hpp"
#include "planning/rating.hpp"

namespace sublet::control::fleet {
namespace {

using protocol::CardAccount;
using protocol::CardReading;

struct Latest {
  static constexpr std::string_view kTable = "gpu_readings";
  NodeId node;
  Time at;
  std::vector<CardReading> cards;
};
SUBLET_RECORD(Latest, node, at, cards)

struct Hour {
  static constexpr std::string_view kTable = "gpu_attribution";
  std::string id;  // NODE/HOUR
  NodeId node;
  Time began_at;
  std::vector<CardAccount> cards;
};
SUBLET_RECORD(Hour, id, node, began_at, cards)

int64_t energy_between(const CardReading& before, const CardReading& after) {
  if (!before.energy_mj || !after.energy_mj) return 0;
  return *after.energy_mj - (*after.energy_mj < *before.energy_mj ? 0 : *before.energy_mj);
}

Result<> add_time(Tx& tx, const Latest& before, const Latest& now) {
  const Time began = std::chrono::floor<std::chrono::hours>(before.at);
  const std::string id = fmt::format("{}/{}", now.node, began.time_since_epoch() / 1h);
  const auto known = TRY(tx.find<Hour>("WHERE id = ?", id));
  Hour hour = known.value_or(Hour{id, now.node, began});
  for (const CardReading& card : now.cards) {
    const auto earlier = std::ranges::find(before.cards, card.uuid, &CardReading::uuid);
    if (earlier == before.cards.end()) continue;
    planning::add_to(hour.cards, planning::account_for(card, now.at - before.at,
                                                       energy_between(*earlier, card)));
  }
  return known ? tx.update(hour) : tx.insert(hour);
}

}  // namespace

Result<> record_readings(Tx& tx, const FleetPolicy& policy, const NodeId& node,
                         const std::vector<CardReading>& cards) {
  const Latest now{node, tx.now(), cards};
  const auto before = TRY(tx.find<Latest>("WHERE node = ?", node));
  if (!before) return cards.empty() ? Result<>() : tx.insert(now);
  if (before->at <= now.at && now.at - before->at <= policy.silent_after)
    TRY(add_time(tx, *before, now));
  return tx.update(now);
}

Result<protocol::Attribution> attribution_of(Tx& tx, const NodeId& node,
                                             const protocol::AttributionQuery& query) {
  const Time to = query.to.value_or(tx.now() + 1ms), from = query.from.value_or(to - 24h);
  if (to < from) return invalid("to: {} is before `from`", format_time(to));
  if (const Money price = query.price_per_gpu_hour.value_or(Money());
      price < Money() || price > planning::highest_price()) {
    return invalid("price_per_gpu_hour: a price is from 0 to {}", planning::highest_price());
  }
  protocol::Attribution view{std::chrono::floor<std::chrono::hours>(from),
                             std::chrono::ceil<std::chrono::hours>(to), query.price_per_gpu_hour};
  for (const Hour& hour :
       TRY(tx.all<Hour>("WHERE node = ? AND began_at >= ? AND began_at < ? ORDER BY began_at", node,
                        view.from, view.to))) {
    for (const CardAccount& card : hour.cards) planning::add_to(view.gpus, card);
  }
  const auto cards = TRY(tx.find<Latest>("WHERE node = ?", node)).value_or(Latest()).cards;
  for (const CardReading& card : cards)
    planning::add_to(view.gpus, planning::account_for(card, 0s, 0));
  if (query.gpu) {
    const CardReading* card = planning::card_named(cards, *query.gpu);
    if (card == nullptr)
      return not_found("gpu: the node reports no GPU \"{}\"", text::printable(*query.gpu));
    std::erase_if(view.gpus, [&](const CardAccount& each) { return each.uuid != card->uuid; });
  }
  std::ranges::sort(view.gpus, {}, &CardAccount::index);
  for (CardAccount& card : view.gpus) {
    if (query.price_per_gpu_hour) planning::add_costs(card, *query.price_per_gpu_hour);
  }
  return view;
}

Result<std::map<protocol::PartKind, int64_t>> memory_by_kind(Tx& tx) {
  std::map<protocol::PartKind, int64_t> bytes;
  for (const Latest& node :
       TRY(tx.all<Latest>("WHERE node IN (SELECT id FROM nodes WHERE online = 1)"))) {
    for (const CardReading& card : node.cards) {
      for (const protocol::CardPart& part : planning::account_for(card, 0s, 0).parts)
        bytes[part.kind] += part.bytes;
    }
  }
  return bytes;
}

Result<> forget_old_attribution(Tx& tx, const FleetPolicy& policy) {
  TRY(tx.execute("DELETE FROM gpu_attribution WHERE began_at < ?",
                 tx.now() - policy.keep_attribution));
  return {};
}

}  // namespace sublet::control::fleet
