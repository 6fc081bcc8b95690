#include "simulation/node.hpp"

#include "control/capacity/stock.hpp"
#include "control/market/verification.hpp"
#include "planning/kernel_log.hpp"

namespace sublet::simulation {
namespace {

using protocol::TaskKind;

std::string boot_name(int64_t number) { return fmt::format("boot-{}", number); }

Duration time_for(TaskKind kind) {
  return kind == TaskKind::validate ? 90s : kind == TaskKind::reset ? 25s : 3s;
}

}  // namespace

Node::Node(World& world, NodeId id, const Card& card)
    : world_(world),
      id_(std::move(id)),
      hardware_(world.dice, card),
      booted_at_(world.agenda.now() - 1h),
      spool_({}, boot_name(1)),
      faults_({}, boot_name(1)),
      pods_({world.agenda, world.dice, world.witness, hardware_, spool_, faults_,
             [this] { return uptime(); }, [this](Time time) { wake_at(time); },
             [this](const std::string& gpu) {
               if (!world_.is_hostile() || !world_.dice.percent(15) || hardware_.index_of(gpu) < 0)
                 return;
               hardware_.injuries.push_back({Injury::Kind::leftover, hardware_.index_of(gpu), 0,
                                             protocol::Remedy::reboot_node, ++injuries_});
               world_.agenda.after(world_.dice.around(2h),
                                   [this, injury = injuries_] { mend(injury, false); });
             }}) {
  if (world.is_hostile()) {
    skew_ppm_ = world.dice.roll(601) - 300;
    ++world.witness.injected.skewed_clocks;
  }
  act();
  world.agenda.after(world.dice.between(1s, world.server.policy().fleet.report_every),
                     [this] { beat(); });
}

Duration Node::uptime() const {
  const Duration truly = world_.agenda.now() - booted_at_;
  return truly + truly * skew_ppm_ / 1'000'000;
}

void Node::beat() {
  owes_a_report_ = true;
  act();
  world_.agenda.after(world_.server.policy().fleet.report_every, [this] { beat(); });
}

void Node::wake_at(Time time) {
  world_.agenda.at(time, [this] { act(); });
}

void Node::hear_of_orders() {
  has_orders_waiting_ = true;
  wake_at(world_.agenda.now() + world_.dice.between(5ms, world_.is_hostile() ? 3s : 50ms));
}

void Node::fetch_orders() {
  if (!has_orders_waiting_ || world_.agenda.now() < reachable_at_) return;
  Server& server = world_.server;
  auto desired = server.database().read([&](Tx& tx) -> Result<protocol::Desired> {
    return control::market::desired_state(tx, server.policy(), server.keys().sealer,
                                          TRY(control::fleet::node(tx, id_.text())));
  });
  if (!desired) return;
  has_orders_waiting_ = false;
  is_told_ = true;
  desired_ = *std::move(desired);
}

void Node::act() {
  if (!has_power()) return;
  bool has_news = faults_.set_conditions("all", hardware_.conditions(), uptime());
  has_news |= pods_.sample();
  fetch_orders();
  if (is_told_) {
    has_news |= pods_.converge(desired_.workloads);
    has_news |= work_on_tasks();
  }
  if (!has_power()) return;
  has_news |= faults_.set_conditions("all", hardware_.conditions(), uptime());
  has_news |= pods_.sample();
  owes_a_report_ |= has_news;
  if (!owes_a_report_) return;
  // Whether the other members of a lease are billed may turn on this report.
  for (const protocol::WorkloadOrder& order :
       has_news ? desired_.workloads : std::vector<protocol::WorkloadOrder>()) {
    if (order.pod && !order.pod->members.empty()) report_for_members(order.pod->members);
  }
  report();
}

void Node::report_for_members(const std::vector<protocol::Peer>& members) {
  for (Node& other : world_.nodes) {
    if (&other == this || !other.has_power() ||
        std::ranges::none_of(other.desired_.workloads, [&](const protocol::WorkloadOrder& order) {
          return order.pod && order.pod->members == members;
        }))
      continue;
    other.pods_.sample();
    other.report();
  }
}

void Node::catch_up() {
  owes_a_report_ = true;
  act();
  for (const protocol::WorkloadOrder& order : desired_.workloads) {
    if (order.pod && !order.pod->members.empty()) report_for_members(order.pod->members);
  }
}

protocol::TaskResult Node::perform(const protocol::Task& task, const Job& job) {
  protocol::TaskResult result{task.id, true};
  if (task.kind == TaskKind::collect)
    result.detail = "This node is the simulator's, and has no logs.\n";
  if (task.kind == TaskKind::reset && !hardware_.reset(task.gpus.front()))
    result = {task.id, false, "the GPU could not be reset"};
  if (task.kind == TaskKind::reboot && task.boot == boot_name(boots_)) {
    report();
    power_off();
    is_rebooting_ = true;
    world_.agenda.after(world_.dice.between(3min, 9min), [this] {
      is_rebooting_ = false;
      power_on();
    });
  }
  if (task.kind == TaskKind::measure) result.measured.emplace();
  if (task.kind != TaskKind::validate && task.kind != TaskKind::measure) return result;
  for (const std::string& gpu : task.gpus) {
    const bool passes = hardware_.passes_validation(gpu);
    result.tests.push_back(
        {.gpu = gpu,
         .steps = {
             {"simulated", passes ? protocol::TestResult::passed : protocol::TestResult::failed,
              passes ? "the simulator's card is sound" : "the simulator's card has a fault"}}});
    if (passes && task.kind == TaskKind::validate) unvalidated_.erase(gpu);
  }
  result.done =
      !hardware_.has(Injury::Kind::driver) &&
      (result.tests.empty() || !std::ranges::all_of(result.tests, &protocol::GpuTest::failure));
  if (result.done && task.kind == TaskKind::validate) faults_.validated(task.device, job.began);
  if (!result.done) result.detail = "the simulator's hardware has a fault";
  return result;
}

bool Node::work_on_tasks() {
  bool has_news = false;
  std::erase_if(jobs_, [&](const auto& job) {
    return std::ranges::count(desired_.tasks, job.first, &protocol::Task::id) == 0;
  });
  for (const protocol::Task& task : desired_.tasks) {
    Job& job = jobs_[task.id];
    if (!job.done_at) {
      job = {world_.agenda.now() + time_for(task.kind), uptime()};
      wake_at(*job.done_at);
    }
    if (job.is_done || world_.agenda.now() < *job.done_at) continue;
    for (const std::string& gpu : task.gpus) {
      if (const auto holder = pods_.holder_of(gpu))
        world_.witness.accuse(Promise::never_sold_twice,
                              "{} is to be reset or tested while {} runs on it", gpu, *holder);
    }
    protocol::TaskResult result = perform(task, job);
    if (!has_power()) return false;
    job.result = std::move(result);
    has_news = job.is_done = true;
  }
  return has_news;
}

void Node::go_quiet() {
  quiet_since_ = quiet_since_.value_or(world_.agenda.now());
  world_.agenda.after(35s, [this] {
    if (can_be_reached()) return;
    world_.server.notice_silence_of(id_);
    if (!world_.server.is_up()) go_quiet();
  });
}

// Evidence from a boot that never reached the server cannot be placed in time.
void Node::power_off() {
  pods_.lose_power(!boot_has_reported_);
  go_quiet();
}

void Node::power_on() {
  if (!has_power()) return;
  hardware_.reboot();
  booted_at_ = world_.agenda.now() - 40s;
  spool_.restart(boot_name(++boots_));
  faults_.restart(boot_name(boots_));
  std::set<std::string> present;
  for (const protocol::GpuFacts& card : hardware_.shown()) present.insert(card.uuid);
  faults_.forget_cards_other_than(present);
  boot_has_reported_ = false;
  jobs_.clear();
  // It starts no pod until it has been told to afresh.
  is_told_ = false;
  has_orders_waiting_ = owes_a_report_ = true;
  act();
}

int64_t Node::injure(Injury injury) {
  catch_up();
  ++world_.witness.faults;
  injury.id = ++injuries_;
  const std::string gpu = hardware_.cards()[injury.card].uuid;
  if (injury.kind == Injury::Kind::power && has_power()) power_off();
  // What goes wrong in the dark is found by the first load.
  if (injury.kind == Injury::Kind::xid && !has_power() && injury.xid != 79)
    injury.kind = Injury::Kind::latent;
  hardware_.injuries.push_back(injury);
  if (injury.kind == Injury::Kind::xid && has_power()) {
    const planning::LogFinding finding = planning::finding_of_event(world_.xids, injury.xid, "");
    faults_.latch(
        {"xid", protocol::Component::gpu, gpu, finding.action, true, describe(finding), injury.xid},
        uptime());
    unvalidated_.insert(gpu);
  }
  owes_a_report_ = true;
  // The real agent takes a moment to read it and to say so.
  if (has_power()) pods_.sample();
  wake_at(world_.agenda.now() + world_.dice.between(30ms, 200ms));
  return injury.id;
}

void Node::mend(int64_t injury, bool by_a_new_card) {
  const auto found = std::ranges::find(hardware_.injuries, injury, &Injury::id);
  if (found == hardware_.injuries.end()) return;
  const Injury mended = *found;
  catch_up();
  std::erase_if(hardware_.injuries, [&](const Injury& each) { return each.id == injury; });
  const std::string gpu = hardware_.cards()[mended.card].uuid;
  if (by_a_new_card && mended.kind == Injury::Kind::xid && !pods_.holder_of(gpu)) {
    unvalidated_.erase(gpu);
    hardware_.swap_card(mended.card, world_.dice);
  }
  owes_a_report_ = true;
  mended.kind == Injury::Kind::power ? power_on() : act();
}

void Node::crash_program(int card) {
  const std::string& gpu = hardware_.cards()[card].uuid;
  const auto author = pods_.holder_of(gpu);
  if (!author) return;
  const planning::LogFinding finding = planning::finding_of_event(world_.xids, 13, "");
  faults_.latch(
      {"xid", protocol::Component::gpu, gpu, finding.action, false, describe(finding), 13, author},
      uptime());
  catch_up();
}

void Node::cut_off(Duration span) {
  catch_up();
  ++world_.witness.injected.partitions;
  reachable_at_ = std::max(reachable_at_, world_.agenda.now() + span);
  go_quiet();
  world_.agenda.at(reachable_at_, [this] {
    has_orders_waiting_ = true;
    catch_up();
  });
}

// Its pods, its spool and its faults outlast it. Its tasks are begun again.
void Node::crash_agent() {
  ++world_.witness.injected.agent_crashes;
  jobs_.clear();
  has_orders_waiting_ = true;
  catch_up();
}

protocol::Report Node::compose_report() {
  protocol::Report report{.sent_ms = uptime().count(),
                          .host = {.agent_version = "simulated",
                                   .driver_version = "590.48.01",
                                   .cuda_version = {13, 1},
                                   .simulated = true,
                                   .disk_bytes = 14'000 * kGiB,
                                   .boot = boot_name(boots_)},
                          .gpus = hardware_.shown(),
                          .faults = faults_.all()};
  pods_.fill(report);
  const bool hangs = hardware_.has(Injury::Kind::driver);
  if (hangs) report.problems = {"the NVIDIA driver did not answer within 30s"};
  for (const protocol::GpuFacts& card : report.gpus) {
    if (hangs || hardware_.has(Injury::Kind::leftover, card.uuid))
      report.busy_gpus.push_back(card.uuid);
  }
  for (const auto& [id, job] : jobs_) {
    if (job.result) report.results.push_back(*job.result);
  }
  spool_.fill(report);
  return report;
}

Result<protocol::Receipt> Node::deliver(const protocol::Report& report) {
  Server& server = world_.server;
  return server.database().write([&](Tx& tx) {
    return control::market::accept_report(tx, server.policy(), id_, report, "192.0.2.1");
  });
}

void Node::report() {
  Agenda& agenda = world_.agenda;
  if (agenda.now() < reachable_at_) return;
  // The server may have been down, or have had a late report, when it was to notice.
  if (quiet_since_ && *quiet_since_ < agenda.now() - 30s) world_.server.notice_silence_of(id_);
  if (world_.server.is_up()) quiet_since_.reset();
  const protocol::Report report = compose_report();
  Injected& injected = world_.witness.injected;
  enum Fate : int64_t { lost, reply_lost, late, repeated };
  const int64_t fate = world_.is_hostile() ? world_.dice.roll(40) : -1;
  if (fate == late || fate == repeated) {
    ++(fate == late ? injected.reordered_messages : injected.repeated_messages);
    agenda.after(world_.dice.between(1ms, 15s), [this, report] { (void)deliver(report); });
  }
  injected.lost_messages += fate == lost || fate == reply_lost ? 1 : 0;
  const auto receipt = fate == lost || fate == late ? internal("lost") : deliver(report);
  owes_a_report_ = !receipt || fate == reply_lost;
  if (owes_a_report_) {
    if (retry_at_ <= agenda.now()) wake_at(retry_at_ = agenda.now() + world_.dice.between(1s, 8s));
    return;
  }
  spool_.acknowledge(report, *receipt);
  if (!receipt->accepted) return;
  boot_has_reported_ = true;
  faults_.acknowledge(report.faults);
  pods_.acknowledge(report);
  for (auto& [id, job] : jobs_) job.result.reset();
  check_quarantine();
}

// The server has now heard of each Xid and each leftover process, so those cards must be off sale.
void Node::check_quarantine() {
  if (unvalidated_.empty() && !hardware_.has(Injury::Kind::leftover)) return;
  const auto stock = world_.server.database().read([&](Tx& tx) -> Result<control::capacity::Stock> {
    return control::capacity::stock_of(tx, TRY(control::fleet::node(tx, id_.text())));
  });
  for (const control::fleet::Gpu& gpu : stock ? stock->gpus : std::vector<control::fleet::Gpu>()) {
    const protocol::GpuState state = stock->state_of(gpu);
    if (unvalidated_.contains(gpu.uuid) && state != protocol::GpuState::repair &&
        state != protocol::GpuState::missing)
      world_.witness.accuse(Promise::never_resold_dirty,
                            "{} is {} after a fault, and has passed no validation", gpu.uuid,
                            name_of(state));
    if (hardware_.has(Injury::Kind::leftover, gpu.uuid) &&
        (state == protocol::GpuState::free || state == protocol::GpuState::spare))
      world_.witness.accuse(Promise::never_resold_dirty,
                            "{} is {} while its last tenant's process runs on it", gpu.uuid,
                            name_of(state));
  }
}

}  // namespace sublet::simulation
