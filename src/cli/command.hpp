// Commands as data. Parsing, --help and shell completion all come from these tables.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "base/shape.hpp"

namespace sublet::cli {

struct Option {
  enum class Kind { optional, required, repeated, flag };

  bool is_positional() const { return !names.starts_with('-'); }
  // The last of its names, by which a command asks for it.
  std::string key() const { return names.substr(names.rfind(',') + 1); }

  std::string names;  // "--name", "-n,--name", or "NAME" for a positional argument.
  std::string value;  // What to call its value in the help.
  std::string help;
  Kind kind = Kind::optional;
};

inline Option flag(std::string names, std::string help) {
  return {std::move(names), "", std::move(help), Option::Kind::flag};
}

inline Option argument(std::string name, std::string help) {
  return {std::move(name), "", std::move(help), Option::Kind::required};
}

inline Option json_flag() { return flag("--json", "Print JSON"); }

struct Given {
  bool has(const std::string& key) const { return values.contains(key); }
  std::vector<std::string> all(const std::string& key) const {
    return has(key) ? values.at(key) : std::vector<std::string>();
  }
  // For an option that is required.
  const std::string& text(const std::string& key) const { return values.at(key).back(); }

  template <class T = std::string>
  Result<std::optional<T>> get(const std::string& key) const {
    if (!has(key)) return std::nullopt;
    T value{};
    TRY(about(key, shape_of<T>().from_text(&value, text(key))));
    return value;
  }

  template <class T>
  Result<std::vector<T>> each(const std::string& key) const {
    std::vector<T> parsed;
    for (const std::string& word : all(key))
      TRY(about(key, shape_of<T>().from_text(&parsed.emplace_back(), word)));
    return parsed;
  }

  std::map<std::string, std::vector<std::string>> values;
  std::vector<std::string> rest;  // What followed "--".
};

struct Command {
  enum class Rest { refused, after_dashes, after_argument };

  std::string name;
  std::string summary;  // Empty for a command that only Sublet itself runs.
  std::vector<Option> options;
  // An `invalid` error is bad usage or a bad file, and gives status 2. Any other gives 1.
  std::function<Result<>(const Given&)> run;
  std::string notes;
  Rest rest = Rest::refused;
  std::vector<Command> children;
};

inline Command group(std::string name, std::string summary, std::vector<Command> children) {
  return {.name = std::move(name), .summary = std::move(summary), .children = std::move(children)};
}

// Returns the exit status.
int run_command_line(const Command& root, std::vector<std::string> words);

}  // namespace sublet::cli
