// Cgroup paths, whose last names a container may choose.
#include "base/json.hpp"
#include "fuzz/fuzzer.hpp"
#include "planning/pod_cgroups.hpp"

namespace sublet::fuzz {
namespace {

const Fuzzer kCgroups("cgroups", 5000, [](std::string_view path) {
  const planning::CgroupOwner owner = planning::owner_of_cgroup(path);
  const std::string_view group = planning::container_cgroup(path);
  expect(!owner.pod_uid || owner.pod_uid->find_first_not_of("0123456789abcdef-") == path.npos,
         "a pod's id is safe in a path");
  expect(!owner.container_id || owner.container_id->size() == 64, "a container's id is whole");
  expect(path.starts_with(group) && group.empty() == !owner.container_id,
         "a container's group is above the process's");
  if (owner.container_id) {
    expect_same(json::print(planning::owner_of_cgroup(group)), json::print(owner),
                "a container's group has the same owner");
  }

  const std::string real =
      "/kubepods/pod0a1b2c3d-0000-4000-8000-00000000000a/" + std::string(64, 'c');
  expect_same(planning::container_cgroup(fmt::format("{}/{}", real, path)), real,
              "a container cannot name itself into another");
});

}  // namespace
}  // namespace sublet::fuzz
