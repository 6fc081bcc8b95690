#include "base/exposition.hpp"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "base/text.hpp"

namespace sublet {

void Exposition::Family::add(const Labels& labels, double value, std::string_view suffix) {
  text.append(name).append(suffix);
  for (char before = '{'; const auto& [label, content] : labels) {
    text.append(1, std::exchange(before, ',')).append(label).append("=\"");
    for (const char c : text::to_valid_utf8(content)) {
      if (c == '\\' || c == '"' || c == '\n') text += '\\';
      text += c == '\n' ? 'n' : c;
    }
    text += '"';
  }
  text += fmt::format("{} {}\n", labels.empty() ? "" : "}",
                      std::isnan(value) ? "NaN" : fmt::to_string(value));
}

Exposition::Family& Exposition::family(std::string_view type, std::string_view name,
                                       std::string_view help) {
  const auto [found, is_new] = families_.try_emplace(std::string(name), std::string(name));
  if (is_new)
    found->second.text = fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", name, help, type);
  return found->second;
}

std::string Exposition::text() const {
  std::string all;
  for (const auto& [name, family] : families_) all += family.text;
  return all;
}

}  // namespace sublet
