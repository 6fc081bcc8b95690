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

Result<EventId> append(Tx& tx, const OrgId& org, std::string_view type, RawJson data) {
  const Head last = TRY(head(tx, org));
  const protocol::Event event{.id = tx.new_id<EventId>(),
                              .org = org,
                              .sequence = last.sequence + 1,
                              .previous = last.hash,
                              .at = tx.now(),
                              .type = std::string(type),
                              .data = std::move(data)};
  TRY(tx.insert(StoredEvent{event.id, org, event.sequence, json::canonical_of(event)}));
  return event.id;
}

Result<std::vector<RawJson>> range(Tx& tx, const OrgId& org, int64_t first, int64_t last) {
  return tx.select<RawJson>(
      "SELECT body FROM events WHERE org = ? AND sequence BETWEEN ? AND ? ORDER BY sequence", org,
      first, last);
}

Result<protocol::Event> event(Tx& tx, const EventId& id) {
  return json::parse<protocol::Event>(
      TRY(tx.value<std::string>("SELECT body FROM events WHERE id = ?", id)));
}

}  // namespace sublet::control::events
