#include "base/exposition.hpp"

#include <fmt/core.h>

#include <utility>

#include "base/text.hpp"

namespace sublet {

void Exposition::Family::add(const Labels& labels, double value) {
  text += name;
  for (char before = '{'; const auto& [label, content] : labels) {
    text.append(1, std::exchange(before, ',')).append(label).append("=\"");
    for (const char c : text::to_valid_utf8(content)) {
      if (c == '\\' || c == '"' || c == '\n') text += '\\';
      text += c == '\n' ? 'n' : c;
    }
    text += '"';
  }
  text += fmt::format("{} {}\n", labels.empty() ? "" : "}", value);
}

Exposition::Family& Exposition::gauge(const std::string& name, std::string_view help) {
  const auto [family, is_new] = families_.try_emplace(name, name);
  if (is_new) family->second.text = fmt::format("# HELP {0} {1}\n# TYPE {0} gauge\n", name, help);
  return family->second;
}

std::string Exposition::text() const {
  std::string all;
  for (const auto& [name, family] : families_) all += family.text;
  return all;
}

}  // namespace sublet
