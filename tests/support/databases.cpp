#include "support/databases.hpp"

#include "store/migrations.hpp"
#include "support/postgres.hpp"

namespace sublet {
namespace {

Postgres& postgres() {
  static const Scratch folder;
  static Postgres shared(folder.path());
  return shared;
}

void migrate(const std::string& location) {
  const SystemClock clock;
  SystemRandom random;
  store::Database database(must(store::open_engine(location)), clock, random);
  must(store::migrate(database));
}

// The migrations would take longer than most tests do.
host::Path migrated_file() {
  static const Scratch folder;
  static const host::Path kFile = [] {
    migrate(folder / "first.db");
    must(must(store::connect_sqlite(folder / "first.db", store::Access::read_write))
             ->query("VACUUM INTO ?", store::Row{(folder / "whole.db").native()}));
    return folder / "whole.db";
  }();
  return kFile;
}

}  // namespace

std::string empty_database(store::Dialect dialect, const Scratch& scratch) {
  return dialect == store::Dialect::sqlite ? (scratch / "test.db").native()
                                           : postgres().new_database();
}

std::string unused_database(store::Dialect dialect, const Scratch& scratch) {
  if (dialect == store::Dialect::sqlite) {
    std::string location = empty_database(dialect, scratch);
    std::filesystem::copy_file(migrated_file(), location);
    return location;
  }
  static const std::string kMigrated = [] {
    must(postgres().run("CREATE DATABASE migrated"));
    migrate(postgres().url("migrated"));
    return "migrated";
  }();
  return postgres().new_database(kMigrated);
}

void drop_postgres_connections() {
  must(postgres().run(
      "SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity WHERE datname LIKE 'test%'"));
}

}  // namespace sublet
