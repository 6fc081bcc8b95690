// The audit log: an organisation's own entries, or for staff, all of them.
#include "api/service.hpp"
#include "control/audit/log.hpp"

namespace sublet::api {

using namespace control;
using protocol::AuditQuery;

void add_audit_routes(Routes& routes) {
  const Requirement admin =
      routes.either(protocol::Permission::administer, protocol::Permission::administer_cloud);
  routes.add(
      "GET", routes.v1("/audit"), {"listAuditEntries", "Read the audit log", admin},
      [](Call& call, const AuditQuery& query) -> Result<protocol::Page<protocol::AuditEntry>> {
        return present(TRY(audit::entries(call.tx, TRY(org_asked_for(call, query.org)), query,
                                          TRY(page_of(query)))));
      });
  routes.add("GET", routes.v1("/audit.csv"),
             {"exportAuditLog", "Export the audit log", admin, 200, Trace::always, kCsv},
             [](Call& call, const AuditQuery& query) -> Result<Content> {
               return attachment(
                   call.visit, "audit.csv",
                   TRY(audit::as_csv(call.tx, TRY(org_asked_for(call, query.org)), query)));
             });
}

}  // namespace sublet::api
