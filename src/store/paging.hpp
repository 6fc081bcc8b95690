// Reads a table a page at a time, in the order of its first column.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "store/tx.hpp"

namespace sublet::store {

struct PageRequest {
  std::string after;
  int limit = 100;
};

template <class T>
struct PageOf {
  std::vector<T> rows;
  std::optional<std::string> next;
};

template <class T, class... Args>
Result<PageOf<T>> page(Tx& tx, const PageRequest& request, std::string_view condition,
                       const Args&... args) {
  const Shape::Field& key = shape_of<T>().fields.front();
  PageOf<T> page{.rows = TRY(tx.all<T>(fmt::format("WHERE ({0}) AND {1} > ? ORDER BY {1} LIMIT ?",
                                                   condition, key.name),
                                       args..., request.after, request.limit + 1))};
  if (std::ssize(page.rows) > request.limit) {
    page.rows.pop_back();
    page.next = key.shape->to_text(key.in(&page.rows.back()));
  }
  return page;
}

}  // namespace sublet::store
