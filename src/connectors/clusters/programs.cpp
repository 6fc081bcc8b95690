#include "connectors/clusters/programs.hpp"

#include <algorithm>

#include "protocol/worker_contract.hpp"

namespace sublet::connectors::kube {

std::vector<Version> versions_in(const host::Path& folder) {
  constexpr std::array kOfThePlane{"etcd", "etcdctl", "kube-apiserver", "kube-scheduler",
                                   "kube-controller-manager"};
  std::vector<Version> versions;
  for (const host::Path& entry : host::list_folder(folder)) {
    const auto version = Version::parse(entry.filename().native());
    const auto is_there = [&](const char* name) { return host::exists(entry / "bin" / name); };
    if (version && programs_of(folder, *version) == entry &&
        std::ranges::all_of(kOfThePlane, is_there) &&
        std::ranges::all_of(protocol::worker::kPrograms, is_there))
      versions.push_back(*version);
  }
  std::ranges::sort(versions);
  return versions;
}

}  // namespace sublet::connectors::kube
