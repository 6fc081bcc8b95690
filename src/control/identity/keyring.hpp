// The deployment's own keys. They live in the database, sealed by one master key kept outside it.
#pragma once

#include "base/crypto.hpp"
#include "control/policy/policy.hpp"
#include "net/certificates.hpp"
#include "store/tx.hpp"

namespace sublet::control::identity {

struct Keyring {
  crypto::Sealer sealer;
  crypto::Signer invoice_signer;
  net::Credential authority;  // Certifies nodes and the server's listeners.
};

// Makes the keys on first use. Also fixes the currency, which can never change afterwards.
Result<Keyring> open_keyring(Tx& tx, const std::string& master_key, const BillingPolicy& billing);
Result<bool> has_keyring(Tx& tx);
// Marks all that the database holds so far as the simulator's work.
Result<> note_simulated_history(Tx& tx);
Result<> check_master_key(Tx& tx, const std::string& master_key);

}  // namespace sublet::control::identity
