#include <thread>

#include "store/connection.hpp"
#include "support/databases.hpp"

namespace sublet {
namespace {

TEST(SqliteCache, IsSmallUnlessTheConnectionIsBusy) {
  const Scratch scratch;
  const auto connection = must(store::connect_sqlite(scratch / "db", store::Access::read_write));
  const auto number = [&](const std::string& sql) {
    return std::get<int64_t>(must(connection->query(sql, {})).rows.at(0).at(0));
  };
  const auto end_a_spell = [&] {
    std::this_thread::sleep_for(2100ms);
    must(connection->script("BEGIN; COMMIT"));
  };
  must(connection->script("CREATE TABLE numbers (n BIGINT PRIMARY KEY, padding TEXT)"));
  end_a_spell();
  EXPECT_EQ(number("PRAGMA cache_size"), -128);
  // SQLite reads the setting as a switch too, and takes a multiple of 256 for "never".
  EXPECT_EQ(number("PRAGMA cache_spill"), 2000);

  must(connection->query(
      "WITH RECURSIVE each(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM each WHERE n < 30000) "
      "INSERT INTO numbers SELECT n * 7919 % 30011, zeroblob(100) FROM each",
      {}));
  EXPECT_EQ(number("PRAGMA cache_size"), -8192);
  end_a_spell();
  EXPECT_EQ(number("PRAGMA cache_size"), -8192);
  end_a_spell();
  EXPECT_EQ(number("PRAGMA cache_size"), -128);
}

}  // namespace
}  // namespace sublet
