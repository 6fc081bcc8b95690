// When mail and webhooks are tried again, and when they are given up.
#pragma once

#include <array>
#include "protocol/notifications.hpp"

namespace sublet::control::notifications {

// Wakes the couriers.
constexpr std::string_view kDeliverTopic = "deliver";
// An attempt that has not ended by then, as after a crash, is made again.
constexpr Duration kAttemptTime = 2min;
constexpr Duration kKeepDeliveries = 30 * 24h;

// Notes how an attempt went, and returns when the next is due. An `invalid` error is final.
inline std::optional<Time> note_attempt(protocol::Progress& progress, const Result<>& outcome,
                                        Time now) {
  constexpr std::array<Duration, 8> kPauses{5s, 1min, 5min, 30min, 2h, 5h, 10h, 24h};
  ++progress.attempts;
  progress.last_error = outcome ? std::nullopt : std::optional(outcome.error().detail);
  if (!outcome && outcome.error().kind != ErrorKind::invalid &&
      progress.attempts <= std::ssize(kPauses)) {
    return now + kPauses[progress.attempts - 1];
  }
  progress.state = outcome ? protocol::DeliveryState::delivered : protocol::DeliveryState::failed;
  return std::nullopt;
}

}  // namespace sublet::control::notifications
