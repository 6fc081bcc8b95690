// Output for people, or JSON when it is asked for. Text from a server never steers the terminal.
#pragma once

#include <functional>

#include "base/json.hpp"
#include "base/money.hpp"
#include "cli/command.hpp"
#include "protocol/envelope.hpp"

namespace sublet::cli {

using Row = std::vector<std::string>;

inline Row side_by_side(Row first, const Row& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

// Columns are padded to line up.
void print_rows(const std::vector<Row>& rows);
void print_line(std::string_view line);
// On standard error, so that it stays out of a pipe.
void tell(std::string_view line);

// "2026-01-31 09:00:00", in UTC.
std::string clock_time(Time time);
// "1h 02m 03s"
std::string elapsed(int64_t seconds);
// To four places, since seconds of a GPU cost less than a cent.
std::string fine_amount(Money amount);

template <class T, class ForPeople>
Result<> show(const Given& given, const Result<T>& result, ForPeople for_people) {
  if (!result) return std::unexpected(result.error());
  if (given.has("--json")) {
    fmt::print("{}\n", json::indent(json::print(*result)));
  } else {
    for_people(*result);
  }
  return {};
}

template <class T, class ToRow>
Result<> show_list(const Given& given, const Result<protocol::Page<T>>& page, const Row& heading,
                   std::string_view if_empty, ToRow to_row) {
  return show(given, page, [&](const protocol::Page<T>& all) {
    std::vector<Row> rows{heading};
    for (const T& item : all.items) rows.push_back(to_row(item));
    all.items.empty() ? tell(if_empty) : print_rows(rows);
  });
}

}  // namespace sublet::cli
