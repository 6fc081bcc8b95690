// The one reader of CSV input. It takes files as spreadsheets save them, and refuses by row and
// column whatever could mean two things.
#pragma once

#include <map>
#include <span>

#include "base/csv_cells.hpp"

namespace sublet::csv {

enum class Kind { text, number, share, date };

struct Column {
  std::string_view name;
  Kind kind = Kind::text;
  bool required = false;
  std::string_view aliases;  // Apart by spaces, in lower case and without punctuation.
};

struct Options {
  std::optional<DecimalMark> decimal_mark;
  std::string currency;  // Amounts marked as in another are refused. Empty takes any.
};

struct Row {
  // Null if the cell is empty. A number reads as Money or as an integer, a share as Percent.
  template <class T = std::string>
  Result<std::optional<T>> get(std::string_view column) const {
    const auto cell = cells.find(column);
    if (cell == cells.end()) return std::nullopt;
    T value{};
    TRY(about(column, shape_of<T>().from_text(&value, cell->second)));
    return value;
  }

  int64_t number = 0;                             // As a spreadsheet shows it.
  std::map<std::string_view, std::string> cells;  // In their plain written forms.
};

struct Table {
  std::vector<Row> rows;
  std::vector<std::string> ignored_columns;
};

Result<Table> read(std::string_view bytes, std::span<const Column> columns, const Options& options);

// Gathers what is wrong with a file, so that it can all be put right at once.
class Problems {
 public:
  explicit Problems(std::span<const Column> columns) : columns_(columns) {}

  // A detail that starts with a column's name and a colon is put under that column.
  void add(int64_t row, std::string_view detail);
  // An error with a line for each, if there are any.
  Result<> check() const;

 private:
  std::span<const Column> columns_;
  std::vector<std::string> lines_;
};

}  // namespace sublet::csv
