#include "agent/watch.hpp"

#include <algorithm>

#include "agent/check/trials.hpp"
#include "agent/enrolment.hpp"
#include "agent/gpus/amd_survey.hpp"
#include "agent/health/card_rules.hpp"
#include "agent/networks/private_networks.hpp"
#include "agent/volumes/volumes.hpp"
#include "base/log.hpp"
#include "base/version.hpp"
#include "planning/kernel_log.hpp"

namespace sublet::agent {
namespace {

// Distributions give AMD's device files to a group, which no pod is in.
std::optional<std::string> device_closed_to_pods(const Condition& condition) {
  if (!condition.survey.rocm_version) return std::nullopt;
  std::vector<cdi::DeviceNode> files = condition.devices.containerEdits.deviceNodes;
  for (const cdi::Device& card : condition.devices.devices)
    std::ranges::copy(card.containerEdits.deviceNodes, std::back_inserter(files));
  for (const cdi::DeviceNode& file : files) {
    std::error_code error;
    if ((std::filesystem::status(file.path, error).permissions() &
         std::filesystem::perms::others_write) == std::filesystem::perms::none)
      return file.path;
  }
  return std::nullopt;
}

std::vector<protocol::Feature> features_of(const Settings& settings) {
  using enum protocol::Feature;
  std::vector<protocol::Feature> all;
  if (!settings.network.behind_nat && !PrivateNetworks::obstacle()) all.push_back(networks);
  if (!settings.network.behind_nat) all.push_back(public_addresses);
  if (!Volumes::obstacle()) all.push_back(volumes);
  if (!settings.shared_files.nfs.empty() || !settings.shared_files.path.empty())
    all.push_back(shared_files);
  return all;
}

}  // namespace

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
    const bool is_shared = card != nullptr && occupancy.at(gpu).has_shares;
    if (driver_fault || card == nullptr ||
        (is_shared ? !occupancy.at(gpu).strangers.empty() : card->busy))
      found.push_back(gpu);
  }
  return found;
}

Watch::Watch(const Layout& layout, const Settings& settings, PodNetwork& network,
             const GpuHolders& holders, FaultLog& faults, DriverGate& gate)
    : layout_(layout),
      settings_(settings),
      network_(network),
      holders_(holders),
      faults_(faults),
      gate_(gate),
      machine_(layout.driver_root()),
      hypervisor_(settings.vms.enabled ? Hypervisor::find() : internal("vms.enabled is false")),
      loans_(layout.run() / "loans"),
      links_(layout.data() / "best-gpu-links.json"),
      classes_(layout.data(), layout.driver_root()),
      topology_(read_topology("/sys/devices/system")) {
  Condition first{.host = {.agent_version = std::string(version()),
                           .hostname = hostname(),
                           .disk_bytes = layout.disk_for_pods(),
                           .os = Machine::os(),
                           .kernel = host::read_value("/proc/sys/kernel/osrelease"),
                           .features = features_of(settings),
                           .behind_nat = settings.network.behind_nat}};
  first.slots =
      host::read_json<decltype(first.slots)>(layout.data() / "slots.json").value_or(first.slots);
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
  condition.host.rocm_version = survey.rocm_version;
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

// `holders` are those from before the survey, since a pod may have come or gone while it ran.
void Watch::find_occupants(Condition& condition, std::vector<Holder> holders) const {
  for (Holder& holder : holders_.all()) {
    std::erase_if(holders, [&](const Holder& earlier) { return earlier.lease == holder.lease; });
    holders.push_back(std::move(holder));
  }
  auto before = std::exchange(condition.occupancy, {});
  condition.busy.clear();
  for (const Card& card : condition.survey.cards) {
    const std::string& gpu = card.facts.uuid;
    Occupancy& now = condition.occupancy[gpu] = occupancy_of(card, holders);
    // The server takes no more than a card can hold.
    if (now.reading.leases.size() > Eighths::kPerGpu)
      now.reading.leases.erase(now.reading.leases.begin(),
                               now.reading.leases.end() - Eighths::kPerGpu);
    const bool has_lasting_stranger = std::ranges::any_of(
        now.strangers,
        [&](const std::string& stranger) { return before[gpu].strangers.contains(stranger); });
    if ((now.has_shares ? has_lasting_stranger : card.busy) || classes_.is_borrowed(gpu))
      condition.busy.insert(gpu);
  }
}

// Whether a VM can have some of the GPUs. Fails if it cannot even have them all.
Result<bool> Watch::can_split(const Survey& survey) const {
  TRY(hypervisor_);
  if (survey.rocm_version) return internal("AMD GPUs are sold only in pods");
  if (!hypervisor_->has_kvm && !settings_.vms.emulate && !survey.simulated)
    return internal("KVM does not work here, and vms.emulate is not set");
  std::vector<std::string> all;
  all.reserve(survey.cards.size());
  for (const Card& card : survey.cards) all.push_back(card.facts.uuid);
  TRY(passthrough_for(machine_, survey, all));
  return std::ranges::all_of(all, [&](const std::string& gpu) {
    return passthrough_for(machine_, survey, {&gpu, 1}).has_value();
  });
}

void Watch::offer_vms(Condition& condition) const {
  using enum protocol::Feature;
  const Result<bool> splits = can_split(condition.survey);
  std::erase_if(condition.host.features,
                [](protocol::Feature each) { return each == vms || each == split_vms; });
  if (splits) condition.host.features.push_back(vms);
  if (splits.value_or(false)) condition.host.features.push_back(split_vms);
  condition.host.vms =
      !splits ? "none, because " + splits.error().detail
              : fmt::format("{}, with {} of its GPUs", hypervisor_->has_kvm ? "on KVM" : "emulated",
                            *splits ? "any number" : "all");
}

// The check for `dedicated`, which needs no operator. One that failed is tried again now and then.
void Watch::check_cuda(const Condition& condition) {
  const bool may_retry = monotonic_now() >= next_cuda_check_;
  std::set<std::string> models;
  for (const Card& card : condition.survey.cards) {
    const std::string& gpu = card.facts.uuid;
    if (condition.busy.contains(gpu) || !condition.occupancy.at(gpu).reading.leases.empty() ||
        card.mig || !models.insert(card.facts.model).second)
      continue;
    const auto state =
        classes_.status_of(condition.survey, card, protocol::Isolation::dedicated).state;
    if (state == protocol::ClassState::passed ||
        (state == protocol::ClassState::failed && !may_retry))
      continue;
    const auto ran =
        trials::run_a_kernel_in(bare_driver(condition.survey, gpu), settings_.gpus.timeout);
    next_cuda_check_ = monotonic_now() + settings_.gpus.timeout;
    log::succeeded(
        classes_.record(condition.survey, card, protocol::Isolation::dedicated,
                        ran ? std::nullopt : std::optional("a kernel: " + ran.error().detail)),
        "record a check of CUDA");
  }
}

void Watch::examine_cards(Condition& condition) {
  const auto known = condition.slots;
  std::vector<FaultLog::Condition> found;
  std::set<std::string> present;
  for (const Card& card : condition.survey.cards) {
    present.insert(card.facts.uuid);
    condition.slots[planning::pci_slot(card.facts.pci).value_or(card.facts.pci)] = card.facts.uuid;
    std::ranges::move(conditions_of(card, links_, settings_.health.patience),
                      std::back_inserter(found));
  }
  if (condition.slots != known)
    log::succeeded(host::write_file(layout_.data() / "slots.json", json::print(condition.slots)),
                   "save the cards' slots");
  faults_.set_conditions("cards", found, condition.at);
  faults_.forget_cards_other_than(present);
}

std::shared_ptr<const Condition> Watch::look() {
  const Duration asked = monotonic_now();
  const DriverGate::Pass pass = gate_.enter();
  const std::scoped_lock one_at_a_time(looking_);
  // Callers that queued behind one look share the next.
  if (latest()->at > asked) return latest();
  Condition condition = *latest();
  condition.at = monotonic_now();
  condition.host.boot = machine_.boot();
  condition.problems.clear();
  // Each takes the node off sale at once, and is a repair if it lasts.
  std::vector<FaultLog::Condition> lasting;
  const auto problem = [&](const char* service, std::string detail) -> FaultLog::Condition& {
    return lasting.emplace_back(protocol::Fault{"service_down", protocol::Component::service,
                                                service, protocol::Remedy::inspect, false,
                                                condition.problems.emplace_back(std::move(detail))},
                                settings_.health.patience);
  };

  condition.network_fault.reset();
  if (const Result<> network = network_.check(); !network) {
    condition.network_fault = network.error().detail;
    problem("network", network.error().detail).fault.impairs = true;
  }
  std::vector<Holder> holders = holders_.all();
  auto found = loans_.complete(survey(layout_.driver_root(), settings_.gpus.timeout));
  condition.driver_fault = found ? std::nullopt : std::optional(found.error().detail);
  if (!found) {
    const bool hung = found.error().code == "driver_hung";
    condition.problems.push_back(found.error().detail);
    lasting.push_back({{hung ? "probe_hung" : "driver_failed", protocol::Component::driver, "",
                        protocol::Remedy::reboot_node, true, found.error().detail},
                       hung ? 0s : settings_.health.patience});
  } else {
    if (const Result<> taken = take_survey(condition, *std::move(found)); !taken)
      problem("cdi", taken.error().detail);
    examine_cards(condition);
    offer_vms(condition);
    find_occupants(condition, std::move(holders));
    check_cuda(condition);
    condition.host.classes = classes_.apply_to(condition.survey);
    if (const protocol::ClassStatus& whole = condition.host.classes.front();
        whole.state == protocol::ClassState::failed)
      problem("cuda", "CUDA does not work: " + whole.detail);
  }
  if (!has_amd_gpus(layout_.driver_root()) &&
      !host::exists(layout_.driver_root() / "dev/nvidia-uvm")) {
    problem("nvidia-uvm", "/dev/nvidia-uvm is missing; run `sublet doctor`");
  }
  if (!condition.driver_fault && std::ranges::any_of(condition.survey.cards, [](const Card& card) {
        return card.fabric_ready == false;
      })) {
    problem("nvidia-fabricmanager", "the NVSwitch fabric is not up; run `sublet doctor`");
  }
  if (const auto closed = device_closed_to_pods(condition))
    problem(
        "devices",
        *closed + " must be open to every user (mode 0666), since each pod has users of its own");
  if (layout_.is_disk_nearly_full()) problem("disk-space", "its disk is nearly full");
  faults_.set_conditions("node", lasting, condition.at);

  condition.took = monotonic_now() - condition.at;
  const std::scoped_lock lock(mutex_);
  return latest_ = std::make_shared<const Condition>(std::move(condition));
}

std::shared_ptr<const Condition> Watch::latest() const {
  const std::scoped_lock lock(mutex_);
  return latest_;
}

}  // namespace sublet::agent
