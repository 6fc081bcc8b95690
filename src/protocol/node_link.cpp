#include "protocol/node_link.hpp"

#include "base/crypto.hpp"
#include "base/json.hpp"
#include "base/text.hpp"

namespace sublet::protocol {
namespace {

constexpr std::string_view kTokenPrefix = "sublet_join_";

}  // namespace

Result<Invitation> Invitation::from_token(std::string_view token) {
  token = text::trim(token);
  if (token.starts_with(kTokenPrefix)) {
    const auto bytes = crypto::from_base64(token.substr(kTokenPrefix.size()), crypto::Base64::url);
    if (auto invitation = json::parse<Invitation>(bytes.value_or(""))) return invitation;
  }
  return invalid("this is not a whole join token; make one with `sublet admin nodes token`");
}

std::string Invitation::token() const {
  return std::string(kTokenPrefix) + crypto::to_base64(json::print(*this), crypto::Base64::url);
}

}  // namespace sublet::protocol
