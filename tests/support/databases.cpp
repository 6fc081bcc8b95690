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

}  // namespace

std::string empty_database(store::Dialect dialect, const Scratch& scratch) {
  return dialect == store::Dialect::sqlite ? (scratch / "test.db").native()
                                           : postgres().new_database();
}

std::string unused_database(store::Dialect dialect, const Scratch& scratch) {
  if (dialect == store::Dialect::sqlite) return empty_database(dialect, scratch);
  static const std::string kMigrated = [] {
    must(postgres().run("CREATE DATABASE migrated"));
    const SystemClock clock;
    SystemRandom random;
    store::Database database(must(store::open_engine(postgres().url("migrated"))), clock, random);
    must(store::migrate(database));
    return "migrated";
  }();
  return postgres().new_database(kMigrated);
}

void drop_postgres_connections() {
  must(postgres().run(
      "SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity WHERE datname LIKE 'test%'"));
}

}  // namespace sublet
