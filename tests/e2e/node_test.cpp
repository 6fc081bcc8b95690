#include <csignal>
#include <regex>

#include "agent/gpus/survey.hpp"
#include "e2e/registry.hpp"
#include "e2e/site.hpp"

namespace sublet {
namespace {

using protocol::Lease;
using protocol::LeaseState;

TEST(Joining, RunsTheDoctorFirstAndUsesATokenOnce) {
  Site site;
  const User& admin = site.admin;
  const std::string token = admin.run("sublet admin nodes token --name gpu-1");
  const std::string join = site.on_node("agent") + " --only-join --join ";

  // What Docker does to a host.
  sh("iptables -N DOCKER-USER; iptables -A FORWARD -j DOCKER-USER; iptables -P FORWARD DROP; echo "
     "0 > /proc/sys/net/ipv4/ip_forward");
  site.scratch.write("driver/faults/no-fabric", "");
  const std::string diagnosis = admin.fail(join + token);
  EXPECT_THAT(diagnosis,
              AllOf(HasSubstr("Docker drops forwarded packets"), HasSubstr("net.ipv4.ip_forward=1"),
                    HasSubstr("nvidia-fabricmanager"), HasSubstr("The token has not been used")));
  const std::regex remedy("`(iptables [^`]*)`");
  for (std::sregex_iterator found(diagnosis.begin(), diagnosis.end(), remedy);
       found != std::sregex_iterator(); ++found)
    sh((*found)[1]);
  sh(fmt::format("echo 1 > /proc/sys/net/ipv4/ip_forward; rm {}/driver/faults/*",
                 site.scratch.path().native()));

  EXPECT_THAT(admin.fail(join + token.substr(0, 60)),
              HasSubstr("2: error: this is not a whole join token"));
  admin.run(join + token);
  admin.run(join + token);
  EXPECT_THAT(admin.fail(join + token + " --data elsewhere"), HasSubstr("has already been used"));
  EXPECT_THAT(admin.fail(join + admin.run("sublet admin nodes token")),
              HasSubstr("has already joined as gpu-1"));
  EXPECT_EQ(admin.run("sublet admin nodes ls --json | jq -r .items[].name"), "gpu-1");
}

TEST(Joining, NeverShowsItsTokenToAnotherServer) {
  std::string token;
  {
    const Site first;
    token = first.admin.run("sublet admin nodes token");
  }
  const Site impostor;
  EXPECT_THAT(impostor.admin.fail(impostor.on_node("agent") + " --join " + token),
              HasSubstr("is not the one that made this token"));
  EXPECT_THAT(impostor.server->output(), Not(HasSubstr("/agent/v1/join")));
}

TEST(Nodes, DescribeTheirHardwareAndFollowAChangeOfDriver) {
  Site site;
  site.open();
  const protocol::Node before = site.node();
  EXPECT_TRUE(before.host.simulated);
  EXPECT_EQ(before.host.cpus, std::stoi(sh("getconf _NPROCESSORS_ONLN")));
  EXPECT_THAT(before.gpus.at(1).facts.links,
              ElementsAre("NV18", "X", "NV18", "NV18", "NV18", "NV18", "NV18", "NV18"));

  site.install_driver("l40s");
  eventually([&] { return site.node().host.driver_version == "595.80"; }, "the new driver");
  const protocol::Node after = site.node();
  EXPECT_EQ(after.gpus.at(7).facts.uuid, before.gpus.at(7).facts.uuid);
  EXPECT_THAT(after.gpus.at(1).facts.links,
              ElementsAre("NODE", "X", "NODE", "NODE", "SYS", "SYS", "SYS", "SYS"));
  const Registry registry(5000, false);
  site.alice.launch("--name pod --image " + registry.push("busybox"));
  EXPECT_EQ(
      site.alice.inside("pod", "ls $LD_LIBRARY_PATH"),
      "libcuda.so\nlibcuda.so.1\nlibcuda.so.595.80\nlibnvidia-ml.so.1\nlibnvidia-ml.so.595.80");
}

TEST(Nodes, PassGpusAsPlainDevicesToAPodmanWithNoCdi) {
  Site site("gpus.cdi = false");
  site.open();
  const Registry registry(5000, false);
  const std::string image = registry.push("busybox");
  site.bob.launch("--image " + image);
  const Lease lease = site.alice.launch("--name pod --image " + image);
  EXPECT_EQ(site.alice.inside("pod", "nvidia-smi -L"),
            fmt::format("GPU 0: NVIDIA H100 80GB HBM3 (UUID: {})", lease.gpus.at(0).uuid));
}

TEST(Nodes, GoOffSaleWhileTheirDriverHangs) {
  Site site("gpus.timeout = '3s'");
  site.open();
  site.scratch.write("driver/faults/hang", "");
  eventually([&] { return !site.node().on_sale; }, "the node off sale");
  EXPECT_THAT(site.node().off_sale_reasons, ElementsAre(HasSubstr("did not answer within 3s")));
  must(host::remove_tree(site.scratch / "driver/faults/hang"));
  eventually([&] { return site.node().on_sale; }, "the node back on sale");
}

TEST(Nodes, SpoolTheirEvidenceWhileTheServerIsAway) {
  Site site;
  site.open();
  const Registry registry(5000, false);
  const Lease lease = site.alice.launch("--name pod --image " + registry.push("busybox"));
  EXPECT_EQ(site.server->stop(SIGTERM), 0);
  site.alice.run(fmt::format("ssh {} pod sleep 5", site.alice.ssh_options(lease)));
  EXPECT_EQ(site.agent->stop(SIGTERM), 0);
  sh(fmt::format("{}/{} --take-down", site.admin.programs.native(), site.on_node("agent")));
  site.server->start();
  site.alice.run("sublet rm pod --no-wait");
  site.agent->start();
  site.alice.await_state("pod", LeaseState::ended);
  EXPECT_GE(site.alice.lease("pod").billed_seconds, 2);
}

TEST(Nodes, L5FenceAPodThatTheServerHasForgottenAndNeverReviveOneThatIsGone) {
  Site site;
  site.open();
  const Registry registry(5000, false);
  const std::string image = registry.push("busybox");
  const auto with_server_stopped = [&](const std::string& command) {
    site.server->stop(SIGTERM);
    sh(fmt::format("cd {}; {}", site.scratch.path().native(), command));
    site.server->start();
  };
  site.alice.launch("--name gone --image " + image);
  with_server_stopped("cp -a server backup");
  site.alice.run("sublet rm gone");
  const Lease forgotten = site.bob.launch("--gpus 3 --image " + image);
  const std::string init = sh("cat /run/sublet[0-9a-z]*/pods/*/pid");
  with_server_stopped("rm -r server; mv backup server");

  eventually([&] { return site.node().unknown_workloads == std::vector{forgotten.id}; },
             "the pod reported");
  EXPECT_TRUE(host::exists("/proc/" + init));
  // The agent fences it on its next orders, which may come after that report.
  eventually([&] { return site.admin.run("sublet admin nodes ls").contains("5 of 8"); },
             "its GPUs off sale");
  EXPECT_NE(
      site.bob.attempt(fmt::format("ssh {} pod true", site.bob.ssh_options(forgotten))).status, 0);
  site.alice.await_state("gone", LeaseState::impaired);
  EXPECT_EQ(site.alice.lease("gone").failure->code, "disk_lost");

  site.admin.run("sublet admin nodes wipe gpu-1 " + forgotten.id.text());
  site.alice.run("sublet rm gone");
  eventually([&] { return site.admin.run("sublet admin nodes ls").contains("8 of 8"); },
             "the GPUs back on sale");
  EXPECT_FALSE(host::exists("/proc/" + init));
}

TEST(Nodes, L5ThatWereWrittenOffFenceTheirPodsOnReturnAndWipeThemOnJoiningAgain) {
  Site site;
  site.open();
  const Registry registry(5000, false);
  const Lease lease = site.alice.launch("--image " + registry.push("busybox"));
  const std::string login = fmt::format("ssh {} pod true", site.alice.ssh_options(lease));
  site.agent->stop(SIGKILL);
  site.admin.run("sublet admin nodes rm gpu-1 --force");
  site.alice.run(login);
  site.agent->start();
  eventually([&] { return site.alice.attempt(login).status != 0; }, "the pod fenced");

  site.agent->stop(SIGTERM);
  site.admin.run(site.on_node("agent") +
                 " --only-join --join $(sublet admin nodes token --name gpu-1)");
  site.agent.emplace(host::Arguments{site.admin.programs / "sublet", "agent", "--config",
                                     site.scratch / "agent.toml"});
  eventually([&] { return host::list_folder(site.scratch / "agent/pods").empty(); },
             "the pod wiped");
  eventually([&] { return site.admin.run("sublet admin nodes ls").contains("8 of 8"); },
             "the GPUs on sale");
}

TEST(TheSimulatedDriver, SizesSharesAsARecordedH100Did) {
  const Site site;
  site.install_driver("h100");
  const agent::Card real = must(host::read_json<agent::Survey>(
                                    checkout() / "tests/agent/recorded/h100-580-survey.json"))
                               .cards.at(0),
                    simulated =
                        must(json::parse<agent::Survey>(site.admin.run(
                                 "sublet gpu-survey " + (site.scratch / "driver").native())))
                            .cards.at(0);
  EXPECT_EQ(simulated.facts.model, real.facts.model);
  EXPECT_EQ(simulated.facts.memory_bytes, real.facts.memory_bytes);
  EXPECT_EQ(simulated.facts.bytes_per_eighth, real.facts.bytes_per_eighth);
  EXPECT_EQ(simulated.activity.used_bytes, real.activity.used_bytes);
  EXPECT_EQ(simulated.vitals.pcie_lanes, real.vitals.pcie_lanes);
}

TEST(TheSimulatedDriver, AnswersAsTheCapturedOnesDid) {
  const char* datasets = std::getenv("SUBLET_DATASETS");
  if (datasets == nullptr) GTEST_SKIP() << "SUBLET_DATASETS is not set";
  const Site site;
  for (const auto& [profile, capture] : {std::pair{"h100", "h100-80gb-hbm3__590.48.01"},
                                         {"h200", "h200__590.48.01"},
                                         {"l40s", "l40s__595.80"}}) {
    const std::string text = must(host::read_file(
        fmt::format("{}/gpu-captures/linux-x86_64__nvidia-{}.txt", datasets, capture)));
    const auto captured = [&](const std::string& pattern) {
      std::smatch found;
      EXPECT_TRUE(std::regex_search(text, found, std::regex(pattern + " +: (.*)"))) << pattern;
      return found.str(1);
    };
    site.install_driver(profile);
    const auto survey = must(json::parse<agent::Survey>(
        site.admin.run("sublet gpu-survey " + (site.scratch / "driver").native())));
    EXPECT_EQ(survey.driver_version, captured("Driver Version"));
    EXPECT_EQ(survey.cuda_version.text(), captured("CUDA Version"));
    EXPECT_EQ(survey.cards.at(0).facts.model, captured("Product Name"));
    EXPECT_EQ(fmt::format("{} MiB", survey.cards[0].facts.memory_bytes / kMiB),
              captured("FB Memory Usage\\s+Total"));
  }
}

}  // namespace
}  // namespace sublet
