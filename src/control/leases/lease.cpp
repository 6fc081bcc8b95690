#include "control/leases/lease.hpp"

#include "base/log.hpp"
#include "base/text.hpp"
#include "control/fleet/nodes.hpp"
#include "control/leases/timeline.hpp"

namespace sublet::control::leases {

std::string topic_of(const LeaseId& id) { return id.text(); }

Result<std::optional<Lease>> find(Tx& tx, const LeaseId& id) {
  return tx.find<Lease>("WHERE id = ?", id);
}

Result<Lease> visible_to(Tx& tx, const identity::Tenant& tenant, std::string_view reference) {
  auto found = TRY(tx.find<Lease>(
      fmt::format("WHERE {} AND {} = ? ORDER BY ended_at IS NULL DESC, id DESC LIMIT 1",
                  identity::kVisibleToTenant, LeaseId::parse(reference) ? "id" : "name"),
      tenant.org, tenant.project, tenant.project, reference));
  if (!found) {
    return not_found("there is no lease \"{}\"; `sublet ls` lists yours",
                     text::printable(reference));
  }
  return *std::move(found);
}

Result<Lease> lock(Tx& tx, const Lease& lease) {
  TRY(identity::lock(tx, lease.org));
  TRY(tx.lock(fleet::Node::kTable, lease.node.text()));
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
                                  bool only_live, const store::PageRequest& page) {
  const std::string_view which = only_live ? "ended_at IS NULL" : "1 = 1";
  if (!tenant) return store::page<Lease>(tx, page, which);
  return store::page<Lease>(tx, page, fmt::format("{} AND {}", identity::kVisibleToTenant, which),
                            tenant->org, tenant->project, tenant->project);
}

Result<> create(Tx& tx, const Lease& lease) { return tx.insert(lease); }

Result<> save(Tx& tx, Lease& lease) {
  ++lease.revision;
  lease.due_at = tx.now();
  tx.notify(std::string(kReconcileTopic));
  tx.notify(topic_of(lease.id));
  return tx.update(lease);
}

Result<> rest_until(Tx& tx, const LeaseId& id, std::optional<Time> when) {
  TRY(tx.execute("UPDATE leases SET due_at = ? WHERE id = ?", when, id));
  return {};
}

bool may_move(LeaseState from, LeaseState to) {
  using enum LeaseState;
  switch (to) {
    case queued:
      return false;
    case reserved:
      return from == queued || from == stopped;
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
  if (to == LeaseState::active) lease.was_active = true;
  if (is_final(to)) lease.ended_at = tx.now();
  TRY(save(tx, lease));
  tx.after_commit(
      [id = lease.id, to] { log::info("lease moved", {{"step", name_of(to)}, {"lease", id}}); });
  return note(tx, lease, message);
}

}  // namespace sublet::control::leases
