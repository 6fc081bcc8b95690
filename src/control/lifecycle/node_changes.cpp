#include "control/lifecycle/node_changes.hpp"

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "control/capacity/spans.hpp"
#include "control/fleet/joining.hpp"
#include "control/leases/claims.hpp"
#include "control/leases/holds.hpp"
#include "control/leases/wipe_receipts.hpp"
#include "control/lifecycle/endings.hpp"
#include "control/storage/volume_reports.hpp"

namespace sublet::control::lifecycle {
namespace {

Result<Tenancy> tenancy_of(Tx& tx, const NodeId& node) {
  Tenancy tenancy{.node = TRY(fleet::lock(tx, node))};
  tenancy.leases = TRY(leases::live_on(tx, node));
  return tenancy;
}

}  // namespace

leases::Lease* Tenancy::find(const LeaseId& id) {
  const auto found = std::ranges::find(leases, id, &leases::Lease::id);
  return found == leases.end() ? nullptr : &*found;
}

Result<Tenancy> lock_tenancy(Tx& tx, const NodeId& node) {
  if (tx.connection().dialect() == store::Dialect::sqlite) return tenancy_of(tx, node);
  const auto listed =
      TRY(tx.select<OrgId>("SELECT org FROM leases WHERE node = ? AND ended_at IS NULL UNION "
                           "SELECT org FROM volumes WHERE node = ? OR left_on = ?",
                           node, node, node));
  const std::set<OrgId> orgs(listed.begin(), listed.end());
  for (const OrgId& org : orgs) TRY(identity::lock(tx, org));
  Tenancy tenancy = TRY(tenancy_of(tx, node));
  for (const leases::Lease& lease : tenancy.leases) {
    if (orgs.contains(lease.org)) continue;
    return fail(ErrorKind::contention, "contention", "a lease came to {} meanwhile", node);
  }
  return tenancy;
}

Result<> reconsider(Tx& tx, Tenancy& tenancy) {
  for (leases::Lease& lease : tenancy.leases) {
    if (is_delivered(lease.state)) TRY(leases::save(tx, lease));
  }
  return {};
}

Result<> revoke_node(Tx& tx, const Policy& policy, const NodeId& node) {
  Tenancy tenancy = TRY(lock_tenancy(tx, node));
  TRY(fleet::revoke(tx, tenancy.node));
  TRY(capacity::observe(tx, policy, node));
  return reconsider(tx, tenancy);
}

Result<> remove_node(Tx& tx, const Policy& policy, const NodeId& node, bool force) {
  Tenancy tenancy = TRY(lock_tenancy(tx, node));
  // A lease that has only pins here is moved, or its owner is told.
  std::erase_if(tenancy.leases,
                [](const leases::Lease& lease) { return lease.booking.has_value(); });
  if (!tenancy.leases.empty() && !force) {
    return fail(ErrorKind::conflict, "node_in_use",
                "{} still has {}; drain it and wait, or use force if it is lost for good",
                tenancy.node.name, text::count_of(std::ssize(tenancy.leases), "lease"));
  }
  if (const int64_t volumes = TRY(storage::block_volumes_on(tx, node)); volumes > 0 && !force)
    return fail(ErrorKind::conflict, "node_in_use",
                "{} still has {}; have their owners move or delete them, or use force if it is "
                "lost for good",
                tenancy.node.name, text::count_of(volumes, "block volume"));
  for (leases::Lease& lease : tenancy.leases) {
    TRY(leases::record_wipe(
        tx, {.subject = lease.id.text(),
             .name = lease.name,
             .org = lease.org,
             .project = lease.project,
             .erasures = {
                 {"Its disk",
                  "The node was removed before it could erase it. It does so if it joins again.",
                  protocol::WipeResult::unconfirmed}}}));
    TRY(release(tx, lease, "Terminating, because the operator removed its node."));
    TRY(vacate(tx, lease, {}));
    TRY(finish(tx, lease, "The node was removed before it could confirm that the disk is wiped."));
  }
  for (const leases::Claim& claim : TRY(leases::claims_on(tx, node))) {
    TRY(leases::lift_quarantine(tx, claim));
  }
  for (const leases::Hold& hold : TRY(leases::holds_on(tx, node))) {
    if (hold.kind != leases::HoldKind::pin) TRY(leases::drop_hold(tx, hold.id));
  }
  TRY(storage::lose_volumes_on(tx, policy, node));
  TRY(fleet::remove(tx, node));
  return capacity::observe(tx, policy, node);
}

}  // namespace sublet::control::lifecycle
