// Real bytes through tunnels to a real pod. The console's tests type in the terminal.
#include "protocol/pod_access.hpp"
#include <csignal>
#include "e2e/demo.hpp"

namespace sublet {
namespace {

TEST(PodAccess, APortCarriesLargeBodiesBothWaysAndOutlivesARestart) {
  Demo demo;
  demo.alice.launch("--name web --template busybox");
  demo.alice.inside("web", R"(cd /workspace; mkdir cgi-bin; head -c 20000000 /dev/urandom > big
      printf '#!/bin/sh\nprintf "\\r\\n"; head -c $CONTENT_LENGTH | md5sum\n' > cgi-bin/sum; chmod +x cgi-bin/sum)");
  const std::string origin = demo.alice.json<protocol::PortLink>("sublet link web 8000").origin;
  const std::string curl = R"(curl -s -H "Authorization: Bearer $SUBLET_API_KEY" )";
  const auto serves = [&] {
    return demo.alice.attempt(curl + origin).output.contains("Hello from your pod");
  };
  eventually(serves, "the page");
  const std::string sum = demo.alice.inside("web", "md5sum < /workspace/big");
  EXPECT_EQ(demo.alice.run(curl + origin + "/big | tee big | md5sum"), sum);
  EXPECT_EQ(demo.alice.run(curl + "-H Expect: --data-binary @big " + origin + "/cgi-bin/sum"), sum);
  EXPECT_EQ(demo.alice.run("for i in $(seq 40); do " + curl + origin + " & done | grep -c Hello"),
            "40");
  EXPECT_THAT(demo.bob.run(curl + origin), HasSubstr("not_found"));
  EXPECT_THAT(
      demo.alice.run(curl + demo.alice.json<protocol::PortLink>("sublet link web 9").origin),
      HasSubstr("nothing answered HTTP on port 9"));
  for (const std::string which : {"agent", "server"}) {
    demo.kill(which);
    eventually(serves, "the page again");
  }
}

TEST(PodAccess, GpuUseReachesTheLeasesChart) {
  Demo demo;
  demo.launch("busy", "--gpus 8");
  must(host::write_file(demo.fault("process-3"), ""));
  eventually(
      [&] {
        const auto use = must(json::parse<protocol::LeaseUse>(demo.alice.run(
            R"(curl -s -H "Authorization: Bearer $SUBLET_API_KEY" "$SUBLET_URL/v1/leases/busy/gpu-use?span=1m")")));
        return !use.samples.empty() &&
               std::ranges::count_if(use.samples.back().gpus, [](const protocol::GpuUse& gpu) {
                 return gpu.percent == 75 && gpu.memory_used_bytes == gpu.memory_bytes / 4;
               }) == 1;
      },
      "one busy GPU");
}

TEST(Commands, ManagePeopleTicketsWebhooksAndStanding) {
  const Demo demo;
  const User &alice = demo.alice, &admin = demo.admin;
  alice.run("sublet members invite Someone@example.com --project default=viewer");
  EXPECT_THAT(alice.run("sublet members invitations"), HasSubstr("viewer in project-"));
  EXPECT_THAT(admin.run("sublet admin mail ls"), HasSubstr("/invitation#"));
  alice.run("sublet members withdraw someone@example.com");
  EXPECT_THAT(alice.fail("sublet members rm first-tenant@example.com"), HasSubstr("only an owner"));
  EXPECT_THAT(admin.run("sublet admin staff invite help@example.com --role support"),
              testing::StartsWith(demo.file().operator_url + "/invitation#"));
  EXPECT_THAT(alice.fail("sublet webhooks add " + demo.file().operator_url),
              HasSubstr("private network"));

  const std::string ticket =
      alice.run("echo Slow | sublet tickets open Help - --kind outage --json | jq -r .ticket.id");
  admin.run(
      fmt::format("sublet admin tickets reply {0} Fixed && sublet admin tickets mark {0} restored "
                  "&& sublet admin tickets log {0} 25",
                  ticket));
  EXPECT_THAT(alice.run("sublet tickets show " + ticket),
              AllOf(HasSubstr("Fixed"), testing::ContainsRegex("restoration +stopped")));
  eventually([&] { return admin.run("sublet admin tickets time").contains(" 25"); },
             "the time spent");

  admin.run(
      "sublet admin brand --name 'A Cloud' --colour '#112233' && sublet admin sign-ups --mode "
      "closed");
  EXPECT_THAT(alice.run("curl -s $SUBLET_URL/v1/storefront"),
              AllOf(HasSubstr("A Cloud"), HasSubstr("closed")));
  admin.run("sublet admin tiers show standard | sed s/Standard/Basic/ | sublet admin tiers put -");
  EXPECT_THAT(admin.run("sublet admin tiers ls"), HasSubstr("Basic"));
  admin.run("sublet admin orgs suspend first-tenant --reason Testing");
  EXPECT_THAT(alice.fail("sublet launch --template busybox"), HasSubstr("suspended (Testing)"));
  EXPECT_THAT(alice.run("sublet audit --csv --action suspend"), HasSubstr("Testing"));
}

}  // namespace

}  // namespace sublet
