// What the operator sets in the console: the brand, its logo, and who may sign up.
#pragma once

#include "control/policy/policy.hpp"
#include "protocol/storefront.hpp"
#include "store/tx.hpp"

namespace sublet::control::storefront {

// Until one is set, it is named after the configured issuer.
Result<protocol::Brand> brand(Tx& tx, const BillingPolicy& billing);
Result<bool> has_brand(Tx& tx);
Result<> set_brand(Tx& tx, protocol::Brand brand);

struct Image {
  std::string media_type;
  std::string bytes;
};

Result<Image> logo(Tx& tx);
// A path on either listener. It changes with the logo.
Result<std::optional<std::string>> logo_path(Tx& tx, std::string_view api_prefix);
Result<> set_logo(Tx& tx, const protocol::Logo& logo);

Result<protocol::SignUpPolicy> sign_up_policy(Tx& tx);
Result<> set_sign_up_policy(Tx& tx, const protocol::SignUpPolicy& policy);

}  // namespace sublet::control::storefront
