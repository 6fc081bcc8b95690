// Files as spreadsheets save them, and their cells one at a time.
#include "base/csv.hpp"
#include "base/decimal.hpp"
#include "base/escaping.hpp"
#include "base/text.hpp"
#include "fuzz/fuzzer.hpp"

namespace sublet::fuzz {
namespace {

constexpr csv::Column kSheetColumns[] = {{"name", csv::Kind::text, true, "gpu"},
                                         {"price", csv::Kind::number, false, "cost"},
                                         {"use", csv::Kind::share},
                                         {"from", csv::Kind::date}};

// Each name gets a mark in front, so that none looks like a formula or a heading.
std::string saved(const csv::Table& table, std::string_view mark) {
  std::string all = text::csv_line({"name", "price", "use", "from"});
  for (csv::Row row : table.rows) {
    const std::string use = row.cells["use"];
    all += text::csv_line({std::string(mark) + row.cells["name"], row.cells["price"],
                           use.empty() ? "" : use + "%", row.cells["from"]});
  }
  return all;
}

const Fuzzer kCsv("csv", 8000, [](std::string_view input) {
  const auto table = csv::read(input, kSheetColumns, {.currency = "USD"});
  if (!table) return expect_fit_to_show(table.error());
  for (int64_t last = 1; const csv::Row& row : table->rows) {
    expect(std::exchange(last, row.number) < row.number, "rows keep their order");
    expect(row.cells.contains("name"), "a required cell is there");
    expect(row.get("name") && row.get<Money>("price") && row.get<Percent>("use") &&
               row.get<Time>("from"),
           "each cell reads as its type");
  }
  const std::string written = saved(*table, "a");
  const auto again = csv::read(written, kSheetColumns, {csv::DecimalMark::point});
  expect_same(again ? saved(*again, "") : again.error().detail, written, "a table reads back");
});

const Fuzzer kCsvCells("csv_cells", 12000, [](std::string_view cell) {
  const csv::Habits plain{csv::DecimalMark::point};
  csv::Habits habits;
  habits.learn_from_number(cell);
  habits.learn_from_date(cell);
  if (const auto number = csv::plain_number(cell, habits)) {
    expect(Money::parse(*number).has_value(), "a number reads as an amount");
    expect_same(csv::plain_number(*number, plain).value_or(""), *number, "a number reads back");
  }
  if (const auto share = csv::plain_share(cell, habits)) {
    const auto percent = Percent::parse(*share);
    expect(percent && check_share(*percent), "a share is from 0 to 100%");
    expect_same(csv::plain_share(*share + "%", plain).value_or(""), *share, "a share reads back");
  }
  if (const auto date = csv::plain_date(cell, habits))
    expect_same(csv::plain_date(*date, plain).value_or(""), *date, "a date reads back");
});

}  // namespace
}  // namespace sublet::fuzz
