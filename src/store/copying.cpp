#include "store/copying.hpp"

#include <algorithm>
#include <cstring>
#include <ranges>

#include "base/text.hpp"
#include "store/migrations.hpp"

namespace sublet::store {
namespace {

constexpr int kFewRows = 8, kManyRows = 256;

struct Table {
  std::string name;
  std::string columns;  // Quoted, with commas between.
};

std::span<const Migration> up_to(int64_t format) { return migrations().first(format); }

Result<std::vector<std::string>> names_from(Connection& connection, const std::string& sql,
                                            const Row& values = {}) {
  std::vector<std::string> names;
  for (const Row& row : TRY(connection.query(sql, values)).rows)
    names.push_back(std::get<std::string>(row.front()));
  return names;
}

// Each table comes after those that it refers to.
Result<> add_table(Connection& model, const std::string& name, std::vector<Table>& tables) {
  if (std::ranges::count(tables, name, &Table::name) > 0) return {};
  for (const std::string& parent :
       TRY(names_from(model, R"(SELECT "table" FROM pragma_foreign_key_list(?))", {name})))
    TRY(add_table(model, parent, tables));
  const auto columns =
      TRY(names_from(model, R"(SELECT '"' || name || '"' FROM pragma_table_info(?))", {name}));
  tables.push_back({name, text::join(columns, ", ")});
  return {};
}

// They are read from a database in memory, so that no other table is ever touched.
Result<std::vector<Table>> tables_of(int64_t format) {
  const auto model = TRY(connect_sqlite(":memory:", Access::read_write));
  for (const Migration& migration : up_to(format)) TRY(model->script(std::string(migration.sql)));
  std::vector<Table> tables;
  for (const std::string& name :
       TRY(names_from(*model, "SELECT name FROM sqlite_master WHERE type = 'table' ORDER BY 1")))
    TRY(add_table(*model, name, tables));
  return tables;
}

class Tally {
 public:
  // Returns the size of the rows.
  size_t add(std::span<const Row> rows) {
    size_t size = 0;
    for (const Row& row : rows) {
      std::string bytes;
      for (const Value& value : row) {
        if (const auto* text = std::get_if<std::string>(&value)) {
          bytes.append(fmt::format("t{}:", text->size())).append(*text);
        } else {
          bytes += value.index() == 0 ? "n" : fmt::format("i{}:", std::get<int64_t>(value));
        }
      }
      uint64_t part = 0;
      std::memcpy(&part, crypto::sha256(bytes).data(), sizeof part);
      sum_ += part;
      size += bytes.size();
    }
    rows_ += std::ssize(rows);
    return size;
  }
  TableDigest of(const Table& table) const {
    return {table.name, rows_, fmt::format("{:016x}", sum_)};
  }

 private:
  int64_t rows_ = 0;
  uint64_t sum_ = 0;
};

using Take = std::function<Result<>(std::span<const Row>)>;

// A few rows at a time, and more while they are small.
Result<TableDigest> scan(Connection& connection, const Table& table, const Take& take) {
  const bool has_cursors = connection.dialect() == Dialect::postgres;
  if (has_cursors)
    TRY(connection.script(fmt::format("DECLARE all_{0} NO SCROLL CURSOR FOR SELECT {1} FROM {0}",
                                      table.name, table.columns)));
  Tally tally;
  Value last = std::numeric_limits<int64_t>::min();
  for (int count = kFewRows;;) {
    std::vector<Row> rows =
        TRY(has_cursors
                ? connection.query(fmt::format("FETCH {} FROM all_{}", count, table.name), {})
                : connection.query(
                      fmt::format(
                          "SELECT {}, rowid FROM {} WHERE rowid > ? ORDER BY rowid LIMIT {}",
                          table.columns, table.name, count),
                      {&last, 1}))
            .rows;
    if (rows.empty()) break;
    for (Row& row : rows) {
      if (has_cursors) break;
      last = row.back();
      row.pop_back();
    }
    count = tally.add(rows) / rows.size() < 16384 ? kManyRows : kFewRows;
    if (take) TRY(take(rows));
  }
  if (has_cursors) TRY(connection.script("CLOSE all_" + table.name));
  return tally.of(table);
}

// Statements are kept prepared, so they come in two sizes only.
Result<> insert_rows(Connection& connection, const Table& table, std::span<const Row> rows) {
  constexpr size_t kTogether = 32;
  const std::string marks =
      "(" + text::join(std::vector<std::string>(rows.front().size(), "?"), ", ") + ")";
  while (!rows.empty()) {
    const size_t count = rows.size() >= kTogether ? kTogether : 1;
    Row values;
    for (const Row& row : rows.first(count)) values.insert(values.end(), row.begin(), row.end());
    TRY(connection.query(fmt::format("INSERT INTO {} ({}) VALUES {}", table.name, table.columns,
                                     text::join(std::vector(count, marks), ", ")),
                         values));
    rows = rows.subspan(count);
  }
  return {};
}

Result<Contents> fill_from(Tx& source, Tx& target) {
  // PostgreSQL would end a transaction that waits for a slow source.
  if (target.connection().dialect() == Dialect::postgres)
    TRY(target.connection().script("SET LOCAL idle_in_transaction_session_timeout = 0"));
  TRY(check_is_empty(target));
  Contents copied{TRY(format_of(source))};
  TRY(migrate(target, up_to(copied.format)));
  const std::vector<Table> tables = TRY(tables_of(copied.format));
  // Migrations put in a few rows of their own.
  for (const Table& table : tables | std::views::reverse)
    TRY(target.execute("DELETE FROM " + table.name));
  for (const Table& table : tables) {
    copied.tables.push_back(
        TRY(about(table.name, scan(source.connection(), table, [&](std::span<const Row> rows) {
                    return insert_rows(target.connection(), table, rows);
                  }))));
  }
  TRY(check_same(copied, TRY(contents_of(target))));
  return copied;
}

}  // namespace

int64_t Contents::rows() const {
  int64_t all = 0;
  for (const TableDigest& table : tables) all += table.rows;
  return all;
}

Result<Contents> contents_of(Tx& tx) {
  Contents found{TRY(format_of(tx))};
  for (const Table& table : TRY(tables_of(found.format)))
    found.tables.push_back(TRY(about(table.name, scan(tx.connection(), table, {}))));
  return found;
}

Result<> check_is_empty(Tx& tx) {
  const bool is_sqlite = tx.connection().dialect() == Dialect::sqlite;
  if (TRY(tx.value<int64_t>(
          is_sqlite ? "SELECT COUNT(*) FROM sqlite_master"
                    : "SELECT COUNT(*) FROM pg_tables WHERE schemaname = current_schema()")) == 0)
    return {};
  return fail(ErrorKind::conflict, "database_not_empty",
              "the database to be filled already has tables; give a new one");
}

Result<> check_same(const Contents& wanted, const Contents& found) {
  const auto [ours, theirs] = std::ranges::mismatch(wanted.tables, found.tables);
  if (wanted.format != found.format || wanted.tables.size() != found.tables.size())
    return internal("it has format {} and {} tables, and should have {} and {}", found.format,
                    found.tables.size(), wanted.format, wanted.tables.size());
  if (ours == wanted.tables.end()) return {};
  return internal("the table {} is not as it was written: it had {} and has {}", ours->table,
                  text::count_of(ours->rows, "row"),
                  ours->rows == theirs->rows ? "others" : std::to_string(theirs->rows));
}

Result<Contents> copy_database(Database& from, Database& to,
                               const std::function<Result<>(Tx&)>& then) {
  return to.write([&](Tx& target) -> Result<Contents> {
    Contents copied = TRY(from.read([&](Tx& source) { return fill_from(source, target); }));
    if (then) TRY(then(target));
    return copied;
  });
}

}  // namespace sublet::store
