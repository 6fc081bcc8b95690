// The names, addresses and tax ids that stand on invoices.
#pragma once

#include "protocol/contracts.hpp"
#include "store/tx.hpp"

namespace sublet::control::contracts {

// Checked and trimmed, with codes in capitals and empty fields left out.
Result<protocol::LegalDetails> tidied(protocol::LegalDetails details);
// "DE" or "CA-QC", from any letter case.
Result<std::string> jurisdiction_code(std::string_view given);

Result<protocol::Seller> seller(Tx& tx);
Result<protocol::Seller> set_seller(Tx& tx, protocol::Seller seller);

}  // namespace sublet::control::contracts
