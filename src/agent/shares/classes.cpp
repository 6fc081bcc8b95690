#include "agent/shares/classes.hpp"

#include <algorithm>

#include "agent/shares/mps.hpp"

namespace sublet::agent {
namespace {

using protocol::ClassState;
using protocol::ClassStatus;
using protocol::Isolation;

std::optional<std::string> obstacle(const Survey& survey, const Card& card, Isolation isolation,
                                    const host::Path& driver_root) {
  if (survey.rocm_version && is_share(isolation)) return "AMD GPUs are sold whole";
  if (isolation == Isolation::mig) {
    if (!card.facts.mig_profiles.empty()) return std::nullopt;
    return "no GPU is in MIG mode; `nvidia-smi -i N -mig 1` puts one in it";
  }
  if (card.mig) return "every GPU is in MIG mode";
  if (isolation == Isolation::enforced &&
      Version::parse(survey.driver_version).value_or(Version()) < Version{615, 0})
    return "it needs driver 615 or later";
  if (isolation == Isolation::team && !host::exists(Mps::program_in(driver_root)))
    return "nvidia-cuda-mps-control is not installed";
  return std::nullopt;
}

}  // namespace

std::vector<CheckResult> Classes::results_of(Isolation isolation) const {
  return host::read_json<std::vector<CheckResult>>(folder_ /
                                                   fmt::format("{}.json", name_of(isolation)))
      .value_or(std::vector<CheckResult>());
}

ClassStatus Classes::status_of(const Survey& survey, const Card& card, Isolation isolation) const {
  if (auto why = obstacle(survey, card, isolation, driver_root_))
    return {isolation, ClassState::unsupported, *std::move(why)};
  if (survey.rocm_version)
    return {isolation, ClassState::passed, "AMD SMI shows it; no kernel is run on it"};
  for (const CheckResult& result : results_of(isolation)) {
    if (result.driver_version != survey.driver_version || result.gpu_model != card.facts.model)
      continue;
    return {isolation, result.failure ? ClassState::failed : ClassState::passed,
            result.failure.value_or(fmt::format("checked on {} with driver {}",
                                                format_time(result.at).substr(0, 10),
                                                result.driver_version))};
  }
  return {isolation, ClassState::unchecked,
          is_share(isolation) ? fmt::format("run `sublet gpu-check` on the node, for driver {}",
                                            survey.driver_version)
                              : "the agent checks it as soon as a GPU is free"};
}

std::vector<ClassStatus> Classes::apply_to(Survey& survey) const {
  std::vector<ClassStatus> best;
  for (Card& card : survey.cards) card.facts.classes.clear();
  for (const Isolation isolation : kClasses) {
    best.push_back({isolation, ClassState::unsupported, "there is no GPU"});
    std::map<std::pair<std::string, bool>, ClassStatus> by_kind;
    for (Card& card : survey.cards) {
      const auto [status, is_new] = by_kind.try_emplace({card.facts.model, card.mig});
      if (is_new) status->second = status_of(survey, card, isolation);
      if (status->second.state == ClassState::passed) card.facts.classes.push_back(isolation);
      if (status->second.state <= best.back().state) best.back() = status->second;
    }
  }
  return best;
}

Result<> Classes::record(const Survey& survey, const Card& card, Isolation isolation,
                         std::optional<std::string> failure) const {
  std::vector<CheckResult> results = results_of(isolation);
  std::erase_if(results,
                [&](const CheckResult& result) { return result.gpu_model == card.facts.model; });
  results.push_back(
      {survey.driver_version, card.facts.model, SystemClock().now(), std::move(failure)});
  TRY(host::make_folder(folder_));
  return host::write_file(folder_ / fmt::format("{}.json", name_of(isolation)),
                          json::print(results));
}

Result<host::Descriptor> Classes::borrow(const std::string& gpu) const {
  TRY(host::make_folder(folder_));
  return host::lock_file(folder_ / (gpu + ".lock"));
}

bool Classes::is_borrowed(const std::string& gpu) const {
  const host::Path file = folder_ / (gpu + ".lock");
  return host::exists(file) && !host::lock_file(file);
}

}  // namespace sublet::agent
