#include "agent/health/tasks.hpp"

#include "agent/health/speeds.hpp"
#include "agent/health/validation.hpp"
#include "base/text.hpp"

namespace sublet::agent {
namespace {

using protocol::Task;
using protocol::TaskResult;

constexpr Duration kPauseTime = 2min;

}  // namespace

// With no GPUs, for all the node's pods.
Result<> Tasks::await_pauses(std::span<const std::string> gpus, const std::stop_token& stop) const {
  const auto is_in_the_way = [&](const Holder& holder) {
    return gpus.empty() ||
           std::ranges::any_of(gpus, [&](const std::string& gpu) { return holder.has(gpu); });
  };
  for (const Duration end = monotonic_now() + kPauseTime;
       std::ranges::any_of(shop_.gpus.all(), is_in_the_way); pause_for(stop, 50ms)) {
    if (stop.stop_requested() || monotonic_now() > end) return internal("a pod still has the GPU");
  }
  return {};
}

Result<> Tasks::run(host::Arguments arguments, std::vector<std::string> environment,
                    Duration timeout) const {
  const auto program = shop_.watch.machine().program(arguments.front());
  if (!program) return internal("there is no {} on the node", arguments.front());
  arguments.front() = *program;
  const host::Outcome outcome = TRY(host::execute({.arguments = std::move(arguments),
                                                   .environment = std::move(environment),
                                                   .timeout = timeout}));
  if (outcome.status == 0) return {};
  return internal(
      "{} ended with status {}: {}", program->filename().native(), outcome.status,
      text::printable(text::trim(outcome.errors.empty() ? outcome.output : outcome.errors)));
}

std::string Tasks::collect() const {
  const auto node = shop_.watch.latest();
  std::string cards;
  for (const Card& card : node->survey.cards)
    cards += fmt::format("{} {} {} {}\n", card.facts.pci, card.facts.uuid, card.facts.serial,
                         json::print(card.vitals));
  std::string smi = "It is not installed.";
  if (const auto program = shop_.watch.machine().program("nvidia-smi")) {
    const std::shared_lock using_it(driver_);
    const auto outcome =
        host::execute({.arguments = {*program, "-q"}, .timeout = shop_.settings.gpus.timeout});
    smi = outcome ? outcome->output + outcome->errors : outcome.error().detail;
  }
  const std::string all = fmt::format(
      "== Host ==\n{}\n\n== Faults ==\n{}\n\n== GPUs ==\n{}{}\n== Kernel log ==\n{}\n\n== "
      "nvidia-smi -q ==\n{}",
      json::indent(json::print(node->host)), json::indent(json::print(shop_.faults.all())), cards,
      text::join(node->survey.silent_cards, "\n"), monitor_.recent_lines(), smi);
  return text::to_valid_utf8(std::string_view(all).substr(0, protocol::kMostBundleBytes));
}

Result<> Tasks::reset(const Task& task, const std::stop_token& stop) {
  if (shop_.watch.latest()->survey.rocm_version)
    return internal("the agent does not reset AMD GPUs");
  TRY(await_pauses(task.gpus, stop));
  const std::scoped_lock alone(driver_);
  const Duration began = monotonic_now();
  const DriverGate::Pass closed = shop_.gate.close(shop_.settings.gpus.timeout + 1s);
  Result<> done = run({"nvidia-smi", "--gpu-reset", "-i", text::join(task.gpus, ",")}, {}, 2min);
  spool_.excuse(monotonic_now() - began);
  return done;
}

// A pod that will not end is no reason not to.
Result<> Tasks::reboot(const Task& task, const std::stop_token& stop) {
  const Machine& machine = shop_.watch.machine();
  if (task.boot != machine.boot()) return {};
  if (shop_.settings.health.reboot_command.empty())
    return internal("the node's health.reboot_command is empty");
  if (shop_.watch.latest()->host.simulated && !machine.is_simulated())
    return internal("its GPUs are simulated, and the machine is not");
  log::succeeded(await_pauses({}, stop), "shut every pod down before the reboot");
  if (stop.stop_requested()) return internal("it was called off");
  spool_.save();
  TRY(run(shop_.settings.health.reboot_command, {}, 2min));
  shop_.watch.look();
  return {};
}

Result<> Tasks::upgrade(const Task& task, const std::stop_token& stop) {
  if (shop_.settings.health.upgrade_command.empty())
    return internal("the node has no health.upgrade_command");
  TRY(await_pauses({}, stop));
  const std::scoped_lock alone(driver_);
  const DriverGate::Pass closed = shop_.gate.close(shop_.settings.gpus.timeout + 1s);
  const auto [driver, firmware, os, kernel] = task.versions.value_or(protocol::Versions());
  return run(shop_.settings.health.upgrade_command,
             {"SUBLET_DRIVER=" + driver.value_or(""), "SUBLET_FIRMWARE=" + firmware.value_or(""),
              "SUBLET_OS=" + os.value_or(""), "SUBLET_KERNEL=" + kernel.value_or("")},
             2h);
}

// If only some of a node's GPUs fail, the fault is theirs and not the node's.
Result<> Tasks::validate(const Task& task, TaskResult& result, const std::stop_token& stop) {
  if (!task.gpus.empty()) TRY(await_pauses(task.gpus, stop));
  const std::shared_lock using_it(driver_);
  const Duration began = monotonic_now();
  const auto node = shop_.watch.look();
  if (node->driver_fault) return internal("{}", *node->driver_fault);
  result.tests = test_gpus(shop_, *node, task.gpus, Depth::full, stop);
  // So that the report has what the load did to the counters, and does not call the GPUs busy.
  shop_.watch.look();
  if (stop.stop_requested()) return internal("it was called off");
  if (!result.tests.empty() && std::ranges::all_of(result.tests, &protocol::GpuTest::failure)) {
    const protocol::TestStep& step = *result.tests.front().failure();
    return internal("{}: {}", step.name, step.found);
  }
  shop_.faults.validated(task.device, began);
  return {};
}

Result<> Tasks::perform(const Task& task, TaskResult& result, const std::stop_token& stop) {
  switch (task.kind) {
    case protocol::TaskKind::collect:
      result.detail = collect();
      return {};
    case protocol::TaskKind::reset:
      return reset(task, stop);
    case protocol::TaskKind::reboot:
      return reboot(task, stop);
    case protocol::TaskKind::upgrade:
      return upgrade(task, stop);
    case protocol::TaskKind::validate:
      return validate(task, result, stop);
    case protocol::TaskKind::measure: {
      TRY(validate(task, result, stop));
      protocol::ApiClient server = connect_();
      result.measured = TRY(measure_speeds(shop_.layout.data(), server, result.tests, stop));
    }
  }
  return {};
}

void Tasks::want(std::span<const Task> tasks) {
  std::list<Job> ended;
  const std::scoped_lock lock(mutex_);
  for (auto job = jobs_.begin(); job != jobs_.end();) {
    const auto each = job++;
    if (std::ranges::count(tasks, each->id, &Task::id) > 0) continue;
    each->thread.request_stop();
    if (each->has_ended) ended.splice(ended.end(), jobs_, each);
  }
  for (const Task& task : tasks) {
    if (std::ranges::count(jobs_, task.id, &Job::id) > 0) continue;
    Job& job = jobs_.emplace_back(task.id);
    job.thread = std::jthread([this, task, &job](const std::stop_token& stop) {
      log::info("task begun", {{"task", task.id}, {"kind", name_of(task.kind)}});
      TaskResult result{task.id};
      const Result<> done = perform(task, result, stop);
      result.done = log::succeeded(done, fmt::format("{} for {}", name_of(task.kind), task.id));
      if (!done) result.detail = done.error().detail;
      const std::scoped_lock own(mutex_);
      job.has_ended = true;
      if (!stop.stop_requested()) job.result = std::move(result);
      report_.signal();
    });
  }
}

std::vector<TaskResult> Tasks::results() const {
  const std::scoped_lock lock(mutex_);
  std::vector<TaskResult> all;
  for (const Job& job : jobs_) {
    if (job.result) all.push_back(*job.result);
  }
  return all;
}

void Tasks::acknowledge(std::span<const TaskResult> sent) {
  const std::scoped_lock lock(mutex_);
  for (Job& job : jobs_) {
    if (std::ranges::count(sent, job.id, &TaskResult::id) > 0) job.result.reset();
  }
}

}  // namespace sublet::agent
