// An invoice's lines as a pure function of events. Issuing and verifying both use it.
#pragma once

#include <span>

#include "protocol/billing.hpp"

namespace sublet::control::billing {

struct Statement {
  std::vector<protocol::InvoiceLine> lines;  // One for each lease and price, in order of first use.
  Money total;
  Money accrued;  // The sum of the events' own amounts, before any line was rounded.
};

// Fails, naming the event, if one is at odds with itself or bills time twice or off the meter.
Result<Statement> compose(std::span<const RawJson> events, int currency_decimals);

// The bytes that an invoice's signature covers.
std::string signed_bytes(const RawJson& invoice);

}  // namespace sublet::control::billing
