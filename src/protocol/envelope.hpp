// The shapes that every route shares: pages, problems and empty messages.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/shape.hpp"
#include "protocol/placement.hpp"

namespace sublet::protocol {

struct Nothing {};
SUBLET_RECORD(Nothing)

// RFC 9457.
struct Problem {
  std::string type = "about:blank";
  std::string title;
  int status = 0;
  std::string code;
  std::string detail;
  std::string request_id;
  std::optional<Shortage> shortage;

  static constexpr Note kNotes[] = {{"code", "Stable, for programs."},
                                    {"detail", "The cause and the remedy, for people."},
                                    {"shortage", "Set when an order finds no room."}};
};
SUBLET_RECORD(Problem, type, title, status, code, detail, request_id, shortage)

constexpr Note kAfterNote{"after", "The `next` of the page before."};
constexpr Note kSearchNote{"search", "Part of a name, or a whole id."};
constexpr Note kLimitNote{"limit", "Items on a page: 1 to 1000, and 100 unless given."};

struct PageQuery {
  std::optional<std::string> after;
  std::optional<int> limit;
  bool newest_first = false;

  static constexpr Note kNotes[] = {kAfterNote, kLimitNote};
};
SUBLET_RECORD(PageQuery, after, limit, newest_first)

struct SearchQuery {
  std::optional<std::string> after;
  std::optional<int> limit;
  bool newest_first = false;
  std::optional<std::string> search;

  static constexpr Note kNotes[] = {kAfterNote, kLimitNote, kSearchNote};
};
SUBLET_RECORD(SearchQuery, after, limit, newest_first, search)

template <class T>
struct Page {
  std::vector<T> items;
  std::optional<std::string> next;
};

template <class T, class List>
auto record_members(const Page<T>*, List list) {
  return list(shapes::Member<&Page<T>::items>{"items"}, shapes::Member<&Page<T>::next>{"next"});
}

template <class T>
std::string_view record_name(const Page<T>*) {
  static const std::string name = std::string(shape_of<T>().name) + "Page";
  return name;
}

struct Health {
  std::string status;
  std::string version;
};
SUBLET_RECORD(Health, status, version)

}  // namespace sublet::protocol
