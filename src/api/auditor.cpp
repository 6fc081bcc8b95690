#include "api/auditor.hpp"

#include "control/audit/log.hpp"

namespace sublet::api {
namespace {

using namespace control;
using protocol::ActorKind;
using protocol::AuditEntry;
using protocol::Outcome;

struct Named {
  std::optional<std::string> id;
};
SUBLET_RECORD(Named, id)

bool is_recorded_in_full(const Route& route, const Caller& caller) {
  return route.about.trace == Trace::always ||
         (route.about.trace != Trace::never && route.method != "GET" && !caller.node);
}

// Found from the path, so that it is known even when the handler never ran.
Result<std::vector<OrgId>> owner_in_path(Tx& tx, const Route& route, const Visit& visit) {
  if (visit.placeholders.empty()) return {};
  const std::string& id = visit.placeholders.front();
  if (route.path.contains("/{org}"))
    return tx.select<OrgId>("SELECT id FROM organisations WHERE id = ? OR name = ?", id, id);
  for (std::string table : {"leases", "invoices", "tickets", "payments", "credit-notes"}) {
    if (!route.path.contains(fmt::format("/v1/{}/{{", table))) continue;
    std::ranges::replace(table, '-', '_');
    return tx.select<OrgId>(fmt::format("SELECT org FROM {} WHERE id = ?", table), id);
  }
  return {};
}

// One for each organisation concerned, or else one for the operator's log alone.
Result<std::vector<AuditEntry>> entries_for(Tx& tx, const Route& route, const Visit& visit) {
  const auto& [caller, trail, request] = std::tie(visit.caller, visit.trail, visit.request);
  AuditEntry entry{
      .actor_kind = ActorKind::anonymous,
      .address = caller.client.address,
      .action = std::string(route.about.name),
      .summary = std::string(route.about.summary),
      .request =
          fmt::format("{} {}", request.method, request.target.substr(0, request.target.find('?'))),
      .resource = trail.resource.empty() && !visit.placeholders.empty() ? visit.placeholders.back()
                                                                        : trail.resource,
      .detail = trail.detail,
      .request_id = request.id};
  if (const auto& person = trail.actor ? trail.actor : caller.user) {
    entry.actor_kind = caller.is_staff ? ActorKind::staff : ActorKind::user;
    entry.actor = person->id.text();
    entry.actor_name = person->email;
  } else if (caller.key) {
    entry.actor_kind = caller.is_staff ? ActorKind::operator_key : ActorKind::key;
    entry.actor = caller.key->id.text();
    entry.actor_name = caller.key->name;
  }
  std::set<OrgId> orgs = trail.orgs;
  if (caller.is_staff) {
    for (const OrgId& org : TRY(owner_in_path(tx, route, visit))) orgs.insert(org);
  } else if (orgs.empty() && trail.actor) {
    for (const identity::Member& member : TRY(identity::memberships(tx, trail.actor->id)))
      orgs.insert(*member.org);
  } else if (orgs.empty() && caller.org) {
    orgs.insert(*caller.org);
  }
  std::vector entries(std::max<size_t>(orgs.size(), 1), entry);
  for (auto each = entries.begin(); const OrgId& org : orgs) (each++)->org = org;
  return entries;
}

}  // namespace

Result<> Auditor::record_change(Tx& tx, const Route& route, const Visit& visit,
                                std::string_view reply) {
  if (!is_recorded_in_full(route, visit.caller)) return {};
  const auto made = json::parse<Named>(reply).value_or(Named()).id;
  for (AuditEntry& entry : TRY(entries_for(tx, route, visit))) {
    if (made && visit.trail.resource.empty()) entry.resource = *made;
    if (entry.org) tx.notify(fmt::format("{}{}", audit::kChangedTopic, *entry.org));
    TRY(audit::record(tx, entry));
  }
  return {};
}

Result<> Auditor::record_read(const Route& route, const Visit& visit) {
  if (route.about.trace == Trace::always)
    return visit.database.write([&](Tx& tx) { return record_change(tx, route, visit); });
  if (!visit.caller.is_staff || (visit.placeholders.empty() && visit.trail.orgs.empty())) return {};
  const auto name_of = [](const AuditEntry& entry) {
    return fmt::format("{} {} {} {} {}", entry.actor, entry.address, entry.action, *entry.org,
                       entry.resource);
  };
  const auto unrecorded = TRY(visit.database.read([&](Tx& tx) -> Result<std::vector<AuditEntry>> {
    auto entries = TRY(entries_for(tx, route, visit));
    const std::scoped_lock lock(mutex_);
    if (std::chrono::abs(tx.now() - recorded_since_) >= kQuietTime) {
      recorded_.clear();
      recorded_since_ = tx.now();
    }
    std::erase_if(entries, [&](const AuditEntry& entry) {
      return !entry.org || recorded_.contains(name_of(entry));
    });
    return entries;
  }));
  if (unrecorded.empty()) return {};
  TRY(visit.database.write([&](Tx& tx) -> Result<> {
    for (const AuditEntry& entry : unrecorded) TRY(audit::record(tx, entry));
    return {};
  }));
  const std::scoped_lock lock(mutex_);
  for (const AuditEntry& entry : unrecorded) recorded_.insert(name_of(entry));
  return {};
}

// Strangers and floods are left to the server's log, so that they cannot fill the database.
Result<> Auditor::record_failure(const Route& route, const Visit& visit, const Error& error) {
  if (!is_recorded_in_full(route, visit.caller) || error.kind == ErrorKind::rate_limited ||
      error.kind == ErrorKind::unavailable ||
      !(visit.caller.key || visit.caller.user || visit.trail.actor))
    return {};
  const bool denied = error.kind == ErrorKind::forbidden || error.code == "wrong_password" ||
                      error.code == "wrong_code";
  return visit.database.write([&](Tx& tx) -> Result<> {
    for (AuditEntry& entry : TRY(entries_for(tx, route, visit))) {
      entry.outcome = denied ? Outcome::denied : Outcome::failed;
      entry.detail = error.code;
      TRY(audit::record(tx, entry));
    }
    return {};
  });
}

}  // namespace sublet::api
