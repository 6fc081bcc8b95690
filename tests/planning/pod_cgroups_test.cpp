#include "planning/pod_cgroups.hpp"

#include "host/cgroups.hpp"
#include "support/results.hpp"

namespace sublet {
namespace {

constexpr const char* kUid = "0b9c2f6e-51a7-4d38-9e04-7c3a5d1f8b62";
const std::string kContainer(64, 'c'), kOtherContainer(64, 'd');

// {0} is the pod's UID, {1} the same as systemd writes it, {2} its container and {3} another.
std::string owner_in(std::string_view form) {
  const auto owner = planning::owner_of_cgroup(
      host::cgroup_in(fmt::format(fmt::runtime(form), kUid, "0b9c2f6e_51a7_4d38_9e04_7c3a5d1f8b62",
                                  kContainer, kOtherContainer)));
  return owner.pod_uid.value_or("none") + " " + owner.container_id.value_or("none");
}

TEST(PodCgroups, EveryKubernetesFormNamesItsPodAndContainer) {
  for (const char* form :
       {"0::/kubepods.slice/kubepods-burstable.slice/kubepods-burstable-pod{1}.slice/"
        "cri-containerd-{2}.scope",
        "0::/kubepods.slice/kubepods-besteffort.slice/kubepods-besteffort-pod{1}.slice/"
        "crio-{2}.scope",
        "0::/kubepods.slice/kubepods-besteffort.slice/kubepods-besteffort-pod{1}.slice/"
        "crio-{2}.scope/container",
        "0::/kubepods.slice/kubepods-pod{1}.slice/docker-{2}.scope",
        "0::/kubepods/burstable/pod{0}/{2}", "0::/kubepods/pod{0}/{2}",
        "0::/kubepods/besteffort/pod{0}/crio-{2}",
        "0::/system.slice/containerd.service/kubepods-burstable-pod{1}.slice:cri-containerd:{2}",
        "0::/kubelet.slice/kubelet-kubepods.slice/kubelet-kubepods-pod{1}.slice/"
        "cri-containerd-{2}.scope",
        "0::/system.slice/docker-{3}.scope/kubelet.slice/kubelet-kubepods.slice/"
        "kubelet-kubepods-burstable.slice/kubelet-kubepods-burstable-pod{1}.slice/"
        "cri-containerd-{2}.scope",
        "0::/docker/{3}/kubelet/kubepods/burstable/pod{0}/{2}",
        "0::/../../../kubepods-burstable.slice/kubepods-burstable-pod{1}.slice/"
        "cri-containerd-{2}.scope",
        "0::/../../pod{0}/{2}",
        "5:cpu,cpuacct:/\n4:memory:/kubepods/pod{0}/{2}\n1:name=systemd:/init.scope\n0::/"
        "system.slice/x.service\n",
        "3:cpu,memory:/system.slice/containerd.service/kubepods-pod{1}.slice:cri-containerd:{2}"})
    EXPECT_EQ(owner_in(form), kUid + (" " + kContainer)) << form;
  EXPECT_EQ(owner_in("0::/kubepods/burstable/pod0123456789abcdef0123456789abcdef/{2}"),
            "0123456789abcdef0123456789abcdef " + kContainer);
}

TEST(PodCgroups, OtherContainersHaveNoPodAndMonitorsAreNoContainer) {
  for (const char* form :
       {"0::/docker/{2}", "0::/system.slice/docker-{2}.scope", "0::/machine.slice/libpod-{2}.scope",
        "0::/machine.slice/libpod-{2}.scope/container", "0::/docker/{2}/{3}"})
    EXPECT_EQ(owner_in(form), "none " + kContainer) << form;
  for (const char* form :
       {"0::/kubepods.slice/kubepods-pod{1}.slice/crio-conmon-{2}.scope", "0::/kubepods/pod{0}"})
    EXPECT_EQ(owner_in(form), kUid + std::string(" none")) << form;
  for (const char* form :
       {"", "0::/", "0::/user.slice/pod{0}", "0::/kubepods/podcast/x", "0::/kubepods-pod.slice",
        "0::/machine.slice/libpod-conmon-{2}.scope", "0::/kubepods/pod{0}0/{2}0", "0:::://"})
    EXPECT_EQ(owner_in(form), "none none") << form;
}

TEST(PodCgroups, AContainerCannotPassItselfOffAsAnotherPod) {
  EXPECT_EQ(
      owner_in("0::/kubepods/pod{0}/{2}/kubepods/pod11111111-2222-3333-4444-555555555555/{3}"),
      kUid + (" " + kContainer));
  const std::string own = fmt::format("/kubepods/pod{}/{}", kUid, kContainer);
  EXPECT_EQ(planning::container_cgroup(own + "/inner/" + kOtherContainer), own);
}

}  // namespace
}  // namespace sublet
