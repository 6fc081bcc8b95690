// A cloud with a market, and short ways to be a supplier in it.
#pragma once

#include "protocol/payouts.hpp"
#include "protocol/suppliers.hpp"
#include "support/cloud.hpp"

namespace sublet {

constexpr const char* kRtx4090 = "NVIDIA GeForce RTX 4090";

struct Stall {
  std::string path(std::string_view more = {}) const {
    return fmt::format("/v1/supplied-nodes/{}{}", id, more);
  }
  protocol::SuppliedNode view() const { return owner.get<protocol::SuppliedNode>(path()); }
  Result<protocol::SuppliedNode> sell(const protocol::ListingTerms& terms) const {
    return owner.send<protocol::SuppliedNode>("PUT", path("/listing"), terms);
  }
  protocol::LeaseOrder order(int gpus = 1, std::optional<Money> bid = {}) const;

  Party owner;
  ListingId id;
  FakeNode& node;
};

// Applies, and is approved.
void make_supplier(const Party& tenant, const std::string& name);
// Joins a node of RTX 4090s, and gives its verification time to end.
Stall add_stall(const Party& supplier, const std::string& name, int gpus,
                const std::function<void(FakeNode&)>& fit_out = {},
                const std::string& claimed_model = "RTX 4090");

class MarketTest : public OnBothDatabases {
 public:
  MarketTest() { cloud.tends_market = true; }
  void TearDown() override { cloud.check_promises(); }

  Party add_supplier(const std::string& name);
  Stall on_sale(const Party& supplier, const std::string& name, int gpus,
                const protocol::ListingTerms& terms);
  std::vector<protocol::Listing> search(const std::string& query = "");
  // Returns the lease, terminated after so long.
  LeaseId rent_for(const Party& buyer, const protocol::LeaseOrder& order, Duration span);
  Money owed_to(const Party& supplier);

  Cloud cloud{GetParam()};
};

}  // namespace sublet
