// Each organisation's billing events: append-only, and linked by hashes of their stored bytes.
#pragma once

#include "base/json.hpp"
#include "protocol/billing_events.hpp"
#include "store/tx.hpp"

namespace sublet::control::events {

struct Head {
  int64_t sequence = 0;
  std::string hash = std::string(64, '0');
};

std::string hash_of(const RawJson& event);
Result<Head> head(Tx& tx, const OrgId& org);

// Appends one event after another. The caller holds the organisation's lock, and appends in no
// other way meanwhile.
class Appender {
 public:
  Appender(Tx& tx, OrgId org) : tx_(tx), org_(std::move(org)) {}

  template <class T>
  Result<EventId> append(const T& data) {
    return append(T::kType, json::canonical_of(data));
  }

 private:
  Result<EventId> append(std::string_view type, RawJson data);

  Tx& tx_;
  OrgId org_;
  std::optional<Head> head_;
};

template <class T>
Result<EventId> append(Tx& tx, const OrgId& org, const T& data) {
  return Appender(tx, org).append(data);
}

// Both ends are included.
Result<std::vector<RawJson>> range(Tx& tx, const OrgId& org, int64_t first, int64_t last);

Result<RawJson> event(Tx& tx, const EventId& id);

}  // namespace sublet::control::events
