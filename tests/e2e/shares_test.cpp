// Real pods on parts of a simulated card.
#include <csignal>
#include <regex>

#include "agent/check/rig.hpp"
#include "e2e/demo.hpp"
#include "e2e/site.hpp"
#include "host/cgroups.hpp"
#include "protocol/attribution.hpp"
#include "protocol/billing.hpp"
#include "protocol/invoices.hpp"

namespace sublet {
namespace {

using agent::MemoryViews;
using protocol::Lease;
using protocol::LeaseState;

constexpr int64_t kEighthMib = 10054;
constexpr const char* kBare = "LD_PRELOAD=/usr/local/nvidia/lib64/driver/libcuda.so.driver ";

MemoryViews views_in(const User& owner, const std::string& pod,
                     const std::string& command = "env -i gpu-load info") {
  return must(json::parse<MemoryViews>(owner.inside(pod, command)));
}

void leave_running(const User& owner, const std::string& pod, const std::string& arguments) {
  owner.inside(
      pod,
      fmt::format(
          "rm -f /tmp/out; gpu-load {} >/tmp/out 2>&1 & until [ -s /tmp/out ]; do sleep 0.05; done",
          arguments));
}

std::string await_incident(const User& owner, const std::string& pod, protocol::Sanction sanction,
                           protocol::Breach breach) {
  std::optional<protocol::Incident> incident;
  eventually(
      [&] {
        incident = owner.lease(pod).incident;
        return incident && incident->sanction == sanction && incident->breach == breach;
      },
      "the watchdog's word");
  return incident->detail;
}

// The demo with its node prepared by `prepare`, checked for a class, and selling it as "parts".
void sell(const Demo& demo, const std::string& isolation, const std::string& prepare = "true") {
  demo.admin.run(fmt::format("cd '{}/demo-1'; {}", demo.data().native(), prepare));
  demo.admin.run("sublet admin offers create parts --gpu H100 --price 2.40 --isolation " +
                 isolation);
  eventually(
      [&] {
        return std::regex_search(demo.admin.run("sublet admin nodes show demo-1"),
                                 std::regex(isolation + " +unchecked"));
      },
      "the class unchecked");
  EXPECT_THAT(
      demo.alice.fail("sublet launch --offer parts --gpus 1/8 --image " + demo.file().image),
      HasSubstr("there is no room"));
  demo.admin.run(fmt::format("sublet gpu-check --class {} --config '{}/demo-1/agent.toml'",
                             isolation, demo.data().native()));
  eventually(
      [&] {
        const auto offers = demo.alice.json<protocol::Page<protocol::Offer>>("sublet offers").items;
        const auto node = demo.admin.json<protocol::Node>("sublet admin nodes show demo-1");
        return !offers.back().sizes.empty() &&
               std::ranges::count(node.gpus, protocol::GpuState::free, &protocol::Gpu::state) == 8;
      },
      "the class on sale");
}

TEST(SharedGpus, EightOrganisationsShareOneCardBesideSevenWholeGpus) {
  const Demo demo;
  std::array<User, 8> tenants;
  std::vector<Lease> leases;
  for (size_t i = 0; i < tenants.size(); ++i) {
    const std::string org = fmt::format("org-{}", i);
    demo.admin.run(fmt::format("sublet admin orgs create {0}; sublet admin credit {0} 10", org));
    tenants[i].environment = {
        {"SUBLET_URL", demo.file().url},
        {"SUBLET_API_KEY", demo.admin.run("sublet admin orgs keys create " + org)}};
    leases.push_back(tenants[i].launch("--gpus 0.125 --name pod --image " + demo.file().image));
    tenants[i].inside(
        "pod",
        fmt::format("touch /tmp/of-{0} /dev/shm/of-{0} /usr/local/nvidia/lib64/share/ledger/of-{0}",
                    i));
    leave_running(tenants[i], "pod", fmt::format("alloc {} --hold 600", 1000 * (i + 1)));
  }
  demo.launch("whole", "--gpus 7");
  EXPECT_THAT(demo.bob.fail("sublet launch --gpus 1/8 --image " + demo.file().image),
              HasSubstr("there is no room"));

  const std::string gpu = leases[0].gpus.at(0).uuid;
  for (int i = 0; const User& tenant : tenants) {
    const int64_t held = 1000 * (i + 1) + 414;
    const MemoryViews views = views_in(tenant, "pod");
    EXPECT_EQ(std::tuple(views.gpu, views.total_mib, views.free_mib, views.nvml_free_mib),
              std::tuple(gpu, kEighthMib, kEighthMib - held - 414, views.free_mib));
    ASSERT_THAT(views.processes, SizeIs(2));
    EXPECT_EQ(views.processes[0].mib + views.processes[1].mib, held + 414);
    EXPECT_EQ(
        tenant.inside(
            "pod",
            fmt::format(
                "nvidia-smi -L | wc -l; pidof gpu-load | wc -w; find /tmp /dev/shm /usr/local "
                "-name 'of-*' | sed 's/.*-//' | xargs; "
                "env -i gpu-load alloc {} 2>&1 || echo $?; env -i gpu-load alloc {} >/dev/null; "
                "echo "
                "$?; ! (echo >/usr/local/nvidia/lib64/share/limits) 2>/dev/null",
                views.free_mib + 2, views.free_mib)),
        fmt::format("1\n1\n{0} {0} {0}\ngpu-load: cuMemAlloc_v2: CUDA_ERROR_OUT_OF_MEMORY\n1\n0",
                    i));
    ++i;
  }
  EXPECT_THAT(
      tenants[0].inside(
          "pod",
          "echo nobody:x:9:9::/:/bin/sh >>/etc/passwd; su nobody -c '/usr/bin/gpu-load info'"),
      HasSubstr("\"free_mib\": 8226"));

  eventually(
      [&] {
        const auto card =
            demo.admin
                .json<protocol::Attribution>("sublet admin nodes attribution demo-1 --gpu " + gpu)
                .gpus.at(0);
        return card.parts.size() == 19 &&
               std::ranges::all_of(card.parts, [](const protocol::CardPart& part) {
                 return part.kind != protocol::PartKind::used ||
                        part.bytes == (1000 * (part.organisation->back() - '0' + 1) + 414) * kMiB;
               });
      },
      "each lease's memory attributed");
  eventually(
      [&] { return tenants[7].run("sublet chart pod --span 1m").contains("8.2 GiB of 9.8 GiB"); },
      "its chart");

  for (size_t i = 0; i < tenants.size(); ++i) {
    EXPECT_FALSE(tenants[i].lease("pod").incident);
    tenants[i].run("sublet rm pod");
    const auto invoice =
        demo.admin.json<protocol::Invoice>(fmt::format("sublet admin invoices issue org-{}", i));
    ASSERT_THAT(invoice.lines, SizeIs(1));
    const protocol::InvoiceLine& line = invoice.lines[0];
    EXPECT_EQ(std::tuple(line.lease, line.gpu_eighths, line.amount),
              std::tuple(leases[i].id, 1, money("0.30").scaled(line.seconds.value(), 3600, 2)));
    EXPECT_GT(line.seconds, 0);
  }
  demo.alice.run("sublet rm whole");
  eventually([&] { return demo.free_gpus() == 8; }, "every GPU on sale");
  EXPECT_EQ(demo.traces_of_pods(), "");
}

TEST(SharedGpus, TheWatchdogEndsOnlyTheShareThatCheatsAndSaysWhy) {
  using enum protocol::Breach;
  using enum protocol::Sanction;
  const Demo demo;
  const Lease cheat = demo.launch("cheat", "--gpus 1/8");
  demo.bob.launch("--gpus 1/2 --name honest --image " + demo.file().image);
  leave_running(demo.bob, "honest", "alloc 30000 --hold 600");
  // Neither a restart of the agent nor a process that is stopped through it is a breach.
  leave_running(demo.alice, "cheat", "alloc 2000 --hold 600");
  demo.alice.inside("cheat", "killall -STOP gpu-load");
  demo.kill("agent");
  std::this_thread::sleep_for(4s);
  EXPECT_EQ(views_in(demo.alice, "cheat").free_mib, kEighthMib - 2000 - 2 * 414);
  EXPECT_FALSE(demo.alice.lease("cheat").incident);
  // Like a forked child, one of these has the GPU open and is not in NVML's list.
  demo.alice.inside(
      "cheat",
      "set -- /dev/nvidia[0-9]; sleep 601 3<$1 >/dev/null 2>&1 & sleep 602 >/dev/null 2>&1 &");

  EXPECT_EQ(demo.alice.inside("cheat", std::string(kBare) +
                                           "gpu-load alloc 20000 --hold 600 >/dev/null || echo $?"),
            "137");
  EXPECT_THAT(await_incident(demo.alice, "cheat", ended, memory),
              HasSubstr("its share is 9.8 GiB"));
  EXPECT_EQ(demo.alice.inside(
                "cheat", std::string(kBare) + "gpu-load alloc 10 --hold 600 >/dev/null || echo $?"),
            "137");
  EXPECT_THAT(await_incident(demo.alice, "cheat", ended, bypass),
              HasSubstr("without going through"));
  EXPECT_EQ(views_in(demo.alice, "cheat").free_mib, kEighthMib - 414);
  EXPECT_EQ(demo.alice.inside("cheat", "ps | grep -o 'slee[p] 60[12]'"), "sleep 602");

  // A pod has no other card's device, so a process of the host's is put into its cgroup.
  const auto survey = must(agent::survey_here(demo.data() / "demo-1/driver"));
  agent::Surroundings elsewhere = agent::bare_driver(survey, survey.cards.back().facts.uuid);
  const pid_t init = std::stoi(sh(fmt::format("cat /run/sublet*/pods/{}/pid", cheat.id)));
  elsewhere.wrapper = {"sh", "-c", R"(echo $$ >"$0" && exec "$@")",
                       host::cgroup_folder(host::cgroup_of(init), "memory") / "cgroup.procs"};
  EXPECT_EQ(must(host::execute(elsewhere.command({"alloc", "10", "--hold", "600"}))).status, 137);
  EXPECT_THAT(await_incident(demo.alice, "cheat", stopped, wrong_card), HasSubstr("three times"));
  EXPECT_EQ(demo.alice.lease("cheat").state, LeaseState::stopped);

  EXPECT_FALSE(demo.bob.lease("honest").incident);
  EXPECT_THAT(views_in(demo.bob, "honest").processes, SizeIs(2));
}

TEST(SharedGpus, AKernelThatNeverEndsIsThrottledAndFrozenAndCanStillBeTerminated) {
  const Demo demo;
  demo.admin.run("sublet admin offers set h100-share --lend-idle-time false");
  const Lease hog = demo.launch("hog", "--gpus 1/8 -- gpu-load spin --kernel-us 600000000");
  const auto freezer = [&] {
    const std::string group =
        host::cgroup_of(std::stoi(sh(fmt::format("cat /run/sublet*/pods/{}/pid", hog.id))));
    const host::Path folder = host::cgroup_folder(group, "freezer");
    return host::read_value(folder / "freezer.state") == "FROZEN" ||
           host::read_value(folder / "cgroup.freeze") == "1";
  };
  EXPECT_THAT(
      await_incident(demo.alice, "hog", protocol::Sanction::frozen, protocol::Breach::compute),
      HasSubstr("its share is 12.5%"));
  EXPECT_THAT(demo.alice.run("sublet show hog"), HasSubstr("held to half of its share"));
  eventually(freezer, "the pod frozen");
  // A new agent thaws what the last one froze, and judges afresh.
  demo.kill("agent");
  eventually([&] { return !freezer(); }, "the pod thawed");
  eventually(freezer, "the pod frozen again");
  demo.alice.run("sublet rm hog");
  EXPECT_EQ(demo.traces_of_pods(), "");
}

TEST(SharedGpus, EnforcedHoldsAProcessThatBypassesTheShim) {
  const Demo demo;
  sell(demo, "enforced",
       fmt::format("{}/sim/install-driver driver h100-r615", host::helper_folder().native()));
  EXPECT_THAT(demo.alice.fail("sublet launch --offer h100-share --gpus 1/8 --image x"),
              HasSubstr("there is no room"))
      << "its check was on another driver";
  const Lease lease = demo.launch("pod", "--offer parts --gpus 1/4");
  EXPECT_EQ(demo.alice.inside("pod", std::string(kBare) + "gpu-load alloc 21000 2>&1 || true"),
            "gpu-load: cuMemAlloc_v2: CUDA_ERROR_OUT_OF_MEMORY");
  const MemoryViews views = views_in(demo.alice, "pod", "gpu-load alloc 1000");
  EXPECT_EQ(std::tuple(views.total_mib, views.free_mib, views.nvml_free_mib),
            std::tuple(2 * kEighthMib, 2 * kEighthMib - 1414, views.free_mib))
      << "nothing is subtracted twice";
  // S22: having its cgroup's rules applied again takes nothing from it.
  sh(fmt::format("runc update --pids-limit 500 $(cat /run/sublet*/pods/{}/id)", lease.id));
  EXPECT_EQ(views_in(demo.alice, "pod", ": </dev/nvidiactl && gpu-load info").gpu,
            lease.gpus.at(0).uuid);

  // A limit that does not hold is never sold, nor handed over.
  sh(fmt::format("cd '{}'; for card in 0 1 2 3 4 5 6 7; do touch no-limit-$card; done",
                 demo.fault("").native()));
  EXPECT_THAT(demo.bob.fail("sublet launch --offer parts --gpus 1/4 --image " + demo.file().image),
              HasSubstr("the node failed to start it"));
  EXPECT_THAT(
      demo.admin.fail(
          fmt::format("sublet gpu-check --class enforced --config '{}/demo-1/agent.toml'",
                      demo.data().native())),
      AllOf(testing::StartsWith("1: "), HasSubstr("will not sell `enforced`: the driver's limit")));
  eventually(
      [&] {
        return demo.alice.json<protocol::Page<protocol::Offer>>("sublet offers")
            .items.back()
            .sizes.empty();
      },
      "the class off sale");
}

TEST(SharedGpus, MigInstancesAreMadeAtLegalPlacesAndRemoved) {
  const Demo demo;
  const std::string smi =
      fmt::format("'{}/demo-1/driver/usr/bin/nvidia-smi'", demo.data().native());
  sell(demo, "mig", smi + " -i 2 -mig 1");
  EXPECT_EQ(demo.free_gpus(), 7);
  demo.launch("small", "--offer parts --gpus 1/8");
  demo.bob.launch("--offer parts --gpus 1/2 --name large --image " + demo.file().image);
  leave_running(demo.bob, "large", "alloc 40000 --hold 600");
  EXPECT_THAT(demo.alice.inside("small", "nvidia-smi -L | grep MIG; ls /usr/local/nvidia/lib64"),
              AllOf(HasSubstr("MIG 1g.10gb"), Not(HasSubstr("3g")), Not(HasSubstr("share"))));
  EXPECT_EQ(views_in(demo.alice, "small").total_mib, 9984);
  EXPECT_EQ(
      demo.alice.inside(
          "small",
          "gpu-load alloc 9500 >/dev/null; echo $?; gpu-load alloc 10000 2>/dev/null || echo $?"),
      "0\n1");

  // A stopped lease has given its place to another, and must not remove that one's instance.
  demo.alice.run("sublet stop small");
  demo.launch("next", "--offer parts --gpus 1/8");
  demo.kill("agent");
  demo.alice.run("sublet rm small");
  EXPECT_EQ(sh(smi + " -L | grep -o 'MIG [0-9a-z.]*' | xargs"), "MIG 3g.40gb MIG 1g.10gb");
  demo.alice.run("sublet rm next");
  demo.bob.run("sublet rm large");
  EXPECT_THAT(sh(smi + " -L"), Not(HasSubstr("MIG")));
  EXPECT_EQ(demo.admin.json<protocol::Node>("sublet admin nodes show demo-1").gpus.at(2).state,
            protocol::GpuState::free);
}

TEST(SharedGpus, ATeamsPodsShareOneMpsDaemonThatEndsWithTheLast) {
  const Demo demo;
  sell(demo, "team");
  const Lease first = demo.launch("first", "--offer parts --gpus 1/4"),
              second = demo.launch("second", "--offer parts --gpus 1/4");
  const Lease other =
      demo.bob.launch("--offer parts --gpus 1/4 --name other --image " + demo.file().image);
  EXPECT_EQ(first.gpus.at(0).uuid, second.gpus.at(0).uuid);
  EXPECT_NE(first.gpus.at(0).uuid, other.gpus.at(0).uuid);
  const auto daemons = [] { return sh("pgrep -c nvidia-cuda-mps || true"); };
  EXPECT_EQ(daemons(), "2");

  leave_running(demo.alice, "first", "alloc 15000 --hold 600");
  EXPECT_EQ(demo.alice.inside(
                "first", "touch /dev/shm/ours; env -i gpu-load alloc 15000 2>/dev/null || echo $?"),
            "1")
      << "S20";
  EXPECT_EQ(views_in(demo.alice, "second", "ls /dev/shm/ours >/dev/null && gpu-load alloc 15000")
                .processes.size(),
            1);
  EXPECT_EQ(demo.bob.inside("other", "ls /dev/shm"), "");
  EXPECT_TRUE(must(agent::survey_here(demo.data() / "demo-1/driver"))
                  .find(first.gpus.at(0).uuid)
                  ->activity.processes.at(0)
                  .under_mps);

  demo.alice.run("sublet rm first");
  EXPECT_EQ(daemons(), "2");
  demo.alice.run("sublet rm second");
  demo.bob.run("sublet rm other");
  eventually([&] { return daemons() == "0"; }, "the daemons gone");
  EXPECT_EQ(demo.traces_of_pods(), "");
}

TEST(SharedGpus, ANodeOnWhichCudaFailsSellsNothingUntilItWorks) {
  Site site("gpus.timeout = '2s'");
  site.open();
  sh("touch " + (site.scratch / "driver/faults/no-cuda").native());
  site.install_driver("l40s");
  eventually([&] { return site.admin.run("sublet admin nodes ls").contains("CUDA does not work"); },
             "the node off sale");
  EXPECT_THAT(site.admin.fail(site.on_node("gpu-check")),
              HasSubstr("will not sell `dedicated`: a kernel"));
  EXPECT_THAT(site.admin.fail(site.on_node("gpu-check") + " --gpu 12"),
              HasSubstr("2: error: there is no GPU 12"));
  sh("rm " + (site.scratch / "driver/faults/no-cuda").native());
  eventually([&] { return site.node().on_sale; }, "the node on sale");
}

}  // namespace

}  // namespace sublet
