// What the commands for networks and storage have in common.
#pragma once

#include <thread>

#include "cli/commands.hpp"
#include "cli/printing.hpp"
#include "cli/tables.hpp"

namespace sublet::cli {

inline Option project_option() {
  return {"--project", "NAME", "The project that owns it (default)"};
}
inline Option region_option() {
  return {"--region", "NAME", "Where it is, if the cloud has several regions"};
}

// `ls`, for a collection that both listeners have. Each of the `filters` is a field of its query.
template <class T>
Command list_command(Role side, std::string_view path, const std::string& what, const Row& heading,
                     Row (*to_row)(const T&), std::vector<Option> filters = {}) {
  if (side == Role::operator_) filters.push_back({"--org", "ORG", "Only this customer's"});
  std::vector<Option> options{json_flag()};
  std::vector<std::string> fields;
  for (const Option& filter : filters) {
    options.push_back(filter);
    fields.emplace_back(filter.key().substr(2));
  }
  return {"ls", "List " + what, options, as(side, [=](Api& api, const Given& given) {
            return show_list(
                given, api.list<T>(v1(side, path) + "?" + net::encode(query_from(given, fields))),
                heading, fmt::format("There are no {}.", what), to_row);
          })};
}

// Shows the one thing that a command made or changed as a row of its list.
template <class T>
Result<> show_row(const Given& given, const Result<T>& thing, const Row& heading,
                  Row (*to_row)(const T&)) {
  return show(given, thing, [&](const T& each) { print_rows({heading, to_row(each)}); });
}

// Asks after it until `is_done`, unless the command was given --no-wait. Empty once it is gone.
template <class T, class IsDone>
Result<std::optional<T>> await_change(const Given& given, const std::string& path, T thing,
                                      IsDone is_done, Role side = Role::tenant) {
  // Patient enough to outlast a restart of the server.
  Api api = TRY(connect(side, 60));
  for (Duration pause = 50ms; !given.has("--no-wait") && !is_done(thing);
       pause = std::min<Duration>(pause * 3 / 2, 2s)) {
    std::this_thread::sleep_for(pause);
    auto now = api.get<T>(path);
    if (!now && now.error().code == "not_found") return std::nullopt;
    thing = TRY(std::move(now));
  }
  return thing;
}

inline Option no_wait_flag() {
  return flag("--no-wait", "Return as soon as it has been asked for");
}

}  // namespace sublet::cli
