#include "agent/watch.hpp"

#include <algorithm>

#include "agent/enrolment.hpp"
#include "base/log.hpp"
#include "base/version.hpp"

namespace sublet::agent {

std::optional<protocol::Failure> Condition::fault_for(std::span<const std::string> gpus) const {
  if (network_fault) return protocol::Failure{"network_down", "its node's network is down"};
  if (driver_fault)
    return protocol::Failure{"driver_fault", "its node's GPU driver is not answering"};
  for (const std::string& gpu : gpus) {
    if (survey.find(gpu) == nullptr)
      return protocol::Failure{"gpu_lost", gpu + " is not answering"};
  }
  return std::nullopt;
}

std::vector<std::string> Condition::in_use(std::span<const std::string> gpus) const {
  std::vector<std::string> found;
  for (const std::string& gpu : gpus) {
    const Card* card = survey.find(gpu);
    if (driver_fault || card == nullptr || card->busy) found.push_back(gpu);
  }
  return found;
}

Watch::Watch(const Layout& layout, const Settings& settings, PodNetwork& network)
    : layout_(layout),
      settings_(settings),
      network_(network),
      topology_(read_topology("/sys/devices/system")) {
  Condition first{.host = {.agent_version = std::string(version()),
                           .hostname = hostname(),
                           .disk_bytes = layout.disk_for_pods()}};
  for (const auto& [number, node] : topology_) {
    first.host.cpus += static_cast<int>(node.cpus.size());
    first.host.memory_bytes += node.memory_bytes;
  }
  latest_ = std::make_shared<const Condition>(std::move(first));
}

// When a card falls off the bus, the others keep the shares that their pods were given.
Result<> Watch::share_out(Survey& found) const {
  const host::Path file = layout_.run() / "fullest-survey.json";
  const Survey fullest = host::read_json<Survey>(file).value_or(Survey());
  if (found.cards.size() >= fullest.cards.size() ||
      !std::ranges::all_of(found.cards,
                           [&](const Card& card) { return fullest.find(card.facts.uuid); })) {
    divide_host(topology_, settings_.pods.memory_percent, found.cards);
    return host::write_file(file, json::print(found), {.durable = false});
  }
  for (Card& card : found.cards) {
    const protocol::GpuFacts& before = fullest.find(card.facts.uuid)->facts;
    card.facts.cpus = before.cpus;
    card.facts.cpu_millis = before.cpu_millis;
    card.facts.host_memory_bytes = before.host_memory_bytes;
  }
  return {};
}

Result<> Watch::take_survey(Condition& condition, Survey found) const {
  TRY(share_out(found));
  condition.survey = std::move(found);
  const Survey& survey = condition.survey;
  condition.numa_local = is_numa_local(topology_, survey.cards);
  condition.host.driver_version = survey.driver_version;
  condition.host.cuda_version = survey.cuda_version;
  condition.host.simulated = survey.simulated;

  condition.devices =
      cdi::describe("sublet.local/" + layout_.name(), layout_.driver_root(), survey);
  const std::string document = json::print(condition.devices, json::Writing::skip_empty);
  if (host::read_value(layout_.cdi_file()) == document) return {};
  log::info("describing the GPUs to Podman",
            {{"driver", survey.driver_version}, {"gpus", survey.cards.size()}});
  TRY(host::make_folder(layout_.cdi_file().parent_path(), 0755));
  return host::write_file(layout_.cdi_file(), document, {.mode = 0644, .durable = false});
}

std::shared_ptr<const Condition> Watch::look() {
  const Duration asked = monotonic_now();
  const std::scoped_lock one_at_a_time(looking_);
  // Callers that queued behind one look share the next.
  if (latest()->at > asked) return latest();
  Condition condition = *latest();
  condition.at = monotonic_now();
  condition.problems.clear();
  const auto problem_of = [&](const Result<>& result) -> std::optional<std::string> {
    if (result) return std::nullopt;
    return condition.problems.emplace_back(result.error().detail);
  };

  condition.network_fault = problem_of(network_.check());
  auto found = survey(layout_.driver_root(), settings_.gpus.timeout);
  condition.driver_fault = problem_of(found ? Result<>() : std::unexpected(found.error()));
  if (found) problem_of(take_survey(condition, *std::move(found)));
  if (!host::exists(layout_.driver_root() / "dev/nvidia-uvm")) {
    condition.problems.emplace_back("/dev/nvidia-uvm is missing; run `sublet doctor`");
  }
  if (!condition.driver_fault && std::ranges::any_of(condition.survey.cards, [](const Card& card) {
        return card.fabric_ready == false;
      })) {
    condition.problems.emplace_back("the NVSwitch fabric is not up; run `sublet doctor`");
  }
  if (layout_.is_disk_nearly_full()) condition.problems.emplace_back("its disk is nearly full");

  condition.took = monotonic_now() - condition.at;
  const std::scoped_lock lock(mutex_);
  return latest_ = std::make_shared<const Condition>(std::move(condition));
}

std::shared_ptr<const Condition> Watch::latest() const {
  const std::scoped_lock lock(mutex_);
  return latest_;
}

}  // namespace sublet::agent
