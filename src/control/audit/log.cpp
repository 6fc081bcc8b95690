#include "control/audit/log.hpp"

#include "base/escaping.hpp"

namespace sublet::control::audit {

using protocol::AuditEntry;

Result<> record(Tx& tx, AuditEntry entry) {
  entry.id = tx.new_id<AuditId>();
  entry.at = tx.now();
  entry.request = text::printable(entry.request, 160);
  entry.resource = text::printable(entry.resource, 64);
  entry.detail = text::printable(entry.detail, 1000);
  return tx.insert(entry);
}

Result<store::PageOf<AuditEntry>> entries(Tx& tx, const std::optional<OrgId>& org,
                                          const protocol::AuditQuery& query,
                                          const store::PageRequest& page) {
  return store::page<AuditEntry>(tx, page,
                                 store::Where()
                                     .given("org = ?", org)
                                     .given("at >= ?", query.from)
                                     .given("at < ?", query.to)
                                     .search("actor", "actor_name", query.actor)
                                     .given("actor_kind = ?", query.actor_kind)
                                     .search("action", "action || ' ' || summary", query.action)
                                     .given("resource = ?", query.resource)
                                     .given("outcome = ?", query.outcome));
}

Result<std::string> as_csv(Tx& tx, const std::optional<OrgId>& org,
                           const protocol::AuditQuery& query) {
  constexpr int kMostRows = 50'000, kAtOnce = 1000;
  std::string csv(text::kByteOrderMark);
  csv += text::csv_line({"at", "org", "actor_kind", "actor", "actor_name", "address", "action",
                         "request", "resource", "detail", "outcome", "request_id"});
  store::PageRequest page{"", kAtOnce, query.newest_first};
  for (int rows = 0; rows < kMostRows; rows += kAtOnce) {
    const auto found = TRY(entries(tx, org, query, page));
    for (const AuditEntry& entry : found.rows) {
      csv += text::csv_line({format_time(entry.at), entry.org.value_or(OrgId()).text(),
                             std::string(name_of(entry.actor_kind)), entry.actor, entry.actor_name,
                             entry.address, entry.action, entry.request, entry.resource,
                             entry.detail, std::string(name_of(entry.outcome)), entry.request_id});
    }
    if (!found.next) return csv;
    page.after = *found.next;
  }
  return fail(ErrorKind::invalid, "too_many_rows",
              "more than {} entries match; narrow them with `from` and `to`", kMostRows);
}

Result<> forget_before(Tx& tx, Time oldest) {
  TRY(tx.execute("DELETE FROM audit_log WHERE at < ?", oldest));
  return {};
}

}  // namespace sublet::control::audit
