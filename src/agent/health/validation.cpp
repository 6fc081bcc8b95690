#include "agent/health/validation.hpp"

#include <csignal>
#include <future>

#include "agent/check/rig.hpp"
#include "agent/gpus/changes.hpp"
#include "agent/health/card_rules.hpp"
#include "base/text.hpp"
#include "planning/gpu_models.hpp"

namespace sublet::agent {
namespace {

using protocol::GpuTest;
using protocol::TestResult;
using protocol::TestStep;

// What `gpu-load validate` prints.
struct Measured {
  int64_t tested_mib = 0;
  int64_t wrong_words = 0;
  int64_t gb_per_s = 0;
  int64_t burn_ms = 0;
  int64_t wrong_results = 0;
};
SUBLET_RECORD(Measured, tested_mib, wrong_words, gb_per_s, burn_ms, wrong_results)

TestStep step_of(const char* name, bool passed, std::string found) {
  return {name, passed ? TestResult::passed : TestResult::failed, std::move(found)};
}

std::string last_words(const host::Outcome& outcome) {
  const std::string all = outcome.output + outcome.errors;
  const auto words =
      text::words(std::string_view(all).substr(all.size() - std::min<size_t>(all.size(), 400)));
  return fmt::format(
      "status {}: {}", outcome.status,
      text::printable(text::join(std::vector<std::string>(words.begin(), words.end()), " "), 300));
}

TestStep judge_bandwidth(const HealthSettings& settings, const Card& card, int64_t measured) {
  std::optional<int64_t> rated = planning::rated_bandwidth(card.facts.model);
  for (const auto& [model, rating] : settings.bandwidth) {
    if (planning::is_model(model, card.facts.model)) rated = rating;
  }
  if (!rated)
    return {"bandwidth", TestResult::not_tried,
            fmt::format("{} GB/s; its model has no baseline", measured)};
  const int64_t least = *rated * settings.least_bandwidth_percent / 100;
  return step_of("bandwidth", measured >= least,
                 fmt::format("{} GB/s; its model is rated at {}, and {} is the least", measured,
                             *rated, least));
}

std::vector<TestStep> judge_load(const HealthSettings& settings, const Card& card,
                                 const Result<Measured>& found) {
  if (!found) return {step_of("load", false, found.error().detail)};
  TestStep bandwidth = judge_bandwidth(settings, card, found->gb_per_s);
  bandwidth.gb_per_s = found->gb_per_s;
  return {step_of("memory", found->wrong_words == 0,
                  fmt::format("{} in {}", text::count_of(found->wrong_words, "wrong word"),
                              describe_size(found->tested_mib * kMiB))),
          bandwidth,
          step_of("burn", found->wrong_results == 0,
                  fmt::format("{} in {} ms", text::count_of(found->wrong_results, "wrong result"),
                              found->burn_ms))};
}

Result<Measured> measure(const Settings& settings, const Survey& survey, const std::string& device,
                         Depth depth, const std::stop_token& stop) {
  const Duration burn = depth == Depth::full ? settings.health.burn : 0s;
  host::Arguments arguments{"validate", "--seconds", std::to_string(burn / 1s)};
  if (depth == Depth::brief) arguments.insert(arguments.end(), {"--mib", "1024"});
  const host::Outcome outcome =
      TRY(host::execute(bare_driver(survey, device).command(arguments),
                        burn + std::max<Duration>(2 * settings.gpus.timeout, 1min), stop));
  if (outcome.status != 0) return internal("{}", last_words(outcome));
  return json::parse<Measured>(outcome.output);
}

// In MIG mode CUDA runs only in an instance, so it is given the largest.
Result<Measured> measure_card(const Workshop& shop, const Survey& survey, const Card& card,
                              Depth depth, const std::stop_token& stop) {
  if (card.facts.mig_profiles.empty())
    return measure(shop.settings, survey, card.facts.uuid, depth, stop);
  const auto& largest =
      *std::ranges::max_element(card.facts.mig_profiles, {}, &protocol::MigProfile::eighths);
  const CardChanges changes(shop.layout.driver_root(), shop.settings.gpus.timeout, card.facts.uuid);

  const mig::Instance instance =
      TRY(changes.create_instance(largest.eighths, largest.starts.front()));
  Result<Measured> measured = [&]() -> Result<Measured> {
    TRY(mig::capabilities_of(shop.layout.driver_root(), card.minor, instance));
    return measure(shop.settings, survey, instance.uuid.value_or(""), depth, stop);
  }();
  TRY(changes.remove_instance(largest.starts.front()));
  return measured;
}

GpuTest test_gpu(const Workshop& shop, const Condition& node, const std::string& gpu, Depth depth,
                 const std::stop_token& stop) {
  const Card* card = node.driver_fault ? nullptr : node.survey.find(gpu);
  if (card == nullptr)
    return {.gpu = gpu,
            .steps = {step_of("counters", false,
                              node.driver_fault.value_or("the driver does not show it"))}};
  const auto conditions = shop.faults.conditions_of(gpu);
  GpuTest test{gpu,
               card->facts.serial,
               card->facts.firmware.value_or(""),
               {step_of("counters", conditions.empty(),
                        conditions.empty() ? describe(card->vitals) : conditions.front().detail)}};
  if (node.survey.rocm_version) {
    test.steps.push_back(
        {"load", TestResult::not_tried, "there is no test under load for AMD GPUs"});
    return test;
  }
  if (depth == Depth::counters) {
    test.steps.push_back({"load", TestResult::not_tried,
                          "a share's card may be in use, so it is loaded only when it is idle"});
    return test;
  }
  std::ranges::move(
      judge_load(shop.settings.health, *card, measure_card(shop, node.survey, *card, depth, stop)),
      std::back_inserter(test.steps));
  return test;
}

// Its status is DCGM's error code. Only these two say that a test ran and failed.
TestStep run_dcgm(const Workshop& shop, const Card& card, const std::stop_token& stop) {
  constexpr int kDiagnosticFailed = 226, kIsolate = 205;
  const auto program = shop.watch.machine().program("dcgmi");
  if (!program) return {"dcgmi diag", TestResult::not_tried, "it is not installed"};
  if (card.mig) return {"dcgmi diag", TestResult::not_tried, "the card is in MIG mode"};
  // DCGM runs one diagnostic at a time.
  static std::mutex one_at_a_time;
  const std::scoped_lock lock(one_at_a_time);
  const auto outcome = host::execute(
      {.arguments = {*program, "diag", "-r", "1", "-i", std::to_string(card.facts.index)}}, 3min,
      stop);
  if (!outcome) return step_of("dcgmi diag", false, outcome.error().detail);
  if (outcome->status == 0) return step_of("dcgmi diag", true, "level 1 passed");
  return {"dcgmi diag",
          outcome->status == kDiagnosticFailed || outcome->status == kIsolate
              ? TestResult::failed
              : TestResult::not_tried,
          last_words(*outcome)};
}

TestStep run_nccl(const Workshop& shop, const std::vector<std::string>& gpus,
                  const std::stop_token& stop) {
  constexpr int kCannotStart = 127;
  const auto program = shop.watch.machine().program(shop.settings.health.nccl_test);
  if (!program) return {"NCCL", TestResult::not_tried, "its tests are not installed"};
  const auto outcome =
      host::execute({.arguments = {*program, "-b", "8M", "-e", "256M", "-f", "2", "-g",
                                   std::to_string(gpus.size())},
                     .environment = {"CUDA_VISIBLE_DEVICES=" + text::join(gpus, ",")}},
                    5min, stop);
  if (!outcome) return step_of("NCCL", false, outcome.error().detail);
  if (outcome->status == kCannotStart) return {"NCCL", TestResult::not_tried, last_words(*outcome)};
  return step_of("NCCL", outcome->status == 0,
                 outcome->status == 0 ? "all-reduce over " + text::count_of(std::ssize(gpus), "GPU")
                                      : last_words(*outcome));
}

}  // namespace

GpuTest test_under_load(const Settings& settings, const Survey& survey, const Card& card,
                        const std::stop_token& stop) {
  return {.gpu = card.facts.uuid,
          .steps = judge_load(settings.health, card,
                              measure(settings, survey, card.facts.uuid, Depth::full, stop))};
}

std::vector<GpuTest> test_gpus(const Workshop& shop, const Condition& node,
                               std::span<const std::string> gpus, Depth depth,
                               const std::stop_token& stop) {
  std::vector<std::future<GpuTest>> running;
  for (const std::string& gpu : gpus)
    running.push_back(
        std::async(std::launch::async, [&] { return test_gpu(shop, node, gpu, depth, stop); }));
  std::vector<GpuTest> tests;
  tests.reserve(running.size());
  for (std::future<GpuTest>& test : running) tests.push_back(test.get());
  std::vector<std::string> sound;
  for (GpuTest& test : tests) {
    if (depth != Depth::full || test.failure() != nullptr || node.survey.rocm_version) continue;
    const Card& card = *node.survey.find(test.gpu);
    test.steps.push_back(run_dcgm(shop, card, stop));
    if (test.failure() == nullptr && !card.mig) sound.push_back(test.gpu);
  }
  if (sound.empty()) return tests;
  const TestStep together = run_nccl(shop, sound, stop);
  for (GpuTest& test : tests) {
    if (std::ranges::count(sound, test.gpu) > 0) test.steps.push_back(together);
  }
  return tests;
}

}  // namespace sublet::agent
