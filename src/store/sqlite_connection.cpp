#include <sqlite3.h>

#include <unordered_map>

#include "base/time.hpp"
#include "store/connection.hpp"

namespace sublet::store {
namespace {

using SqliteHandle = std::unique_ptr<sqlite3, decltype(&sqlite3_close_v2)>;
using Statement = std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)>;

Value column(sqlite3_stmt* statement, int index) {
  const int type = sqlite3_column_type(statement, index);
  if (type == SQLITE_NULL) return {};
  if (type == SQLITE_INTEGER) return sqlite3_column_int64(statement, index);
  const auto* bytes = reinterpret_cast<const char*>(sqlite3_column_text(statement, index));
  return std::string(bytes, sqlite3_column_bytes(statement, index));
}

void bind(sqlite3_stmt* statement, int index, const Value& value) {
  if (const auto* number = std::get_if<int64_t>(&value)) {
    sqlite3_bind_int64(statement, index, *number);
  } else if (const auto* text = std::get_if<std::string>(&value)) {
    sqlite3_bind_text64(statement, index, text->data(), text->size(), SQLITE_STATIC, SQLITE_UTF8);
  }
}

// Such a statement is worth keeping prepared.
bool is_of_every_transaction(std::string_view sql) {
  return !sql.contains(';') && (sql.starts_with("BEGIN") || sql.starts_with("SAVEPOINT") ||
                                sql.starts_with("RELEASE") || sql == "COMMIT");
}

// A quiet connection loses little by reading pages again from the kernel, and its memory then does
// not follow the size of the database. One that asks for many pages in a spell gets a full cache.
constexpr Duration kSpell = 2s;
constexpr int kPagesOfABusySpell = 20'000;
constexpr int kQuietCacheKiB = 128, kReadersCacheKiB = 2048, kWritersCacheKiB = 8192;

class SqliteConnection final : public Connection {
 public:
  SqliteConnection(SqliteHandle handle, int full_cache_kib)
      : handle_(std::move(handle)), full_cache_kib_(full_cache_kib) {}

  Dialect dialect() const override { return Dialect::sqlite; }
  bool is_usable() const override { return true; }

  Result<Answer> query(const std::string& sql, std::span<const Value> parameters) override {
    sqlite3_stmt* statement = TRY(prepare(sql));
    require(std::ssize(parameters) == sqlite3_bind_parameter_count(statement), sql);
    for (int index = 1; const Value& value : parameters) bind(statement, index++, value);
    Result<Answer> answer;
    int status = 0;
    while ((status = sqlite3_step(statement)) == SQLITE_ROW) {
      Row& row = answer->rows.emplace_back(sqlite3_column_count(statement));
      for (int index = 0; Value& value : row) value = column(statement, index++);
    }
    answer->changed = sqlite3_changes(handle_.get());
    if (status != SQLITE_DONE) answer = failure();
    sqlite3_reset(statement);
    sqlite3_clear_bindings(statement);
    if (is_busy()) size_cache(full_cache_kib_);
    return answer;
  }

  Result<> script(const std::string& sql) override {
    if (is_of_every_transaction(sql)) {
      TRY(query(sql, {}));
    } else if (sqlite3_exec(handle_.get(), sql.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) {
      return failure();
    }
    if (sqlite3_get_autocommit(handle_.get()) != 0) forget_the_unused();
    return {};
  }

 private:
  struct Prepared {
    Statement statement;
    Duration used_at;
  };

  int counted(int what, bool start_again = false) const {
    int count = 0, highest = 0;
    sqlite3_db_status(handle_.get(), what, &count, &highest, start_again ? 1 : 0);
    return count;
  }

  bool is_busy() const {
    return int64_t{counted(SQLITE_DBSTATUS_CACHE_HIT)} + counted(SQLITE_DBSTATUS_CACHE_MISS) >=
           kPagesOfABusySpell;
  }

  // If it fails, the cache keeps its size until the next try.
  void size_cache(int kib) {
    if (kib == cache_kib_) return;
    const std::string pragma = fmt::format("PRAGMA cache_size = -{}", kib);
    if (sqlite3_exec(handle_.get(), pragma.c_str(), nullptr, nullptr, nullptr) == SQLITE_OK)
      cache_kib_ = kib;
  }

  // Or each connection would in time hold every statement, and pages that were needed once.
  void forget_the_unused() {
    const Duration now = monotonic_now();
    if (now - tidied_at_ < kSpell) return;
    size_cache(is_busy() ? full_cache_kib_ : kQuietCacheKiB);
    for (const int what : {SQLITE_DBSTATUS_CACHE_HIT, SQLITE_DBSTATUS_CACHE_MISS})
      counted(what, true);
    std::erase_if(statements_, [&](const auto& each) { return now - each.second.used_at > 1min; });
    tidied_at_ = now;
  }

  Result<sqlite3_stmt*> prepare(const std::string& sql) {
    if (const auto known = statements_.find(sql); known != statements_.end()) {
      known->second.used_at = monotonic_now();
      return known->second.statement.get();
    }
    sqlite3_stmt* statement = nullptr;
    if (sqlite3_prepare_v3(handle_.get(), sql.c_str(), -1, SQLITE_PREPARE_PERSISTENT, &statement,
                           nullptr) != SQLITE_OK) {
      return failure();
    }
    statements_.emplace(sql, Prepared{Statement(statement, &sqlite3_finalize), monotonic_now()});
    return statement;
  }

  std::unexpected<Error> failure() const {
    const int status = sqlite3_errcode(handle_.get());
    const char* message = sqlite3_errmsg(handle_.get());
    if (status == SQLITE_ERROR || status == SQLITE_CONSTRAINT)
      return internal("SQLite: {}", message);
    return fail(ErrorKind::unavailable, "database_unavailable", "SQLite: {}", message);
  }

  SqliteHandle handle_;
  const int full_cache_kib_;
  int cache_kib_ = 0;  // SQLite's own size holds for the first spell.
  std::unordered_map<std::string, Prepared> statements_;
  Duration tidied_at_ = monotonic_now();
};

}  // namespace

Result<std::unique_ptr<Connection>> connect_sqlite(const std::string& path, Access access) {
  // Its count of memory in use puts one lock round every allocation of every connection.
  static const int kConfigured [[maybe_unused]] = sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
  const bool writes = access == Access::read_write;
  sqlite3* opened = nullptr;
  const int status =
      sqlite3_open_v2(path.c_str(), &opened,
                      SQLITE_OPEN_NOMUTEX | (writes ? SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE
                                                    : SQLITE_OPEN_READONLY),
                      nullptr);
  SqliteHandle handle(opened, &sqlite3_close_v2);
  if (status != SQLITE_OK) return internal("cannot open {}: {}", path, sqlite3_errstr(status));
  sqlite3_busy_timeout(opened, 10'000);
  auto connection = std::make_unique<SqliteConnection>(
      std::move(handle), writes ? kWritersCacheKiB : kReadersCacheKiB);
  if (writes) {
    TRY(about(
        path,
        connection->script(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
            "PRAGMA foreign_keys = ON; PRAGMA secure_delete = FAST; PRAGMA journal_size_limit = "
            "134217728;"
            // Usage lands on pages all over the file. These keep a group's pages and its
            // savepoints' journal in memory, and copy a page out of the log once for many changes.
            "PRAGMA cache_spill = 2000; PRAGMA temp_store = MEMORY; PRAGMA wal_autocheckpoint = "
            "16384")));
  }
  return connection;
}

}  // namespace sublet::store
