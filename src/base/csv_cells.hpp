// Numbers and dates as people and spreadsheets write them.
#pragma once

#include <optional>
#include <string>

#include "base/shape.hpp"

namespace sublet::csv {

SUBLET_ENUM(DecimalMark, point, comma)

// What a file's clear cells show about its unclear ones. The first cell to show a habit sets it.
struct Habits {
  void learn_from_number(std::string_view cell);
  void learn_from_date(std::string_view cell);

  std::optional<DecimalMark> decimal_mark;
  std::optional<bool> day_first;
  std::string currency;
};

// "$1,234.50" gives "1234.5".
Result<std::string> plain_number(std::string_view cell, const Habits& habits);
// "70%" and "0,7" give "70".
Result<std::string> plain_share(std::string_view cell, const Habits& habits);
// "31.01.2026" and "Jan 31, 2026" give "2026-01-31T00:00:00Z".
Result<std::string> plain_date(std::string_view cell, const Habits& habits);

// Without white space at either end, no-break spaces included.
std::string trimmed(std::string_view cell);
// Only its letters and digits, in lower case.
std::string letters_of(std::string_view words);
// Whether it is the code or a symbol of that currency; or of any, if `currency` is empty.
bool is_currency(std::string_view mark, std::string_view currency);

}  // namespace sublet::csv
