#include "e2e/demo.hpp"
#include "e2e/registry.hpp"
#include "protocol/identity.hpp"

namespace sublet {
namespace {

using protocol::Lease;

void expect_stock_tools_work(const User& user, const Lease& lease) {
  user.run(fmt::format(
      R"(o="{}"; rm -rf back*; mkdir -p 'tree/a b'; head -c 500000 /dev/urandom > 'tree/a b/file'
      scp -r $o tree pod:/scp;  scp -r $o pod:/scp back1;  diff -r tree back1
      scp -Or $o tree pod:/old; scp -Or $o pod:/old back2; diff -r tree back2
      printf 'put -r tree /sftp\nget -r /sftp back3\n' | sftp -b - $o pod; diff -r tree back3
      rsync -az -e "ssh $o" tree/ pod:/rsync; rsync -a -e "ssh $o" pod:/rsync/ back4; diff -r tree back4)",
      user.ssh_options(lease)));
}

TEST(Ssh, StockToolsWorkInAnImageWithNoServer) {
  Demo demo;
  const User& alice = demo.alice;
  const Lease lease = demo.launch(
      "pod", "-- sh -c 'echo hello > /tmp/index.html; exec httpd -f -p 127.0.0.1:80 -h /tmp'");
  expect_stock_tools_work(alice, lease);
  EXPECT_EQ(alice.attempt("sublet ssh pod exit 7").status, 7);
  EXPECT_THAT(alice.run("echo 'tty; exit' | sublet ssh pod -tt"), HasSubstr("/dev/pts/"));

  const Daemon tunnel(
      {"sh", "-c",
       fmt::format("exec ssh {} -N -L 18080:localhost:80 pod", alice.ssh_options(lease))});
  eventually([&] { return alice.attempt("curl -s 127.0.0.1:18080").output == "hello\n"; },
             "a page through the tunnel");
}

TEST(Ssh, WorksInAnImageThatHasNothingAtAll) {
  Demo demo;
  const Registry registry(5001, false);
  const Lease bare = demo.alice.launch("--name empty --image " +
                                       registry.push("empty", {}, "rm -r bin; touch marker"));
  EXPECT_EQ(demo.alice.run("sublet ssh empty 'ls /marker; test ! -e /bin'"), "/marker");
  expect_stock_tools_work(demo.alice, bare);
}

TEST(Ssh, LoginsGetTheImagesEnvironmentAndTheCommandGetsItsUser) {
  Demo demo;
  const Registry registry(5000, false);
  const std::string image =
      registry.push("app",
                    {"ENV PATH=/opt/conda/bin:/bin", "ENV FROM_IMAGE=yes", "USER app",
                     "WORKDIR /srv/app", R"(CMD ["sh", "-c", "id; pwd; echo $HOME $TOKEN"])"},
                    "mkdir etc; echo app:x:1000:100::/home/app:/bin/sh > etc/passwd; echo "
                    "video:x:44:app > etc/group; echo PATH=/bin > etc/profile");
  demo.alice.environment["TOKEN"] = "hunter2";
  demo.alice.launch("--name app --secret TOKEN -e 'NOTE=two\nlines $(id)' --image " + image);
  EXPECT_EQ(demo.alice.inside("app", R"(echo "$FROM_IMAGE $TOKEN $NOTE")"),
            "yes hunter2 two\nlines $(id)");
  EXPECT_THAT(demo.alice.run("echo 'echo is-$PATH; exit' | sublet ssh app -tt"),
              HasSubstr("is-/opt/conda/bin:/bin:"));
  eventually([&] { return demo.alice.run("sublet logs app").contains("hunter2"); },
             "the command's output");
  EXPECT_EQ(demo.alice.run("sublet logs app"),
            "uid=1000(app) gid=100 groups=44(video)\n/srv/app\n/home/app hunter2");
  // Apart from what the pod printed, the secret is on no disk and in no command line.
  EXPECT_EQ(
      sh(fmt::format("cd '{}'; grep -rlI hunter2 *.log demo-1/agent --exclude=output.log "
                     "--exclude=disk.img || true; pgrep -af 'hunte[r]2' | grep -v pgrep || true",
                     demo.data().native())),
      "");
}

TEST(Ssh, KeysComeAndGoOnARunningPodAndItsHostKeySurvivesARestart) {
  Demo demo;
  const User& alice = demo.alice;
  alice.run(
      "ssh-keygen -q -t rsa -N '' -f second; (printf '\\r\\n# mine\\r\\n'; sed 's/$/\\r/' "
      "second.pub) > pasted");
  const Lease first_run = demo.launch("pod");
  const auto logs_in = [&](const std::string& key) {
    return alice.attempt(fmt::format("ssh {} pod true", alice.ssh_options(alice.lease("pod"), key)))
               .status == 0;
  };
  EXPECT_FALSE(logs_in("second"));
  EXPECT_THAT(alice.fail("sublet ssh-keys add second"),
              HasSubstr("2: error: second is a PRIVATE key, so it was not sent"));
  const auto added = alice.json<protocol::SshKey>("sublet ssh-keys add pasted");
  eventually([&] { return logs_in("second"); }, "the new key work");
  alice.run("sublet ssh-keys rm " + added.id.text());
  eventually([&] { return !logs_in("second"); }, "the removed key fail");
  EXPECT_TRUE(logs_in(".config/sublet/id_ed25519"));

  alice.run("sublet stop pod; sublet start pod");
  Lease second_run = alice.lease("pod");
  second_run.ssh->host_key = first_run.ssh->host_key;
  alice.run(fmt::format("ssh {} pod true", alice.ssh_options(second_run)));
  EXPECT_NE(demo.launch("other").ssh->host_key, first_run.ssh->host_key);
}

}  // namespace
}  // namespace sublet
