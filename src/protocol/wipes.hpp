// The record of what was erased when something was given back.
#pragma once

#include "base/ids.hpp"
#include "base/shape.hpp"

namespace sublet::protocol {

SUBLET_ENUM(WipeResult, erased, unconfirmed, failed)

struct Erasure {
  bool operator==(const Erasure&) const = default;

  std::string thing;
  std::string method;
  WipeResult result{};
};
SUBLET_RECORD(Erasure, thing, method, result)

struct WipeReceipt {
  std::string subject;
  std::string name;
  OrgId org;
  ProjectId project;
  WipeResult result{};
  std::vector<Erasure> erasures;
  Time at;

  static constexpr Note kNotes[] = {
      {"subject", "The id of the lease, volume or bucket."},
      {"result",
       "The worst of its erasures'. After `failed` the wipe is tried again, and the capacity stays "
       "off sale. `unconfirmed` means that the node was lost first."}};
};
SUBLET_RECORD(WipeReceipt, subject, name, org, project, result, erasures, at)

struct WipeQuery {
  std::optional<std::string> after;
  std::optional<int> limit;
  bool newest_first = false;
  std::optional<std::string> subject;
  std::optional<WipeResult> result;
  std::optional<std::string> org;

  static constexpr Note kNotes[] = {{"subject", "An id or a name."},
                                    {"org", "For staff: an id or a name."}};
};
SUBLET_RECORD(WipeQuery, after, limit, newest_first, subject, result, org)

}  // namespace sublet::protocol
