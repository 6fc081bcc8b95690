#include "control/events/chain.hpp"

namespace sublet::control::events {
namespace {

struct StoredEvent {
  static constexpr std::string_view kTable = "events";
  EventId id;
  OrgId org;
  int64_t sequence = 0;
  RawJson body;
};
SUBLET_RECORD(StoredEvent, id, org, sequence, body)

}  // namespace

std::string hash_of(const RawJson& event) { return crypto::sha256_hex(event.text); }

Result<Head> head(Tx& tx, const OrgId& org) {
  const auto last = TRY(tx.find<StoredEvent>("WHERE org = ? ORDER BY sequence DESC LIMIT 1", org));
  return last ? Head{last->sequence, hash_of(last->body)} : Head{};
}

Result<EventId> Appender::append(std::string_view type, RawJson data) {
  if (!head_) head_ = TRY(head(tx_, org_));
  const protocol::Event event{.id = tx_.new_id<EventId>(),
                              .org = org_,
                              .sequence = head_->sequence + 1,
                              .previous = head_->hash,
                              .at = tx_.now(),
                              .type = std::string(type),
                              .data = std::move(data)};
  const StoredEvent stored{event.id, org_, event.sequence, json::canonical_of(event)};
  TRY(tx_.insert(stored));
  head_ = {event.sequence, hash_of(stored.body)};
  return event.id;
}

Result<std::vector<RawJson>> range(Tx& tx, const OrgId& org, int64_t first, int64_t last) {
  return tx.select<RawJson>(
      "SELECT body FROM events WHERE org = ? AND sequence BETWEEN ? AND ? ORDER BY sequence", org,
      first, last);
}

Result<RawJson> event(Tx& tx, const EventId& id) {
  return tx.value<RawJson>("SELECT body FROM events WHERE id = ?", id);
}

}  // namespace sublet::control::events
