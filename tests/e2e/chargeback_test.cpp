#include <csignal>

#include "base/calendar.hpp"
#include "e2e/shell.hpp"

namespace sublet {
namespace {

// Two days of one card, a sample a minute, with none from 06:00 to 09:00 on the second. One pod
// holds a quarter throughout, and another a half for the first twelve hours.
std::string two_days_of_samples(Time first) {
  std::string all;
  const auto add = [&](const std::string& metric, const std::string& labels, double early,
                       double late) {
    for (Duration at = 30s; at < 48h; at += 1min) {
      if (const double value = at < 12h ? early : late; (at < 30h || at > 33h) && value >= 0)
        all += fmt::format("sublet_{}{{node=\"n\",gpu=\"GPU-a\",{}}} {} {}\n", metric, labels,
                           value, (first + at).time_since_epoch() / 1s);
    }
  };
  const std::string steady = R"(namespace="ml",pod="serve",team="<b>=1",engine="vllm")",
                    brief = R"(namespace="ml",pod="train",team="=cmd")";
  add("card_capacity_bytes", R"(model="NVIDIA H100")", 80. * kGiB, 80. * kGiB);
  add("card_memory_bytes", R"(part="unallocated")", 20. * kGiB, 60. * kGiB);
  add("pod_gpu_memory_held_bytes", steady, 20. * kGiB, 20. * kGiB);
  add("pod_gpu_memory_held_bytes", brief, 40. * kGiB, -1);
  return all + "# EOF\n";
}

TEST(ChargebackHistory, ComesFromAPrometheusWithAPasswordShowsItsGapsAndOutlivesIt) {
  const host::Path programs = checkout() / "build/tools/prometheus/usr/bin";
  if (!host::exists(programs)) GTEST_SKIP() << "./dev fetches Prometheus only on Debian 12";
  const Time first = start_of_day(SystemClock().now()) - 96h;
  const User user;
  user.home.write("samples", two_days_of_samples(first));
  user.home.write("password", "open-sesame\n");
  user.run(programs.native() +
           "/promtool tsdb create-blocks-from openmetrics --max-block-duration 200h samples tsdb");
  Daemon prometheus(
      {programs / "prometheus", "--web.listen-address=127.0.0.1:9090", "--storage.tsdb.path",
       user.home / "tsdb", "--config.file", user.home.write("empty.yml", ""), "--web.config.file",
       user.home.write("web.yml",
                       "basic_auth_users: {finance: "
                       "$2y$04$m1nGWVWdGPSZWbcJyx9VvOPAlcc5VHEzZKeFG2uMuGYElehvC/HPS}")});
  eventually(
      [&] {
        return user.attempt("curl -fu finance:open-sesame 127.0.0.1:9090/-/ready").status == 0;
      },
      "Prometheus");
  const std::string period = fmt::format("sublet chargeback --from {} --to {} --roll-ups days ",
                                         format_date(first), format_date(first + 48h));
  const std::string live =
      period + "--prometheus http://127.0.0.1:9090 --user finance --password-file password ";
  EXPECT_THAT(user.fail(period + "--price 2 --prometheus http://127.0.0.1:9090"),
              HasSubstr("1: error: " + format_date(first) + ": Prometheus answered 401"));
  EXPECT_THAT(user.fail(live + "--price 2 --selector 'cluster=\"west\"'"),
              HasSubstr("there is no sample"));
  EXPECT_THAT(user.fail(live + "--price A100=2"),
              HasSubstr("2: error: no price fits the NVIDIA H100 of node n"));

  const std::string table =
      user.run(live + "--price H100=2 --html page.html --csv costs.csv | tr -s ' '");
  for (const std::string& line : std::vector<std::string>{
           "<b>=1 11.250 22.50", "=cmd 6.000 12.00", "(idle) 27.750 55.50", "(gap) 3.000 6.00",
           "Total 48.000 96.00",
           fmt::format("{0} 06:00:00 {0} 09:00:00 1", format_date(first + 24h)),
           "ml/serve <b>=1 vllm 900.00"})
    EXPECT_THAT(table, HasSubstr(line));
  EXPECT_THAT(user.run("cat page.html"),
              AllOf(HasSubstr("&#60;b&#62;=1"), Not(HasSubstr("<b>")), HasSubstr("By day")));
  EXPECT_THAT(user.run("cat costs.csv"), HasSubstr("'=cmd"));

  prometheus.stop(SIGKILL);
  EXPECT_EQ(user.run(live + "--price H100=2 | tr -s ' '"), table);
  EXPECT_THAT(user.run(period + "--price 4 --spread idle | tr -s ' '"),
              AllOf(HasSubstr("(gap) 3.000 0.00 12.00"), HasSubstr("192.00")));
  EXPECT_THAT(user.fail(period + "--price 2 --selector 'a=\"b\"'"),
              HasSubstr("a folder of its own"));
  EXPECT_THAT(user.fail("sed -i 's/\"format\":1/\"format\":2/' days/*; " + period + "--price 2"),
              HasSubstr("a newer Sublet"));
}

}  // namespace
}  // namespace sublet
