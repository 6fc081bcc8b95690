#include "control/lifecycle/incidents.hpp"

#include "base/text.hpp"
#include "control/leases/timeline.hpp"
#include "control/lifecycle/endings.hpp"
#include "control/notifications/notices.hpp"

namespace sublet::control::lifecycle {

Result<> record_incident(Tx& tx, const Policy& policy, leases::Lease& lease,
                         protocol::Incident incident) {
  if (incident.run != lease.run || (lease.incident && incident.at <= lease.incident->at)) return {};
  // A third party's words are not passed on as the operator's.
  if (lease.terms.supply && !is_share(lease.terms.isolation)) return {};
  incident.detail = lease.terms.supply ? "Its host says that it went beyond its share."
                                       : text::printable(incident.detail, 1000);
  const bool stops = incident.sanction == protocol::Sanction::stopped;
  // A stop has a mail of its own, and the same again within the hour is not news.
  const bool by_mail = !stops && !(lease.terms.supply && lease.incident) &&
                       (!lease.incident || lease.incident->sanction != incident.sanction ||
                        incident.at - lease.incident->at > 1h);
  lease.incident = incident;
  TRY(leases::save(tx, lease));
  TRY(notifications::tell_tenant(
      tx, {protocol::NoticeType::lease_policed, lease.org, lease.project, lease.id.text(),
           fmt::format("Lease {} went beyond its share of a GPU", lease.name), incident.detail,
           "/leases/" + lease.id.text(), by_mail}));
  if (stops && is_delivered(lease.state)) return stop(tx, policy, lease, incident.detail);
  return leases::note(tx, lease, incident.detail);
}

}  // namespace sublet::control::lifecycle
