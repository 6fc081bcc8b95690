// Brings a lease at a source into line with what its node here is told, through the source's public
// API.
#pragma once

#include "control/market/source_books.hpp"
#include "protocol/node_link.hpp"

namespace sublet::control::market {

struct Dealing {
  leases::Lease lease;
  std::optional<protocol::WorkloadOrder> order;  // With none, ours is over.
  std::optional<Trade> trade;
  std::optional<protocol::Lease> remote;
  bool was_refused = false;
  std::optional<protocol::LogPiece> output;
};

// Sets the last three. It is safe to repeat, and fails only if the source could not be asked.
Result<> deal(protocol::ApiClient& client, const std::string& offer, Dealing& dealing,
              const std::stop_token& stop);
// What an agent would report of it. It has an `order`.
protocol::Observed observed_of(const Dealing& dealing);

}  // namespace sublet::control::market
