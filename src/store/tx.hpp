// A transaction: typed queries, row locks, and the clock and randomness that go with them.
//
// A record's fields are its columns. Times are stored as milliseconds, and lists and nested
// records as JSON. A record that has a table names it in a static member `kTable`; the owner of
// a wire struct's table specialises `kTableOf`.
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/crypto.hpp"
#include "base/shape.hpp"
#include "base/time.hpp"
#include "store/connection.hpp"

namespace sublet::store {

// What happens once a transaction is durable, and only then.
struct Effects {
  std::set<std::string> topics;
  std::vector<std::function<void()>> actions;
};

template <class T>
constexpr std::string_view kTableOf = T::kTable;

Value to_value(const Shape& shape, const void* value);

template <class T>
Value to_value(const T& value) {
  if constexpr (std::is_convertible_v<const T&, std::string_view>) {
    return std::string(value);
  } else {
    return to_value(shape_of<T>(), &value);
  }
}

class Tx {
 public:
  Tx(Connection& connection, const Clock& clock, Random& random, Effects& effects)
      : connection_(connection), clock_(clock), random_(random), effects_(effects) {}

  Time now() const { return clock_.now(); }
  Random& random() { return random_; }
  template <class I>
  I new_id() {
    return I::make(now(), random_);
  }

  // Wakes whoever waits on the topic.
  void notify(std::string topic) { effects_.topics.insert(std::move(topic)); }
  void after_commit(std::function<void()> action) { effects_.actions.push_back(std::move(action)); }

  // Returns the number of rows changed.
  template <class... Args>
  Result<int64_t> execute(const std::string& sql, const Args&... args) {
    return TRY(connection_.query(sql, Row{to_value(args)...})).changed;
  }

  // A whole SELECT. T is a record with one field for each column, or the type of the one column.
  template <class T, class... Args>
  Result<std::vector<T>> select(const std::string& sql, const Args&... args) {
    return select_with<T>(sql, Row{to_value(args)...});
  }
  template <class T>
  Result<std::vector<T>> select_with(const std::string& sql, const Row& values) {
    std::vector<T> all;
    TRY(fill(sql, values, shape_of<std::vector<T>>(), &all));
    return all;
  }

  // The one value of a SELECT that always has one, such as a count.
  template <class T, class... Args>
  Result<T> value(const std::string& sql, const Args&... args) {
    std::vector<T> all = TRY(select<T>(sql, args...));
    if (all.size() != 1) return internal("{} rows came from: {}", all.size(), sql);
    return std::move(all.front());
  }

  // The rows of T's table that `clauses` picks: "WHERE org = ? ORDER BY id".
  template <class T, class... Args>
  Result<std::vector<T>> all(std::string_view clauses, const Args&... args) {
    return matching<T>(clauses, Row{to_value(args)...});
  }
  template <class T>
  Result<std::vector<T>> matching(std::string_view clauses, const Row& values) {
    std::vector<T> found;
    TRY(fill(select_from(kTableOf<T>, shape_of<T>(), clauses), values, shape_of<std::vector<T>>(),
             &found));
    return found;
  }

  template <class T, class... Args>
  Result<std::optional<T>> find(std::string_view clauses, const Args&... args) {
    std::vector<T> found = TRY(all<T>(clauses, args...));
    if (found.empty()) return std::nullopt;
    return std::move(found.front());
  }

  template <class T>
  Result<> insert(const T& record) {
    return insert(kTableOf<T>, shape_of<T>(), &record);
  }

  // Rewrites the row whose first column matches. Hold the lock that guards it.
  template <class T>
  Result<> update(const T& record) {
    return update(kTableOf<T>, shape_of<T>(), &record);
  }

  // Holds a row until the transaction ends. Lock organisations, then nodes, each in id order,
  // before reading what a decision rests on. SQLite's single writer needs no locks.
  Result<> lock(std::string_view table, const std::string& id);
  // Keeps a row from being deleted until the transaction ends. Any number can pin it at once.
  Result<> pin(std::string_view table, const std::string& id);
  // Lets one placement at a time choose among the nodes. Take it before any row.
  Result<> lock_placement();

  Connection& connection() { return connection_; }

 private:
  static std::string select_from(std::string_view table, const Shape& shape,
                                 std::string_view clauses);
  Result<> fill(const std::string& sql, const Row& parameters, const Shape& list, void* out);
  Result<> insert(std::string_view table, const Shape& shape, const void* record);
  Result<> update(std::string_view table, const Shape& shape, const void* record);

  Connection& connection_;
  const Clock& clock_;
  Random& random_;
  Effects& effects_;
};

}  // namespace sublet::store

namespace sublet {
using store::Tx;
}  // namespace sublet
