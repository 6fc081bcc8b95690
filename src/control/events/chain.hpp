// Each organisation's billing events: append-only, and linked by hashes of their stored bytes.
#pragma once

#include "base/json.hpp"
#include "protocol/billing.hpp"
#include "store/tx.hpp"

namespace sublet::control::events {

struct Head {
  int64_t sequence = 0;
  std::string hash = std::string(64, '0');
};

std::string hash_of(const RawJson& event);
Result<Head> head(Tx& tx, const OrgId& org);

// The caller holds the organisation's lock.
Result<EventId> append(Tx& tx, const OrgId& org, std::string_view type, RawJson data);

template <class T>
Result<EventId> append(Tx& tx, const OrgId& org, const T& data) {
  return append(tx, org, T::kType, json::canonical_of(data));
}

// Both ends are included.
Result<std::vector<RawJson>> range(Tx& tx, const OrgId& org, int64_t first, int64_t last);

Result<protocol::Event> event(Tx& tx, const EventId& id);

}  // namespace sublet::control::events
