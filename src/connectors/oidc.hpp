// Signs a person in at an OpenID Connect provider: the authorisation code flow, with PKCE.
#pragma once

#include "base/crypto.hpp"
#include "base/shape.hpp"

namespace sublet::connectors {

struct OidcSettings {
  std::string name = "single sign-on";
  std::string issuer;
  std::string client_id;
  std::string client_secret;
};
SUBLET_RECORD(OidcSettings, name, issuer, client_id, client_secret)

Result<> check(const OidcSettings& settings);

// The browser keeps these, sealed, while it is away at the provider.
struct OidcAttempt {
  static OidcAttempt begin(Random& random) {
    return {random.token(32), random.token(32), random.token(64)};
  }

  std::string state;
  std::string nonce;
  std::string verifier;
};
SUBLET_RECORD(OidcAttempt, state, nonce, verifier)

struct OidcPerson {
  std::string subject;  // With the issuer, so it is unique across providers.
  std::optional<std::string> verified_email;
  std::string name;
};

// Both call the provider.
Result<std::string> authorisation_url(const OidcSettings& settings, const std::string& redirect_uri,
                                      const OidcAttempt& attempt);
Result<OidcPerson> redeem_code(const OidcSettings& settings, const std::string& redirect_uri,
                               const OidcAttempt& attempt, const std::string& code, Time now);

}  // namespace sublet::connectors
