#include <csignal>

#include "base/text.hpp"
#include "e2e/registry.hpp"
#include "e2e/site.hpp"
#include "protocol/invoices.hpp"
#include "store/migrations.hpp"
#include "support/databases.hpp"

namespace sublet {
namespace {

std::string on_server(const Site& site, const std::string& command) {
  return fmt::format("sublet admin database {} --config {}", command,
                     (site.scratch / "server.toml").native());
}

void start_again(Site& site) {
  const size_t logged = site.server->output().size();
  site.server->start();
  eventually([&] { return site.server->output().substr(logged).contains("server started"); },
             "the server start");
}

TEST(Backups, TakenWhileRunningComeBackAndLeaveLaterWorkloadsAlone) {
  Site site;
  site.open();
  const Registry registry(5000, false);
  const std::string image = registry.push("busybox");
  site.alice.launch("--name old --secret TOKEN=sesame --image " + image);
  const protocol::Lease restarted = site.alice.launch("--name restarted --image " + image);
  site.alice.run("sublet stop restarted");
  EXPECT_THAT(site.admin.run(on_server(site, "backup saved/")), HasSubstr("opens"));
  EXPECT_THAT(site.admin.fail(on_server(site, "backup saved")), HasSubstr("already there"));
  eventually(
      [&] { return site.admin.run("sublet admin checklist").contains("The last backup was"); },
      "the backup noted");

  site.alice.run("sublet start restarted");
  const protocol::Lease later = site.bob.launch("--gpus 2 --image " + image);
  const std::string inits = sh("awk 1 /run/sublet[0-9a-z]*/pods/*/pid");
  EXPECT_THAT(site.admin.fail(on_server(site, "restore saved")), HasSubstr("stop it first"));
  site.server->stop(SIGKILL);
  site.admin.run("mkdir saved/cluster-backups");
  EXPECT_THAT(site.admin.fail(on_server(site, "restore saved")), HasSubstr("is in the way"));
  EXPECT_FALSE(host::exists(site.scratch / "server/cluster-backups"));
  must(host::remove_tree(site.scratch / "server"));
  EXPECT_THAT(site.admin.run(on_server(site, "restore saved --series 7")), HasSubstr("7000001"));
  EXPECT_EQ(sh(fmt::format("stat -c %a {}", (site.scratch / "server").native())), "700");
  start_again(site);

  eventually([&] { return site.node().unknown_workloads == std::vector{restarted.id, later.id}; },
             "both reported");
  eventually([&] { return site.admin.run("sublet admin nodes ls").contains("4 of 8"); },
             "their GPUs kept from sale");
  site.alice.await_state("old", protocol::LeaseState::active);
  site.alice.run("sublet rm restarted --no-wait; sublet stop old; sublet start old");
  EXPECT_EQ(site.alice.inside("old", "echo $TOKEN"), "sesame");
  EXPECT_EQ(sh(fmt::format("for pid in $(echo '{}'); do test ! -e /proc/$pid || echo; done | wc -l",
                           inits)),
            "2");

  site.admin.run("sublet admin nodes wipe gpu-1 " + restarted.id.text());
  site.alice.await_state(restarted.id.text(), protocol::LeaseState::ended);
  const auto invoice = site.admin.json<protocol::Invoice>("sublet admin invoices issue alice");
  EXPECT_EQ(invoice.number, 7'000'001);
  site.alice.run(fmt::format("sublet invoice evidence {} -o e.json; sublet invoice verify e.json",
                             invoice.id));
}

TEST(Backups, ThatAreDamagedAreFoundOutAndRestoreNothing) {
  const Site site;
  site.open_accounts();
  site.admin.run(on_server(site, "backup saved"));
  for (const auto& [damage, complaint] :
       {std::pair{"rm manifest.json", "not a finished backup"},
        {"sed -i s/alice/alicf/g sublet.db", "is not as it was written"},
        {"truncate -s 20000 sublet.db", "sublet.db"},
        {"head -c 32 /dev/urandom | base64 > master.key", "master.key is not the one"},
        {"rm master.key", "master.key is damaged"},
        {"jq '.files[\"images/lost\"] = 1' ../saved/manifest.json > manifest.json",
         "images/lost is missing"}}) {
    site.admin.run(fmt::format("rm -rf copy; cp -a saved copy; cd copy; {}", damage));
    EXPECT_THAT(site.admin.fail("sublet admin database check copy"), HasSubstr(complaint));
    EXPECT_THAT(site.admin.fail("sublet admin database restore copy --data fresh"),
                HasSubstr(complaint));
    EXPECT_FALSE(host::exists(site.admin.home / "fresh"));
  }
}

TEST(Databases, MoveFromSqliteToPostgresUnderARunningPod) {
  const Scratch unused;
  const std::string url = empty_database(store::Dialect::postgres, unused);
  Site site;
  site.open();
  const Registry registry(5000, false);
  const protocol::Lease lease = site.alice.launch("--name pod --image " + registry.push("busybox"));
  const std::string move = on_server(site, fmt::format("move '{}'", url));
  EXPECT_THAT(site.admin.fail(move), HasSubstr("stop it first"));
  site.server->stop(SIGTERM);
  EXPECT_THAT(site.admin.run(move), HasSubstr("Moved"));
  EXPECT_THAT(site.admin.fail(fmt::format("sublet server --config {}",
                                          (site.scratch / "server.toml").native())),
              HasSubstr("has been moved to PostgreSQL"));

  sh(fmt::format("echo \"database = '{}'\" >> {}", url, (site.scratch / "server.toml").native()));
  start_again(site);
  EXPECT_EQ(site.alice.inside("pod", "echo here"), "here");
  EXPECT_THAT(site.admin.run("sublet admin servers ls"), HasSubstr("lead,clusters"));
  eventually([&] { return site.alice.lease("pod").billed_seconds > lease.billed_seconds + 1; },
             "the meter run on");
  site.alice.run("sublet rm pod");
  EXPECT_EQ(site.admin.json<protocol::Invoice>("sublet admin invoices issue alice").number, 1);
}

TEST(Databases, FromANewerVersionAreRefusedUntouched) {
  Site site;
  site.server->stop(SIGTERM);
  must(must(store::connect_sqlite(site.scratch / "server/sublet.db", store::Access::read_write))
           ->script("INSERT INTO migrations VALUES (9999, 0)"));
  const std::string digests = fmt::format("cd {}; find . -type f | sort | xargs sha256sum",
                                          (site.scratch / "server").native());
  const std::string before = sh(digests);
  for (const std::string& command :
       {fmt::format("sublet server --config {}", (site.scratch / "server.toml").native()),
        on_server(site, "backup saved")})
    EXPECT_THAT(site.admin.fail(command), HasSubstr("the database has format 9999"));
  EXPECT_EQ(sh(digests), before);
}

// tests/baselines/store-format makes these.
TEST(Databases, OfEachReleasedFormatOpenWholeOnBothKinds) {
  const host::Path stored = checkout() / "tests/baselines/formats";
  ASSERT_TRUE(host::exists(stored / fmt::format("{}.tar.xz", store::migrations().back().number)));
  for (const host::Path& archive : host::list_folder(stored)) {
    for (const store::Dialect dialect : {store::Dialect::sqlite, store::Dialect::postgres}) {
      User staff;
      const std::string database =
          dialect == store::Dialect::sqlite ? "" : empty_database(dialect, staff.home);
      staff.home.write("server.toml",
                       fmt::format("data = '{}'\ndatabase = '{}'\nbilling.closes_months = false\n",
                                   (staff.home / "data").native(), database));
      staff.run(fmt::format("tar -xf {}; sublet admin database restore backup --config server.toml",
                            archive.native()));
      const Daemon server(
          {staff.programs / "sublet", "server", "--config", staff.home / "server.toml"});
      eventually([&] { return server.output().contains("server started"); }, "the server start");
      staff.run(fmt::format("{} answers.json data/operator.key",
                            (checkout() / "tests/baselines/check-answers").native()));
    }
  }
}

TEST(Nodes, ThatReportSeldomKeepToOneConnectionAndStillHearAtOnce) {
  Site site;
  site.server->stop(SIGTERM);
  sh(fmt::format("sed -i s/500ms/15s/\\;s/10s/60s/ {}", (site.scratch / "server.toml").native()));
  start_again(site);
  site.open();
  const Registry registry(5000, false);
  site.alice.launch("--name pod --image " + registry.push("busybox"));
  auto await_report = [&, last = site.node().last_seen_at]() mutable {
    eventually(
        [&] {
          std::this_thread::sleep_for(500ms);
          return site.node().last_seen_at > last + 5s;
        },
        "a report");
    last = site.node().last_seen_at;
  };
  const std::string connections =
      "ss -Htn state established dport = :8472 | awk '{ print $3 }' | sort";
  await_report();
  const std::string before = sh(connections);
  await_report();
  EXPECT_EQ(sh(connections), before);
  EXPECT_EQ(text::words(before).size(), 1) << before;
  site.alice.run("sublet rm pod");
}

}  // namespace
}  // namespace sublet
