// How the server and the agent find and check their settings, and are stopped.
#pragma once

#include <thread>

#include "base/log.hpp"
#include "cli/command.hpp"
#include "host/process.hpp"
#include "host/settings_file.hpp"

namespace sublet::cli {

constexpr const char* kUsualAgentFile = "/etc/sublet/agent.toml";

inline std::vector<Option> settings_options(std::string_view usual_file) {
  return {{"--config", "FILE", fmt::format("The configuration ({}, if it exists)", usual_file)},
          {"--data", "DIR", "The data folder, in place of the configuration's"}};
}

// `work` is asked to stop at SIGINT, SIGTERM or SIGHUP. Call it before any thread is started.
inline Result<> until_stop_signal(const std::function<Result<>(const std::stop_token&)>& work) {
  host::hold_stop_signals();
  std::stop_source stopping;
  const std::jthread signals([&](const std::stop_token& done) {
    while (!done.stop_requested() && !host::await_stop_signal(500ms)) {
    }
    stopping.request_stop();
  });
  return work(stopping.get_token());
}

template <class Settings>
Result<Settings> settings_from(const Given& given, const host::Path& usual_file) {
  const host::Path file = given.has("--config") ? host::Path(given.text("--config")) : usual_file;
  Settings settings;
  if (given.has("--config") || host::exists(file))
    settings = TRY(host::read_settings<Settings>(file));
  if (given.has("--data")) settings.data = given.text("--data");
  if (settings.data.empty()) return invalid("the data folder has no name");
  TRY(about(file.native(), check(settings)));
  TRY(about(file.native(), about("log_level", log::set_level(settings.log_level))));
  return settings;
}

}  // namespace sublet::cli
