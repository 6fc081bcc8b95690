// The audit log on the wire.
#pragma once

#include "base/ids.hpp"
#include "protocol/envelope.hpp"

namespace sublet::protocol {

SUBLET_ENUM(ActorKind, user, key, staff, operator_key, anonymous)
SUBLET_ENUM(Outcome, succeeded, denied, failed)

struct AuditEntry {
  AuditId id;
  Time at;
  std::optional<OrgId> org;
  ActorKind actor_kind{};
  std::string actor;
  std::string actor_name;
  std::string address;
  std::string action;
  std::string summary;
  std::string request;
  std::string resource;
  std::string detail;
  Outcome outcome{};
  std::string request_id;

  static constexpr Note kNotes[] = {{"actor", "The id of the user or the key."},
                                    {"actor_name", "Their mail address, or the key's name."},
                                    {"action", "The route's operationId."},
                                    {"request", "The method and the path."},
                                    {"resource", "The id of what was acted on, if there is one."},
                                    {"detail", "What was changed, or the code of the refusal."}};
};
SUBLET_RECORD(AuditEntry, id, at, org, actor_kind, actor, actor_name, address, action, summary,
              request, resource, detail, outcome, request_id)

struct AuditQuery {
  std::optional<std::string> after;
  std::optional<int> limit;
  bool newest_first = false;
  std::optional<Time> from;
  std::optional<Time> to;
  std::optional<std::string> org;
  std::optional<std::string> actor;
  std::optional<ActorKind> actor_kind;
  std::optional<std::string> action;
  std::optional<std::string> resource;
  std::optional<Outcome> outcome;

  static constexpr Note kNotes[] = {kAfterNote,
                                    kLimitNote,
                                    {"to", "Not included."},
                                    {"org", "For staff: an id or a name."},
                                    {"actor", "An id, or part of a name."},
                                    {"action", "Part of an operationId or its summary."}};
};
SUBLET_RECORD(AuditQuery, after, limit, newest_first, from, to, org, actor, actor_kind, action,
              resource, outcome)

}  // namespace sublet::protocol
