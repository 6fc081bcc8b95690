// Shell completion. The scripts are stubs that ask the program, so they never go out of date.
#include <algorithm>

#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/printing.hpp"
#include "cli/session.hpp"
#include "protocol/leases.hpp"

namespace sublet::cli {
namespace {

const std::map<std::string, std::string_view> kScripts{
    {"bash", R"(_sublet() {
  mapfile -t COMPREPLY < <("$1" complete -- "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _sublet sublet
)"},
    {"zsh", R"zsh(#compdef sublet
_sublet() {
  local -a found
  found=(${(f)"$(sublet complete -- "${(@)words[2,CURRENT]}" 2>/dev/null)"})
  if (( ${#found} )); then compadd -a found; else _files; fi
}
if [[ $funcstack[1] == _sublet ]]; then _sublet; else compdef _sublet sublet; fi
)zsh"},
    {"fish",
     "complete -c sublet -a '(sublet complete -- (commandline -opc)[2..-1] "
     "(commandline -ct | string collect -a) 2>/dev/null)'\n"}};

Result<> print_script(const Given& given) {
  const auto script = kScripts.find(given.text("SHELL"));
  if (script == kScripts.end()) return invalid("choose bash, zsh or fish");
  fmt::print("{}", script->second);
  return {};
}

// Names that only the server knows.
Result<std::vector<std::string>> values_of(const Option& option) {
  std::vector<std::string> values;
  if (option.names != "LEASE" && option.names != "--offer") return values;
  Api api = TRY(connect(Role::tenant, 1));
  if (option.names == "LEASE") {
    for (const auto& lease : TRY(api.list<protocol::Lease>("/v1/leases?live=true")).items)
      values.push_back(lease.name);
  } else {
    for (const auto& offer : TRY(api.list<protocol::Offer>("/v1/offers")).items)
      values.push_back(offer.id);
  }
  return values;
}

Result<std::vector<std::string>> candidates(const Command& root,
                                            std::span<const std::string> before,
                                            std::string_view current) {
  const Command* command = &root;
  for (; !before.empty(); before = before.subspan(1)) {
    const auto child = std::ranges::find(command->children, before.front(), &Command::name);
    if (child == command->children.end()) break;
    command = &*child;
  }
  std::vector<std::string> found;
  for (const Command& child : command->children) {
    if (before.empty() && !child.summary.empty()) found.push_back(child.name);
  }
  for (const Option& option : command->options) {
    const bool is_next =
        option.is_positional()
            ? before.empty() && !current.starts_with('-')
            : !before.empty() && before.back() == option.key() && !option.value.empty();
    if (is_next) return values_of(option);
    if (!option.is_positional() && current.starts_with('-')) found.push_back(option.key());
  }
  if (current.starts_with('-')) found.emplace_back("--help");
  return found;
}

Result<> complete(const Given& given) {
  const std::vector<std::string> words =
      given.rest.empty() ? std::vector<std::string>{""} : given.rest;
  for (const std::string& word :
       TRY(candidates(all_commands(), std::span(words).first(words.size() - 1), words.back()))) {
    if (word.starts_with(words.back()) && text::is_word(word, "-_.")) print_line(word);
  }
  return {};
}

}  // namespace

std::vector<Command> completion_commands() {
  return {{"completion",
           "Print a completion script",
           {argument("SHELL", "bash, zsh or fish")},
           &print_script,
           "Example:\n  source <(sublet completion bash)"},
          {.name = "complete", .run = &complete, .rest = Command::Rest::after_dashes}};
}

}  // namespace sublet::cli
