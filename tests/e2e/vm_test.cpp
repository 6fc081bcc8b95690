#include <sys/sysinfo.h>

#include "e2e/cloud_image.hpp"
#include "e2e/demo.hpp"

namespace sublet {
namespace {

TEST(Vms, AreRentedLoggedInToRebootedAndStoppedAndKeepTheirVolumes) {
  if (!CloudImage::can_be_made())
    GTEST_SKIP() << "./dev fetches cloud-init only on Debian 12 for x86-64";
  const CloudImage image;
  struct sysinfo system{};
  sysinfo(&system);
  const Scratch settings;
  const Demo demo({"--agent-settings",
                   settings.write("agent.toml", fmt::format("pods.memory_percent = {}\n",
                                                            1 + 50 * kGiB / system.totalram))});
  const User& alice = demo.alice;
  image.add_as(demo.admin, "small");
  demo.admin.run("sublet admin offers create vm --product vm --gpu H100 --price 3 --disk-gib 1");
  EXPECT_THAT(alice.fail("sublet launch --offer vm --image small --gpus 2"),
              HasSubstr("these boards cannot keep a VM's GPUs apart from the rest; ask for 8"));

  EXPECT_THAT(alice.fail("echo text | gzip | sublet launch --offer vm --image small --user-data -"),
              HasSubstr("not compressed"));
  alice.run("sublet volumes create data --size 64MiB; sublet networks create lan 10.1.0.0/24");
  alice.home.write(
      "setup.yaml",
      "#cloud-config\nwrite_files: [{path: /etc/greeting, content: 'it''s \"mine\"'}]\n");
  alice.run(
      "sublet launch --offer vm --image small --gpus 8 --name box --user-data setup.yaml "
      "--volume data:/data --network lan --address 10.1.0.9 --http-port 80 --no-wait");
  await_machine(alice, "box");
  EXPECT_EQ(alice.inside("box", "hostname; cat /etc/greeting"), "box\nit's \"mine\"");
  EXPECT_THAT(alice.inside("box", "nslookup box.internal 10.1.0.1 || true"),
              HasSubstr("Address: 10.1.0.9"));
  EXPECT_THAT(alice.inside("box", "nc -w 2 192.0.2.1 22 </dev/null 2>&1 || true"),
              HasSubstr("refused"));
  alice.inside("box",
               "echo on the volume >/data/file; echo on the disk >/root/file; httpd -h /data");
  EXPECT_EQ(alice.run("curl -sH \"Authorization: Bearer $SUBLET_API_KEY\" $(sublet link box 80 "
                      "--json | jq -r .origin)/file"),
            "on the volume");
  const std::string qemu = sh("pgrep qemu-system");
  EXPECT_GT(std::stoll(sh("stat -c %u /proc/" + qemu)), 1'000'000);
  EXPECT_EQ(
      sh(fmt::format(R"(sed -n 's/^\(Seccomp\|CapEff\):.//p' /proc/{}/status | xargs)", qemu)),
      "0000000000000000 2");

  in_the_end([&] { return alice.run("sublet logs box").contains("The guest is up."); },
             "the console's log");
  eventually(
      [&] { return alice.run("echo 'echo $((6 * 7))th' | sublet console box").contains("42th"); },
      "an answer on the console");
  EXPECT_THAT(demo.bob.fail("sublet console " + alice.lease("box").id.text()),
              HasSubstr("no lease"));

  demo.kill("agent");
  const int64_t billed = alice.lease("box").billed_seconds;
  eventually([&] { return alice.lease("box").billed_seconds > billed + 2; },
             "the new agent vouch for it");
  EXPECT_EQ(sh("pgrep qemu-system"), qemu);

  reboot_machine(alice, "box");
  EXPECT_EQ(alice.inside("box", "cat /data/file /root/file"), "on the volume\non the disk");

  // It comes back at another address.
  alice.attempt("sublet ssh box poweroff");
  in_the_end([&] { return alice.lease("box").gpus.empty(); }, "the stop");
  EXPECT_THAT(alice.run("sublet show box"), HasSubstr("Stopped, because it powered itself off."));
  alice.run("sublet start box");
  in_the_end([&] { return alice.attempt("timeout 20 sublet ssh box true").status == 0; },
             "SSH again");
  EXPECT_EQ(alice.inside("box", "cat /data/file /root/file"), "on the volume\non the disk");

  alice.run("sublet rm box");
  EXPECT_EQ(demo.traces_of_pods() + sh("pgrep 'qemu-system|virtiofsd' || true"), "");
  demo.launch("pod", "--volume data");
  EXPECT_EQ(alice.inside("pod", "stat -c %u /workspace/file; cat /workspace/file"),
            "0\non the volume");
}

}  // namespace
}  // namespace sublet
