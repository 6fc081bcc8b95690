#include "host/settings_file.hpp"

#define TOML_EXCEPTIONS 0
#include <toml++/toml.h>

#include <sstream>

#include "base/text.hpp"

namespace sublet::host {

Result<std::string> toml_as_json(const Path& path) {
  const auto saved = read_file(path, kMiB);
  if (!saved) return invalid("{}", saved.error().detail);
  const toml::parse_result parsed = toml::parse(text::from_saved_file(*saved));
  if (!parsed) {
    return invalid("{}, line {}: {}", path.native(), parsed.error().source().begin.line,
                   parsed.error().description());
  }
  std::ostringstream json;
  json << toml::json_formatter(parsed.table());
  return json.str();
}

}  // namespace sublet::host
