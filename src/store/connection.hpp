// One connection to SQLite or PostgreSQL. Both take the same SQL, with `?` for each parameter.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "base/result.hpp"

namespace sublet::store {

using Value = std::variant<std::monostate, int64_t, std::string>;
using Row = std::vector<Value>;

struct Answer {
  std::vector<Row> rows;
  int64_t changed = 0;
};

enum class Dialect { sqlite, postgres };

class Connection {
 public:
  virtual ~Connection() = default;
  virtual Dialect dialect() const = 0;
  // One statement. It is kept prepared, so `sql` must never hold a value.
  virtual Result<Answer> query(const std::string& sql, std::span<const Value> parameters) = 0;
  // Any number of statements, with no parameters.
  virtual Result<> script(const std::string& sql) = 0;
  virtual bool is_usable() const = 0;
};

enum class Access { read_only, read_write };

Result<std::unique_ptr<Connection>> connect_sqlite(const std::string& path, Access access);
Result<std::unique_ptr<Connection>> connect_postgres(const std::string& url);

}  // namespace sublet::store
