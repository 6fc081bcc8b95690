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

// An hour of a node's cards, or a part of an hour in which many leases came and went.
struct Sheet {
  static constexpr std::string_view kTable = "gpu_attribution";
  std::string id;  // The hour's latest is NODE/HOUR.
  NodeId node;
  Time began_at;
  std::vector<CardAccount> cards;
};
SUBLET_RECORD(Sheet, id, node, began_at, cards)

Time hour_of(Time time) { return std::chrono::floor<std::chrono::hours>(time); }

// Each report rewrites the latest sheet, which would otherwise grow with every lease of the hour.
bool is_full(const Sheet& sheet, const Latest& now) {
  constexpr int64_t kMostLeasesGone = 32;
  int64_t gone = 0;
  for (const CardAccount& card : sheet.cards)
    gone += std::ranges::count(card.parts, protocol::PartKind::used, &protocol::CardPart::kind);
  for (const CardReading& card : now.cards) gone -= std::ssize(card.leases);
  return gone > kMostLeasesGone;
}

int64_t energy_between(const CardReading& before, const CardReading& after) {
  if (!before.energy_mj || !after.energy_mj) return 0;
  return *after.energy_mj - (*after.energy_mj < *before.energy_mj ? 0 : *before.energy_mj);
}

Result<> add_time(Tx& tx, const Latest& before, const Latest& now) {
  const Time began = hour_of(before.at);
  const std::string id = fmt::format("{}/{}", now.node, began.time_since_epoch() / 1h);
  const auto known = TRY(tx.find<Sheet>("WHERE id = ?", id));
  Sheet sheet = known.value_or(Sheet{id, now.node, began});
  if (is_full(sheet, now)) {
    sheet.id = make_id("sheet", now.at, tx.random());
    TRY(tx.insert(sheet));
    sheet = {id, now.node, before.at};
  }
  for (const CardReading& card : now.cards) {
    const auto earlier = std::ranges::find(before.cards, card.uuid, &CardReading::uuid);
    if (earlier == before.cards.end()) continue;
    planning::add_to(sheet.cards, planning::account_for(card, now.at - before.at,
                                                        energy_between(*earlier, card)));
  }
  return known ? tx.update(sheet) : tx.insert(sheet);
}

// By the hour first, since adding to an account takes time for each part that it already has.
std::vector<CardAccount> sum_of(std::span<const Sheet> sheets) {
  std::map<Time, std::vector<CardAccount>> hours;
  for (const Sheet& sheet : sheets) {
    for (const CardAccount& card : sheet.cards)
      planning::add_to(hours[hour_of(sheet.began_at)], card);
  }
  std::vector<CardAccount> sum;
  for (const auto& [hour, cards] : hours) {
    for (const CardAccount& card : cards) planning::add_to(sum, card);
  }
  return sum;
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
  protocol::Attribution view{hour_of(from), std::chrono::ceil<std::chrono::hours>(to),
                             query.price_per_gpu_hour};
  view.gpus = sum_of(
      TRY(tx.all<Sheet>("WHERE node = ? AND began_at >= ? AND began_at < ? ORDER BY began_at", node,
                        view.from, view.to)));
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
