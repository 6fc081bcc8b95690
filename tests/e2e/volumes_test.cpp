// Real loop devices, the kernel's encryption, restic and MinIO.
#include <csignal>

#include "e2e/demo.hpp"
#include "e2e/object_store.hpp"
#include "protocol/volumes.hpp"
#include "protocol/wipes.hpp"

namespace sublet {
namespace {

using protocol::Volume;
using protocol::VolumeCopy;

constexpr const char* kMarker = "MARKER-3f9c1d";

std::string files_with_marker(const host::Path& folder) {
  return sh(fmt::format(
      "grep -rlaF {} '{}' --exclude-dir=disk --exclude-dir=overlay --exclude='*.log' || true",
      kMarker, folder.native()));
}

protocol::WipeResult wipe_result(const User& owner, const std::string& name) {
  const auto receipts =
      owner.json<protocol::Page<protocol::WipeReceipt>>("sublet wipes " + name).items;
  return receipts.empty() ? protocol::WipeResult::unconfirmed : receipts.back().result;
}

class BlockVolumes : public testing::Test {
 public:
  void SetUp() override {
    if (!ObjectStore::is_installed()) GTEST_SKIP() << ObjectStore::kWhyNot;
    store.emplace();
    demo.emplace(host::Arguments{"--nodes", "2", "--settings", store->settings()});
    demo->admin.run("sublet admin nodes cordon demo-2");
    demo->alice.run("sublet volumes create data --size 128MiB");
    demo->launch("pod", "--volume data");
    demo->alice.inside(
        "pod", fmt::format(R"(cd /workspace; head -c 8000000 /dev/urandom >file; echo {0} >{0}
        mkdir theirs; chown 1000:1000 theirs; chmod 750 theirs; ln -s {1} link; ln -s / root; md5sum file >sum; sync)",
                           kMarker, outside.write("host-file", "the host's own").native()));
  }
  void expect_intact(const std::string& pod,
                     std::source_location where = std::source_location::current()) const {
    EXPECT_EQ(demo->alice.inside(pod,
                                 "cd /workspace; md5sum -c sum; stat -c '%u %a' theirs; readlink "
                                 "root; cat MARKER* link 2>/dev/null || true",
                                 where),
              fmt::format("file: OK\n1000 750\n/\n{}", kMarker))
        << where.line();
  }
  void sell_only_the_second_node() const {
    demo->admin.run("sublet admin nodes cordon demo-1; sublet admin nodes uncordon demo-2");
  }
  host::Path kept_on(const std::string& node) const {
    return demo->data() / node / "agent/volumes";
  }

  Scratch outside;
  std::optional<ObjectStore> store;
  std::optional<Demo> demo;
};

TEST_F(BlockVolumes, KeepAFileThroughStopSnapshotGrowthAKilledAgentAndAMove) {
  const User& alice = demo->alice;
  alice.run("sublet stop pod; sublet start pod");
  expect_intact("pod");
  const auto snapshot = alice.json<VolumeCopy>("sublet volumes snapshot data");

  // A full volume is its owner's trouble alone.
  demo->bob.launch("--name neighbour --image " + demo->file().image);
  EXPECT_THAT(
      alice.inside(
          "pod", "dd if=/dev/zero bs=1M count=140 of=/workspace/big 2>&1 || echo >/still-writable"),
      HasSubstr("No space left"));
  demo->bob.inside("neighbour", "dd if=/dev/zero bs=1M count=20 of=/file");
  alice.run("sublet volumes set data --size 256MiB");
  demo->kill("agent");
  expect_intact("pod");
  alice.run("sublet stop pod; sublet start pod");
  alice.inside("pod", "dd if=/dev/zero bs=1M count=140 of=/workspace/big; rm /workspace/file");
  EXPECT_EQ(alice.json<Volume>("sublet volumes show data").delivered_bytes, 256 * kMiB);

  alice.run(
      fmt::format("sublet stop pod; sublet volumes restore {0}; sublet start pod; sublet volumes "
                  "create clone --from {0}",
                  snapshot.id));
  expect_intact("pod");
  alice.inside("pod", "dd if=/dev/zero bs=1M count=140 of=/workspace/big; rm /workspace/big");
  demo->launch("cloned", "--gpus 1/8 --volume clone:/workspace:ro");
  expect_intact("cloned");
  EXPECT_THAT(alice.inside("cloned", "touch /workspace/new 2>&1 || true"), HasSubstr("Read-only"));
  alice.inside("pod", fmt::format("echo {} >/on-scratch; sync", kMarker));
  EXPECT_EQ(files_with_marker(kept_on("demo-1")), "");
  EXPECT_THAT(files_with_marker(demo->data() / "demo-1/agent/pods"), HasSubstr("disk.img"))
      << "the search can find it";

  alice.run(fmt::format(
      "sublet rm pod; sublet rm cloned; sublet volumes rm clone; sublet volumes rm-copy {}",
      snapshot.id));
  sell_only_the_second_node();
  EXPECT_EQ(demo->launch("larger", "--gpus 4 --volume data").node,
            demo->admin.json<protocol::Node>("sublet admin nodes show demo-2").id);
  expect_intact("larger");
  eventually([&] { return host::list_folder(kept_on("demo-1")).empty(); },
             "the first node's copy wiped");

  alice.run("sublet rm larger; sublet volumes rm data");
  for (const char* name : {"pod", "data", "clone"})
    EXPECT_EQ(wipe_result(alice, name), protocol::WipeResult::erased) << name;
  demo->bob.run(
      "sublet volumes create data --size 256MiB; sublet launch --name next --volume data --image " +
      demo->file().image);
  EXPECT_EQ(demo->bob.inside("next", "ls -A /workspace; ls /on-scratch 2>/dev/null || true"), "");
  EXPECT_EQ(demo->bob.json<VolumeCopy>("sublet volumes backup data").state,
            protocol::CopyState::ready)
      << "though it is empty";
  EXPECT_EQ(files_with_marker(demo->data()), "");
  EXPECT_EQ(host::read_value(outside / "host-file"), "the host's own");
}

TEST_F(BlockVolumes, AreRestoredOnAnotherNodeFromTheBackupBeforeAnInterruptedOne) {
  const User& alice = demo->alice;
  const auto backup = alice.json<VolumeCopy>("sublet volumes backup data");
  EXPECT_EQ(files_with_marker(store->data()), "");
  alice.inside("pod", "dd if=/dev/urandom bs=1M count=90 of=/workspace/file");
  const int64_t stored = host::tree_size(store->data() / "backups");
  const auto cut_short = alice.json<VolumeCopy>("sublet volumes backup data --no-wait");
  eventually([&] { return host::tree_size(store->data() / "backups") > stored + kMiB; },
             "the second backup under way");
  store->server.signal(SIGSTOP);
  demo->kill("agent");
  alice.run(fmt::format("sublet volumes rm-copy {} --no-wait", cut_short.id));
  store->server.signal(SIGCONT);

  sell_only_the_second_node();
  alice.run(fmt::format("sublet volumes create restored --from {}", backup.id));
  demo->launch("elsewhere", "--volume restored");
  expect_intact("elsewhere");
  EXPECT_THAT(host::list_folder(kept_on("demo-2")), SizeIs(1));

  alice.run("sublet volumes set restored --backup-every 1s --keep 1");
  eventually(
      [&] {
        return alice.run("sublet volumes copies restored").contains("backup (scheduled)  ready");
      },
      "a scheduled backup");
  eventually([&] { return !alice.run("sublet volumes copies").contains(cut_short.id.text()); },
             "the interrupted backup cleared away");
}

TEST(Wipes, ThatFailKeepTheCapacityOffSaleUntilTheyAreDone) {
  const Demo demo;
  const protocol::Lease lease = demo.launch("pod");
  const std::string disk =
      fmt::format("'{}/demo-1/agent/pods/{}/disk.img'", demo.data().native(), lease.id);
  sh("chattr +i " + disk);
  demo.alice.run("sublet rm pod --no-wait");
  eventually([&] { return wipe_result(demo.alice, "pod") == protocol::WipeResult::failed; },
             "a receipt that says so");
  EXPECT_THAT(
      demo.alice.run("sublet wipes pod"),
      AllOf(HasSubstr("erased       Its processes"), HasSubstr("failed       Its scratch disk")));
  EXPECT_EQ(demo.free_gpus(), 7);
  sh("chattr -i " + disk);
  demo.alice.await_state("pod", protocol::LeaseState::ended);
  EXPECT_EQ(wipe_result(demo.alice, "pod"), protocol::WipeResult::erased);
  EXPECT_THAT(demo.alice.run("sublet wipes pod"), HasSubstr(lease.gpus.at(0).uuid));
  EXPECT_EQ(demo.free_gpus(), 8);
}

// btrfs stands in for a parallel file system that both nodes have mounted.
TEST(SharedVolumes, AreOneFolderOnManyNodesWithAQuotaAndSnapshots) {
  const Scratch scratch;
  sh(
      fmt::format("truncate -s 512M {0}/files.img; mkfs.btrfs -q {0}/files.img; mount --mkdir -o "
                  "loop {0}/files.img /run/files; "
                  "btrfs quota enable /run/files; touch /run/files/.sublet",
                  scratch.path().native()));
  const Demo demo(
      {"--nodes", "2", "--agent-settings",
       scratch.write("agent.toml",
                     fmt::format("shared_files = {{ path = '/run/files', command = ['{}'] }}",
                                 (checkout() / "packaging/shared-files-btrfs").native()))});
  const User& alice = demo.alice;
  EXPECT_TRUE(
      alice.json<Volume>("sublet volumes create team --shared --size 64MiB").size_is_enforced);
  demo.launch("train", "--nodes 2 --gpus 4 --volume team:/team");
  alice.inside("train", fmt::format("umask 077; echo one >/team/file; ln -s {} /team/link",
                                    scratch.path().native()));
  EXPECT_EQ(alice.inside("train-1", "stat -c %u /team/file; cat /team/file"), "0\none");
  const auto snapshot = alice.json<VolumeCopy>("sublet volumes snapshot team");
  EXPECT_THAT(alice.inside(
                  "train-1",
                  "echo two >/team/file; dd if=/dev/zero of=/team/big bs=1M count=80 2>&1 || true"),
              HasSubstr("quota exceeded"));

  alice.run(fmt::format("sublet volumes create then --from {}", snapshot.id));
  demo.launch("reader", "--volume team:/now --volume then:/then");
  EXPECT_EQ(alice.inside("reader", "cat /then/file /now/file"), "one\ntwo");
  alice.run("sublet rm train; sublet rm reader; sublet volumes rm then; sublet volumes rm team");
  EXPECT_EQ(sh("ls -A /run/files"), ".sublet");
  EXPECT_TRUE(host::exists(scratch / "agent.toml"));
}

}  // namespace
}  // namespace sublet
