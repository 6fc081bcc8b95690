#include "control/leases/lease.hpp"

#include "base/log.hpp"
#include "base/text.hpp"
#include "control/fleet/nodes.hpp"
#include "control/leases/timeline.hpp"
#include "control/leases/totals.hpp"
#include "control/notifications/notices.hpp"

namespace sublet::control::leases {

namespace {

// Mail is kept for what the owner may not have asked for, and would want to act on.
Result<> announce(Tx& tx, const Lease& lease, std::string_view message) {
  using enum protocol::NoticeType;
  static const std::map<LeaseState, protocol::NoticeType> types{
      {LeaseState::active, lease_active},
      {LeaseState::impaired, lease_impaired},
      {LeaseState::stopped, lease_stopped},
      {LeaseState::ended, lease_ended},
      {LeaseState::failed, lease_failed}};
  const auto type = types.find(lease.state);
  if (type == types.end() || lease.rank > 0) return {};
  const bool failed = lease.state == LeaseState::failed;
  const bool by_mail =
      failed ? lease.failure->code != "cancelled"
             : lease.state == LeaseState::impaired || lease.state == LeaseState::stopped;
  return notifications::tell_tenant(
      tx, {type->second, lease.org, lease.project, lease.id.text(),
           fmt::format("Lease {} {} {}", lease.name, is_final(lease.state) ? "has" : "is",
                       name_of(lease.state)),
           failed ? fmt::format("It could not start: {}.{}", lease.failure->detail,
                                lease.terms.resold ? "" : " Nothing was charged.")
                  : std::string(message),
           "/leases/" + lease.id.text(), by_mail});
}

}  // namespace

bool Lease::failure_is_of_its_image() const {
  return failure &&
         (failure->code.starts_with("image_") || failure->code == "registry_not_allowed" ||
          failure->code == "wrong_architecture" || failure->code == "command_failed");
}

std::optional<Time> Lease::planned_end(Time now) const {
  if (!rental || rental->auto_renew) return std::nullopt;
  if (rental->started || rental->booked) return rental->ends_at();
  // Its term will start at hand-over.
  return deadline.value_or(now) + (rental->ends_at() - rental->periods.back().from);
}

std::string topic_of(const LeaseId& id) { return id.text(); }

Result<std::optional<Lease>> find(Tx& tx, const LeaseId& id) {
  return tx.find<Lease>("WHERE id = ?", id);
}

Result<Lease> visible_to(Tx& tx, const identity::Tenant& tenant, std::string_view reference) {
  store::Where where = tenant.rows();
  where.add(LeaseId::parse(reference) ? "id = ?" : "name = ?", reference);
  // A name means the live lease, or else the last that had it.
  for (const char* which : {" AND ended_at IS NULL", " ORDER BY id DESC LIMIT 1"}) {
    auto found = TRY(tx.matching<Lease>(where.sql() + which, where.values()));
    if (!found.empty()) return std::move(found.front());
  }
  return not_found("there is no lease \"{}\"; `sublet ls` lists yours", text::printable(reference));
}

Result<Lease> lock(Tx& tx, const Lease& lease) {
  TRY(identity::lock(tx, lease.org));
  if (tx.connection().dialect() == store::Dialect::sqlite) return *TRY(find(tx, lease.id));
  // Read again, since a lease that has not started may have been moved.
  for (const NodeId& node : TRY(tx.select<NodeId>("SELECT node FROM leases WHERE (id = ? OR leader "
                                                  "= ?) AND node IS NOT NULL ORDER BY node",
                                                  lease.id, lease.whole())))
    TRY(tx.lock(fleet::Node::kTable, node.text()));
  return *TRY(find(tx, lease.id));
}

Result<std::vector<Lease>> live_of(Tx& tx, const OrgId& org) {
  return tx.all<Lease>("WHERE org = ? AND ended_at IS NULL", org);
}

Result<std::vector<Lease>> live_on(Tx& tx, const NodeId& node) {
  return tx.all<Lease>("WHERE node = ? AND ended_at IS NULL ORDER BY id", node);
}

Result<std::vector<Lease>> due(Tx& tx, int most) {
  return tx.all<Lease>("WHERE due_at <= ? ORDER BY due_at LIMIT ?", tx.now(), most);
}

Result<store::PageOf<Lease>> list(Tx& tx, const std::optional<identity::Tenant>& tenant,
                                  const protocol::LeaseListQuery& query,
                                  const store::PageRequest& page) {
  store::Where where = tenant ? tenant->rows() : store::Where();
  if (query.live) where.add("ended_at IS NULL");
  if (!query.node) where.add("rank = 0");
  return store::page<Lease>(tx, page,
                            where.search("id", "name", query.search)
                                .given("state = ?", query.state)
                                .given("project = ?", query.project)
                                .given("node = ?", query.node));
}

Result<> create(Tx& tx, Lease& lease) {
  TRY(recount(tx, lease));
  return tx.insert(lease);
}

Result<> save(Tx& tx, Lease& lease) {
  ++lease.revision;
  lease.due_at = tx.now();
  tx.notify(std::string(kReconcileTopic));
  tx.notify(topic_of(lease.id));
  tx.notify(topic_of(lease.whole()));
  TRY(recount(tx, lease));
  return tx.update(lease);
}

Result<> rest_until(Tx& tx, const LeaseId& id, std::optional<Time> when) {
  TRY(tx.execute("UPDATE leases SET due_at = ? WHERE id = ?", when, id));
  return {};
}

Result<> look_by(Tx& tx, const LeaseId& id, Time when) {
  TRY(tx.execute("UPDATE leases SET due_at = ? WHERE id = ? AND (due_at IS NULL OR due_at > ?)",
                 when, id, when));
  tx.notify(std::string(kReconcileTopic));
  return {};
}

Result<> wake_all_on(Tx& tx, const NodeId& node) {
  for (const LeaseId& id : TRY(tx.select<LeaseId>(
           "SELECT COALESCE(leader, id) FROM leases WHERE node = ? AND ended_at IS NULL", node)))
    TRY(look_by(tx, id, tx.now()));
  return {};
}

bool may_move(LeaseState from, LeaseState to) {
  using enum LeaseState;
  switch (to) {
    case queued:
      return false;
    case reserved:  // A running lease, when it is given other GPUs.
      return from == queued || from == stopped || is_delivered(from);
    case provisioning:
      return from == reserved;
    case verifying:
      return from == provisioning;
    case active:
      return from == verifying || from == impaired;
    case impaired:
      return from == active;
    case stopped:
      // Also when a restart fails, since releasing would wipe the customer's disk.
      return from > queued && from < stopped;
    case releasing:
      return from < releasing;
    case ended:
    case failed:
      return from == releasing;
  }
  return false;
}

Result<> move(Tx& tx, Lease& lease, LeaseState to, std::string_view message,
              std::optional<Duration> time_allowed) {
  require(may_move(lease.state, to), "a legal change of state");
  lease.state = to;
  lease.deadline = time_allowed ? std::optional(tx.now() + *time_allowed) : std::nullopt;
  if (to == LeaseState::active) {
    lease.was_active = true;
    lease.care.needs_a_disk = false;
    lease.care.replacement_offered_at.reset();
  }
  if (to >= LeaseState::active) lease.care.is_moving = false;
  if (is_final(to)) lease.ended_at = tx.now();
  TRY(save(tx, lease));
  tx.after_commit(
      [id = lease.id, to] { log::info("lease moved", {{"step", name_of(to)}, {"lease", id}}); });
  TRY(announce(tx, lease, message));
  return note(tx, lease, message);
}

}  // namespace sublet::control::leases
