// Checks the alert rules and the metrics with Prometheus's own promtool.
#include <regex>

#include "base/text.hpp"
#include "host/process.hpp"
#include "support/cloud.hpp"

namespace sublet {
namespace {

class Alerts : public testing::Test {
 public:
  void SetUp() override {
    if (!host::exists(promtool)) GTEST_SKIP() << "./dev fetches promtool only on Debian 12";
  }
  std::string complaints_of(host::Arguments arguments, std::string input = {}) const {
    arguments.insert(arguments.begin(), promtool);
    const host::Outcome outcome =
        must(host::execute({.arguments = std::move(arguments), .input = std::move(input)}));
    return outcome.status == 0 ? "" : outcome.output + outcome.errors;
  }
  // With each of the series steady for two days.
  std::string firing_differs(const std::map<std::string, std::string>& series,
                             const std::vector<std::string>& firing) const {
    std::string test = fmt::format(
        "rule_files: [{}]\nevaluation_interval: 4m\ntests:\n- interval: 4m\n  input_series:\n",
        json::quote(rules.native()));
    for (const auto& [name, value] : series)
      test += fmt::format("  - {{series: '{}', values: '{}+0x720'}}\n", name, value);
    test +=
        "  promql_expr_test:\n  - expr: count by (alertname) (ALERTS{alertstate=\"firing\"})\n    "
        "eval_time: 2d\n    exp_samples:\n";
    for (const std::string& name : firing)
      test += fmt::format("    - {{labels: '{{alertname=\"{}\"}}', value: 1}}\n", name);
    return complaints_of({"test", "rules", scratch.write("test.yml", test)});
  }

  Scratch scratch;
  host::Path promtool = checkout() / "build/tools/prometheus/usr/bin/promtool";
  host::Path rules = checkout() / "packaging/prometheus/alerts.yml";
};

TEST_F(Alerts, AreQuietForASoundCloudAndEachFiresForItsOwnFigure) {
  EXPECT_EQ(complaints_of({"check", "rules", rules}), "");
  Cloud cloud(store::Dialect::sqlite);
  cloud.add_node("gpu-1");
  cloud.launch(cloud.add_tenant("alice"), Cloud::order(8));
  const std::string metrics = must(cloud.admin.fetch("GET", "/metrics"));
  EXPECT_EQ(complaints_of({"check", "metrics"}, metrics), "");
  std::map<std::string, std::string> sound;
  for (const std::string_view line : text::split(text::trim(metrics), '\n')) {
    const size_t space = line.rfind(' ');
    if (!line.starts_with('#') && !line.starts_with("sublet_http"))
      sound[std::string(line.substr(0, space))] =
          line.ends_with("NaN") ? "0" : line.substr(space + 1);
  }
  sound.at("sublet_last_backup_timestamp_seconds") = "86400";
  sound["sublet_data_disk_free_ratio"] = "0.5";  // Only a real server has a data folder.
  EXPECT_EQ(firing_differs(sound, {}), "");

  const std::map<std::string, std::map<std::string, std::string>> causes{
      {"SubletAutomationHalted", {{"sublet_automation_halted", "1"}}},
      {"SubletRepairNeedsAPerson", {{R"(sublet_repairs{state="inspection"})", "1"}}},
      {"SubletRepairOverdue", {{"sublet_overdue_repairs", "1"}}},
      {"SubletSparesLacking", {{"sublet_spare_gpus_lacking", "8"}}},
      {"SubletProvisioningSlow", {{R"(sublet_provisioning_seconds{percentile="95"})", "900"}}},
      {"SubletHealthyCapacityLow", {{R"(sublet_gpu_eighths{use="repair"})", "8"}}},
      {"SubletOccupancyLow", {{R"(sublet_gpu_eighths{use="unsold"})", "72"}}},
      {"SubletAllocationsFailing",
       {{"sublet_orders_last_day", "20"},
        {"sublet_refused_orders_last_day", "2"},
        {"sublet_failed_starts_last_day", "1"}}},
      {"SubletDetectionSlow", {{R"(sublet_time_to_detect_seconds{percentile="95"})", "300"}}},
      {"SubletRestorationSlow", {{R"(sublet_time_to_restore_seconds{percentile="50"})", "7200"}}},
      {"SubletSupportLoadHigh", {{"sublet_support_per_customer_seconds", "3600"}}},
      {"SubletServerSilent", {{R"(sublet_servers{state="silent"})", "1"}}},
      {"SubletDatabaseBackupOverdue", {{"sublet_last_backup_timestamp_seconds", "0"}}},
      {"SubletDiskFilling", {{"sublet_data_disk_free_ratio", "0.05"}}},
      {"SubletWipeFailing", {{"sublet_failed_wipes", "1"}}},
      {"SubletBackupFailed", {{"sublet_failed_backups", "1"}}},
      {"SubletObjectStoreBehind", {{"sublet_object_changes_waiting", "1"}}},
      {"SubletInvoiceDisputed", {{"sublet_open_disputes", "1"}}}};
  for (const auto& [alert, changes] : causes) {
    std::map<std::string, std::string> series = sound;
    for (const auto& [name, value] : changes) series.at(name) = value;
    EXPECT_EQ(firing_differs(series, {alert}), "") << alert;
  }
  const std::string text = must(host::read_file(rules));
  const std::regex alert("- alert: ");
  EXPECT_EQ(
      std::distance(std::sregex_iterator(text.begin(), text.end(), alert), std::sregex_iterator()),
      std::ssize(causes));
}

}  // namespace
}  // namespace sublet
