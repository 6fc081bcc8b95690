#include "control/tickets/tiers.hpp"

#include "control/tickets/covered_hours.hpp"
#include "protocol/identity.hpp"

namespace sublet::control::tickets {
namespace {

using protocol::SupportTier;

Result<> check(const SupportTier& given) {
  TRY(about("id", check_slug(given.id)));
  TRY(about("name", check_label(given.name)));
  for (size_t index = 0; const std::string_view clock : shape_of<protocol::ClockKind>().choices) {
    const auto target = target_of(given, static_cast<protocol::ClockKind>(index++));
    if (target && (*target < 1min || *target > 30 * 24h))
      return invalid("{}: use 1m to 30d", clock);
  }
  return tickets::check(given.hours);
}

}  // namespace

Result<SupportTier> tier(Tx& tx, std::string_view id) {
  auto found = TRY(tx.find<SupportTier>("WHERE id = ?", id));
  if (!found) return not_found("there is no support tier \"{}\"", text::printable(id));
  return *std::move(found);
}

Result<store::PageOf<SupportTier>> tiers(Tx& tx, const store::PageRequest& page) {
  return store::page<SupportTier>(tx, page, store::Where());
}

Result<> create_tier(Tx& tx, const SupportTier& made) {
  TRY(check(made));
  if (TRY(tx.find<SupportTier>("WHERE id = ?", made.id)))
    return fail(ErrorKind::conflict, "name_taken", "id: there is already a tier \"{}\"", made.id);
  return tx.insert(made);
}

Result<> replace_tier(Tx& tx, const SupportTier& changed) {
  TRY(tier(tx, changed.id));
  TRY(check(changed));
  return tx.update(changed);
}

Result<SupportTier> remove_tier(Tx& tx, std::string_view id) {
  TRY(tx.lock(store::kTableOf<SupportTier>, std::string(id)));
  SupportTier removed = TRY(tier(tx, id));
  if (id == protocol::Organisation().support_tier)
    return fail(ErrorKind::conflict, "tier_in_use",
                "new customers start on this tier; change it instead");
  if (const auto users =
          TRY(tx.value<int64_t>("SELECT COUNT(*) FROM organisations WHERE support_tier = ?", id));
      users > 0) {
    return fail(ErrorKind::conflict, "tier_in_use", "this tier has {}; move them first",
                text::count_of(users, "customer"));
  }
  TRY(tx.execute("DELETE FROM support_tiers WHERE id = ?", id));
  return removed;
}

std::optional<Duration> target_of(const SupportTier& tier, protocol::ClockKind clock) {
  return std::array{tier.intake, tier.first_response, tier.restoration,
                    tier.hardware_replacement}[static_cast<size_t>(clock)];
}

}  // namespace sublet::control::tickets
