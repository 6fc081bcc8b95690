// Copies a whole database into another, of either kind. Backups, restores and moves all do this.
#pragma once

#include "store/database.hpp"

namespace sublet::store {

// It depends neither on the order of the rows nor on the kind of database.
struct TableDigest {
  bool operator==(const TableDigest&) const = default;

  std::string table;
  int64_t rows = 0;
  std::string digest;
};
SUBLET_RECORD(TableDigest, table, rows, digest)

struct Contents {
  int64_t rows() const;

  int64_t format = 0;
  std::vector<TableDigest> tables;
};
SUBLET_RECORD(Contents, format, tables)

// Reads every row.
Result<Contents> contents_of(Tx& tx);
Result<> check_is_empty(Tx& tx);
// Names the first table that differs.
Result<> check_same(const Contents& wanted, const Contents& found);

// Gives `to`, which must have no tables, the format and the rows of one snapshot of `from`. What
// was written is read back and compared. `then` runs last, and all is one transaction of `to`.
Result<Contents> copy_database(Database& from, Database& to,
                               const std::function<Result<>(Tx&)>& then = {});

}  // namespace sublet::store
