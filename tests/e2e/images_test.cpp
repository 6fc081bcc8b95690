#include <csignal>

#include "e2e/demo.hpp"
#include "e2e/registry.hpp"
#include "e2e/site.hpp"
#include "protocol/billing.hpp"

namespace sublet {
namespace {

std::string failure_of(const User& user, const std::string& arguments) {
  const host::Outcome outcome = user.attempt("sublet launch --json " + arguments);
  EXPECT_EQ(outcome.status, 1) << outcome.errors;
  const auto lease = must(json::parse<protocol::Lease>(outcome.output));
  user.await_state(lease.name, protocol::LeaseState::failed);
  return fmt::format("{}: {}", lease.failure.value().code, lease.failure->detail);
}

TEST(Images, L4ThatCannotRunFailWithTheCauseAndCostNothing) {
  Demo demo;
  const Registry registry(5000, false);
  const auto failure = [&](const std::string& image) {
    return failure_of(demo.alice, "--gpus 8 --image " + image);
  };
  EXPECT_THAT(failure("127.0.0.1:5000/absent:v1"),
              HasSubstr("image_not_found: the registry has no image 127.0.0.1:5000/absent:v1"));
  EXPECT_THAT(failure("localhost/absent"), HasSubstr("image_not_found"));
  EXPECT_THAT(failure("127.0.0.1:5999/nobody-listens"),
              AllOf(HasSubstr("image_pull_failed"), HasSubstr("refused")));
  EXPECT_THAT(failure("127.0.0.2:5000/not-listed"), HasSubstr("registry_not_allowed"));
  EXPECT_THAT(failure(registry.push("cuda", {"ENV NVIDIA_REQUIRE_CUDA=cuda>=14.0"})),
              HasSubstr("needs CUDA 14.0, and the node's driver supports 13.1"));
  EXPECT_THAT(failure(registry.push("user", {"USER ghost"})), HasSubstr("runs as \"ghost\""));
  EXPECT_THAT(failure(demo.file().image + " -- pyhton"),
              HasSubstr("command_failed: the command \"pyhton\" is not in the image"));
  EXPECT_EQ(demo.free_gpus(), 8);
  EXPECT_EQ(demo.alice.json<protocol::Balance>("sublet balance").available, money("1000"));
  eventually([&] { return demo.traces_of_pods().empty(); }, "every trace of the pods gone");
}

TEST(Images, OfTemplatesAreFetchedAheadAndKeptUntilTheTemplateGoes) {
  Site site("images.keep_unused = '1s'");
  site.open();
  Registry registry(5000, false);
  const std::string image = registry.push("ahead", {}, "echo fetched > proof");
  site.admin.home.write(
      "template.json",
      fmt::format(R"({{"id": "own", "name": "Own", "image": "{}", "pre_pull": true}})", image));
  site.admin.run("sublet admin templates put template.json");
  eventually([&] { return !site.node().host.pre_pulled.empty(); }, "the image fetched");
  registry.process().stop(SIGKILL);
  const Time fetched_at = SystemClock().now();
  eventually([&] { return site.node().last_seen_at > fetched_at + 4s; },
             "a few rounds of eviction");
  site.alice.launch("--name pod --template own");
  EXPECT_EQ(site.alice.inside("pod", "cat /proof"), "fetched");
  site.alice.run("sublet rm pod");
  site.admin.run("sublet admin templates rm own");
  eventually([&] { return site.agent->output().contains("image evicted"); }, "the image evicted");
  EXPECT_THAT(site.node().host.pre_pulled, IsEmpty());
}

TEST(Images, ThatArePrivateNeedEachTenantsOwnLoginEvenWhenCached) {
  Demo demo;
  Registry registry(5000, true);
  const std::string image = "--image " + registry.push("private", {}, "echo secret > model");
  const std::string login =
      fmt::format(" --registry-user {} --registry-password-file password", Registry::kUser);
  demo.alice.home.write("password", std::string(Registry::kPassword) + "\r\n");
  demo.bob.home.write("password", "guess");
  demo.alice.launch("--name first " + image + login);
  EXPECT_EQ(demo.alice.inside("first", "cat /model"), "secret");

  EXPECT_THAT(failure_of(demo.bob, image),
              AllOf(HasSubstr("image_access_denied"), HasSubstr("needs a registry login")));
  EXPECT_THAT(failure_of(demo.bob, image + login),
              AllOf(HasSubstr("image_access_denied"), HasSubstr("password")));
  const std::string digest = sh(
      R"sh(jq -r '.[] | select(.names[0] | test("private")).digest' /run/sublet*/data/containers/overlay-images/images.json)sh");
  EXPECT_THAT(failure_of(demo.bob, "--image localhost/any@" + digest),
              HasSubstr("image_not_found"));
  registry.process().stop(SIGKILL);
  EXPECT_THAT(failure_of(demo.bob, image), HasSubstr("image_pull_failed"));
  demo.alice.run("sublet stop first; sublet start first");
  EXPECT_EQ(sh("find /run/sublet[0-9a-z]*/pods -name auth.json"), "");
}

TEST(Images, FollowTheirTagAndComeFromTheCacheWhileAPublicRegistryIsAway) {
  Demo demo;
  Registry registry(5000, false);
  const std::string image = "--image " + registry.push("app", {}, "echo one > version");
  demo.alice.launch("--name old " + image);
  registry.push("app", {}, "echo two > version");
  demo.alice.launch("--name new " + image);
  registry.process().stop(SIGKILL);
  demo.bob.launch("--name cached " + image);
  demo.alice.run("sublet stop old; sublet start old");
  EXPECT_EQ(demo.alice.inside("old", "cat /version"), "one");
  EXPECT_EQ(demo.alice.inside("new", "cat /version"), "two");
  EXPECT_EQ(demo.bob.inside("cached", "cat /version"), "two");
}

TEST(Images, MayPullSlowlyButMayNotStall) {
  Site site("images.stall_timeout = '4s'", "leases.start_timeout = '8s'");
  site.open();
  Registry registry(5000, false);
  const std::string slow = registry.push("slow", {}, "head -c 11000000 /dev/urandom > weights");
  const std::string stalled =
      registry.push("stalled", {}, "head -c 11000000 /dev/urandom > weights");
  // About 1 MB a second from the registry, so the pull takes longer than either limit.
  sh(R"(ip link set lo mtu 1500; tc qdisc add dev lo root handle 1: htb
        tc class add dev lo parent 1: classid 1:5 htb rate 8mbit quantum 1500
        nft 'table ip slow { chain out { type filter hook output priority 0; tcp sport 5000 meta priority set "1:5"; }; }')");
  const Duration began = monotonic_now();
  const host::Outcome outcome = site.alice.attempt("sublet launch --image " + slow);
  EXPECT_EQ(outcome.status, 0) << outcome.errors;
  EXPECT_GT(monotonic_now() - began, 8s);
  EXPECT_THAT(outcome.errors, testing::ContainsRegex("Pulling the image: [0-9.]+ MiB downloaded"));

  site.alice.run("sublet launch --no-wait --name stalled --image " + stalled);
  eventually([&] { return site.alice.lease("stalled").progress.value_or("").contains("MiB"); },
             "the pull begin");
  sh("nft add rule ip slow out tcp sport 5000 drop");
  site.alice.await_state("stalled", protocol::LeaseState::failed);
  EXPECT_EQ(site.alice.lease("stalled").failure->code, "image_pull_stalled");
  EXPECT_THAT(host::list_folder(site.scratch / "agent/downloads"), IsEmpty());

  site.alice.run("sublet launch --no-wait --name cancelled --image " + stalled);
  eventually([&] { return site.alice.lease("cancelled").progress.has_value(); }, "the pull begin");
  EXPECT_EQ(site.alice.json<protocol::Lease>("sublet rm cancelled").failure->code, "cancelled");
}

TEST(Images, AreEvictedWhenUnusedButNotFromUnderAStoppedPod) {
  Site site("images.keep_unused = '1s'");
  site.open();
  Registry registry(5000, false);
  site.alice.launch("--name kept --image " + registry.push("kept", {}, "touch kept"));
  site.alice.launch("--name dropped --image " + registry.push("dropped", {}, "touch dropped"));
  site.alice.run("sublet stop kept");
  site.agent->stop(SIGKILL);
  site.agent->start();
  site.alice.run("sublet rm dropped");
  const auto layers = [&] {
    return sh(
        fmt::format("cd {}/agent/containers/overlay; ls */diff | grep -E 'kept|dropped' || true",
                    site.scratch.path().native()));
  };
  eventually([&] { return layers() == "kept"; }, "the unused image go");
  registry.process().stop(SIGKILL);
  site.alice.run("sublet start kept; sublet rm kept");
  eventually([&] { return layers().empty(); }, "the other image go");
}

TEST(Images, MustFitTheirRoomWhenUnpacked) {
  Site site("images.cache_size = '150MiB'");
  site.open();
  const Registry registry(5000, false);
  site.alice.launch("--image " + registry.push("fits", {}, "truncate -s 100M weights"));
  EXPECT_THAT(
      failure_of(site.alice, "--image " + registry.push("bomb", {}, "truncate -s 800M weights")),
      HasSubstr("image_too_large"));
}

}  // namespace
}  // namespace sublet
