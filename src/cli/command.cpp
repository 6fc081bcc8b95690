#include "cli/command.hpp"

#include <CLI/CLI.hpp>

#include <algorithm>

#include "base/version.hpp"

namespace sublet::cli {
namespace {

void add_option(CLI::App& app, const Option& option) {
  if (option.kind == Option::Kind::flag) {
    app.add_flag(option.names, option.help);
    return;
  }
  const bool repeated = option.kind == Option::Kind::repeated;
  const std::string help = option.help + (repeated ? " (repeatable)" : "");
  CLI::Option* added = app.add_option(option.names, CLI::callback_t(), help);
  added->type_name(option.value)->required(option.kind == Option::Kind::required);
  if (repeated) added->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
}

// Follows the words down the tree of commands, and removes those that it used.
const Command& choose(const Command& root, std::vector<std::string>& words, std::string& path) {
  const Command* command = &root;
  for (path = root.name; !words.empty(); words.erase(words.begin())) {
    const auto child = std::ranges::find(command->children, words.front(), &Command::name);
    if (child == command->children.end()) break;
    command = &*child;
    path += " " + command->name;
  }
  return *command;
}

std::vector<std::string> take_rest(const Command& command, std::vector<std::string>& words) {
  auto first = std::ranges::find(words, "--");
  if (command.rest == Command::Rest::after_argument && !words.empty() &&
      !words[0].starts_with('-')) {
    first = words.begin() + 1;
  }
  if (command.rest == Command::Rest::refused || first == words.end()) return {};
  std::vector<std::string> rest(*first == "--" ? first + 1 : first, words.end());
  words.erase(first, words.end());
  return rest;
}

int misused(std::string_view path, std::string_view problem) {
  fmt::print(stderr, "error: {}\nRun `{} --help` for usage.\n", problem, path);
  return 2;
}

// The server names a request's field, such as `end_term`, where this command has --end-term.
std::string with_flags(const Command& command, std::string detail) {
  for (const Option& option : command.options) {
    if (!option.key().starts_with("--")) continue;
    std::string field = fmt::format("`{}`", option.key().substr(2));
    std::ranges::replace(field, '-', '_');
    if (const size_t at = detail.find(field); at != std::string::npos && field.contains('_'))
      detail.replace(at, field.size(), option.key());
  }
  return detail;
}

}  // namespace

int run_command_line(const Command& root, std::vector<std::string> words) {
  if (!words.empty() && words.front() == "help") {
    words.erase(words.begin());
    words.emplace_back("--help");
  }
  std::string path;
  const Command& command = choose(root, words, path);
  if (!command.children.empty() && !words.empty() && !words.front().starts_with('-')) {
    return misused(path, fmt::format("`{}` has no command \"{}\"", path, words.front()));
  }
  Given given{.rest = take_rest(command, words)};

  CLI::App app(command.summary, path);
  app.set_help_flag("-h,--help", "Print this help");
  app.footer(command.notes);
  app.get_formatter()->label("REQUIRED", "(required)");
  app.get_formatter()->label("SUBCOMMAND", "COMMAND");
  app.get_formatter()->label("Positionals", "Arguments");
  if (&command == &root)
    app.set_version_flag("--version", fmt::format("sublet {}", version()), "Print the version");
  for (const Option& option : command.options) add_option(app, option);
  for (const Command& child : command.children) {
    if (!child.summary.empty()) app.add_subcommand(child.name, child.summary)->group("Commands");
  }
  try {
    std::ranges::reverse(words);
    app.parse(words);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    return misused(path, error.what());
  }
  if (!command.run) {
    fmt::print(stderr, "{}", app.help());
    return 2;
  }
  for (const Option& option : command.options) {
    const CLI::Option* parsed = app.get_option(option.key());
    if (parsed->count() > 0) given.values[option.key()] = parsed->results();
  }
  const Result<> outcome = command.run(given);
  if (outcome) return 0;
  std::fflush(stdout);
  fmt::print(stderr, "error: {}\n", with_flags(command, outcome.error().detail));
  return outcome.error().kind == ErrorKind::invalid ? 2 : 1;
}

}  // namespace sublet::cli
