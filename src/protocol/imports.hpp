// Loading prices, costs and inventories from CSV, on the wire.
#pragma once

#include "base/csv.hpp"
#include "base/shape.hpp"

namespace sublet::protocol {

constexpr int64_t kMostImportBytes = 512 * kKiB;

struct Import {
  std::string base64;
  bool dry_run = false;
  bool confirm_prices = false;
  std::optional<csv::DecimalMark> decimal_mark;

  static constexpr Note kNotes[] = {
      {"base64", "The file as it was saved, of up to 512 KiB."},
      {"confirm_prices", "Accepts the `doubts`."},
      {"decimal_mark", "For a file whose numbers, such as 1,234, do not show which it uses."}};
};
SUBLET_RECORD(Import, base64, dry_run, confirm_prices, decimal_mark)

SUBLET_ENUM(ImportAction, create, change, keep)

struct ImportedRow {
  int64_t row = 0;
  std::string name;
  ImportAction action{};
  std::string detail;

  static constexpr Note kNotes[] = {{"row", "As a spreadsheet numbers it."},
                                    {"detail", "What was read."}};
};
SUBLET_RECORD(ImportedRow, row, name, action, detail)

struct ImportReport {
  bool applied = false;
  std::vector<ImportedRow> rows;
  std::vector<std::string> doubts;
  std::vector<std::string> ignored_columns;

  static constexpr Note kNotes[] = {
      {"doubts",
       "Prices far off their neighbours. A real run with any is refused unless confirmed."}};
};
SUBLET_RECORD(ImportReport, applied, rows, doubts, ignored_columns)

}  // namespace sublet::protocol
