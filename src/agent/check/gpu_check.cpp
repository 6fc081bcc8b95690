#include "agent/check/gpu_check.hpp"

#include <algorithm>

#include "agent/check/trials.hpp"
#include "agent/layout.hpp"
#include "agent/pods/record.hpp"
#include "agent/shares/classes.hpp"
#include "base/text.hpp"

namespace sublet::agent {
namespace {

using protocol::ClassState;
using protocol::Isolation;

struct Item {
  const char* name;
  trials::Trial* run;
  std::vector<Isolation> classes;
  bool only_informs = false;
};

std::vector<Item> checklist() {
  using namespace trials;
  using enum Isolation;
  const std::vector in_turns{enforced, cooperative}, shimmed{enforced, cooperative, team};
  return {{"a kernel", run_a_kernel, {dedicated, enforced, cooperative, team}},
          {"the driver's limit", hold_a_cgroup, {enforced}},
          {"its managed memory", hold_a_cgroups_managed_memory, {enforced}, true},
          {"cudart and cuBLAS", run_the_runtime, shimmed},
          {"nvidia-smi", run_nvidia_smi, shimmed, true},
          {"a context", measure_a_context, shimmed},
          {"managed memory", find_managed_memory, shimmed, true},
          {"allocation paths", limit_every_path, shimmed},
          {"one limit", share_one_limit, in_turns},
          {"2 tenants, with graphs", take_turns, in_turns},
          {"8 tenants", take_turns_among_eight, in_turns, true},
          {"50 ms kernels", take_turns_with_long_kernels, in_turns, true},
          {"a killed process", release_after_a_kill, shimmed},
          {"MPS", serve_through_mps, {team}},
          {"MIG", make_an_instance, {mig}}};
}

bool is_held_by_a_pod(const Settings& settings, const std::string& gpu) {
  return std::ranges::any_of(Layout::started_pods(settings), [&](const host::Path& folder) {
    return std::ranges::count(
               host::read_json<PodRecord>(folder / "pod.json").value_or(PodRecord()).gpus, gpu) > 0;
  });
}

class Checker {
 public:
  Checker(const Settings& settings, const CheckRequest& request, Survey survey)
      : settings_(settings),
        request_(request),
        classes_(settings.data, settings.gpus.driver_root),
        result_{std::move(survey)} {}

  // Cards of one model, all in MIG mode or all out of it, are checked on one of them.
  Result<GpuCheck> run() {
    std::map<std::pair<std::string, bool>, std::vector<const Card*>> kinds;
    for (const Card& card : result_.survey.cards) {
      if (!request_.gpu || *request_.gpu == card.facts.uuid ||
          *request_.gpu == std::to_string(card.facts.index))
        kinds[{card.facts.model, card.mig}].push_back(&card);
    }
    if (kinds.empty())
      return invalid("there is no GPU {}", text::printable(request_.gpu.value_or("that answers")));
    for (const auto& [kind, cards] : kinds) TRY(check_one_of(cards));
    result_.classes = classes_.apply_to(result_.survey);
    return std::move(result_);
  }

 private:
  void note(Finding finding) {
    if (request_.on_finding) request_.on_finding(finding);
    result_.findings.push_back(std::move(finding));
  }

  Result<> check_one_of(std::span<const Card* const> cards) {
    std::map<Isolation, std::optional<std::string>> failures;
    for (const Isolation isolation :
         request_.classes.empty() ? std::span<const Isolation>(kClasses) : request_.classes) {
      if (classes_.status_of(result_.survey, *cards.front(), isolation).state !=
          ClassState::unsupported)
        failures[isolation];
    }
    if (failures.empty()) return {};
    for (const Card* card : cards) {
      const auto borrowed = classes_.borrow(card->facts.uuid);
      if (card->busy || !borrowed || is_held_by_a_pod(settings_, card->facts.uuid)) continue;
      note({"GPU", Verdict::ok,
            fmt::format("{}, {}{}, driver {}, CUDA {}", card->facts.index, card->facts.model,
                        result_.survey.simulated ? " (simulated)" : "",
                        result_.survey.driver_version, result_.survey.cuda_version)});
      const host::Path folder = "/run/sublet-check-" + SystemRandom().token(6);
      TRY(host::make_folder(folder));
      go_through_checklist(
          {settings_, result_.survey, *card, folder, request_.toolkit, result_.answers}, failures);
      TRY(host::remove_tree(folder));
      for (const auto& [isolation, failure] : failures)
        TRY(classes_.record(result_.survey, *card, isolation, failure));
      return {};
    }
    return fail(ErrorKind::conflict, "no_idle_gpu",
                "no {} is idle; cordon the node, and run this again once a lease has ended",
                cards.front()->facts.model);
  }

  void go_through_checklist(const trials::Bench& bench,
                            std::map<Isolation, std::optional<std::string>>& failures) {
    for (Item& item : checklist()) {
      std::erase_if(item.classes, [&](Isolation isolation) {
        return !failures.contains(isolation) || failures[isolation];
      });
      if (item.classes.empty() || (item.only_informs && !request_.classes.empty())) continue;
      const Result<std::string> found = item.run(bench);
      // A simulated card cannot run NVIDIA's own libraries. A real one must be seen to.
      const bool is_fatal = !found && !item.only_informs &&
                            (found.error().code != "not_tried" || !result_.survey.simulated);
      note({item.name,
            found      ? Verdict::ok
            : is_fatal ? Verdict::failure
                       : Verdict::warning,
            found ? *found : found.error().detail});
      for (const Isolation isolation : item.classes) {
        if (is_fatal) failures[isolation] = fmt::format("{}: {}", item.name, found.error().detail);
      }
    }
  }

  const Settings& settings_;
  const CheckRequest& request_;
  Classes classes_;
  GpuCheck result_;
};

}  // namespace

Result<GpuCheck> check_gpus(const Settings& settings, const CheckRequest& request) {
  TRY(host::make_folder(settings.data, 0711));
  return Checker(settings, request, TRY(survey(settings.gpus.driver_root, settings.gpus.timeout)))
      .run();
}

}  // namespace sublet::agent
