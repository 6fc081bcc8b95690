// Third parties' nodes as things for sale. Each has one listing, whose id is ordered as an offer
// is.
#pragma once

#include "control/catalog/offers.hpp"
#include "protocol/suppliers.hpp"

namespace sublet::control::catalog {

// It changes under its node's lock.
struct Listing {
  static constexpr std::string_view kTable = "listings";
  std::optional<std::string> why_not_on_sale(Time now) const;
  // Only for one that has `terms`.
  Offer as_offer() const;
  std::optional<Money> price_for(protocol::Term term) const;

  ListingId id;
  OrgId org;
  NodeId node;
  std::string name;  // As its supplier calls the node.
  protocol::HostKind host{};
  std::string supplier;  // As buyers see it.
  protocol::HostFigures claimed;
  protocol::NodeVerification verification;
  int64_t attempts = 0;            // At verification.
  std::vector<std::string> cards;  // Those that were verified, each with its model.
  std::optional<protocol::ListingTerms> terms;
  std::optional<Money> cost;  // What a source charges for a GPU-hour.
};
SUBLET_RECORD(Listing, id, org, node, name, host, supplier, claimed, verification, attempts, cards,
              terms, cost)

Result<std::optional<Listing>> find_listing(Tx& tx, std::string_view id);
// Only for a third party's node.
Result<Listing> listing_of(Tx& tx, const NodeId& node);

}  // namespace sublet::control::catalog
