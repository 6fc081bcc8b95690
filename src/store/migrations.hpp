// Numbered changes to the schema. A released migration is never edited: add another.
#pragma once

#include <span>
#include <string_view>

#include "store/database.hpp"

namespace sublet::store {

struct Migration {
  int number;
  std::string_view sql;  // Runs unchanged on SQLite 3.34 and on PostgreSQL.
};

// The files in store/migrations/, in order.
std::span<const Migration> migrations();

// The number of the last that was applied. One from a newer version is an error.
Result<int64_t> format_of(Tx& tx, std::span<const Migration> known = migrations());

// Applies those that are missing, all or none. A database from a newer version is refused.
Result<> migrate(Tx& tx, std::span<const Migration> known = migrations());
Result<> migrate(Database& database, std::span<const Migration> known = migrations());

}  // namespace sublet::store
