#include "cli/printing.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace sublet::cli {
namespace {

constexpr size_t kLongestLine = 4000;

size_t width_of(std::string_view text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; });
}

}  // namespace

void print_rows(const std::vector<Row>& rows) {
  std::map<size_t, size_t> widths;
  for (const Row& row : rows) {
    for (size_t i = 0; i + 1 < row.size(); ++i) widths[i] = std::max(widths[i], width_of(row[i]));
  }
  for (const Row& row : rows) {
    std::string line;
    for (size_t i = 0; i < row.size(); ++i) {
      line += row[i] + std::string(i + 1 < row.size() ? widths[i] - width_of(row[i]) + 2 : 0, ' ');
    }
    print_line(line.substr(0, line.find_last_not_of(' ') + 1));
  }
}

void print_line(std::string_view line) { fmt::print("{}\n", text::printable(line, kLongestLine)); }

void tell(std::string_view line) {
  std::fflush(stdout);
  fmt::print(stderr, "{}\n", text::printable(line, kLongestLine));
}

std::string clock_time(Time time) { return format_time(time).substr(0, 19).replace(10, 1, " "); }

std::string elapsed(int64_t seconds) {
  if (seconds < 60) return fmt::format("{}s", seconds);
  if (seconds < 3600) return fmt::format("{}m {:02}s", seconds / 60, seconds % 60);
  return fmt::format("{}h {:02}m {:02}s", seconds / 3600, seconds / 60 % 60, seconds % 60);
}

std::string fine_amount(Money amount) { return amount.rounded(4).text(4); }

}  // namespace sublet::cli
