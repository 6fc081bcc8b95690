#include "agent/gpus/cdi.hpp"
#include "support/scratch.hpp"

namespace sublet::agent {
namespace {

std::vector<std::string> paths_in_pod(const cdi::Edits& edits) {
  std::vector<std::string> paths;
  paths.reserve(edits.mounts.size());
  for (const cdi::Mount& mount : edits.mounts)
    paths.push_back(host::Path(mount.containerPath).filename());
  return paths;
}

// Debian keeps the files in a folder of their own, behind links. Ubuntu's are beside the links.
TEST(Cdi, HasTheLoadedDriversLibrariesAndNothingElse) {
  const Scratch root;
  for (const char* file :
       {"lib/current/libnvidia-ml.so.550.54", "lib/current/libcuda.so.550.54",
        "lib/current/libnvidia-gpucomp.so.550.54", "lib/libcuda.so.535.1", "lib/libcudart.so.12",
        "lib/libother.so.550.54", "dev/nvidia0", "dev/nvidiactl", "usr/bin/nvidia-smi",
        "lib/firmware/nvidia/550.54/gsp_ga10x.bin"}) {
    root.write(file, "");
  }
  must(host::make_symlink("current/libnvidia-ml.so.550.54", root / "lib/libnvidia-ml.so.1"));
  must(host::make_symlink("current/libcuda.so.550.54", root / "lib/libcuda.so.1"));
  must(host::make_symlink("/dev/null", root / "dev/nvidia3"));
  const Survey survey{.library = root / "lib/libnvidia-ml.so.1",
                      .driver_version = "550.54",
                      .cards = {{.facts = {.uuid = "GPU-a"}, .minor = 3},
                                {.facts = {.uuid = "GPU-b", .index = 1}}}};
  const cdi::Spec spec = cdi::describe("vendor/class", root.path(), survey);

  EXPECT_THAT(
      paths_in_pod(spec.containerEdits),
      testing::UnorderedElementsAre("nvidiactl", "libcuda.so", "libcuda.so.1", "libcuda.so.550.54",
                                    "libnvidia-gpucomp.so.550.54", "libnvidia-ml.so.1",
                                    "libnvidia-ml.so.550.54", "nvidia-smi", "gsp_ga10x.bin"));
  EXPECT_THAT(paths_in_pod(spec.devices.at(0).containerEdits), ElementsAre("nvidia3"));
  // S22: a device that is in the runtime's spec keeps its cgroup rule when those are applied again.
  EXPECT_EQ(spec.devices.at(0).containerEdits.deviceNodes.at(0).path, root / "dev/nvidia3");
  const std::vector<std::string> leased{"GPU-a"};
  EXPECT_THAT(cdi::flags_by_name(spec, leased), ElementsAre("--device=vendor/class=GPU-a"));
  EXPECT_THAT(cdi::flags_in_full(spec, leased),
              AllOf(Contains(HasSubstr("dev/nvidia3")), Not(Contains(HasSubstr("dev/nvidia0")))));
}

}  // namespace
}  // namespace sublet::agent
