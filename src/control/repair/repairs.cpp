#include "control/repair/repairs.hpp"

#include "base/json.hpp"
#include "base/text.hpp"
#include "control/fleet/nodes.hpp"

namespace sublet::control::repair {

bool Repair::has_faults() const {
  return !std::ranges::all_of(faults, &protocol::RepairFault::over);
}

bool Repair::impairs() const {
  return std::ranges::any_of(
      faults, [](const protocol::RepairFault& fault) { return fault.impairs && !fault.over; });
}

Remedy Repair::worst_action() const {
  Remedy worst = Remedy::none;
  for (const protocol::RepairFault& fault : faults) {
    if (!fault.over) worst = std::max(worst, fault.action);
  }
  return worst;
}

Result<std::vector<Repair>> open_on(Tx& tx, const NodeId& node) {
  std::vector<Repair> open = TRY(tx.all<Repair>("WHERE node = ? AND closed_at IS NULL", node));
  std::ranges::sort(open, {}, &Repair::id);
  return open;
}

Result<Repair> find(Tx& tx, std::string_view id) {
  auto found = TRY(tx.find<Repair>("WHERE id = ?", id));
  if (!found) return not_found("there is no repair \"{}\"", text::printable(id));
  return *std::move(found);
}

Result<store::PageOf<Repair>> list(Tx& tx, const protocol::RepairListQuery& query,
                                   const store::PageRequest& page) {
  store::Where where;
  if (query.open) where.add("closed_at IS NULL");
  if (query.node) {
    if (!TRY(tx.find<fleet::Node>("WHERE id = ? OR name = ? LIMIT 1", *query.node, *query.node)))
      return not_found("node: there has been no node \"{}\"", text::printable(*query.node));
    where.add("node IN (SELECT id FROM nodes WHERE id = ? OR name = ?)", *query.node, *query.node);
  }
  if (query.gpu)
    where.add("device = ? OR serial = ? OR serial IN (SELECT serial FROM repairs WHERE device = ?)",
              *query.gpu, *query.gpu, *query.gpu);
  return store::page<Repair>(tx, page, where);
}

Result<protocol::Repair> view_of(Tx& tx, const Repair& repair) {
  const fleet::Node node = *TRY(tx.find<fleet::Node>("WHERE id = ?", repair.node));
  return protocol::Repair{.id = repair.id,
                          .node = node.id,
                          .node_name = node.name,
                          .component = repair.component,
                          .device = repair.device,
                          .serial = repair.serial,
                          .reason = repair.reason,
                          .state = repair.state,
                          .outcome = repair.outcome,
                          .summary = repair.summary,
                          .waits_for = repair.course.waits_for,
                          .faults = repair.faults,
                          .resets = repair.course.earlier_resets + repair.course.resets,
                          .reboots = repair.course.earlier_reboots + repair.course.reboots,
                          .tests = repair.tests,
                          .log = repair.log,
                          .leases = repair.leases,
                          .reference = repair.reference,
                          .has_bundle = repair.course.has_bundle,
                          .overdue = repair.overdue,
                          .simulated = node.host.simulated,
                          .fault_at = repair.fault_at,
                          .opened_at = repair.opened_at,
                          .deadline = repair.deadline,
                          .closed_at = repair.closed_at,
                          .node_removed = node.removed};
}

Result<std::string> bundle_of(Tx& tx, const Repair& repair) {
  const auto collected =
      TRY(tx.select<std::string>("SELECT text FROM repair_bundles WHERE repair = ?", repair.id));
  return fmt::format("== Repair ==\n{}\n\n{}", json::indent(json::print(TRY(view_of(tx, repair)))),
                     collected.empty() ? "The node has sent no logs.\n" : collected.front());
}

Result<> forget_old_bundles(Tx& tx, const RepairPolicy& policy) {
  for (Repair& repair : TRY(tx.all<Repair>(
           "WHERE id IN (SELECT repair FROM repair_bundles) AND closed_at < ? LIMIT 100",
           tx.now() - policy.keep_bundles))) {
    repair.course.has_bundle = false;
    TRY(tx.execute("UPDATE repairs SET course = ? WHERE id = ?", repair.course, repair.id));
    TRY(tx.execute("DELETE FROM repair_bundles WHERE repair = ?", repair.id));
  }
  return {};
}

}  // namespace sublet::control::repair
