#include "control/metal/foreman.hpp"

#include "base/log.hpp"
#include "control/fleet/inventory.hpp"
#include "control/lifecycle/reports.hpp"
#include "control/repair/triage.hpp"
#include "control/repair/work_orders.hpp"

namespace sublet::control::metal {
namespace {

constexpr int64_t kMostFailures = 5;
// In units of `bmc_timeout`.
constexpr int kRestartTime = 9, kLookAgainAfter = 15;

bool only_watches(MetalStage stage) {
  return stage == MetalStage::rented || stage == MetalStage::ready;
}

bool is_out_of_reach(const Course& course) {
  return course.trouble &&
         (course.trouble->code == "bmc_failed" || course.trouble->code == "switch_failed");
}

// Whatever else is wrong, the switch can still keep a tenant's system from where it should not be.
bool must_be_shut_out(const Course& course) {
  if (course.attached && course.attached->segment == connectors::Segment::provisioning) return true;
  return course.tenure && (course.tenure->is_over || course.stage == MetalStage::stopping ||
                           course.stage == MetalStage::installing);
}

Result<> forget_node(Tx& tx, const NodeId& node) {
  TRY(withdraw_job(tx, node));
  TRY(tx.execute("DELETE FROM metal_inventories WHERE id = ?", node));
  TRY(tx.execute("DELETE FROM metal_nodes WHERE id = ?", node));
  return {};
}

}  // namespace

Result<std::optional<Shift>> Foreman::begin_shift(Tx& tx) {
  auto metal = TRY(tx.find<Enrolled>("WHERE id = ?", node_));
  auto node = TRY(tx.find<fleet::Node>("WHERE id = ? AND removed = 0", node_));
  if (!metal || !node) return std::nullopt;
  Shift shift{works_, rig_, tx.now(), *std::move(node), *std::move(metal)};
  shift.round = round_++;
  if (auto inventory = TRY(tx.find<Inventory>("WHERE id = ?", node_))) {
    shift.baseline =
        TRY(tx.find<protocol::MetalBaseline>("WHERE model = ?", inventory->reading.model));
    shift.inventory = std::move(inventory->reading);
  }
  shift.job = TRY(tx.find<Job>("WHERE id = ?", node_));
  if (!shift.node.has_agent())
    shift.desired = TRY(repair::desired_state(tx, works_.policy, works_.sealer, shift.node));
  return shift;
}

// Five tries, a restart of the BMC, five more, and then a person.
void Foreman::put_up_with(Shift& shift, const Error& error) {
  Course& course = shift.metal.course;
  const Duration unit = works_.policy.metal.bmc_timeout;
  const bool is_of_the_bmc = error.code != "switch_failed" && error.kind != ErrorKind::internal;
  log::warning("a metal node could not be moved on", {{"node", node_}, {"error", error.detail}});
  if (error.code == "wrong_serial")
    return shift.give_up(error.code, protocol::Component::bmc, error.detail);
  if (error.code == "bmc_password") {
    rig_.log_out();
    return shift.give_up(error.code, protocol::Component::bmc,
                         error.detail + ", which is not tried again");
  }
  course.next_at = shift.now + unit * ++course.failures / 4;
  if (course.failures < kMostFailures) return;
  if (is_of_the_bmc && !std::exchange(course.bmc_was_restarted, true)) {
    const auto bmc = shift.bmc();
    const bool restarted = bmc && connectors::redfish::restart_bmc(**bmc);
    shift.write_down(fmt::format("{} its BMC, because {}.",
                                 restarted ? "Restarted" : "Could not restart", error.detail));
    course.failures = 1;
    course.next_at = shift.now + unit * kRestartTime;
    return;
  }
  course.next_at = shift.now + unit * kLookAgainAfter;
  const bool had_begun = course.has_begun;
  shift.give_up(is_of_the_bmc ? "bmc_failed" : "switch_failed",
                is_of_the_bmc ? protocol::Component::bmc : protocol::Component::server,
                error.detail);
  course.has_begun = had_begun;
}

// A server that only has to be watched is looked at now and then, even when it is out of reach.
void Foreman::work(Shift& shift) {
  Course& course = shift.metal.course;
  if (course.is_held()) return;
  const bool was_out_of_reach = is_out_of_reach(course);
  if (course.trouble && !(was_out_of_reach && only_watches(course.stage))) {
    if (must_be_shut_out(course) && course.attached != shift.ports_on(connectors::Segment::none))
      log::succeeded(shift.attach(connectors::Segment::none), "detach a server");
    return;
  }
  if (shift.now < course.next_at) return;
  if (const Result<> done = advance(shift); !done) {
    shift.is_vouched_for = false;
    if (!stop_.stop_requested()) put_up_with(shift, done.error());
    return;
  }
  course.failures = 0;
  course.bmc_was_restarted = false;
  if (!was_out_of_reach || !is_out_of_reach(course)) return;
  course.trouble.reset();
  shift.write_down("It is in reach again.");
}

Result<> Foreman::file(Tx& tx, const Shift& shift) const {
  const fleet::Node node = TRY(lifecycle::lock_tenancy(tx, node_)).node;
  const auto stored = TRY(tx.find<Enrolled>("WHERE id = ?", node_));
  if (node.removed || !stored) return {};
  Course course = shift.metal.course;
  if (auto& tenure = course.tenure) {
    // A look that the BMC did not answer says nothing either way.
    if (shift.is_vouched_for || course.failures == 0 || course.stage != MetalStage::rented)
      tenure->vouched_at = shift.is_vouched_for ? std::optional(shift.now) : std::nullopt;
    const std::string& printed = shift.for_the_tenant;
    if (!printed.empty() && shift.order() != nullptr)
      log::succeeded(lifecycle::accept_output(tx, works_.policy, node_,
                                              {tenure->lease, tenure->console_bytes, printed}),
                     "keep a console's output");
    tenure->console_bytes += std::ssize(printed);
  }
  TRY(tx.execute("UPDATE metal_nodes SET course = ? WHERE id = ?", course, node_));
  if (course.stage != MetalStage::erasing && course.stage != MetalStage::restoring &&
      course.stage != MetalStage::installing)
    TRY(withdraw_job(tx, node_));
  if (shift.has_new_inventory) {
    TRY(tx.execute("DELETE FROM metal_inventories WHERE id = ?", node_));
    TRY(tx.insert(Inventory{node_, *shift.inventory}));
  }
  // A report from before the operator spoke could put it on sale.
  if (node.has_agent() || course.stage == MetalStage::hosting || stored->use != shift.metal.use ||
      stored->retries != shift.metal.retries)
    return {};
  protocol::Report report = report_of(shift, tx.now());
  report.sequence = node.sequence + 1;
  if (shift.has_new_inventory) TRY(fleet::keep_only_gpus(tx, node_, report.gpus));
  TRY(repair::accept_report(tx, works_.policy, node_, report, shift.ssh().host));
  return {};
}

Result<Foreman::Next> Foreman::take_a_turn() {
  std::optional<Shift> shift;
  TRY(works_.database.read([&](Tx& tx) -> Result<> {
    shift.reset();
    if (auto begun = TRY(begin_shift(tx))) shift.emplace(*std::move(begun));
    return {};
  }));
  if (!shift) {
    TRY(works_.database.write([&](Tx& tx) { return forget_node(tx, node_); }));
    return Next::never;
  }
  const Course& course = shift->metal.course;
  if (course.stage == MetalStage::hosting && shift->metal.use == protocol::MetalUse::host) {
    rig_.log_out();
    return Next::later;
  }
  heed(*shift);
  // A change of orders is filed before it is acted on, so that a crash cannot undo it.
  if (!shift->has_more_to_do) work(*shift);
  if (stop_.stop_requested()) return Next::later;
  const bool is_tenants = course.tenure && !course.tenure->is_over && course.attached &&
                          course.attached->segment == connectors::Segment::tenant;
  if (!is_tenants || course.trouble) {
    rig_.close_console();
  } else if (const auto read = rig_.read_console(shift->metal);
             log::succeeded(read, "read a console")) {
    shift->for_the_tenant += *read;
  }
  TRY(works_.database.write([&](Tx& tx) { return file(tx, *shift); }));
  return shift->has_more_to_do ? Next::at_once : Next::later;
}

}  // namespace sublet::control::metal
