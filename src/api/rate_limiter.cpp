#include "api/rate_limiter.hpp"

#include <algorithm>

namespace sublet::api {

Result<> RateLimiter::admit(const std::string& client, Time now) {
  const std::chrono::microseconds moment = now.time_since_epoch();
  const std::scoped_lock lock(mutex_);
  if (now < swept_at_) full_at_.clear();  // The clock was set back.
  if (std::chrono::abs(now - swept_at_) > kBurst) {
    std::erase_if(full_at_, [&](const auto& entry) { return entry.second <= moment; });
    swept_at_ = now;
  }
  auto& full_at = full_at_[client];
  const auto after = std::max(full_at, moment) + 1'000'000us / per_second_;
  if (after - moment > kBurst) {
    return fail(ErrorKind::rate_limited, "rate_limited",
                "more than {} requests a second were sent; wait a second and try again",
                per_second_);
  }
  full_at = after;
  return {};
}

}  // namespace sublet::api
