// Limits on requests and tokens a minute. A whole minute's worth may be used at once.
#pragma once

#include "protocol/tokens.hpp"

namespace sublet::gateway {

class Pace {
 public:
  // How long until it could admit a request. Zero if it can now.
  Duration wait(const protocol::TokenLimits& limits, Duration now);
  // A request takes its worst case at first, and gives back what it did not use.
  void take(int64_t requests, int64_t tokens);
  // OpenAI's x-ratelimit headers.
  void describe(std::string& headers) const;
  bool is_idle(Duration now) const { return now - at_ > 2min; }

 private:
  double requests_ = 0, tokens_ = 0;  // Used, less what has been earned back.
  Duration at_{};
  protocol::TokenLimits limits_;  // As they last were.
};

}  // namespace sublet::gateway
