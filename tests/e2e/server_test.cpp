#include <csignal>

#include "cli/commands.hpp"
#include "e2e/demo.hpp"
#include "e2e/site.hpp"

namespace sublet {
namespace {

TEST(TheServer, ReloadsASuppliedCertificateAndLogsEachRequestWithItsId) {
  const Scratch files;
  const auto renew = [&](const std::string& name) {
    sh(fmt::format(
        "cd {}; openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN={} "
        "-addext subjectAltName=DNS:localhost -keyout key.pem -out cert.pem 2>/dev/null; cp "
        "cert.pem {}.pem",
        files.path().native(), name, name));
  };
  const auto trusts = [&](const std::string& name) {
    return must(host::execute({.arguments = {"curl", "-sf", "--cacert", files / (name + ".pem"),
                                             "https://localhost:8470/healthz"}}))
               .status == 0;
  };
  renew("first");
  Site site("", fmt::format("tls = {{ certificate = '{0}/cert.pem', key = '{0}/key.pem' "
                            "}}\ntrusted_proxies = ['127.0.0.1']",
                            files.path().native()));
  EXPECT_TRUE(trusts("first"));
  renew("second");
  site.server->signal(SIGHUP);
  eventually([&] { return trusts("second"); }, "the new certificate");
  EXPECT_FALSE(trusts("first"));

  const std::string id =
      sh("curl -sk -H 'X-Forwarded-For: 203.0.113.9' -H 'Authorization: Bearer hunter2' "
         "https://localhost:8470/v1/leases | jq -r .request_id");
  EXPECT_EQ(site.server->stop(SIGTERM), 0);
  files.write("log", site.server->output());
  EXPECT_EQ(sh(fmt::format(
                R"(jq -r 'select(.request_id == "{}") | [.status, .client, .path] | @tsv' {}/log)",
                id, files.path().native())),
            "401\t203.0.113.9\t/v1/leases");
  EXPECT_THAT(site.server->output(), AllOf(HasSubstr("server stopped"), Not(HasSubstr("hunter2"))));
}

TEST(TheServer, NamesWhatStopsItFromStarting) {
  Site site;
  const auto start = [&](const std::string& settings, const std::string& options = "--data data") {
    site.admin.home.write("server.toml", settings);
    return site.admin.fail("sublet server --config server.toml " + options);
  };
  EXPECT_THAT(start("[billing]\ncurency = 'EUR'"),
              HasSubstr("2: error: server.toml: billing.curency: there is no such field"));
  EXPECT_THAT(start("fleet.report_every = 5"), HasSubstr("fleet.report_every: expected a string"));
  EXPECT_THAT(start("tls = { certificate = 'absent.pem', key = 'absent.key' }", "--check"),
              HasSubstr("absent.pem"));
  EXPECT_THAT(start(""), HasSubstr("cannot listen on 0.0.0.0:8470: Address already in use"));
  EXPECT_THAT(start("", "--data " + (site.scratch / "server").native()),
              HasSubstr("another process is using"));
  site.admin.run("rm data/master.key");
  EXPECT_THAT(start(""), HasSubstr("master.key is missing"));
}

void expect_help(const User& user, const cli::Command& command, const std::string& path) {
  const std::string help = user.run(path + " --help");
  const std::string offered =
      user.run(fmt::format("sublet complete -- {0} ''; sublet complete -- {0} --", path.substr(6)));
  EXPECT_THAT(help, HasSubstr(command.summary));
  for (const cli::Option& option : command.options) {
    EXPECT_THAT(help, HasSubstr(option.help)) << path;
    if (!option.is_positional()) EXPECT_THAT(offered, HasSubstr(option.key())) << path;
  }
  for (const cli::Command& child : command.children) {
    if (child.summary.empty()) continue;
    EXPECT_THAT(offered, HasSubstr(child.name));
    expect_help(user, child, path + " " + child.name);
  }
}

TEST(TheCommandLine, HelpsAndCompletesEveryCommand) {
  Demo demo;
  expect_help(demo.alice, cli::all_commands(), "sublet");
  demo.launch("training");
  EXPECT_EQ(
      demo.alice.run(
          R"(source <(sublet completion bash); COMP_WORDS=(sublet ssh tr); COMP_CWORD=2; _sublet sublet; echo "${COMPREPLY[@]}")"),
      "training");
}

TEST(TheCommandLine, TellsBadUsageFromAFailedOperation) {
  Demo demo;
  const User& alice = demo.alice;
  const auto starts = [](const std::string& text) { return testing::StartsWith(text); };
  EXPECT_THAT(alice.fail("sublet lanuch"), starts("2: error: `sublet` has no command \"lanuch\""));
  EXPECT_THAT(alice.fail("sublet launch"), starts("2: error: give --image or --template"));
  EXPECT_THAT(alice.fail("sublet launch --image a --gpus two"),
              starts("2: error: --gpus: \"two\" is not a number of GPUs"));
  EXPECT_THAT(alice.fail("sublet invoice verify absent.json"),
              starts("2: error: cannot open absent.json"));
  EXPECT_THAT(demo.admin.fail("sublet admin credit first-tenant 1,000"),
              starts("2: error: AMOUNT: \"1,000\" is not an amount"));
  EXPECT_THAT(alice.fail("sublet rm absent"), starts("1: error: there is no lease \"absent\""));
  EXPECT_THAT(alice.fail("sublet admin nodes ls"), starts("1: error: there is no operator key"));
  EXPECT_THAT(alice.fail("sublet launch --image a --gpus 9"), HasSubstr("the largest node has 8"));
  EXPECT_THAT(demo.admin.run("sublet admin credit first-tenant -1000"), HasSubstr("has 0.0000"));
  EXPECT_THAT(alice.fail("sublet launch --image a"),
              starts("1: error: you have 0.00 USD of credit"));
}

}  // namespace
}  // namespace sublet
