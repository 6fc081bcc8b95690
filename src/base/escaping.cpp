#include "base/escaping.hpp"

#include "base/money.hpp"
#include "base/text.hpp"

namespace sublet::text {

std::string html(std::string_view text) {
  std::string out;
  for (const char c : text) {
    out += std::string_view("&<>\"'").contains(c) ? "&#" + std::to_string(int{c}) + ";"
                                                  : std::string(1, c);
  }
  return out;
}

std::string csv_line(const std::vector<std::string>& cells) {
  std::vector<std::string> quoted;
  for (const std::string& cell : cells) {
    if (cell.empty() || Money::parse(cell)) {
      quoted.push_back(cell);
      continue;
    }
    const bool formula = trim(cell).find_first_of("=+-@") == 0 || cell.find_first_of("\t\r") == 0;
    std::string out = formula ? "\"'" : "\"";
    for (const char c : cell) out.append(c == '"' ? 2 : 1, c);
    quoted.push_back(out + '"');
  }
  return join(quoted, ",") + "\r\n";
}

}  // namespace sublet::text
