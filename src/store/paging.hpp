// Reads a table a page at a time, in the order of its first column.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "store/tx.hpp"

namespace sublet::store {

struct PageRequest {
  std::string after;
  int limit = 100;
  bool backwards = false;
};

template <class T>
struct PageOf {
  std::vector<T> rows;
  std::optional<std::string> next;
};

// A condition that is put together from optional filters.
class Where {
 public:
  template <class... Args>
  Where& add(std::string_view condition, const Args&... args) {
    sql_ += fmt::format(" AND ({})", condition);
    (values_.push_back(to_value(args)), ...);
    return *this;
  }
  // Adds nothing if there is no value.
  template <class T>
  Where& given(std::string_view condition, const std::optional<T>& value) {
    return value ? add(condition, *value) : *this;
  }
  // Rows where the column has one of the values.
  Where& add_any(std::string_view column, std::span<const std::string> values) {
    if (values.empty()) return add("1 = 0");
    std::string marks;
    for (const std::string& value : values) {
      marks += marks.empty() ? "?" : ", ?";
      values_.emplace_back(value);
    }
    return add(fmt::format("{} IN ({})", column, marks));
  }
  // Rows where the text is the whole of one column, or part of another in either case (only
  // ASCII's, on SQLite).
  Where& search(std::string_view whole, std::string_view part,
                const std::optional<std::string>& text) {
    if (!text) return *this;
    std::string pattern = "%";
    for (const char c : text::trim(*text))
      pattern += std::string_view("!%_").contains(c) ? std::string{'!', c} : std::string{c};
    return add(fmt::format("{} = ? OR LOWER({}) LIKE LOWER(?) ESCAPE '!'", whole, part),
               text::trim(*text), pattern + "%");
  }

  const std::string& sql() const { return sql_; }
  const Row& values() const { return values_; }

 private:
  std::string sql_ = "WHERE 1 = 1";
  Row values_;
};

template <class T>
Result<PageOf<T>> page(Tx& tx, const PageRequest& request, Where where) {
  const Shape::Field& key = shape_of<T>().fields.front();
  if (!request.after.empty())
    where.add(fmt::format("{} {} ?", key.name, request.backwards ? '<' : '>'), request.after);
  Row values = where.values();
  values.push_back(to_value(request.limit + 1));
  PageOf<T> page{.rows =
                     TRY(tx.matching<T>(fmt::format("{} ORDER BY {} {} LIMIT ?", where.sql(),
                                                    key.name, request.backwards ? "DESC" : "ASC"),
                                        values))};
  if (std::ssize(page.rows) > request.limit) {
    page.rows.pop_back();
    page.next = key.shape->to_text(key.in(&page.rows.back()));
  }
  return page;
}

template <class T, class... Args>
Result<PageOf<T>> page(Tx& tx, const PageRequest& request, std::string_view condition,
                       const Args&... args) {
  return page<T>(tx, request, Where().add(condition, args...));
}

// For rows that were worked out, and are in the order of their first fields.
template <class T>
PageOf<T> page_through(std::vector<T> rows, const PageRequest& request) {
  const Shape::Field& key = shape_of<T>().fields.front();
  const auto key_of = [&](const T& row) { return key.shape->to_text(key.in(&row)); };
  if (request.backwards) std::ranges::reverse(rows);
  if (!request.after.empty())
    std::erase_if(rows, [&](const T& row) {
      return request.backwards ? key_of(row) >= request.after : key_of(row) <= request.after;
    });
  if (std::ssize(rows) <= request.limit) return {std::move(rows)};
  rows.resize(request.limit);
  std::string next = key_of(rows.back());
  return {std::move(rows), std::move(next)};
}

}  // namespace sublet::store
