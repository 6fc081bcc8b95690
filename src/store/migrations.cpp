#include "store/migrations.hpp"

#include "base/log.hpp"

namespace sublet::store {

std::span<const Migration> migrations() {
  static constexpr Migration kAll[] = {
#include "migrations.inc"
  };
  return kAll;
}

Result<int64_t> format_of(Tx& tx, std::span<const Migration> known) {
  const auto reached = TRY(tx.value<int64_t>("SELECT COALESCE(MAX(number), 0) FROM migrations"));
  if (reached <= known.back().number) return reached;
  return fail(ErrorKind::conflict, "database_too_new",
              "the database has format {}, and this version of Sublet knows formats up to {}; "
              "run the newer version",
              reached, known.back().number);
}

Result<> migrate(Tx& tx, std::span<const Migration> known) {
  if (tx.connection().dialect() == Dialect::postgres)
    TRY(tx.connection().script("SELECT pg_advisory_xact_lock(8470)"));
  TRY(tx.connection().script(
      "CREATE TABLE IF NOT EXISTS migrations (number BIGINT PRIMARY KEY, at BIGINT NOT NULL)"));
  const int64_t reached = TRY(format_of(tx, known));
  for (const Migration& migration : known) {
    if (migration.number <= reached) continue;
    TRY(about(fmt::format("migration {}", migration.number),
              tx.connection().script(std::string(migration.sql))));
    TRY(tx.execute("INSERT INTO migrations VALUES (?, ?)", migration.number, tx.now()));
  }
  if (reached > 0 && reached < known.back().number)
    tx.after_commit([reached, known] {
      log::info("database migrated", {{"from", reached}, {"format", known.back().number}});
    });
  return {};
}

Result<> migrate(Database& database, std::span<const Migration> known) {
  return database.write([&](Tx& tx) { return migrate(tx, known); });
}

}  // namespace sublet::store
