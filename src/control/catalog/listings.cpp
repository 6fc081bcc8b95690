#include "control/catalog/listings.hpp"

#include "base/wording.hpp"

namespace sublet::control::catalog {

std::optional<std::string> Listing::why_not_on_sale(Time now) const {
  if (verification.state != protocol::VerificationState::passed)
    return "it has not passed verification";
  if (!terms) return "it is not listed";
  if (terms->available_from > now) return "it is listed from " + in_words(*terms->available_from);
  if (terms->available_until && *terms->available_until <= now + *terms->notice)
    return "its listing ends at " + in_words(*terms->available_until);
  return std::nullopt;
}

Offer Listing::as_offer() const {
  return {.id = id.text(),
          .isolation = *terms->isolation,
          .gpu_model = claimed.gpu_model.value_or(""),
          .lends_idle_time = uses_shim(*terms->isolation)};
}

std::optional<Money> Listing::price_for(protocol::Term term) const {
  if (term == protocol::Term::on_demand) return terms->price_per_gpu_hour;
  return term == protocol::Term::interruptible ? terms->floor : std::nullopt;
}

Result<std::optional<Listing>> find_listing(Tx& tx, std::string_view id) {
  return tx.find<Listing>("WHERE id = ?", id);
}

Result<Listing> listing_of(Tx& tx, const NodeId& node) {
  auto found = TRY(tx.find<Listing>("WHERE node = ?", node));
  if (!found) return internal("{} has no listing", node);
  return *std::move(found);
}

}  // namespace sublet::control::catalog
