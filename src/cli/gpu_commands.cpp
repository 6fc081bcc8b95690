// sublet gpu-check, and the commands through which the agent calls NVML in a child.
#include <algorithm>

#include "agent/check/gpu_check.hpp"
#include "agent/gpus/changes.hpp"
#include "agent/health/host_parts.hpp"
#include "agent/kubernetes/samples.hpp"
#include "cli/commands.hpp"
#include "cli/configured.hpp"
#include "cli/printing.hpp"
#include "cli/session.hpp"

namespace sublet::cli {
namespace {

using protocol::ClassState;
using protocol::ClassStatus;

void print_classes(const agent::GpuCheck& check) {
  std::vector<Row> rows{{"CLASS", "STATE", ""}};
  for (const ClassStatus& status : check.classes)
    rows.push_back({std::string(name_of(status.isolation)), std::string(name_of(status.state)),
                    status.detail});
  print_line("");
  print_rows(rows);
}

Result<> check_gpus(const Given& given) {
  auto settings = TRY(settings_from<agent::Settings>(given, kUsualAgentFile));
  settings.gpus.driver_root = std::filesystem::absolute(settings.gpus.driver_root);
  agent::CheckRequest request{TRY(given.each<protocol::Isolation>("--class")),
                              TRY(given.get("--gpu"))};
  if (given.has("--toolkit")) request.toolkit = std::filesystem::absolute(given.text("--toolkit"));
  if (geteuid() != 0)
    return internal("run this as root, which can set the driver's limits and record the result");
  request.on_finding = [&](const agent::Finding& finding) {
    if (given.has("--json")) return;
    print_line(fmt::format("{:9}{:24}{}", word_for(finding.verdict), finding.check, finding.found));
    std::fflush(stdout);
  };
  const Result<agent::GpuCheck> check = agent::check_gpus(settings, request);
  TRY(show(given, check, &print_classes));
  for (const ClassStatus& status : check->classes) {
    const bool was_asked_for = std::ranges::count(request.classes, status.isolation) > 0;
    if (was_asked_for ? status.state != ClassState::passed
                      : request.classes.empty() && status.state == ClassState::failed)
      return fail(ErrorKind::conflict, "check_failed", "this node will not sell `{}`: {}",
                  name_of(status.isolation), status.detail);
  }
  return {};
}

Command for_the_agent(std::string name, Result<> (*run)(const host::Path& driver_root)) {
  return {.name = std::move(name),
          .options = {argument("ROOT", "The driver's root")},
          .run = [run](const Given& given) { return run(given.text("ROOT")); }};
}

Result<> print_survey(const host::Path& driver_root) {
  fmt::print("{}\n", json::print(TRY(agent::survey_here(driver_root))));
  return {};
}

Result<> print_host_parts(const host::Path& root) {
  fmt::print("{}\n", json::print(agent::read_host_parts(root)));
  return {};
}

Result<> make_change(const host::Path& driver_root) {
  fmt::print("{}\n", TRY(agent::make_change_here(driver_root, TRY(read_input("-")))));
  return {};
}

}  // namespace

std::vector<Command> gpu_commands() {
  std::vector<Option> options = settings_options(kUsualAgentFile);
  options.insert(
      options.end(),
      {{"--class", "NAME", "Check only this: dedicated, mig, enforced, cooperative or team",
        Option::Kind::repeated},
       {"--gpu", "N", "The GPU to use, by number or UUID (an idle one of each model)"},
       {"--toolkit", "DIR", "Where libcudart and libcublas are (/usr/local/cuda/lib64)"},
       json_flag()});
  return {
      {"gpu-check", "Try each isolation class on this node's GPUs, as root", options, &check_gpus,
       "A node sells a class only once its check has passed on the current driver. The check uses "
       "a\n"
       "GPU that no pod holds, and the agent may be running. --json also has NVML's own answers."},
      for_the_agent("gpu-survey", &print_survey),
      for_the_agent("gpu-activity", &agent::print_activity),
      for_the_agent("gpu-samples", &agent::kubernetes::print_samples),
      for_the_agent("gpu-events", &agent::print_events),
      for_the_agent("host-probe", &print_host_parts),
      for_the_agent("gpu-change", &make_change)};
}

}  // namespace sublet::cli
