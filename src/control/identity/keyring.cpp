#include "control/identity/keyring.hpp"

#include "base/json.hpp"

namespace sublet::control::identity {
namespace {

// Stores the value unless one is there already, and returns the one that stands.
Result<std::string> first_value(Tx& tx, std::string_view name, const std::string& value) {
  TRY(tx.execute("INSERT INTO deployment (name, value) VALUES (?, ?) ON CONFLICT DO NOTHING", name,
                 value));
  return tx.value<std::string>("SELECT value FROM deployment WHERE name = ?", name);
}

}  // namespace

Result<Keyring> open_keyring(Tx& tx, const std::string& master_key, const BillingPolicy& billing) {
  const std::string currency = fmt::format("{}/{}", billing.currency, billing.currency_decimals);
  if (const std::string stored = TRY(first_value(tx, "currency", currency)); stored != currency) {
    return invalid("billing.currency: the database's currency and decimals are {}, not {}", stored,
                   currency);
  }
  TRY(check_master_key(tx, master_key));
  const crypto::Sealer sealer(master_key);
  const auto first_secret = [&](std::string_view name,
                                const std::string& fresh) -> Result<std::string> {
    return sealer.open(TRY(first_value(tx, name, sealer.seal(fresh, tx.random()))));
  };
  const std::string seed = TRY(first_secret("invoice_key", tx.random().bytes(crypto::kKeyBytes)));
  const net::Credential fresh = TRY(net::make_authority("Sublet authority", tx.now()));
  const std::string authority = TRY(first_secret("authority", json::print(fresh)));
  return Keyring{sealer, crypto::Signer(seed), TRY(json::parse<net::Credential>(authority))};
}

Result<> check_master_key(Tx& tx, const std::string& master_key) {
  for (const std::string& sealed : TRY(tx.select<std::string>(
           "SELECT value FROM deployment WHERE name IN ('invoice_key', 'authority')"))) {
    if (!crypto::Sealer(master_key).open(sealed))
      return fail(ErrorKind::conflict, "wrong_master_key",
                  "the master key is wrong: master.key is not the one that this database was made "
                  "with; copy that one from "
                  "its server or its backup");
  }
  return {};
}

Result<> note_simulated_history(Tx& tx) {
  TRY(first_value(tx, "simulated_until", format_time(tx.now())));
  return {};
}

Result<bool> has_keyring(Tx& tx) {
  return TRY(tx.value<int64_t>("SELECT COUNT(*) FROM deployment")) > 0;
}

}  // namespace sublet::control::identity
