#include "base/csv.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace sublet::csv {
namespace {

using Record = std::vector<std::string>;

constexpr size_t kMostRows = 10'000;
constexpr size_t kMostProblems = 20;

// Reads to the closing quote, and returns whether there was one.
bool take_quoted(std::string_view& rest, std::string& cell) {
  for (size_t quote = rest.find('"'); quote != std::string_view::npos; quote = rest.find('"')) {
    cell += rest.substr(0, quote);
    rest.remove_prefix(quote + 1);
    if (!rest.starts_with('"')) return true;
    cell += '"';
    rest.remove_prefix(1);
  }
  return false;
}

Result<std::vector<Record>> split(std::string_view rest, char separator) {
  std::vector<Record> records(1);
  const std::string ends{separator, '\r', '\n'};
  for (;;) {
    std::string cell;
    if (const size_t start = rest.find_first_not_of(' ');
        start != std::string_view::npos && rest[start] == '"') {
      rest.remove_prefix(start + 1);
      if (!take_quoted(rest, cell))
        return invalid("row {}, column {}: its quotation mark is never closed", records.size(),
                       records.back().size() + 1);
    }
    const size_t end = std::min(rest.find_first_of(ends), rest.size());
    records.back().push_back(trimmed(cell.append(rest.substr(0, end))));
    rest.remove_prefix(end);
    if (rest.empty()) return records;
    if (rest.front() != separator) records.emplace_back();
    rest.remove_prefix(rest.starts_with("\r\n") ? 2 : 1);
  }
}

// "Price per GPU-hour (USD)" is "pricepergpuhour". Other words in brackets stay, since they may
// give another unit than ours.
bool is_heading_of(std::string_view heading, const Column& column, std::string_view currency) {
  if (const size_t open = heading.rfind('(');
      open != std::string_view::npos && heading.ends_with(')') &&
      is_currency(heading.substr(open + 1, heading.size() - open - 2), currency)) {
    heading = heading.substr(0, open);
  }
  const std::string plain = letters_of(heading);
  return plain == letters_of(column.name) ||
         std::ranges::count(text::words(column.aliases), plain) > 0;
}

struct Sheet {
  std::vector<Record> records;
  size_t header = 0;
  char separator = ',';
};

// The separator is the one that gives a row with all the required headings.
Result<Sheet> find_sheet(std::string_view content, std::span<const Column> columns,
                         std::string_view currency) {
  if (text::lower(content.substr(0, 4)) == "sep=" && content.contains('\n'))
    content.remove_prefix(content.find('\n') + 1);
  std::vector<std::string> missing;
  for (const Column& column : columns) {
    if (column.required) missing.emplace_back(column.name);
  }
  const std::vector<std::string> required = missing;
  std::optional<Error> malformed;
  for (const char separator : {',', ';', '\t', '|'}) {
    auto records = split(content, separator);
    if (!records && !malformed) malformed = records.error();
    for (size_t index = 0; records && index < std::min<size_t>(records->size(), 100); ++index) {
      std::vector<std::string> lacks;
      for (const Column& column : columns) {
        const auto fits = [&](const std::string& heading) {
          return is_heading_of(heading, column, currency);
        };
        if (column.required && std::ranges::none_of((*records)[index], fits))
          lacks.emplace_back(column.name);
      }
      if (lacks.empty()) return Sheet{*std::move(records), index, separator};
      if (lacks.size() < missing.size()) missing = lacks;
    }
  }
  if (malformed) return std::unexpected(*malformed);
  return invalid("no row has the headings {}; the nearest lacks {}", text::join(required, ", "),
                 text::join(missing, " and "));
}

// The column under each heading, or null.
Result<std::vector<const Column*>> lay_out(const Sheet& sheet, std::span<const Column> columns,
                                           std::string_view currency) {
  std::vector<const Column*> layout;
  for (const std::string& heading : sheet.records[sheet.header]) {
    const auto column = std::ranges::find_if(
        columns, [&](const Column& each) { return is_heading_of(heading, each, currency); });
    if (column != columns.end() && std::ranges::count(layout, &*column) > 0)
      return invalid("row {}, column {}: \"{}\" is a second column for {}", sheet.header + 1,
                     layout.size() + 1, text::printable(heading), column->name);
    layout.push_back(column == columns.end() ? nullptr : &*column);
  }
  return layout;
}

// A comma in a number that is not in quotes makes two cells of it.
bool has_spilled(const Record& record, size_t width, char separator) {
  if (record.size() <= width) return false;
  const auto is_one_number = [](const std::string& left, const std::string& right) {
    return !left.empty() && text::to_integer(left.substr(left.size() - 1)) &&
           text::to_integer(right);
  };
  return std::ranges::any_of(std::span(record).subspan(width),
                             [](auto& cell) { return !cell.empty(); }) ||
         (separator == ',' && std::ranges::adjacent_find(record, is_one_number) != record.end());
}

Habits habits_of(const Table& table, std::span<const Column> columns, const Options& options) {
  Habits habits{.decimal_mark = options.decimal_mark, .currency = options.currency};
  for (const Row& row : table.rows) {
    for (const auto& [name, cell] : row.cells) {
      const Kind kind = std::ranges::find(columns, name, &Column::name)->kind;
      if (kind == Kind::date) habits.learn_from_date(cell);
      if (kind == Kind::number || kind == Kind::share) habits.learn_from_number(cell);
    }
  }
  return habits;
}

Result<std::string> plain_form(const std::string& cell, Kind kind, const Habits& habits) {
  if (text::to_valid_utf8(cell) != cell)
    return invalid("this is not UTF-8; save the file as \"CSV UTF-8\"");
  if (kind == Kind::text) return cell;
  return (kind == Kind::number  ? &plain_number
          : kind == Kind::share ? &plain_share
                                : &plain_date)(cell, habits);
}

}  // namespace

Result<Table> read(std::string_view bytes, std::span<const Column> columns,
                   const Options& options) {
  if (bytes.starts_with("PK\x03\x04") || bytes.starts_with("\xD0\xCF\x11\xE0"))
    return invalid("this is a workbook; save its sheet as CSV");
  const std::string content = text::from_saved_file(bytes);
  if (content.contains('\0'))
    return invalid(
        "this is not text, or is UTF-16 with no byte order mark; save it as \"CSV UTF-8\"");
  const Sheet sheet = TRY(find_sheet(content, columns, options.currency));
  const std::vector<const Column*> layout = TRY(lay_out(sheet, columns, options.currency));
  const Record& header = sheet.records[sheet.header];

  Table table;
  for (size_t place = 0; place < header.size(); ++place) {
    if (layout[place] == nullptr && !header[place].empty())
      table.ignored_columns.push_back(text::printable(header[place]));
  }
  Problems problems(columns);
  for (size_t index = sheet.header + 1; index < sheet.records.size(); ++index) {
    const Record& record = sheet.records[index];
    if (record == header || std::ranges::all_of(record, &std::string::empty)) continue;
    Row row{static_cast<int64_t>(index) + 1};
    if (has_spilled(record, header.size(), sheet.separator)) {
      problems.add(
          row.number,
          fmt::format(
              "it has {} cells under {} headings; put a value that holds the separator in quotes",
              record.size(), header.size()));
      continue;
    }
    for (size_t place = 0; place < std::min(record.size(), layout.size()); ++place) {
      if (layout[place] != nullptr && !record[place].empty())
        row.cells[layout[place]->name] = record[place];
    }
    table.rows.push_back(std::move(row));
  }
  if (table.rows.size() > kMostRows) return invalid("a file has at most {} rows", kMostRows);

  const Habits habits = habits_of(table, columns, options);
  for (Row& row : table.rows) {
    for (const Column& column : columns) {
      const auto cell = row.cells.find(column.name);
      if (cell == row.cells.end()) {
        if (column.required) problems.add(row.number, fmt::format("{}: it is empty", column.name));
      } else if (auto plain = about(column.name, plain_form(cell->second, column.kind, habits))) {
        cell->second = *std::move(plain);
      } else {
        problems.add(row.number, plain.error().detail);
      }
    }
  }
  TRY(problems.check());
  if (table.rows.empty()) return invalid("there are no rows under the headings");
  return table;
}

void Problems::add(int64_t row, std::string_view detail) {
  const bool names_column =
      std::ranges::count(columns_, detail.substr(0, detail.find(':')), &Column::name) > 0;
  lines_.push_back(fmt::format("row {}{}{}", row, names_column ? ", column " : ": ", detail));
}

Result<> Problems::check() const {
  if (lines_.empty()) return {};
  const size_t shown = std::min(lines_.size(), kMostProblems);
  return fail(ErrorKind::invalid, "bad_rows", "{}{}",
              text::join(std::span(lines_).first(shown), "\n"),
              shown == lines_.size() ? "" : fmt::format("\nand {} more", lines_.size() - shown));
}

}  // namespace sublet::csv
