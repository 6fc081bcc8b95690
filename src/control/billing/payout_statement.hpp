// A payout's lines as a pure function of earnings. Issuing and verifying both use it.
#pragma once

#include "protocol/payouts.hpp"

namespace sublet::control::billing {

// Sets `lines`, `total`, `earnings` and `head`. It fails, naming the earning, if one is at odds
// with itself.
Result<> compose(protocol::Payout& payout, std::span<const RawJson> earnings);
std::string signed_payout(const RawJson& payout);

// With no server and no database. With no `trusted_key`, the signature is checked against the key
// that it names.
Result<protocol::Payout> verify(const protocol::PayoutEvidence& evidence,
                                const std::optional<std::string>& trusted_key);
Result<> check_succession(const protocol::Payout& earlier, const protocol::Payout& later);

}  // namespace sublet::control::billing
