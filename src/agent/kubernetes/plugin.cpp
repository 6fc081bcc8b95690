#include "agent/kubernetes/plugin.hpp"

#include <list>

#include "agent/gpus/cdi.hpp"
#include "agent/kubernetes/card_health.hpp"
#include "agent/kubernetes/pod_shares.hpp"
#include "base/log.hpp"
#include "base/text.hpp"
#include "base/wakeup.hpp"
#include "protocol/pod_contract.hpp"

namespace sublet::agent::kubernetes {
namespace {

class Outfitter {
 public:
  Outfitter(const PluginSettings& settings, const CardHealth& health, PodShares& shares)
      : settings_(settings), health_(health), shares_(shares) {}

  // A card in MIG mode is left to NVIDIA's plugin.
  std::vector<kube::OfferedDevice> list(bool as_eighths) const {
    const CardHealth::View view = health_.view();
    std::vector<kube::OfferedDevice> all;
    for (const auto& [gpu, card] : view.cards) {
      if (card.mig || is_shared(card) != as_eighths) continue;
      for (int eighth = 0; eighth < (as_eighths ? Eighths::kPerGpu : 1); ++eighth)
        all.push_back({as_eighths ? fmt::format("{}::{}", gpu, eighth) : gpu,
                       !view.troubles.contains(gpu), card.facts.numa_node});
    }
    return all;
  }

  Result<kube::ContainerEdits> give_whole(const kube::DeviceIds& gpus) const {
    return for_kubelet(TRY(driver_with(health_.view(), gpus)));
  }

  Result<kube::ContainerEdits> give_eighths(const kube::DeviceIds& ids) const {
    namespace contract = protocol::share;
    const EighthsOfCard eighths = TRY(EighthsOfCard::of(ids));
    const CardHealth::View view = health_.view();
    cdi::Edits driver = TRY(driver_with(view, {eighths.gpu}));
    cdi::insert_shim(driver, host::Path(settings_.agent.data) / "shim");
    kube::ContainerEdits edits = for_kubelet(driver);
    const host::Path folder =
        TRY(shares_.open(eighths, view.cards.at(eighths.gpu).facts.bytes_per_eighth.value_or(0)));
    const host::Path libraries = protocol::pod::kDriverLibraries;
    const host::Path ledger = host::Path(contract::kLedgerFolder) / "rows";
    edits.mounts.push_back({libraries / contract::kFolder, folder / contract::kFolder});
    edits.mounts.push_back({libraries / ledger, folder / ledger, true});
    return edits;
  }

 private:
  bool is_shared(const Card& card) const {
    return std::ranges::any_of(settings_.shared, [&](const std::string& name) {
      // By its device file's number, which stays when a card before it falls off the bus.
      return name == "all" || name == card.facts.uuid || name == std::to_string(card.minor);
    });
  }

  Result<cdi::Edits> driver_with(const CardHealth::View& view, const kube::DeviceIds& gpus) const {
    const cdi::Spec spec = cdi::describe("", settings_.agent.gpus.driver_root, view.survey);
    cdi::Edits edits = spec.containerEdits;
    for (const std::string& gpu : gpus) {
      const auto card = std::ranges::find(spec.devices, gpu, &cdi::Device::name);
      if (view.troubles.contains(gpu) || card == spec.devices.end())
        return internal("{} cannot be given out: {}", text::printable(gpu),
                        view.troubles.contains(gpu) ? view.troubles.at(gpu) : "it is not here");
      std::ranges::copy(card->containerEdits.deviceNodes, std::back_inserter(edits.deviceNodes));
      std::ranges::copy(card->containerEdits.mounts, std::back_inserter(edits.mounts));
    }
    return edits;
  }

  std::string on_host(const host::Path& path) const {
    const host::Path inner = path.lexically_relative(settings_.agent.gpus.driver_root);
    const bool is_own = path.native().starts_with(settings_.agent.data + "/");
    return is_own || inner.native().starts_with("..") ? path : settings_.host_driver_root / inner;
  }

  kube::ContainerEdits for_kubelet(const cdi::Edits& driver) const {
    // So that NVIDIA's runtime, if it is there, adds no other card and no second driver.
    kube::ContainerEdits edits{.environment = {{"NVIDIA_VISIBLE_DEVICES", "void"}}};
    for (const cdi::DeviceNode& node : driver.deviceNodes)
      edits.devices.push_back({"/dev" / host::Path(node.path).filename(), on_host(node.path)});
    for (const cdi::Mount& mount : driver.mounts) {
      const host::Path inside = mount.containerPath;
      if (std::ranges::count(edits.devices, mount.containerPath,
                             &kube::ContainerFile::in_container) > 0)
        continue;
      edits.mounts.push_back({inside, on_host(mount.hostPath), inside.parent_path() == "/dev"});
      // No hook runs ldconfig, so they also lie where the loader looks by itself.
      if (inside.parent_path() != protocol::pod::kDriverLibraries) continue;
      for (const host::Path folder : {"/usr/lib64", kMultiarchFolder})
        edits.mounts.push_back({folder / inside.filename(), on_host(mount.hostPath)});
    }
    return edits;
  }

#ifdef __aarch64__
  static constexpr const char* kMultiarchFolder = "/usr/lib/aarch64-linux-gnu";
#else
  static constexpr const char* kMultiarchFolder = "/usr/lib/x86_64-linux-gnu";
#endif

  const PluginSettings& settings_;
  const CardHealth& health_;
  PodShares& shares_;
};

// Each is replaced in one step, so a running container keeps the one that it has.
Result<> put_shim_on_host(const host::Path& data) {
  TRY(host::make_folder(data / "shim", 0755));
  for (const char* name : {protocol::share::kCudaShim, protocol::share::kNvmlShim})
    TRY(host::write_file(data / "shim" / name,
                         TRY(host::read_file(host::helper_folder() / "shim" / name)),
                         {.mode = 0755}));
  return {};
}

void log_changes(const std::map<std::string, std::string>& before,
                 const std::map<std::string, std::string>& now) {
  for (const auto& [gpu, trouble] : now) {
    if (!before.contains(gpu))
      log::warning("a GPU is unhealthy", {{"gpu", gpu}, {"fault", trouble}});
  }
  for (const auto& [gpu, trouble] : before) {
    if (!now.contains(gpu)) log::info("a GPU is healthy again", {{"gpu", gpu}});
  }
}

}  // namespace

Result<> run_plugin(const PluginSettings& settings, const std::stop_token& stop) {
  const host::Path data = settings.agent.data;
  TRY(host::make_folder(data));
  const host::Descriptor lock = TRY(host::lock_file(data / "lock"));
  TRY(put_shim_on_host(data));
  PodShares shares(settings.agent, settings.cluster);
  CardHealth health(settings.agent, TRY(xid_table_of(settings.agent.health)),
                    [&](const std::string& gpu) { return shares.is_held(gpu); });
  log::succeeded(health.look(), "read the GPUs, and will keep trying");
  shares.adopt();
  const std::vector<std::jthread> probes = health.start();
  const std::jthread following([&](const std::stop_token& done) { shares.follow_kubelet(done); });
  const std::jthread patrolling([&](const std::stop_token& done) { shares.patrol(done); });

  const Outfitter outfitter(settings, health, shares);
  std::list<kube::PluginRegistration> offers;
  offers.emplace_back(
      settings.cluster.kubelet_root,
      kube::DevicePlugin{settings.resource, [&] { return outfitter.list(false); },
                         [](const auto&, const auto& needed, size_t) { return needed; },
                         [&](const auto& ids) { return outfitter.give_whole(ids); }});
  if (!settings.shared.empty())
    offers.emplace_back(
        settings.cluster.kubelet_root,
        kube::DevicePlugin{std::string(kEighthResource), [&] { return outfitter.list(true); },
                           &prefer_one_card,
                           [&](const auto& ids) { return outfitter.give_eighths(ids); }});
  std::map<std::string, std::string> troubles;
  for (bool was_well = true; !stop.stop_requested(); pause_for(stop, 1s)) {
    for (kube::PluginRegistration& offer : offers) {
      const Result<bool> renewed = offer.renew();
      if (renewed.value_or(false)) log::info("registered with the kubelet");
      if (std::exchange(was_well, renewed.has_value())) log::succeeded(renewed, "register");
    }
    const auto before = std::exchange(troubles, health.view().troubles);
    log_changes(before, troubles);
  }
  return {};
}

}  // namespace sublet::agent::kubernetes
