// A token bucket for each client.
#pragma once

#include <mutex>
#include <string>
#include <unordered_map>

#include "base/time.hpp"

namespace sublet::api {

class RateLimiter {
 public:
  // A client may save up this much time's worth of requests.
  static constexpr Duration kBurst = 10s;

  explicit RateLimiter(int per_second) : per_second_(per_second) {}
  Result<> admit(const std::string& client, Time now);

 private:
  int per_second_;
  std::mutex mutex_;
  // When each bucket will be full again. Full ones are forgotten.
  std::unordered_map<std::string, std::chrono::microseconds> full_at_;
  Time swept_at_;
};

}  // namespace sublet::api
