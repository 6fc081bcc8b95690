// Checks an invoice against its evidence, with no server and no database.
#pragma once

#include <optional>
#include <string>

#include "protocol/invoices.hpp"

namespace sublet::control::billing {

// Returns the invoice if its events are whole, give its lines and total, and it is signed by
// `trusted_key`. With no such key, the signature is checked against the key that it names.
Result<protocol::Invoice> verify(const protocol::InvoiceEvidence& evidence,
                                 const std::optional<std::string>& trusted_key);

// Checks that no event lies between two verified invoices, and that none is on both.
Result<> check_succession(const protocol::Invoice& earlier, const protocol::Invoice& later);

}  // namespace sublet::control::billing
