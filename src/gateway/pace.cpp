#include "gateway/pace.hpp"

#include <cmath>

namespace sublet::gateway {

// Tokens are admitted while any are left, so a limit is passed by at most one request.
Duration Pace::wait(const protocol::TokenLimits& limits, Duration now) {
  const double minutes = static_cast<double>((now - std::exchange(at_, now)).count()) / 60'000;
  double longest = 0;
  limits_ = limits;
  const auto earn = [&](double& used, std::optional<int64_t> limit) {
    const auto rate = static_cast<double>(limit.value_or(0));
    used = limit ? std::max(used - (rate * minutes), 0.0) : 0;
    if (limit) longest = std::max(longest, (used + 1 - rate) / rate);
  };
  earn(requests_, limits.requests_per_minute);
  earn(tokens_, limits.tokens_per_minute);
  return Duration(static_cast<int64_t>(std::ceil(std::min(longest, 1.0) * 60'000)));
}

void Pace::take(int64_t requests, int64_t tokens) {
  if (limits_.requests_per_minute) requests_ += static_cast<double>(requests);
  if (limits_.tokens_per_minute) tokens_ = std::max(tokens_ + static_cast<double>(tokens), 0.0);
}

void Pace::describe(std::string& headers) const {
  const auto add = [&](std::string_view what, double used, std::optional<int64_t> limit) {
    if (!limit) return;
    const auto whole = static_cast<int64_t>(std::ceil(used));
    fmt::format_to(std::back_inserter(headers),
                   "x-ratelimit-limit-{0}: {1}\r\nx-ratelimit-remaining-{0}: {2}\r\n"
                   "x-ratelimit-reset-{0}: {3}ms\r\n",
                   what, *limit, std::max<int64_t>(*limit - whole, 0),
                   static_cast<int64_t>(used * 60'000 / static_cast<double>(*limit)));
  };
  add("requests", requests_, limits_.requests_per_minute);
  add("tokens", tokens_, limits_.tokens_per_minute);
}

}  // namespace sublet::gateway
