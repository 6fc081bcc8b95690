// The audit log. Entries are only ever added, until they are older than the operator keeps them.
#pragma once

#include "protocol/audit.hpp"
#include "store/paging.hpp"

template <>
inline constexpr std::string_view sublet::store::kTableOf<sublet::protocol::AuditEntry> =
    "audit_log";

namespace sublet::control::audit {

// With an organisation's id after it: something of that organisation's has been changed.
constexpr std::string_view kChangedTopic = "changed ";

// Fills in the id and the time.
Result<> record(Tx& tx, protocol::AuditEntry entry);

// With no `org`, the whole log.
Result<store::PageOf<protocol::AuditEntry>> entries(Tx& tx, const std::optional<OrgId>& org,
                                                    const protocol::AuditQuery& query,
                                                    const store::PageRequest& page);
// Fails rather than leave entries out.
Result<std::string> as_csv(Tx& tx, const std::optional<OrgId>& org,
                           const protocol::AuditQuery& query);

Result<> forget_before(Tx& tx, Time oldest);

}  // namespace sublet::control::audit
