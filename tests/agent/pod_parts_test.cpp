#include "agent/pods/container.hpp"
#include "agent/pods/image.hpp"
#include "agent/pods/output.hpp"
#include "agent/spool.hpp"
#include "support/scratch.hpp"

namespace sublet::agent {
namespace {

using protocol::PodOrder;

TEST(Limits, AskForNoMoreProcessesThanPodmanLeavesItself) {
  const host::Arguments flags = limit_flags({}, {}, {}, {}, {});
  const auto flag = std::ranges::find_if(
      flags, [](const std::string& each) { return each.starts_with("--ulimit=nproc="); });
  ASSERT_NE(flag, flags.end());
  EXPECT_LE(std::stoull(flag->substr(flag->rfind(':') + 1)),
            std::stoull(host::read_value("/proc/sys/kernel/pid_max")));
}

TEST(Image, CommandsAreOverriddenAsDockerDoes) {
  const Image image{.Config = {.Entrypoint = {"tini", "--"}, .Cmd = {"bash"}}};
  EXPECT_THAT(command_for(image, {}), ElementsAre("tini", "--", "bash"));
  EXPECT_THAT(command_for(image, {.command = {"python"}}), ElementsAre("tini", "--", "python"));
  EXPECT_THAT(command_for(image, {.entrypoint = {{"env"}}}), ElementsAre("env"));
  EXPECT_THAT(command_for(image, {.entrypoint = {{""}}, .command = {"sh"}}), ElementsAre("sh"));
}

TEST(Image, TheOrdersVariablesWinAndTheDriverIsAlwaysOnThePath) {
  const Image image{
      .Config = {.Env = {"PATH=/opt/conda/bin", "A=image", "B=x=y", "LD_LIBRARY_PATH=/cuda"}}};
  const protocol::Environment environment = environment_for(image, {.env = {{"A", "order"}}});
  EXPECT_EQ(environment.at("A"), "order");
  EXPECT_EQ(environment.at("B"), "x=y");
  EXPECT_EQ(environment.at("PATH"), "/opt/conda/bin:/.sublet/tools/bin");
  EXPECT_EQ(environment.at("LD_LIBRARY_PATH"), "/usr/local/nvidia/lib64:/cuda");
}

TEST(Image, IsRefusedForANewerCudaOrAnotherProcessor) {
  const auto fit = [](const std::string& variable, const PodOrder& order = {}) {
    return refusal(check_fits({.Config = {.Env = {variable}}}, order, {12, 4}));
  };
  EXPECT_THAT(fit("NVIDIA_REQUIRE_CUDA=cuda>=12.10 brand=tesla,driver>=470,driver<471"),
              HasSubstr("needs CUDA 12.10"));
  EXPECT_THAT(fit("CUDA_VERSION=13.0.1"), HasSubstr("cuda_too_old"));
  EXPECT_EQ(fit("NVIDIA_REQUIRE_CUDA=cuda>=12.4"), "succeeded");
  EXPECT_EQ(fit("CUDA_VERSION=12.8", {.env = {{"NVIDIA_DISABLE_REQUIRE", "1"}}}), "succeeded");
  EXPECT_THAT(refusal(check_fits({.Architecture = "s390x"}, {}, {12, 4})),
              HasSubstr("wrong_architecture"));
}

TEST(Output, JoinsPartialRecordsAndLeavesAnUnfinishedOne) {
  const std::string whole = "t stdout P \xC3\nt stdout F \xA9 b\nt stderr F \nt stdout F \xFF\n";
  EXPECT_EQ(decode_output(whole + "t stdout F la"),
            std::pair(std::string("é b\n\n\uFFFD\n"), whole.size()));
}

class SpoolTest : public testing::Test {
 public:
  std::string pending(Spool& spool) {
    report = {};
    spool.fill(report);
    std::string all;
    for (const auto& each : report.evidence)
      all += fmt::format("{}:{}-{} ", each.boot, each.from_ms / 1000, each.to_ms / 1000);
    return all;
  }

  Scratch scratch;
  SystemRandom random;
  LeaseId lease = LeaseId::make(Time(), random);
  protocol::Report report;
};

TEST_F(SpoolTest, CoversOnlyTimeBetweenCloseHealthySamples) {
  Spool spool(scratch / "spool", "a");
  for (const auto& [at, healthy] : {std::pair{0s, true},
                                    {5s, true},
                                    {10s, false},
                                    {15s, true},
                                    {20s, true},
                                    {60s, true},
                                    {65s, true}}) {
    spool.sample(lease, 1, healthy, at);
  }
  EXPECT_EQ(pending(spool), "a:0-5 a:15-20 a:60-65 ");
}

TEST_F(SpoolTest, ForgetsOnlyWhatWasAccepted) {
  Spool spool(scratch / "spool", "a");
  spool.sample(lease, 1, true, 0s);
  spool.sample(lease, 1, true, 5s);
  pending(spool);
  spool.acknowledge(report, {false, 40, 5s});
  EXPECT_EQ(pending(spool), "a:0-5 ");
  EXPECT_EQ(report.sequence, 41);
  spool.sample(lease, 1, true, 10s);
  spool.acknowledge(report, {true, 41, 5s});
  EXPECT_EQ(pending(spool), "a:5-10 ");
}

TEST_F(SpoolTest, CarriesOnAfterARestartButNotAcrossAReboot) {
  for (const auto& [boot, at] : {std::pair{"a", 0s}, {"a", 5s}, {"b", 6s}, {"b", 8s}}) {
    Spool spool(scratch / "spool", boot);
    spool.sample(lease, 1, true, at);
    spool.save();
  }
  Spool spool(scratch / "spool", "b");
  EXPECT_EQ(pending(spool), "a:0-5 b:6-8 ");
}

TEST_F(SpoolTest, CoversTimeThatSlowChecksTook) {
  Spool spool(scratch / "spool", "a");
  for (const Duration at : {0s, 25s, 50s}) spool.sample(lease, 1, true, at, 20s);
  EXPECT_EQ(pending(spool), "a:0-50 ");
}

}  // namespace
}  // namespace sublet::agent
