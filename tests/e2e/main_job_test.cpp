#include <algorithm>
#include <csignal>
#include <set>

#include "e2e/demo.hpp"
#include "e2e/registry.hpp"
#include "protocol/billing.hpp"
#include "protocol/invoices.hpp"
#include "support/databases.hpp"

namespace sublet {
namespace {

using protocol::Lease;
using protocol::LeaseState;

// As docs/billing.md describes, with jq and sha256sum and none of our code.
constexpr const char* kRechain = R"sh(
  head=$(jq -r .invoice.chain.previous_head forged.json)
  for i in $(jq '.events | keys[]' forged.json); do
    jq ".events[$i].previous = \"$head\"" forged.json > next.json; mv next.json forged.json
    head=$(jq -jcS ".events[$i]" forged.json | sha256sum | cut -c1-64)
  done
  jq ".invoice.chain.head = \"$head\"" forged.json > next.json; mv next.json forged.json
)sh";

void expect_tampering_is_found(const User& user) {
  const auto verdict = [&](const std::string& edit, const std::string& then = "") {
    user.run(fmt::format("jq '{}' evidence.json > forged.json\n{}", edit, then));
    const host::Outcome outcome = user.attempt("sublet invoice verify forged.json");
    return fmt::format("{}: {}", outcome.status, outcome.errors);
  };
  EXPECT_EQ(verdict(".", kRechain), "0: ");
  EXPECT_THAT(verdict(R"((.events[] | select(.type == "usage.recorded") | .data.seconds) -= 1)"),
              testing::MatchesRegex("1: .*event [0-9]+ .event-.* was changed.*"));
  EXPECT_THAT(verdict("del(.events[1])"), testing::MatchesRegex("1: .*event 2 is missing.*"));
  EXPECT_THAT(verdict(R"(.events[0].data.amount = "9000.00")", kRechain),
              testing::MatchesRegex("1: .*signature does not match.*"));
  EXPECT_THAT(verdict(R"(.invoice.lines[0].amount = "5.00")"),
              testing::MatchesRegex("1: .*line 1: amount.*"));
  EXPECT_THAT(verdict(".invoice"), testing::MatchesRegex("2: .*not an evidence document.*"));
}

using MainJob = OnBothDatabases;
ON_BOTH_DATABASES(MainJob);

host::Arguments database_option(store::Dialect dialect) {
  if (dialect == store::Dialect::sqlite) return {};
  return {"--database", empty_database(dialect, Scratch())};
}

TEST_P(MainJob, LaunchLogInCopyTerminateAndVerifyTheInvoice) {
  Demo demo(database_option(GetParam()));
  const User& alice = demo.alice;
  const Lease neighbour = demo.bob.launch("--gpus 3 --image " + demo.file().image);
  const Time ordered_at = SystemClock().now();
  const std::string said = alice.run(
      fmt::format("sublet launch --offer h100 --gpus 5 --name job --image {}", demo.file().image));
  const Lease lease = alice.lease("job");

  // The last line is an ssh command that works as it stands.
  const std::string listed =
      alice.run(said.substr(said.rfind('\n')) +
                " -oStrictHostKeyChecking=no -oUserKnownHostsFile=/dev/null nvidia-smi -L");
  EXPECT_EQ(std::ranges::count(listed, '\n') + 1, 5);
  for (const auto& gpu : lease.gpus) EXPECT_THAT(listed, HasSubstr(gpu.uuid));
  for (const auto& gpu : neighbour.gpus) EXPECT_THAT(listed, Not(HasSubstr(gpu.uuid)));
  EXPECT_EQ(alice.inside("job", "ls /dev/nvidia[0-9]* | wc -l"), "5");
  EXPECT_THAT(demo.bob.fail("sublet ssh " + lease.id.text()), HasSubstr("there is no lease"));

  alice.run(fmt::format("head -c 3000000 /dev/urandom > data; scp {} data pod:/workspace/",
                        alice.ssh_options(lease)));
  EXPECT_EQ(alice.inside("job", "sha256sum < /workspace/data"), alice.run("sha256sum < data"));

  eventually([&] { return alice.lease("job").billed_seconds >= 3; }, "three seconds billed");
  Daemon session(
      {"sh", "-c", fmt::format("ssh {} pod 'echo in; sleep 600'", alice.ssh_options(lease))});
  eventually([&] { return session.output() == "in\n"; }, "a session open");
  const auto ended = alice.json<Lease>("sublet rm job");
  eventually([&] { return !session.is_running(); }, "the session end");
  EXPECT_THAT(session.output(), HasSubstr("closed by remote host"));
  EXPECT_EQ(ended.state, LeaseState::ended);
  EXPECT_LE(1s * ended.billed_seconds, SystemClock().now() - ordered_at);
  EXPECT_EQ(demo.free_gpus(), 5);
  EXPECT_FALSE(alice.attempt(fmt::format("ssh {} pod true", alice.ssh_options(lease))).status == 0);

  const auto invoice =
      demo.admin.json<protocol::Invoice>("sublet admin invoices issue " + lease.org.text());
  EXPECT_EQ(invoice.total, money("12").scaled(ended.billed_seconds, 3600, 2));
  EXPECT_EQ(alice.json<protocol::Usage>("sublet usage --from 2000-01-01").leases.at(0).seconds,
            ended.billed_seconds);
  EXPECT_THAT(
      alice.run(fmt::format("sublet invoice evidence {} -o evidence.json\n"
                            "sublet invoice verify evidence.json --key $(sublet invoice key)",
                            invoice.id)),
      HasSubstr("verifies: " + invoice.total.text()));
  expect_tampering_is_found(alice);
}

TEST_P(MainJob, FiftyOrdersAtOnceOverHttpGiveEightWorkingPods) {
  Demo demo(database_option(GetParam()));
  demo.alice.environment["OTHER_KEY"] = demo.file().tenants[1].key;
  EXPECT_EQ(demo.alice.run(fmt::format(R"sh(
      ssh-keygen -q -t ed25519 -N '' -f key
      jq -n --rawfile key key.pub '{{offer: "h100", gpus: 1, image: "{}", ssh_public_key: $key}}' > order
      for i in $(seq 25); do for key in $SUBLET_API_KEY $OTHER_KEY; do
        curl -s -H "Authorization: Bearer $key" -d @order $SUBLET_URL/v1/leases -o reply-$i-$key &
      done; done; wait
      jq -r '.code // "leased"' reply-* | sort | uniq -c | xargs)sh",
                                       demo.file().image)),
            "42 insufficient_capacity 8 leased");
  std::set<std::string> seen;
  for (const Lease& ordered :
       demo.admin.json<protocol::Page<Lease>>("sublet admin leases ls").items) {
    const User& owner = ordered.org.text() == demo.file().tenants[0].org ? demo.alice : demo.bob;
    owner.await_state(ordered.name, LeaseState::active);
    seen.insert(demo.alice.run(fmt::format(
        "ssh {} pod nvidia-smi -L", demo.alice.ssh_options(owner.lease(ordered.name), "key"))));
  }
  EXPECT_THAT(seen, SizeIs(8));
}

TEST(TheDemo, LeavesTheMachineAsItWasAndCarriesOnWhereItLeftOff) {
  const std::string machine = "ip -o link; nft list ruleset; cat /proc/sys/net/ipv4/ip_forward";
  const std::string leftovers =
      "; cat /proc/mounts; ls /run /run/cdi 2>&1 | grep sublet; find /sys/fs/cgroup -name "
      "'sublet*'; pgrep -a 'conmon|podman' || true";
  const std::string network_before = sh(machine), all_before = sh(machine + leftovers);
  Demo demo({"--nodes", "2", "--port", "9470"});
  const DemoJson first = demo.file();
  EXPECT_EQ(first.url, "http://127.0.0.1:9470");
  EXPECT_THAT(first.pids.agents, SizeIs(2));
  EXPECT_EQ(demo.free_gpus(), 16);
  const Lease kept = demo.launch("kept", "--gpus 8"), other = demo.launch("other");
  EXPECT_NE(kept.private_ip, other.private_ip);
  demo.alice.inside("kept", "echo saved > /workspace/file");
  EXPECT_EQ(sh(machine), network_before);

  EXPECT_EQ(demo.process.stop(SIGINT), 0);
  EXPECT_EQ(sh(machine + leftovers), all_before);
  eventually([&] { return !sh("losetup -a").contains(kept.id.text()); }, "the loop device go");

  demo.process.start();
  demo.await_ready();
  EXPECT_EQ(demo.file().tenants[0].key, first.tenants[0].key);
  eventually(
      [&] { return demo.alice.attempt("sublet ssh kept cat /workspace/file").output == "saved\n"; },
      "the pod back");
  const Lease again = demo.alice.lease("kept");
  EXPECT_EQ(again.node, kept.node);
  EXPECT_EQ(again.ssh->host_key, kept.ssh->host_key);
  EXPECT_THAT(demo.alice.inside("kept", "nvidia-smi -L"), HasSubstr(kept.gpus.at(7).uuid));
}

TEST(ThePackage, DoesTheMainJobOutsideTheCheckout) {
  const Scratch scratch;
  Registry registry(5000, false);
  const std::string image = registry.push("busybox");
  // The installation lasts only as long as the sandbox, and the checkout is hidden from it.
  sh(fmt::format(
      R"(cd {}; cp {}/dist/*.deb .; mount -t tmpfs tmpfs {}; mkdir layers; mount -t tmpfs tmpfs layers
                    for top in usr etc var/lib/dpkg; do
                      mkdir -p layers/$top/{{upper,work}}
                      mount -t overlay -o lowerdir=/$top,upperdir=layers/$top/upper,workdir=layers/$top/work overlay /$top
                    done
                    dpkg --log=/dev/null -i *.deb)",
      scratch.path().native(), build_folder().native(), checkout().native()));
  Daemon demo({"/usr/bin/sublet", "demo", "--data", scratch / "demo"});
  eventually([&] { return host::exists(scratch / "demo/demo.json"); }, "demo.json");
  const auto file = must(host::read_json<DemoJson>(scratch / "demo/demo.json"));
  User user;
  user.programs = "/usr/bin";
  user.environment = {{"SUBLET_URL", file.url},
                      {"SUBLET_API_KEY", file.tenants[0].key},
                      {"SUBLET_OPERATOR_KEY", file.operator_key}};
  const Lease lease = user.launch("--name job --image " + image);
  EXPECT_THAT(user.inside("job", "nvidia-smi -L"), HasSubstr(lease.gpus.at(0).uuid));
  eventually([&] { return user.lease("job").billed_seconds > 0; }, "a second billed");
  EXPECT_THAT(user.run("sublet rm job; sublet invoice evidence $(sublet admin invoices issue "
                       "first-tenant --json | jq -r .id) | sublet invoice verify -"),
              HasSubstr("on 1 line"));
  EXPECT_EQ(user.run("sublet server --check >&2; objdump -T /usr/bin/sublet /usr/lib/sublet/*.so | "
                     "grep -oE 'GLIBC(XX)?_[0-9.]+' | sort -V | tail -n 1"),
            "GLIBC_2.34");
  sh(fmt::format("umount -l {}/layers", scratch.path().native()));
}

TEST(ThePackage, RunsUnderSystemdAndCgroupV2InAGuest) {
  const host::Path kernel = checkout() / "build/tools/kernel";
  if (!host::exists(kernel))
    GTEST_SKIP() << "./dev fetches the guest's kernel only on Debian 12 for x86-64";
  const host::Outcome outcome =
      must(host::execute({.arguments = {"sh", "-c", R"("$0"/tests/guest/run "$1"/dist/*.deb "$2")",
                                        checkout(), build_folder(), kernel},
                          .timeout = 28min}));
  EXPECT_EQ(outcome.status, 0) << outcome.output << outcome.errors;
}

}  // namespace
}  // namespace sublet
