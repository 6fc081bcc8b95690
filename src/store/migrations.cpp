#include "store/migrations.hpp"

#include "base/log.hpp"

namespace sublet::store {

std::span<const Migration> migrations() {
  static constexpr Migration kAll[] = {
#include "migrations.inc"
  };
  return kAll;
}

Result<> migrate(Database& database, std::span<const Migration> known) {
  return database.write([&](Tx& tx) -> Result<> {
    if (tx.connection().dialect() == Dialect::postgres) {
      TRY(tx.connection().script("SELECT pg_advisory_xact_lock(8470)"));
    }
    TRY(tx.connection().script(
        "CREATE TABLE IF NOT EXISTS migrations (number BIGINT PRIMARY KEY, at BIGINT NOT NULL)"));
    const auto reached = TRY(tx.value<int64_t>("SELECT COALESCE(MAX(number), 0) FROM migrations"));
    if (reached > known.back().number) {
      return fail(ErrorKind::conflict, "database_too_new",
                  "the database has format {}, and this version of Sublet knows formats up to {}; "
                  "run the newer version",
                  reached, known.back().number);
    }
    for (const Migration& migration : known) {
      if (migration.number <= reached) continue;
      TRY(about(fmt::format("migration {}", migration.number),
                tx.connection().script(std::string(migration.sql))));
      TRY(tx.execute("INSERT INTO migrations VALUES (?, ?)", migration.number, tx.now()));
      tx.after_commit([&] { log::info("database migrated", {{"format", migration.number}}); });
    }
    return {};
  });
}

}  // namespace sublet::store
