// The price of a GPU-hour in a Kubernetes cluster, by the card's model and its node's labels.
#pragma once

#include "base/csv.hpp"
#include "protocol/chargeback.hpp"

namespace sublet::planning {

class CardPrices {
 public:
  // "2.40", "H100=2.40" or "KEY=VALUE=2.40".
  Result<> add(std::string_view typed);
  // With the columns gpu_model, node_label and price.
  Result<> add_sheet(std::string_view bytes, const csv::Options& options);
  bool empty() const { return prices_.empty(); }

  // One with a label comes before one without, and then the model with more words.
  Result<Money> of(const protocol::CardTime& card) const;

 private:
  struct Price {
    std::string model, label;
    Money amount;
  };

  Result<> take(Price price);

  std::vector<Price> prices_;
};

}  // namespace sublet::planning
