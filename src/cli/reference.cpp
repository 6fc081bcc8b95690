// sublet reference: every command and option, from the tables that parse them.
#include "agent/settings.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/printing.hpp"
#include "cli/server_settings.hpp"

namespace sublet::cli {
namespace {

struct ListedOption {
  std::vector<std::string> names;
  std::string kind;
};
SUBLET_RECORD(ListedOption, names, kind)

struct ListedCommand {
  std::string path;
  std::vector<ListedOption> options;
};
SUBLET_RECORD(ListedCommand, path, options)

struct Listed {
  std::vector<ListedCommand> commands;
  std::map<std::string, std::vector<std::string>> settings;
};
SUBLET_RECORD(Listed, commands, settings)

void walk_commands(const Command& parent, const std::string& prefix,
                   const std::function<void(const std::string& path, const Command&)>& visit) {
  for (const Command& command : parent.children) {
    if (command.summary.empty()) continue;
    visit(prefix + command.name, command);
    walk_commands(command, prefix + command.name + " ", visit);
  }
}

void list_settings(const Shape& shape, const std::string& key, std::vector<std::string>& keys) {
  if (shape.element != nullptr)
    return list_settings(*shape.element, shape.kind == Shape::Kind::map ? key + ".*" : key, keys);
  if (shape.kind != Shape::Kind::record) keys.push_back(key.substr(1));
  for (const Shape::Field& field : shape.fields)
    list_settings(*field.shape, fmt::format("{}.{}", key, field.name), keys);
}

Listed list_everything(const Command& root) {
  constexpr const char* kKinds[] = {"optional", "required", "repeated", "flag"};
  Listed all;
  walk_commands(root, "", [&](const std::string& path, const Command& command) {
    ListedCommand& listed = all.commands.emplace_back(path);
    for (const Option& option : command.options) {
      const auto names = text::split(option.names, ',');
      listed.options.push_back(
          {{names.begin(), names.end()}, kKinds[static_cast<size_t>(option.kind)]});
    }
  });
  list_settings(shape_of<ServerSettings>(), "", all.settings["server"]);
  list_settings(shape_of<agent::Settings>(), "", all.settings["agent"]);
  return all;
}

std::string usage_of(const std::string& path, const Command& command) {
  std::string usage = "sublet " + path;
  for (const Option& option : command.options) {
    if (!option.is_positional()) continue;
    usage += option.kind == Option::Kind::required
                 ? " " + option.names
                 : fmt::format(" [{}{}]", option.names,
                               option.kind == Option::Kind::repeated ? "..." : "");
  }
  return usage;
}

void print_in_markdown(const std::string& path, const Command& command) {
  fmt::print("\n{} `{}`\n\n{}.\n", path.contains(' ') ? "###" : "##", usage_of(path, command),
             command.summary);
  if (!command.options.empty()) fmt::print("\n");
  for (const Option& option : command.options) {
    const bool is_flag = !option.is_positional();
    fmt::print("- `{}{}{}`{}: {}\n", option.names, option.value.empty() || !is_flag ? "" : " ",
               is_flag ? option.value : "",
               is_flag && option.kind == Option::Kind::required   ? " (required)"
               : is_flag && option.kind == Option::Kind::repeated ? " (repeatable)"
                                                                  : "",
               option.help);
  }
  if (!command.notes.empty()) fmt::print("\n```text\n{}\n```\n", command.notes);
}

Result<> print_reference(const Given& given) {
  const Command root = all_commands();
  return show(given, Result<Listed>(list_everything(root)), [&](const Listed&) {
    fmt::print(
        "# Commands\n\n`sublet reference` writes this page from the program's own tables.\n\n{}\n",
        root.notes);
    walk_commands(root, "", &print_in_markdown);
  });
}

}  // namespace

Command reference_command() {
  return {"reference",
          "Print every command and option as Markdown; needs no server",
          {flag("--json", "Print them as JSON, with every configuration key")},
          &print_reference};
}

}  // namespace sublet::cli
