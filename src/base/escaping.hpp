// Keeps people's text as text in pages, mail and spreadsheets.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace sublet::text {

// Safe between tags and inside a quoted attribute.
std::string html(std::string_view text);

// Lets a spreadsheet know that a CSV file is UTF-8.
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
// An RFC 4180 line. A cell that a spreadsheet would run as a formula gets an apostrophe in front.
// Empty cells and plain numbers stand bare.
std::string csv_line(const std::vector<std::string>& cells);

}  // namespace sublet::text
