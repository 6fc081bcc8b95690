#include "agent/kubernetes/audit.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "host/cgroups.hpp"
#include "planning/pod_cgroups.hpp"

namespace sublet::agent::kubernetes {
namespace {

void note_device(Contents& contents, std::string_view name) {
  constexpr std::string_view kPrefix = "nvidia";
  if (!name.starts_with(kPrefix)) return;
  if (const auto minor = text::to_integer(name.substr(kPrefix.size())))
    contents.minors.insert(static_cast<int>(*minor));
}

// What one container was given; or with no name, any of its pod's.
struct Entitlements {
  Entitlements(const NodeSample& node, std::span<const Grant> grants, const std::string& pod,
               const std::string& container) {
    for (const Grant& grant : grants) {
      if (grant.pod != pod || (!container.empty() && grant.container != container)) continue;
      const auto place = place_named(node, grant.device);
      if (place) places.insert(*place);
      are_known &= place.has_value();
    }
  }
  bool has_card(size_t card) const { return std::ranges::count(places, card, &Place::card) > 0; }
  bool has(const Place& place) const {
    return place.instance ? places.contains(place) || places.contains({place.card})
                          : has_card(place.card);
  }

  std::set<Place> places;
  bool are_known = true;
};

std::optional<Evidence> sight_of(const NodeSample& node, size_t card,
                                 const RosterContainer& container, const Contents& contents) {
  if (contents.minors.contains(node.cards[card].minor)) return Evidence::device;
  if (contents.is_certain) return std::nullopt;
  if (container.is_privileged) return Evidence::privileged;
  for (const std::string_view name : text::split(container.visible_devices, ',')) {
    const auto place = place_named(node, name);
    if (name == "all" || (place && place->card == card)) return Evidence::environment;
  }
  return std::nullopt;
}

void add_uses(std::set<Trespass>& found, const NodeSample& node, const Roster& roster,
              const NodeTally& tally) {
  for (const Use& use : tally.uses) {
    const auto& containers = roster.pods.at(use.pod).containers;
    const auto container = std::ranges::find(containers, use.container_id, &RosterContainer::id);
    const bool is_known = !use.container_id.empty() && container != containers.end();
    if (is_known ? container->is_unlisted
                 : std::ranges::count(containers, true, &RosterContainer::is_unlisted) > 0)
      continue;
    const std::string name = is_known ? container->name : "";
    const Entitlements given(node, *roster.grants, use.pod, name);
    if (given.are_known && !given.has(use.place))
      found.insert({use.pod, name, node.cards[use.place.card].activity.uuid, Evidence::process});
  }
}

}  // namespace

// Anyone may read the mounts, and NVIDIA's hook mounts devices. CDI makes nodes, which are not
// there.
Contents contents_of(const host::Path& process) {
  Contents contents;
  const std::string mounts = host::read_value(process / "mountinfo");
  for (const std::string_view line : text::split(mounts, '\n')) {
    const auto fields = text::words(line);
    if (fields.size() < 5) continue;
    if (fields[4].starts_with("/dev/")) note_device(contents, fields[4].substr(5));
    contents.has_driver |=
        fields[4].contains("/libcuda.so") || fields[4].contains("/libnvidia-ml.so");
  }
  for (const host::Path& device : host::list_folder(process / "root/dev")) {
    contents.is_certain = true;
    note_device(contents, device.filename().native());
  }
  return contents;
}

void Auditor::look_into_new_containers(const Roster& roster) {
  auto before = std::exchange(contents_, {});
  std::set<std::string> sought;
  for (const auto& [uid, pod] : roster.pods) {
    if (std::ranges::count(system_namespaces_, pod.namespace_) > 0) continue;
    for (const RosterContainer& container : pod.containers) {
      if (container.id.empty()) continue;
      if (!before.contains(container.id)) sought.insert(container.id);
      contents_[container.id] = std::move(before[container.id]);
    }
  }
  if (sought.empty()) return;
  for (const host::Path& process : host::list_folder(proc_)) {
    if (!text::to_integer(process.filename().native())) continue;
    const auto id = planning::owner_of_cgroup(host::cgroup_in(host::read_value(process / "cgroup")))
                        .container_id;
    if (id && sought.erase(*id) > 0) contents_[*id] = contents_of(process);
  }
}

std::set<Trespass> Auditor::examine(const NodeSample& node, const Roster& roster,
                                    const NodeTally& tally) {
  if (!roster.grants) return suspected_ = {};
  look_into_new_containers(roster);
  std::set<Trespass> found;
  add_uses(found, node, roster, tally);
  for (const auto& [uid, pod] : roster.pods) {
    for (const RosterContainer& container : pod.containers) {
      const auto contents = contents_.find(container.id);
      if (contents == contents_.end() || container.is_unlisted) continue;
      const Entitlements given(node, *roster.grants, uid, container.name);
      bool sees_any = false;
      for (size_t card = 0; given.are_known && card < node.cards.size(); ++card) {
        const std::string& gpu = node.cards[card].activity.uuid;
        const auto evidence = sight_of(node, card, container, contents->second);
        sees_any |= evidence.has_value();
        if (evidence && !given.has_card(card) &&
            !found.contains({uid, container.name, gpu, Evidence::process}))
          found.insert({uid, container.name, gpu, *evidence});
      }
      if (given.are_known && given.places.empty() && !sees_any && contents->second.has_driver &&
          !contents->second.is_certain)
        found.insert({uid, container.name, "", Evidence::driver_files});
    }
  }
  const std::set<Trespass> before = std::exchange(suspected_, found);
  std::erase_if(found, [&](const Trespass& each) {
    return std::ranges::none_of(before, [&](const Trespass& earlier) {
      return earlier.pod == each.pod && earlier.gpu == each.gpu;
    });
  });
  return found;
}

}  // namespace sublet::agent::kubernetes
