// Runs a test on SQLite and on a real PostgreSQL, which is started when it is first needed.
#pragma once

#include "store/connection.hpp"
#include "support/scratch.hpp"

namespace sublet {

// What `open_engine` takes for a new, empty database.
std::string empty_database(store::Dialect dialect, const Scratch& scratch);
// The same for one that is to be migrated, which may have been done already to save time.
std::string unused_database(store::Dialect dialect, const Scratch& scratch);
// Ends every connection, as a restart of PostgreSQL would.
void drop_postgres_connections();

using OnBothDatabases = testing::TestWithParam<store::Dialect>;

#define ON_BOTH_DATABASES(Suite)                                                  \
  INSTANTIATE_TEST_SUITE_P(                                                       \
      , Suite, testing::Values(store::Dialect::sqlite, store::Dialect::postgres), \
      [](const auto& each) { return each.index == 0 ? "SQLite" : "PostgreSQL"; })

}  // namespace sublet
