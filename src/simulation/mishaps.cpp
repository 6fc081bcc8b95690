#include "simulation/mishaps.hpp"

#include "control/repair/automation.hpp"
#include "control/repair/repairs.hpp"

namespace sublet::simulation {
namespace {

using protocol::Remedy;

// In a hundred. The shares are our own, after the classes of InfiniteHBD's trace.
constexpr std::pair<int64_t, Injury> kInjuries[] = {
    {16, {Injury::Kind::xid, 0, 48, Remedy::reset_gpu}},
    {8, {Injury::Kind::xid, 0, 119, Remedy::reboot_node}},
    {12, {Injury::Kind::xid, 0, 79, Remedy::reboot_node}},
    {6, {Injury::Kind::xid, 0, 79, Remedy::inspect}},
    {6, {Injury::Kind::xid, 0, 95, Remedy::inspect}},
    {6, {Injury::Kind::counter, 0, 0, Remedy::reset_gpu}},
    {5, {Injury::Kind::counter, 0, 0, Remedy::inspect}},
    {6, {Injury::Kind::latent, 0, 0, Remedy::inspect}},
    {12, {Injury::Kind::link, 0, 0, Remedy::inspect}},
    {5, {Injury::Kind::driver, 0, 0, Remedy::reboot_node}},
    {18, {Injury::Kind::power, 0, 0, Remedy::inspect}}};

}  // namespace

void Mishaps::keep_doing(Duration mean_gap, const std::function<void()>& mishap) {
  world_.agenda.after(dice_.around(mean_gap), [this, mean_gap, mishap] {
    if (world_.is_calm) return;
    mishap();
    keep_doing(mean_gap, mishap);
  });
}

void Mishaps::injure(Node& node, const Injury& injury, Duration until_a_person_comes) {
  const int64_t id = node.injure(injury);
  world_.agenda.after(until_a_person_comes, [this, &node, id] {
    node.mend(id, dice_.percent(40));
    world_.agenda.after(1min, [this] { make_rounds(); });
  });
}

void Mishaps::break_something() {
  int64_t left = dice_.roll(100);
  Injury injury = std::ranges::find_if(kInjuries, [&](const auto& each) {
                    return (left -= each.first) < 0;
                  })->second;
  injury.card = static_cast<int>(dice_.roll(kGpusPerNode));
  // The trace's repairs take 0.85 days at the median, and 5.5 on average.
  const Duration wait =
      world_.is_hostile() ? dice_.around(3h) : dice_.around(dice_.percent(75) ? 18h : 20 * 24h);
  injure(dice_.pick(world_.nodes), injury, injury.cure == Remedy::inspect ? wait : 7 * 24h);
}

// No reset or reboot mends it, since the trace says when it was over.
void Mishaps::replay(const TracedFault& fault) {
  const std::string& words = fault.description;
  Injury injury{Injury::Kind::power, static_cast<int>(dice_.roll(kGpusPerNode))};
  if (fault.kind == "nic" || fault.kind.contains("cable")) injury.kind = Injury::Kind::link;
  if (fault.kind == "gpu") {
    injury.kind = words.contains("timeout")                                  ? Injury::Kind::driver
                  : words.contains("width") || words.contains("temperature") ? Injury::Kind::counter
                                                                             : Injury::Kind::xid;
    if (injury.kind == Injury::Kind::xid)
      injury.xid = words.contains("ecc")                                ? 48
                   : words.contains("lost") || words.contains("device") ? 79
                                                                        : 119;
  }
  injure(world_.nodes[fault.node], injury, fault.to - fault.from);
}

void Mishaps::begin() {
  const Scenario& scenario = world_.scenario;

  for (const TracedFault& fault : scenario.trace) {
    world_.agenda.after(fault.from, [this, &fault] {
      if (!world_.is_calm) replay(fault);
    });
  }
  keep_doing(scenario.mode == Mode::stress ? 1h : 8h, [this] { make_rounds(); });
  if (scenario.mode == Mode::trace) return;
  const auto each_node = [&](Duration gap) { return gap / scenario.nodes; };
  keep_doing(each_node(world_.is_hostile() ? 12h : 20 * 24h), [this] {
    dice_.pick(world_.nodes).crash_program(static_cast<int>(dice_.roll(kGpusPerNode)));
  });
  if (const int64_t rate = scenario.faults_per_1000_node_days.value.count(3);
      !world_.is_hostile()) {
    if (rate > 0)
      keep_doing(each_node(Duration(24h) * 1'000'000 / rate), [this] { break_something(); });
    return;
  }
  keep_doing(each_node(12h), [this] { break_something(); });
  keep_doing(each_node(18h), [this] { dice_.pick(world_.nodes).cut_off(dice_.around(20min)); });
  keep_doing(each_node(18h), [this] { dice_.pick(world_.nodes).crash_agent(); });
  keep_doing(3h, [this] { world_.server.plan_crash(); });
}

void Mishaps::mend_all() {
  for (Node& node : world_.nodes) {
    for (const Injury& injury : std::vector(node.hardware().injuries)) node.mend(injury.id, false);
  }
}

bool Mishaps::is_mended(const NodeId& node, protocol::Component component,
                        const std::string& device) const {
  const Hardware& hardware = std::ranges::find(world_.nodes, node, &Node::id)->hardware();
  if (component == protocol::Component::gpu) return hardware.passes_validation(device);
  return !hardware.has(Injury::Kind::driver) && !hardware.has(Injury::Kind::power);
}

void Mishaps::make_rounds() {
  Server& server = world_.server;
  bool is_halted = false;
  const auto waiting =
      server.database().read([&](Tx& tx) -> Result<std::vector<control::repair::Repair>> {
        is_halted = TRY(control::repair::automation(tx)).halted;
        return tx.all<control::repair::Repair>(
            "WHERE closed_at IS NULL AND state IN ('inspection', 'rma') ORDER BY opened_at, id");
      });
  if (!waiting) return;
  if (is_halted)
    server.send(world_.staff, "PUT", "/operator/v1/automation",
                json::print(protocol::AutomationChange{false}));
  for (const control::repair::Repair& repair : *waiting) {
    if (is_mended(repair.node, repair.component, repair.device))
      server.send(world_.staff, "POST", fmt::format("/operator/v1/repairs/{}/actions", repair.id),
                  json::print(protocol::RepairAction{protocol::RepairVerb::validate}));
  }
}

}  // namespace sublet::simulation
